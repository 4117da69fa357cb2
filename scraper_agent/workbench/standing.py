"""Where a run's report stands now: whether it is still current, and whether its page can be pointed at."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

from scraper_agent.store import Store, StoredRun

FIXABLE = ("trial_cap", "no_correction", "budget", "examples", "check", "doubt", "approval", "heal_off")
"""The failures in which the page came, and reading it went wrong."""
Standing = Literal["current", "repeated", "answered", "resolved"]


def standing_of(store: Store, run: StoredRun) -> Standing:
    """Whether a run's report is the latest word, later runs fail too, the plan has changed, or a later run verified."""
    last, good = store.runs.history(run.target, 1)[0], store.runs.last_verified(run.target)
    order = [one.run_id for one in store.runs.history(run.target)] if last.run_id != run.run_id else [run.run_id]
    if good and good.run_id in order[: order.index(run.run_id)] and not good.summary.get("report"):
        return "resolved"
    is_approved = store.decisions.answers(run.target).get(run.target) == ("approved", last.run_id)
    if is_approved or store.plans.latest_version(run.target) != run.summary.get("plan_version"):
        return "answered"
    return "current" if last.run_id == run.run_id else "repeated"


def may_be_fixed(summary: Mapping[str, Any]) -> bool:
    failures = [summary.get("failure"), *summary.get("held", ())]
    return bool(summary.get("report")) and any(one and one["kind"] in FIXABLE for one in failures)
