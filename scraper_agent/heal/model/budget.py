"""Counting a run's calls, tokens and cost, and refusing a call that would exceed a limit."""

from __future__ import annotations

from dataclasses import dataclass

from scraper_agent.deliver.stats import ModelUsage
from scraper_agent.heal.model.errors import OverBudget
from scraper_agent.target.model import ModelSettings

MILLION = 1_000_000
PIXELS_A_TOKEN = 750
FEWEST_IMAGE_TOKENS = 300


def estimate_tokens(text: str) -> int:
    """A high estimate of the text's tokens. No single tokeniser is right for every server."""
    return len(text.encode(errors="replace")) // 3 + 1


def estimate_image_tokens(png: bytes) -> int:
    """A high estimate of a PNG's tokens. Vision models take about one for each square of 28 or 32 pixels."""
    width, height = int.from_bytes(png[16:20]), int.from_bytes(png[20:24])
    return max(FEWEST_IMAGE_TOKENS, width * height // PIXELS_A_TOKEN)


@dataclass(frozen=True)
class Budget:
    """A run's limits on model calls, tokens and cost, and its usage so far. `tokens` is `limits.tokens`."""

    usage: ModelUsage
    settings: ModelSettings
    tokens: int

    def room_for_reply(self, prompt: int, shortest: int) -> int:
        """The most tokens that a reply to a prompt of this size may take. Raises OverBudget below `shortest`."""
        usage, settings = self.usage, self.settings
        if usage.calls >= settings.max_calls:
            raise OverBudget(f"model.max_calls ({settings.max_calls})")
        room = self.tokens - usage.tokens - prompt
        if room < shortest:
            raise OverBudget(f"limits.tokens ({self.tokens})")
        if settings.prices and settings.max_cost is not None:
            left = (settings.max_cost - (usage.cost or 0.0)) * MILLION - prompt * settings.prices.input
            if left < shortest * settings.prices.output:
                raise OverBudget(f"model.max_cost ({settings.max_cost:g})")
            room = min(room, int(left / settings.prices.output)) if settings.prices.output else room
        return room

    def spend(self, read: int, written: int) -> None:
        self.usage.tokens += read + written
        if prices := self.settings.prices:
            self.usage.cost = (self.usage.cost or 0.0) + (read * prices.input + written * prices.output) / MILLION
