"""Guessing which records a page holds, before any target says what is wanted."""

from __future__ import annotations

from collections.abc import Sequence

from scraper_agent.init.discovery.guess import RecordGuess
from scraper_agent.init.discovery.lists import guess_lists
from scraper_agent.init.discovery.subject import guess_subject
from scraper_agent.page.snapshot import Snapshot

__all__ = ["RecordGuess", "discover"]


def discover(
    snapshot: Snapshot, goal: str = "", showing: Sequence[str] = (), many: bool | None = None
) -> list[RecordGuess]:
    """Guesses at the page's records, likeliest first: its lists, and the page itself as one record.

    Each guess contains all of the texts in `showing`.
    """
    guesses = [] if many is False else guess_lists(snapshot, goal, showing)
    subject = None if many else guess_subject(snapshot, goal, showing)
    if subject and all(map(subject.shows, showing)):
        guesses.append(subject)
    return sorted(guesses, key=lambda guess: -guess.score)
