"""What a page has to offer, when no target says yet what is wanted."""

from __future__ import annotations

from collections.abc import Sequence

from scraper_agent.init.discovery.guess import RecordGuess
from scraper_agent.init.discovery.lists import sketch_lists
from scraper_agent.init.discovery.subject import sketch_subject
from scraper_agent.page.snapshot import Snapshot

__all__ = ["RecordGuess", "discover"]


def discover(
    snapshot: Snapshot, goal: str = "", showing: Sequence[str] = (), many: bool | None = None
) -> list[RecordGuess]:
    """The page's lists and its own subject, likeliest first. Each holds all of the texts in `showing`."""
    sketches = [] if many is False else sketch_lists(snapshot, goal, showing)
    subject = None if many else sketch_subject(snapshot, goal)
    if subject and all(map(subject.shows, showing)):
        sketches.append(subject)
    return sorted(sketches, key=lambda guess: -guess.score)
