"""The pages on which a person points at a saved page, to fix a target or to add one."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from scraper_agent.console.forms import Form
from scraper_agent.console.pages import known_run
from scraper_agent.console.pointer import PointingPage, Purpose, typed_picks
from scraper_agent.console.rendering import page, target_path
from scraper_agent.console.saved_page import POLICY, View, saved_page_html
from scraper_agent.deliver.last_records import LastRecords
from scraper_agent.errors import InvalidTarget
from scraper_agent.fleet.control import Fleet
from scraper_agent.init.discovery.learnable import escape_variables
from scraper_agent.init.draft import InitFailed
from scraper_agent.init.target_file import name_for
from scraper_agent.store import Busy, Store
from scraper_agent.workbench import new_targets
from scraper_agent.workbench.fixes import SavedEscalation, try_fix
from scraper_agent.workbench.new_targets import NewTarget, Visit
from scraper_agent.workbench.picks import PagePicks
from scraper_agent.workbench.standing import standing_of
from scraper_agent.workbench.target_files import TargetFiles

Given = Annotated[PagePicks, Depends(typed_picks)]


def router(store: Store, fleet: Fleet, files: TargetFiles, model: str | None) -> APIRouter:
    routes = APIRouter(include_in_schema=False)

    def fix_page(run_id: str, picks: PagePicks, code: int = 200, refusal: str = "") -> Response:
        run = known_run(store, run_id)
        if standing_of(store, run) in ("answered", "resolved"):
            return RedirectResponse(target_path(run.target), 303)
        try:
            fix = try_fix(store, fleet, files, run, picks)
        except InvalidTarget as mistake:  # a field cannot be dropped, as when it is the key
            picks = picks.but(optional=[], dropped=[])
            fix, code, refusal = try_fix(store, fleet, files, run, picks), 409, str(mistake)
        return page(
            "fix.html",
            code,
            name=run.target,
            pointer=PointingPage("fix", run_id, picks, fix.preview),
            earlier=next((one.record for one in LastRecords(store, run.target)), None),
            why=(run.summary.get("failure") or {}).get("message") if fix.escalation.case.failure == "check" else "",
            usual_count=fix.usual_count,
            trials=fix.escalation.trials,
            trial=fix.escalation.trial(picks.trial),
            is_served=fleet.get(run.target) is not None,
            may_write=files.may_write,
            refusal=refusal,
        )

    @routes.get("/fix/{run_id}")
    def fix(run_id: str, picks: Given) -> Response:
        return fix_page(run_id, picks)

    @routes.post("/fix/{run_id}")
    def save_fix(run_id: str, picks: Given) -> Response:
        run = known_run(store, run_id)
        try:
            try_fix(store, fleet, files, run, picks).save(store, files)
        except (InvalidTarget, Busy) as refusal:
            return fix_page(run_id, picks, 409, str(refusal))
        if fleet.get(run.target):
            fleet.run_now(run.target)
        return RedirectResponse(f"{target_path(run.target)}?done=fix", 303)

    @routes.get("/new")
    def ask_address() -> Response:
        files.require_writing()
        return page("address.html", form={}, refusal="")

    @routes.post("/new")
    def read_address(form: Form) -> Response:
        try:
            visit_id = new_targets.visit(store, files, form.get("url", ""), form.get("goal", "").strip(), model)
        except (InvalidTarget, InitFailed) as refusal:
            return page("address.html", 409, form=form, refusal=str(refusal))
        return RedirectResponse(f"/new/{visit_id}", 303)

    def new_page(template: str, visit_id: str, picks: PagePicks, form: dict[str, str], refusal: str = "") -> Response:
        files.require_writing()
        visit = Visit(store, visit_id)
        new = visit.draft(picks)
        pointer = PointingPage("new", visit_id, picks, new.preview)
        form = form or {"name": name_for(new.preview.page.snapshot.url), "schedule": "0 6 * * *", "output": "csv"}
        return page(
            template,
            409 if refusal else 200,
            pointer=pointer,
            many=new.many,
            earlier=None,
            usual_count=None,
            form=form,
            refusal=refusal,
        )

    @routes.get("/new/{visit_id}")
    def choose_fields(
        visit_id: str, given: Given, picks: str = "", step: Literal["fields", "settings"] = "fields"
    ) -> Response:
        try:
            return new_page("new.html" if step == "fields" else "settings.html", visit_id, given, {})
        except InvalidTarget as mistake:  # in a name that has just been typed
            return new_page("new.html", visit_id, PagePicks.decode(picks), {}, str(mistake))

    @routes.post("/new/{visit_id}")
    def save_new(visit_id: str, picks: Given, form: Form) -> Response:
        visit, name = Visit(store, visit_id), form.get("name", "").strip()
        try:
            if not (new := visit.draft(picks)).preview.may_be_saved:
                raise InvalidTarget("These fields give no verified records. Go back, and point at them again.")
            target = new_targets.create(files, name, new.keys, _settings(name, new, form))
        except (InvalidTarget, Busy) as refusal:
            return new_page("settings.html", visit_id, picks, form, str(refusal))
        visit.forget()
        files.serve_now(target)
        fleet.run_now(target.name)
        return RedirectResponse(f"{target_path(target.name)}?done=new", 303)

    @routes.get("/saved/{purpose}/{identifier}/{state}/{index:int}")
    def click(purpose: Purpose, identifier: str, state: str, index: int) -> Response:
        picks = PagePicks.decode(state)
        picks = picks.with_pick(picks.field, index) if picks.field else picks
        return RedirectResponse(PointingPage.address_of(purpose, identifier, picks), 303)

    @routes.get("/saved/{purpose}/{identifier}/{state}/{view}")
    def saved(purpose: Purpose, identifier: str, state: str, view: View, read: str = "") -> Response:
        picks = PagePicks.decode(state)
        source = (
            Visit(store, identifier).page
            if purpose == "new"
            else SavedEscalation(store, known_run(store, identifier)).page(picks.trial)
        )
        picked = [pick for example in picks.examples for pick in example.values() if isinstance(pick, int)]
        html = saved_page_html(
            source, view, picked, [int(one) for one in read.split(",") if one.isdecimal() and len(one) < 9]
        )
        return HTMLResponse(html, headers={"Content-Security-Policy": POLICY})

    return routes


def _settings(name: str, new: NewTarget, form: dict[str, str]) -> dict[str, Any]:
    """The target's keys for what the form says. An alert's address may name a variable."""
    record = new.keys["schema"].get("items", new.keys["schema"])
    settings: dict[str, Any] = {key: form.get(key, "").strip() for key in ("schedule", "notify")}
    settings["output"] = f"out/{name}.{form['output']}" if form.get("output") else None
    settings["pages"] = "all" if "pages" in form else None
    settings["key"] = escape_variables([form["key"]]) if form.get("key") else None
    if "watch" in form:
        changes = [{"field": field} for field in record["properties"] if field != form.get("key")]
        settings["watch"] = [*(["added", "removed"] if new.many else []), *changes]
    return settings
