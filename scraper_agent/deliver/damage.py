"""The error for delivery data in the state, such as a waiting alert, that cannot be read."""

from __future__ import annotations

from scraper_agent.errors import MachineError
from scraper_agent.store import Store


class DamagedNote(MachineError):
    """A note cannot be read. The rest of the state may be sound."""


def damaged(store: Store, name: str, what: str) -> DamagedNote:
    return DamagedNote(
        f"In the state {store.label}, {what} of {name!r} is damaged or from a newer scraper-agent, and was left as it "
        "is. Restore a backup or upgrade, or start the target afresh with `scrape forget`."
    )
