"""The actions behind the console's buttons and the API's POST requests."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel

from scraper_agent.deliver.plan_diff import plan_id
from scraper_agent.errors import InvalidTarget
from scraper_agent.fleet.control import Fleet
from scraper_agent.runner import approval
from scraper_agent.store import Store

ConsoleAction = Literal["run", "pause", "resume", "approve", "rollback"]


class Done(BaseModel):
    """The result of an action: the run that was requested, or the plan version that is now current."""

    run_id: str | None = None
    plan_version: int | None = None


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
            return Done(plan_version=_approve(store, fleet, name, reviewed))
        case "rollback":
            with store.lock(name):
                return Done(plan_version=store.plans.rollback(name, version).version)
    return Done()


def _approve(store: Store, fleet: Fleet, name: str, reviewed: str | None) -> int:
    target = fleet.load(name)
    if target.name != name:
        raise InvalidTarget(f"The file of {name!r} now names another target, {target.name!r}.")
    with store.lock(name):
        waiting = store.plans.proposal(name)
        if waiting and reviewed is not None and reviewed != plan_id(waiting.plan):
            raise InvalidTarget("A later run has proposed a different repair. Review that one first.")
        return approval.adopt(store, target)
