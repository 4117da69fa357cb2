"""The status of each target, for the front page, the API and `scrape status`."""

from __future__ import annotations

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from scraper_agent.fleet.control import Fleet, ServedTarget
from scraper_agent.store import Store, StoredRun

TargetState = Literal["broken", "approval", "escalated", "error", "unavailable", "pending", "healed", "ok"]
URGENCY: tuple[TargetState, ...] = (
    "broken",
    "approval",
    "escalated",
    "error",
    "unavailable",
    "pending",
    "healed",
    "ok",
)
RUN_STATES: dict[str, TargetState] = {"learned": "ok", "invalid": "error", **{state: state for state in URGENCY}}
LONG_OUTAGE = 3
"""How many runs in a row must find a site down before that needs a person."""


class TargetStatus(BaseModel):
    """One target's state, schedule and latest runs."""

    name: str
    state: TargetState
    needs_you: bool
    reason: str
    """Why it is in that state, unless it is `ok` or `healed`. It may quote a page."""
    served: bool
    """False for a target that is run by something else, such as cron."""
    paused: bool
    activity: Literal["idle", "queued", "running"]
    schedule: str | None
    next_run_at: datetime | None
    last_run_id: str | None
    last_run_at: datetime | None
    last_verified_at: datetime | None
    records: int | None
    """The number of records in the last verified run."""
    plan_version: int | None
    report: str | None
    """The path of the last run's report, on the machine that ran it."""


class Overview(BaseModel):
    """The status of every target, and the number of live workers."""

    format_version: Literal[1] = 1
    workers: int
    targets: list[TargetStatus]
    """Those that need a person come first."""


def overview(store: Store, fleet: Fleet) -> Overview:
    """The status of every target. It takes a few queries, plus one for each failing target."""
    served = {each.name: each for each in fleet.targets()}
    last, good, proposed = store.runs.recent(1), store.runs.recent(1, verified=True), store.plans.proposed()
    statuses = [
        _status(store, name, served.get(name), _first(last.get(name)), _first(good.get(name)), name in proposed)
        for name in {*served, *store.targets()}
    ]
    statuses.sort(key=lambda each: (not each.needs_you, URGENCY.index(each.state), each.name.casefold()))
    return Overview(workers=len(fleet.workers()), targets=statuses)


def target_status(store: Store, fleet: Fleet, name: str) -> TargetStatus | None:
    """The status of one target, or None if it is unknown."""
    served, last = fleet.get(name), _first(store.runs.history(name, 1))
    if served is None and last is None and name not in store.targets():
        return None
    return _status(store, name, served, last, store.runs.last_verified(name), bool(store.plans.proposal(name)))


def _status(
    store: Store, name: str, served: ServedTarget | None, last: StoredRun | None, good: StoredRun | None, proposed: bool
) -> TargetStatus:
    state, reason = _state(store, name, served, last, proposed)
    paused = bool(served and served.paused)
    long_outage = state == "unavailable" and _is_long_down(store, name)
    return TargetStatus(
        name=name,
        state=state,
        needs_you=not paused and (long_outage or state in ("broken", "approval", "escalated", "error")),
        reason=reason,
        served=served is not None,
        paused=paused,
        activity=served.activity if served else "idle",
        schedule=served.schedule if served else None,
        next_run_at=served.next_run if served else None,
        last_run_id=last.run_id if last else None,
        last_run_at=last.finished_at if last else None,
        last_verified_at=good.finished_at if good else None,
        records=good.records if good else None,
        plan_version=last.summary.get("plan_version") if last else None,
        report=last.summary.get("report") if last else None,
    )


def _state(
    store: Store, name: str, served: ServedTarget | None, last: StoredRun | None, proposed: bool
) -> tuple[TargetState, str]:
    if served and served.problem:
        return "broken", served.problem
    if last is None:
        return "pending", "It has not run yet."
    state = RUN_STATES.get(last.summary["status"], "pending")
    reason = (last.summary.get("failure") or {}).get("message", "")
    if proposed:
        return "approval", reason if state == "escalated" else "A repair waits for approval."
    if state == "escalated" and (version := store.plans.latest_version(name)) != last.summary.get("plan_version"):
        return "pending", f"Plan {version} is in force, and the next run verifies it."
    return state, reason


def _is_long_down(store: Store, name: str) -> bool:
    return sum(not run.verified for run in store.runs.history(name, LONG_OUTAGE)) == LONG_OUTAGE


def _first(runs: list[StoredRun] | None) -> StoredRun | None:
    return runs[0] if runs else None
