"""The HTML pages, and the POST routes behind their buttons."""

from __future__ import annotations

from collections import Counter
from datetime import datetime
from pathlib import PurePosixPath
from typing import Annotated, get_args

from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.responses import RedirectResponse

from scraper_agent.console.actions import ConsoleAction, act
from scraper_agent.console.overview import TargetStatus, overview, target_status
from scraper_agent.console.plots import plot_of
from scraper_agent.console.rendering import fragment, page, target_path
from scraper_agent.console.target_detail import RunView, target_detail
from scraper_agent.deliver.earlier_records import EarlierRecords
from scraper_agent.deliver.report import REPORT_FILE
from scraper_agent.errors import InvalidTarget
from scraper_agent.fleet.control import Fleet
from scraper_agent.store import Busy, Store, StoredRun
from scraper_agent.workbench.standing import standing_of

PAGE_SIZE = 50
RECENT_RUNS_SHOWN = 20
"""How many recent runs the front page shows for each target."""
NOTICES = {
    "run": "A run was asked for.",
    "pause": "Paused. A run that has begun goes on to its end.",
    "resume": "Resumed.",
    "approve": "Approved. A run verifies the plan before it publishes anything.",
    "reject": "Rejected. That repair returns only with approval.",
    "rollback": "Rolled back. The plan that it replaces returns only with approval.",
    "unchanged": "That is the plan in force, so nothing has changed.",
    "fix": "Saved. A run verifies the plan on the live page before it publishes anything.",
    "edit": "The file was saved.",
    "new": "The target was saved.",
}
MEDIA_TYPES = {".html": "text/html", ".png": "image/png", ".jpg": "image/jpeg", ".json": "application/json"}
MEDIA_TYPES |= {".md": "text/plain", ".jsonl": "text/plain"}
STORED_FILE_POLICY = "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'none'"
"""A stored file quotes pages and may come from another machine, so it is sandboxed: no scripts, forms or origin."""


def router(store: Store, fleet: Fleet, *, may_write: bool = False) -> APIRouter:
    routes = APIRouter(include_in_schema=False)

    @routes.get("/")
    def front(q: str = "", show: str = "", number: Annotated[int, Query(alias="page", ge=1)] = 1) -> Response:
        whole, q = overview(store, fleet), q.strip()
        found = [each for each in whole.targets if q.casefold() in each.name.casefold() and show in ("", _group(each))]
        pages = max(1, -(-len(found) // PAGE_SIZE))
        shown = found[(min(number, pages) - 1) * PAGE_SIZE :][:PAGE_SIZE]
        return page(
            "front.html",
            overview=whole,
            may_write=may_write,
            groups=Counter(map(_group, whole.targets)),
            shown=shown,
            strips={each.name: store.runs.history(each.name, RECENT_RUNS_SHOWN)[::-1] for each in shown},
            asked={"q": q, "show": show},
            number=min(number, pages),
            pages=pages,
        )

    def target_page(name: str, code: int = 200, notice: str = "", refusal: str = "") -> Response:
        detail = target_detail(store, fleet, known_target(store, fleet, name))
        return page(
            "target.html",
            code,
            **dict(detail),
            plot=plot_of(detail.runs),
            reports=set(store.runs.with_file(name, REPORT_FILE)),
            changed_at=next(
                (datetime.fromisoformat(one.replaced_at) for one in EarlierRecords(store, name).sets()), None
            ),
            may_write=may_write,
            notice=notice,
            refusal=refusal,
        )

    @routes.get("/targets/{name:path}")
    def target(name: str, done: str = "") -> Response:
        owner, _, action = name.rpartition("/")
        if action in get_args(ConsoleAction) and "\0" not in name and not target_status(store, fleet, name):
            return RedirectResponse(target_path(owner), 303)  # a button's address, opened again
        return target_page(name, notice=NOTICES.get(done, ""))

    @routes.post("/targets/{name:path}/{action}")
    def press(
        name: str, action: ConsoleAction, id: str | None = None, to: int | None = None, sure: bool = False
    ) -> Response:
        status = known_target(store, fleet, name)
        try:
            if action == "rollback" and to and not sure and _would_drop_repair(store, name, to):
                return page("confirm_rollback.html", target=status, version=to)
            done = act(store, fleet, name, action, id, to)
        except (InvalidTarget, Busy) as refusal:
            return target_page(name, 409, refusal=str(refusal))
        if action == "dismiss":
            return RedirectResponse("/", 303)
        return RedirectResponse(f"{target_path(name)}?done={'unchanged' if done.unchanged else action}", 303)

    @routes.get("/runs/{run_id}")
    def run(run_id: str) -> Response:
        return page("run.html", run=RunView.of(known_run(store, run_id)), files=list(store.runs.files(run_id)))

    @routes.get("/runs/{run_id}/files/{file:path}")
    def stored_file(run_id: str, file: str) -> Response:
        if "\0" in run_id + file or (content := store.runs.file(run_id, file)) is None:
            raise HTTPException(404, "That file is not kept. Only a target's latest reports are.")
        if file == REPORT_FILE:
            content = content.replace(b"<header>", b"<header>" + _report_status(store, fleet, run_id).encode(), 1)
        media_type = MEDIA_TYPES.get(PurePosixPath(file).suffix, "application/octet-stream")
        return Response(content, media_type=media_type, headers={"Content-Security-Policy": STORED_FILE_POLICY})

    return routes


def _would_drop_repair(store: Store, name: str, version: int) -> bool:
    current = store.plans.current(name)
    return name in store.plans.proposed() and bool(current and current.plan != store.plans.version(name, version).plan)


def _report_status(store: Store, fleet: Fleet, run_id: str) -> str:
    """The HTML that links a report to its target, and says whether it is still current."""
    run = known_run(store, run_id)
    return fragment(
        "report_status.html", target=known_target(store, fleet, run.target), standing=standing_of(store, run)
    )


def known_target(store: Store, fleet: Fleet, name: str) -> TargetStatus:
    if "\0" in name or (status := target_status(store, fleet, name)) is None:
        raise HTTPException(404, f"There is no target called {name!r}.")
    return status


def known_run(store: Store, run_id: str) -> StoredRun:
    if "\0" in run_id or (run := store.runs.get(run_id)) is None:
        raise HTTPException(404, "There is no such run. It may not have ended yet, or may have been pruned.")
    return run


def _group(target: TargetStatus) -> str:
    if target.needs_you or target.paused:
        return "paused" if target.paused else "attention"
    return "healthy" if target.state in ("ok", "healed") else "waiting"
