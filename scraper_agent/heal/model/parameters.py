"""The parameters of a request that servers disagree about."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from scraper_agent.heal.model.rejection import Rejection

MENTIONS = {"store": r"\bstore\b", "temperature": r"\btemperature\b", "reasoning_effort": r"reasoning|\bthink"}
"""How an error names each optional parameter. Ollama calls reasoning "thinking"."""


class RequestParameters:
    """Starts with what the kind of server usually takes, and changes what it refuses for the rest of the run."""

    def __init__(self, is_openai: bool, reasoning_effort: str | None, warn: Callable[[str], None]) -> None:
        # Ollama ignores `max_completion_tokens`. OpenAI's reasoning models refuse `max_tokens` and `temperature`.
        self._cap_names = ["max_completion_tokens", "max_tokens"][:: 1 if is_openai else -1]
        self._optional: dict[str, Any] = {"store": False} if is_openai else {"temperature": 0}
        if reasoning_effort:
            self._optional["reasoning_effort"] = reasoning_effort
        self._warn = warn

    @property
    def cap_name(self) -> str:
        return self._cap_names[0]

    def body(self, cap: int) -> dict[str, Any]:
        return {self.cap_name: cap, **self._optional}

    def drop_refused(self, rejection: Rejection) -> bool:
        """Drops the optional parameters that the error names, and renames the cap once. Returns whether any changed."""
        refused = [name for name in self._optional if re.search(MENTIONS[name], rejection.text)]
        if rejection.parameter in self._optional:  # the message may name others, as in "only with reasoning_effort"
            refused = [rejection.parameter]
        if "reasoning_effort" in refused:
            self._warn("The model's server refused model.reasoning_effort, so it is not sent.")
        for name in refused:
            del self._optional[name]
        if self.cap_name in rejection.text and len(self._cap_names) > 1:
            refused.append(self._cap_names.pop(0))
        return bool(refused)
