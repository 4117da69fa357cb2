"""The JSON API: what the pages show and what their buttons do."""

from __future__ import annotations

from typing import Annotated

from fastapi import APIRouter, Query

from scraper_agent.console.actions import ConsoleAction, Done, act
from scraper_agent.console.overview import Overview, overview
from scraper_agent.console.pages import known_run, known_target
from scraper_agent.console.target_detail import RunView, TargetDetail, target_detail
from scraper_agent.fleet.control import Fleet
from scraper_agent.store import Store
from scraper_agent.workbench.records import ChangePage, RecordPage, TargetRecords

QueryOffset = Annotated[int, Query(ge=0)]
QueryLimit = Annotated[int, Query(ge=1, le=1000)]


def router(store: Store, fleet: Fleet) -> APIRouter:
    routes = APIRouter(prefix="/api")

    @routes.get("/targets")
    def targets() -> Overview:
        """Every target. Those that need a person come first."""
        return overview(store, fleet)

    @routes.get("/targets/{name:path}")
    def target(name: str) -> TargetDetail:
        """One target with its runs, latest records, plans, waiting repair and lessons."""
        return target_detail(store, fleet, known_target(store, fleet, name))

    @routes.post("/targets/{name:path}/{action}", response_model_exclude_none=True)
    def steer(name: str, action: ConsoleAction, id: str | None = None, to: int | None = None) -> Done:
        """`approve` and `reject` take the `id` of the reviewed repair, and `rollback` the version to go `to`."""
        return act(store, fleet, known_target(store, fleet, name).name, action, id, to)

    @routes.get("/records/{name:path}")
    def records(name: str, q: str = "", offset: QueryOffset = 0, limit: QueryLimit = 100) -> RecordPage:
        """The last verified records that have each word of `q`."""
        return TargetRecords(store, fleet, known_target(store, fleet, name).name).page(q, offset, limit)

    @routes.get("/changes/{name:path}")
    def changes(name: str, q: str = "", offset: QueryOffset = 0, limit: QueryLimit = 100) -> ChangePage:
        """What was added, changed and removed by the latest run that changed anything."""
        return TargetRecords(store, fleet, known_target(store, fleet, name).name).changes(q, offset, limit)

    @routes.get("/runs")
    def runs(target: str | None = None, limit: QueryLimit = 100) -> list[RunView]:
        """Finished runs, newest first."""
        name = None if target is None else known_target(store, fleet, target).name
        return [RunView.of(run) for run in store.runs.history(name, limit)]

    @routes.get("/runs/{run_id}")
    def run(run_id: str) -> RunView:
        """404 until the run has ended."""
        return RunView.of(known_run(store, run_id))

    return routes
