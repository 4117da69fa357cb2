"""The ways in which asking a model fails. None of them ends a run."""

from __future__ import annotations

from scraper_agent.errors import ScraperError


class ModelDown(ScraperError):
    """Asking again in this run would not help."""


class OverBudget(ScraperError):
    """The message names the limit that one more call would pass."""


class BadReply(ScraperError):
    """This reply is of no use, though the next may be."""


class Truncated(BadReply):
    """The prompt did not fit the model's context."""
