"""Asking the model one question. Whatever goes wrong, the answer is None and the built-in policy carries on."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sized
from importlib.resources import files
from string import Template
from typing import TypeVar

from loguru import logger
from pydantic import ValidationError

from scraper_agent.deliver.stats import RunStats
from scraper_agent.heal.model.answers import ModelAnswer
from scraper_agent.heal.model.budget import estimate_tokens
from scraper_agent.heal.model.client import Client, encodable
from scraper_agent.heal.model.errors import BadReply, ModelDown, OverBudget, Truncated

A = TypeVar("A", bound=ModelAnswer)
T = TypeVar("T")
Parts = Callable[[int], Mapping[str, str]]
"""Returns the values for a prompt's placeholders, in about this many tokens."""

PROMPT_TOKENS = 3000
"""With a reply, this fits the 4k context that local servers start with."""
MOST_BAD_REPLIES = 4
WRAPPING = re.compile(r"\A\s*(?:<think>.*?</think>)?\s*(?:```(?:json)?)?|```\s*\Z", re.S)


def prompt(name: str) -> Template:
    return Template((files(__package__) / "prompts" / f"{name}.md").read_text(encoding="utf-8"))


class ModelSession:
    """One run's use of a model: it builds prompts, parses replies, and stops asking once the model is unusable."""

    def __init__(self, client: Client, stats: RunStats, context_tokens: int | None = None) -> None:
        self.client, self.stats = client, stats
        self.cooling_down = False
        """True while repairing a page that the model has recently failed on. See `ModelCooldown`."""
        self.is_down = False
        self.replies = 0
        self._prompt_tokens = min(context_tokens * 3 // 4, 2 * PROMPT_TOKENS) if context_tokens else PROMPT_TOKENS
        self._bad_replies = 0

    @property
    def available(self) -> bool:
        return not (
            self.is_down or self.cooling_down or self.stats.usage.exhausted or self._bad_replies >= MOST_BAD_REPLIES
        )

    async def ask(self, name: str, parts: Parts, shape: type[A], accept: Callable[[A], T], **offers: Sized) -> T | None:
        """Sends the prompt `name`, and returns what `accept` makes of the answer, or None on any failure.

        After a BadReply, the model is told why and asked once more. `offers` maps a property of the answer to the
        numbered list that it picks from, which `parts` fills.
        """
        complaint = ""
        for _ in range(2):
            if not self.available:
                break
            try:
                return accept(await self._answer(name, parts, shape, complaint, offers))
            except BadReply as bad:
                self._bad_replies += 1
                self._prompt_tokens //= 2 if isinstance(bad, Truncated) else 1
                complaint = f"\nYour last reply was rejected: {bad}."
                self.stats.warn(f"A reply of the model was rejected: {bad}.")
                if self._bad_replies == MOST_BAD_REPLIES:
                    self._warn_of_fallback(f"gave {self._bad_replies} unusable replies")
            except ModelDown as down:
                self.is_down = True
                self._warn_of_fallback(f"failed: {str(down).rstrip('.')}")
            except OverBudget as limit:
                self.stats.usage.exhausted = str(limit)
                self._warn_of_fallback(f"has reached {limit}")
        return None

    async def _answer(self, name: str, parts: Parts, shape: type[A], complaint: str, offers: Mapping[str, Sized]) -> A:
        rules, question = prompt("system").template, prompt(name)
        tokens = max(100, self._prompt_tokens - estimate_tokens(rules + question.template))
        asked = self.stats.redactor.text(question.substitute(parts(tokens)) + complaint)
        messages = [{"role": "system", "content": rules}, {"role": "user", "content": encodable(asked)}]
        text = await self.client.complete(messages, name, shape.schema_for(offers))
        self.replies += 1
        logger.debug("The model's reply to {}: {}", name, self.stats.redactor.text(ascii(text[:1000])))
        try:
            return shape.model_validate_json(encodable(WRAPPING.sub("", text)))
        except ValidationError:
            raise BadReply("it is not JSON of the wanted shape") from None

    def _warn_of_fallback(self, why: str) -> None:
        self.stats.warn(f"The model {self.client.name} {why}. The built-in policy goes on alone.")
