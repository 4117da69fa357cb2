"""`scrape plan recover`: setting aside the plans of one target that cannot be read."""

from __future__ import annotations

import secrets
from collections.abc import Callable
from functools import partial

from pydantic import ValidationError

from scraper_agent.store import DamagedPlan, Proposal, Store, StoredPlan
from scraper_agent.verify.profile.model import Profile

KIND = "damaged-plan"


def set_aside_damaged(store: Store, name: str) -> list[int | None]:
    """Moves each unreadable version into a note, and returns their numbers. None stands for the proposal.

    Hold the target's lock. The newest version that is left is then in force.
    """
    damaged: list[int | None] = [
        version for version in store.plans.versions(name) if _is_damaged(partial(store.plans.version, name, version))
    ]
    damaged += [None] * _is_damaged(partial(store.plans.proposal, name))
    with store.transaction():
        for version in damaged:
            store.notes.put(KIND, name, secrets.token_hex(8), store.plans.take_out(name, version))
    return damaged


def _is_damaged(read: Callable[[], StoredPlan | Proposal | None]) -> bool:
    try:
        stored = read()
        for profile in filter(None, stored.profiles if stored else ()):
            Profile.model_validate(profile)
    except (DamagedPlan, ValidationError):
        return True
    return False
