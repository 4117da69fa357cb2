"""Asking the model one question. Whatever goes wrong, the answer is None and the built-in policy carries on."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sized
from functools import partial
from importlib.resources import files
from string import Template
from typing import TypeVar

from loguru import logger

from scraper_agent.deliver.stats import RunStats
from scraper_agent.heal.model.answers import ModelAnswer
from scraper_agent.heal.model.budget import estimate_tokens
from scraper_agent.heal.model.client import Client
from scraper_agent.heal.model.errors import BadReply, ModelDown, OverBudget
from scraper_agent.heal.model.question import ChatQuestion
from scraper_agent.heal.model.window import ContextWindow
from scraper_agent.page.node import encodable

A = TypeVar("A", bound=ModelAnswer)
T = TypeVar("T")
Parts = Callable[[int], Mapping[str, str]]
"""Returns the values for a prompt's placeholders, in about this many tokens."""

MOST_BAD_REPLIES = 4


def prompt(name: str) -> Template:
    return Template(prompt_file(f"{name}.md"))


def prompt_file(name: str) -> str:
    return (files(__package__) / "prompts" / name).read_text(encoding="utf-8")


class ModelSession:
    """One run's use of a model: it builds prompts, parses replies, and stops asking once the model is unusable."""

    def __init__(self, client: Client, stats: RunStats, context_tokens: int | None = None) -> None:
        self.client, self.stats = client, stats
        self.cooling_down = False
        """True while repairing a page that the model has recently failed on. See `ModelCooldown`."""
        self.is_down = False
        self.replies = 0
        self._window = ContextWindow(context_tokens)
        self._bad_replies = 0

    @property
    def available(self) -> bool:
        return not (
            self.is_down or self.cooling_down or self.stats.usage.exhausted or self._bad_replies >= MOST_BAD_REPLIES
        )

    async def ask(
        self,
        name: str,
        parts: Parts,
        shape: type[A],
        accept: Callable[[A], T],
        *,
        image: bytes | None = None,
        **offers: Sized,
    ) -> T | None:
        """Sends the prompt `name`, and returns what `accept` makes of the answer, or None on any failure.

        After a BadReply, the model is told why and asked once more. `offers` maps a property of the answer to the
        numbered list that it picks from, which `parts` fills. `image` is a PNG, which is sent as it is, unredacted. It
        is left out if the server refuses images, or if the context or the budget has no room for it.
        """
        complaint = ""
        for _ in range(2):
            if not self.available:
                break
            try:
                write = partial(self._question, name, parts, shape, complaint, offers)
                return accept(self._answer(name, shape, await self.client.complete(write, self._window, image)))
            except BadReply as bad:
                self._bad_replies += 1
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

    def _question(
        self, name: str, parts: Parts, shape: type[A], complaint: str, offers: Mapping[str, Sized], tokens: int
    ) -> ChatQuestion:
        rules, template = prompt("system").template, prompt(name)
        room = max(100, tokens - estimate_tokens(rules + template.template))
        text = self.stats.redactor.text(template.substitute(parts(room)) + complaint)
        return ChatQuestion(name, rules, encodable(text), shape.schema_for(offers))

    def _answer(self, name: str, shape: type[A], text: str) -> A:
        self.replies += 1
        logger.debug("The model's reply to {}: {}", name, self.stats.redactor.text(ascii(text[:1000])))
        return shape.from_reply(encodable(text))

    def _warn_of_fallback(self, why: str) -> None:
        self.stats.warn(f"The model {self.client.name} {why}. The built-in policy goes on alone.")
