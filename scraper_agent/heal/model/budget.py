"""Counting a run's calls, tokens and cost, and refusing a call that would exceed a limit."""

from __future__ import annotations

from dataclasses import dataclass

from scraper_agent.deliver.stats import ModelUsage
from scraper_agent.heal.model.errors import OverBudget
from scraper_agent.target.model import ModelSettings

LONGEST_REPLY = 4000
"""Replies are a few sentences, but a reasoning model's thinking counts too."""
SHORTEST_REPLY = 150
MILLION = 1_000_000


def estimate_tokens(text: str) -> int:
    """A high estimate of the text's tokens. No single tokeniser is right for every server."""
    return len(text.encode(errors="replace")) // 3 + 1


@dataclass(frozen=True)
class Budget:
    """A run's limits on model calls, tokens and cost, and its usage so far. `tokens` is `limits.tokens`."""

    usage: ModelUsage
    settings: ModelSettings
    tokens: int

    def room_for_reply(self, prompt: int) -> int:
        """The most tokens that a reply to a prompt of this size may take. Raises OverBudget."""
        usage, settings = self.usage, self.settings
        if usage.calls >= settings.max_calls:
            raise OverBudget(f"model.max_calls ({settings.max_calls})")
        room = self.tokens - usage.tokens - prompt
        if room < SHORTEST_REPLY:
            raise OverBudget(f"limits.tokens ({self.tokens})")
        if settings.prices and settings.max_cost is not None:
            left = (settings.max_cost - (usage.cost or 0.0)) * MILLION - prompt * settings.prices.input
            if left < SHORTEST_REPLY * settings.prices.output:
                raise OverBudget(f"model.max_cost ({settings.max_cost:g})")
            room = min(room, int(left / settings.prices.output)) if settings.prices.output else room
        if settings.context_tokens:
            room = min(room, max(SHORTEST_REPLY, settings.context_tokens - prompt))
        return min(room, LONGEST_REPLY)

    def spend(self, read: int, written: int) -> None:
        self.usage.tokens += read + written
        if prices := self.settings.prices:
            self.usage.cost = (self.usage.cost or 0.0) + (read * prices.input + written * prices.output) / MILLION
