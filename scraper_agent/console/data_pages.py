"""The pages of a target's data: its records, their changes, a record's history, and downloads."""

from __future__ import annotations

from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.responses import StreamingResponse

from scraper_agent.console.pages import known_target
from scraper_agent.console.plots import lines_of
from scraper_agent.console.rendering import page
from scraper_agent.deliver.export import ExportFormat, export_records
from scraper_agent.fleet.control import Fleet
from scraper_agent.store import Store
from scraper_agent.workbench.proposals import proposed_records
from scraper_agent.workbench.records import RecordPage, RecordView, TargetRecords

PAGE_SIZE = 100
DOWNLOAD_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "jsonl": "application/jsonl",
}
Shown = Literal["latest", "changes", "held", "proposed"]


def router(store: Store, fleet: Fleet) -> APIRouter:
    routes = APIRouter(include_in_schema=False)

    def found(name: str, show: Shown, search: str, offset: int) -> RecordPage:
        kept = TargetRecords(store, fleet, name)
        if show == "changes":
            return kept.changes(search, offset, PAGE_SIZE)
        if show == "proposed":
            waiting = store.plans.proposal(name)
            views = (
                RecordView(record=one, id=None) for one in (proposed_records(store, name, waiting) if waiting else ())
            )
            return kept.page_of(views, search, offset, PAGE_SIZE)
        return kept.page(search, offset, PAGE_SIZE, only_held=show == "held")

    @routes.get("/records/{name:path}")
    def records(
        name: str, show: Shown = "latest", q: str = "", number: Annotated[int, Query(alias="page", ge=1)] = 1
    ) -> Response:
        target, good = known_target(store, fleet, name), store.runs.last_verified(name)
        shown = found(name, show, q, (number - 1) * PAGE_SIZE)
        return page(
            "records.html",
            target=target,
            shown=shown,
            held=good.summary.get("held", []) if good else [],
            asked={"show": show, "q": q.strip()},
            number=number,
            pages=max(1, -(-shown.total // PAGE_SIZE)),
        )

    @routes.get("/history/{name:path}")
    def history(name: str, record: str) -> Response:
        target, kept = known_target(store, fleet, name), TargetRecords(store, fleet, name)
        if not (points := kept.history(record)):
            raise HTTPException(404, "That record is not kept.")
        fields = [column.name for column in kept.columns]
        return page("history.html", target=target, points=points, fields=fields, lines=lines_of(kept.columns, points))

    @routes.get("/download/{name:path}")
    def download(name: str, file_format: Annotated[ExportFormat, Query(alias="format")] = "csv") -> Response:
        target = TargetRecords(store, fleet, known_target(store, fleet, name).name).target
        headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}.{file_format}"}
        return StreamingResponse(
            export_records(store, name, file_format, target), 200, headers, DOWNLOAD_TYPES[file_format]
        )

    return routes
