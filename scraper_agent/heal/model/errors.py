"""The ways in which asking a model fails. None of them ends a run."""

from __future__ import annotations

from scraper_agent.errors import ScraperError


class ModelDown(ScraperError):
    """The model is unavailable, and asking again in this run would not help."""


class OverBudget(ScraperError):
    """One more call would exceed a limit, which the message names."""


class BadReply(ScraperError):
    """This reply is of no use, though the next may be."""


class Truncated(BadReply):
    """The prompt did not fit the model's context."""
