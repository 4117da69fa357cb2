"""The editor for a target's file."""

from __future__ import annotations

import re
from pathlib import Path

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from scraper_agent.console.forms import Form
from scraper_agent.console.pages import known_target
from scraper_agent.console.rendering import page, target_path
from scraper_agent.errors import InvalidTarget, ScraperError
from scraper_agent.fleet.control import Fleet
from scraper_agent.page.redaction import scrub
from scraper_agent.store import Store
from scraper_agent.workbench.masking import SHORTEST_SEARCHED, unmasked
from scraper_agent.workbench.target_files import CHANGED_ELSEWHERE, OpenFile, TargetFiles, plain_lines


def router(store: Store, fleet: Fleet, files: TargetFiles) -> APIRouter:
    routes = APIRouter(include_in_schema=False)

    def opened(name: str) -> OpenFile:
        files.require_writing()
        if not known_target(store, fleet, name).served or (path := fleet.file_of(name)) is None:
            raise InvalidTarget(f"{name!r} has no file in the served folder.")
        return files.open(path)

    def editor(
        name: str,
        file: OpenFile,
        text: str,
        version: str,
        code: int = 200,
        *,
        is_checked: bool = False,
        refusal: str = "",
    ) -> Response:
        is_stale, problem = version != file.version, ""
        try:
            if not is_stale:
                files.check(file.path, unmasked(text, file.secrets), file)
        except InvalidTarget as mistake:
            problem = scrub(str(mistake), [one for one in file.secrets if len(one) >= SHORTEST_SEARCHED])
        return page(
            "edit.html",
            code,
            name=name,
            file=file,
            text=text,
            version=version,
            conflict=CHANGED_ELSEWHERE.format(file.path.name) if is_stale else "",
            mistakes=_by_line(problem or refusal, file.path),
            is_checked=is_checked,
        )

    @routes.get("/edit/{name:path}")
    def edit(name: str) -> Response:
        file = opened(name)
        return editor(name, file, file.shown, file.version)

    @routes.post("/edit/{name:path}")
    def save(name: str, form: Form) -> Response:
        file, text, version = opened(name), plain_lines(form.get("text", "")), form.get("version", "")
        if version != file.version or "check" in form:
            return editor(name, file, text, version, 200 if version == file.version else 409, is_checked=True)
        try:
            target = files.replace(file, unmasked(text, file.secrets))
        except ScraperError as refusal:
            return editor(name, file, text, version, 409, refusal=str(refusal))
        files.serve_now(target)
        return RedirectResponse(f"{target_path(target.name)}?done=edit", 303)

    return routes


def _by_line(problem: str, path: Path) -> list[tuple[int | None, str]]:
    """Each mistake with its line, if it is in this file."""
    found = (re.fullmatch(rf"(?:{re.escape(str(path))}(?::(\d+))?: )?(.*)", line) for line in problem.splitlines())
    return [(int(one[1]) if one[1] else None, one[2]) for one in found if one]
