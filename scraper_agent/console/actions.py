"""The actions behind the console's buttons and the API's POST requests."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Literal, TypeVar

from pydantic import BaseModel
from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

from scraper_agent.console.overview import target_status
from scraper_agent.deliver.plan_diff import plan_id
from scraper_agent.errors import InvalidTarget
from scraper_agent.fleet.control import Fleet
from scraper_agent.runner import approval
from scraper_agent.store import Busy, Store

T = TypeVar("T")
ConsoleAction = Literal["run", "pause", "resume", "approve", "reject", "rollback", "dismiss"]
LOCK_PATIENCE = 2
"""Seconds. A second tap on a button arrives while the first holds the lock."""


class Done(BaseModel):
    """The result of an action: the run that was requested, or the plan version that is now current."""

    run_id: str | None = None
    plan_version: int | None = None
    unchanged: bool | None = None
    """True if a rollback was to the plan that is in force."""


def act(
    store: Store, fleet: Fleet, name: str, action: ConsoleAction, reviewed: str | None, version: int | None
) -> Done:
    """Performs an action. Raises InvalidTarget if it does not apply now, or Busy while a run holds the target."""
    match action:
        case "run":
            return Done(run_id=fleet.run_now(name))
        case "pause":
            fleet.pause(name)
        case "resume":
            fleet.resume(name)
        case "approve":
            return Done(plan_version=_patiently(partial(_approve, store, fleet, name, reviewed)))
        case "reject":
            _patiently(partial(_reject, store, name, reviewed))
        case "rollback":
            return _patiently(partial(_roll_back, store, name, version))
        case "dismiss":
            _dismiss(store, fleet, name)
    return Done()


def _patiently(change: Callable[[], T]) -> T:
    busy = retry_if_exception_type(Busy)
    return Retrying(retry=busy, wait=wait_fixed(0.1), stop=stop_after_delay(LOCK_PATIENCE), reraise=True)(change)


def _approve(store: Store, fleet: Fleet, name: str, reviewed: str | None) -> int:
    target = fleet.load(name)
    if target.name != name:
        raise InvalidTarget(f"The file of {name!r} now names another target, {target.name!r}.")
    with store.lock(name):
        current = store.plans.current(name)
        if not _is_waiting(store, name, reviewed) and current and reviewed == plan_id(current.plan):
            return current.version
        return approval.adopt(store, target)


def _reject(store: Store, name: str, reviewed: str | None) -> None:
    with store.lock(name):
        if _is_waiting(store, name, reviewed) or reviewed not in [*map(plan_id, store.decisions.rejected(name))]:
            store.plans.reject(name)


def _is_waiting(store: Store, name: str, reviewed: str | None) -> bool:
    """Whether a repair waits. Raises InvalidTarget if it is not the one that was reviewed."""
    waiting = store.plans.proposal(name)
    if waiting and reviewed is not None and reviewed != plan_id(waiting.plan):
        raise InvalidTarget("A later run has proposed a different repair. Review that one first.")
    return waiting is not None


def _roll_back(store: Store, name: str, version: int | None) -> Done:
    with store.lock(name):
        before, after = store.plans.latest_version(name), store.plans.rollback(name, version).version
    return Done(plan_version=after, unchanged=before == after or None)


def _dismiss(store: Store, fleet: Fleet, name: str) -> None:
    status = target_status(store, fleet, name)
    if status is None or status.state != "gone":
        raise InvalidTarget("Only a target whose file is gone can be dismissed.")
    with store.lock(name):
        store.decisions.answer(name, "dismissed", status.last_run_id)
