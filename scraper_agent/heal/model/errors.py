"""The ways in which asking a model fails. None of them ends a run."""

from __future__ import annotations

from scraper_agent.errors import ScraperError


class ModelDown(ScraperError):
    """The model is unavailable, and asking again in this run would not help."""


class OverBudget(ScraperError):
    """One more call would exceed a limit, which the message names."""


class BadReply(ScraperError):
    """This reply is of no use, though the next may be."""


class Resend(ScraperError):
    """The request did not suit the server, and the next one will be adjusted. It uses up no retry."""

    def __init__(self, why: str, shortest_reply: int | None = None) -> None:
        super().__init__(why)
        self.shortest_reply = shortest_reply
        """The lowest reply cap with which sending again is worth its cost."""
