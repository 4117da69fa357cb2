"""Reading a Chat Completions reply. The SDK does not validate it, so it may hold anything."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from scraper_agent.heal.model.question import ChatQuestion

MOST_TOKENS = 10**9
MOST_CHARACTERS_A_TOKEN = 6
SMALLEST_WINDOW = 256
WINDOW_STEP = 1024


@dataclass(frozen=True)
class Completion:
    """The body of a 200 reply."""

    body: object

    @property
    def choice(self) -> object:
        return value_at(self.body, "choices", 0)

    @property
    def text(self) -> str:
        """The content. From a list of parts, as Mistral's reasoning models send, only the parts of text."""
        content = value_at(self.choice, "message", "content")
        if not isinstance(content, list):
            return content if isinstance(content, str) else ""
        texts = (value_at(part, "text") for part in content if value_at(part, "type") in ("text", "output_text"))
        return "".join(text for text in texts if isinstance(text, str))

    @property
    def usage(self) -> tuple[int, int] | None:
        """The tokens read and written, if the server reports them."""
        read, written, total = (value_at(self.body, "usage", f"{n}_tokens") for n in ("prompt", "completion", "total"))
        if not (_is_count(read) and _is_count(written)):
            return None
        # Some servers count reasoning only in the total.
        return read, max(written, total - read) if _is_count(total) else written

    @property
    def is_refusal(self) -> bool:
        return bool(value_at(self.choice, "message", "refusal")) or self._finish == "content_filter"

    @property
    def is_cut_off(self) -> bool:
        return self._finish in ("length", "model_length")

    @property
    def _finish(self) -> object:
        return value_at(self.choice, "finish_reason")


def was_truncated(question: ChatQuestion, read: int, window: int) -> bool:
    """Whether a server that reports reading this many tokens dropped part of the prompt.

    Ollama does so without an error. It then reports its window, or in later versions half of it plus two.
    """
    if read < SMALLEST_WINDOW:
        return False
    too_few = read < (len(question.rules) + len(question.text)) / MOST_CHARACTERS_A_TOKEN
    return too_few or read in (window, window // 2 + 2) or read % WINDOW_STEP in (0, 2)


def value_at(value: Any, *path: str | int) -> Any:
    """The value at this path in parsed JSON, or None."""
    try:
        for key in path:
            value = value[key]
    except (LookupError, TypeError):
        return None
    return value


def _is_count(value: object) -> bool:
    return type(value) is int and 0 <= value < MOST_TOKENS
