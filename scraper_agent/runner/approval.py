"""Approving a proposal: a repair that waits for a person."""

from __future__ import annotations

from pathlib import Path

from scraper_agent.errors import InvalidTarget
from scraper_agent.store import Store, state_for
from scraper_agent.target.model import Target


def approve(target: Target, state: str | Path | None = None) -> int:
    """Makes the proposal the current plan, and returns its version. Raises InvalidTarget if there is none, or Busy."""
    with Store(state_for(target, state)) as store, store.lock(target.name):
        store.claim(target)
        return adopt(store, target)


def adopt(store: Store, target: Target) -> int:
    """Like `approve`, for a caller that already holds the target's lock."""
    proposal = store.plans.proposal(target.name)
    if proposal is not None and proposal.teaching != target.teaching:
        raise InvalidTarget(
            f"The examples or selectors of {target.name!r} have changed since this repair was proposed. "
            "Run the target again: it will be learned afresh."
        )
    return store.plans.approve(target.name).version
