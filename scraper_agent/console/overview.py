"""The status of each target, for the front page, the API and `scrape status`."""

from __future__ import annotations

import os
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from scraper_agent.fleet.control import Fleet, ServedTarget
from scraper_agent.store import Store, StoredRun
from scraper_agent.store.decisions import Answer, AnswerKind
from scraper_agent.workbench.standing import may_be_fixed

TargetState = Literal["broken", "approval", "escalated", "error", "gone", "unavailable", "pending", "healed", "ok"]
URGENCY: tuple[TargetState, ...] = (
    "broken",
    "approval",
    "escalated",
    "error",
    "gone",
    "unavailable",
    "pending",
    "healed",
    "ok",
)
RUN_STATES: dict[str, TargetState] = {"learned": "ok", "invalid": "error", **{state: state for state in URGENCY}}
GONE = "Its file is gone, so it no longer runs. Put the file back, or dismiss the target. Its history stays."
REJECTED = "The proposed repair was rejected, so the plan in force still fails on the page."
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
    schedule_in_words: str | None
    next_run_at: datetime | None
    last_run_id: str | None
    last_run_at: datetime | None
    last_verified_at: datetime | None
    records: int | None
    """The number of records in the last verified run."""
    plan_version: int | None
    report: str | None
    """The path of the last run's report, on the machine that ran it."""
    fields: list[str]
    """Those of the last verified run."""
    may_be_fixed: bool
    """Whether the last run saved a page on which a person can point at the data."""


class Overview(BaseModel):
    """The status of every target, and the number of live workers."""

    format_version: Literal[1] = 1
    workers: int
    targets: list[TargetStatus]
    """Those that need a person come first."""


@dataclass(frozen=True)
class _Facts:
    name: str
    served: ServedTarget | None
    last: StoredRun | None
    good: StoredRun | None
    proposed: bool
    answer: Answer | None
    is_gone: bool

    @property
    def answer_kind(self) -> AnswerKind | None:
        """What a person did about the last run."""
        return self.answer.kind if self.answer and self.answer.run_id == (self.last and self.last.run_id) else None


def overview(store: Store, fleet: Fleet) -> Overview:
    """The status of every target. It takes a few queries, plus one for each failing target."""
    served = {each.name: each for each in fleet.targets()}
    last, good, proposed = store.runs.recent(1), store.runs.recent(1, verified=True), store.plans.proposed()
    answers, files, removed = store.decisions.answers(), store.targets(), store.roster.removed()
    statuses = []
    for name in {*served, *files}:
        is_gone = name not in served and _is_gone(store, files[name], name in removed)
        runs = _first(last.get(name)), _first(good.get(name))
        facts = _Facts(name, served.get(name), *runs, name in proposed, answers.get(name), is_gone)
        if not (is_gone and facts.answer_kind == "dismissed"):
            statuses.append(_status(store, facts))
    statuses.sort(key=lambda each: (not each.needs_you, URGENCY.index(each.state), each.name.casefold()))
    return Overview(workers=len(fleet.workers()), targets=statuses)


def target_status(store: Store, fleet: Fleet, name: str) -> TargetStatus | None:
    """The status of one target, or None if it is unknown."""
    served, last = fleet.get(name), _first(store.runs.history(name, 1))
    if served is None and last is None and name not in store.targets():
        return None
    is_gone = served is None and _is_gone(store, store.file_of(name), name in store.roster.removed())
    proposed, answer = name in store.plans.proposed(), store.decisions.answers(name).get(name)
    return _status(store, _Facts(name, served, last, store.runs.last_verified(name), proposed, answer, is_gone))


def _is_gone(store: Store, file: Path | None, was_served: bool) -> bool:
    """The file of a target that cron runs may be on another machine, or in a folder that is not mounted here."""
    if file is None or os.path.lexists(file):
        return False
    return was_served or (store.location.file is not None and os.path.isdir(file.parent))  # noqa: PTH112


def _status(store: Store, facts: _Facts) -> TargetStatus:
    name, served, last, good = facts.name, facts.served, facts.last, facts.good
    state, reason = _state(store, facts)
    paused = bool(served and served.paused)
    needs_you = state in ("broken", "approval", "escalated", "error") or (
        state == "unavailable" and _is_long_down(store, name)
    )
    if facts.is_gone:
        state, reason = "gone", GONE
    return TargetStatus(
        name=name,
        state=state,
        needs_you=needs_you and not paused and not (facts.is_gone and facts.answer_kind == "dismissed"),
        reason=reason,
        served=served is not None,
        paused=paused,
        activity=served.activity if served else "idle",
        schedule=served.schedule if served else None,
        schedule_in_words=served.schedule_in_words if served else None,
        next_run_at=served.next_run if served else None,
        last_run_id=last.run_id if last else None,
        last_run_at=last.finished_at if last else None,
        last_verified_at=good.finished_at if good else None,
        records=good.records if good else None,
        plan_version=last.summary.get("plan_version") if last else None,
        report=last.summary.get("report") if last else None,
        fields=list(good.coverage) if good else [],
        may_be_fixed=last is not None
        and state in ("approval", "escalated", "ok", "healed")
        and may_be_fixed(last.summary),
    )


def _state(store: Store, facts: _Facts) -> tuple[TargetState, str]:
    served, last = facts.served, facts.last
    if served and served.problem:
        return "broken", served.problem
    if last is None:
        return "pending", "It has not run yet."
    state = RUN_STATES.get(last.summary["status"], "pending")
    reason = (last.summary.get("failure") or {}).get("message", "")
    if facts.proposed:
        return "approval", reason if state == "escalated" else "A repair waits for approval."
    if state != "escalated":
        return state, reason
    version = store.plans.latest_version(facts.name)
    if version != last.summary.get("plan_version") or facts.answer_kind == "approved":
        return "pending", f"Plan {version} is in force, and the next run verifies it."
    return state, REJECTED if facts.answer_kind == "rejected" else reason


def _is_long_down(store: Store, name: str) -> bool:
    return sum(not run.verified for run in store.runs.history(name, LONG_OUTAGE)) == LONG_OUTAGE


def _first(runs: list[StoredRun] | None) -> StoredRun | None:
    return runs[0] if runs else None
