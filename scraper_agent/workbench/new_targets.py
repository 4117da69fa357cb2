"""Adding a target: `scrape init`'s proposal for an address, changed by pointing at its page."""

from __future__ import annotations

import asyncio
import re
import secrets
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any

from scraper_agent.errors import InvalidTarget
from scraper_agent.induce.search import search_page
from scraper_agent.init.discovery.guess import FieldGuess, RecordGuess
from scraper_agent.init.discovery.kinds import typed
from scraper_agent.init.discovery.learnable import escape_variables
from scraper_agent.init.draft import DraftTarget, InitFailed, InitOptions, draft_target
from scraper_agent.init.target_file import target_file_text
from scraper_agent.page.archive import dump_snapshot, load_snapshot
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import Template
from scraper_agent.redactor import Redactor
from scraper_agent.store import Store
from scraper_agent.target.addresses import credentials_in, typed_url
from scraper_agent.target.load import target_from
from scraper_agent.target.model import Target
from scraper_agent.target.shape import Field
from scraper_agent.verify.candidate import Search
from scraper_agent.verify.gate import verify_reading
from scraper_agent.verify.task import PageTask
from scraper_agent.workbench.picks import PagePicks, Preview, SavedPage, taught, value_of
from scraper_agent.workbench.target_files import TargetFiles

VISIT, SNAPSHOT, SCREENSHOT = "visit", "visit-snapshot", "visit-screenshot"
VISIT_LIFE = timedelta(days=1)
VISIT_SECONDS = 180
FIELD_NAME = re.compile(r"[^\W\d_][\w -]{0,40}")


async def drafted(files: TargetFiles, options: InitOptions) -> DraftTarget:
    """`scrape init`'s draft. Raises InvalidTarget, InitFailed or NotAllowed."""
    files.require_writing()
    try:
        url = typed_url(options.url)
    except ValueError as error:
        raise InvalidTarget(f"The address {error}.") from None
    if credentials_in(url):
        raise InvalidTarget("The address holds a secret. Write that target's file yourself, with a variable for it.")
    try:
        async with asyncio.timeout(VISIT_SECONDS):
            return await draft_target(replace(options, url=url))
    except TimeoutError:
        raise InitFailed(f"The page was not read within {VISIT_SECONDS} s.") from None


def visit(store: Store, files: TargetFiles, url: str, goal: str, model: str | None) -> str:
    """Reads the page, and keeps it for a day with the proposal, if there is one. Returns the visit's id."""
    seen: list[SavedPage] = []
    options = InitOptions(url, "new", goal, model=model, on_page=lambda *page: seen.append(SavedPage(*page)))
    try:
        keys = asyncio.run(drafted(files, options)).keys
    except InitFailed:
        if not seen:
            raise
        keys = replace(options, url=typed_url(url)).keys
    keys.pop("model", None)  # it is the server's, and no part of the target
    snapshot, screenshot = Redactor().snapshot(seen[-1].snapshot), seen[-1].screenshot
    best = _learned(target_from(keys), snapshot).best if keys.get("schema") else None
    identifier = secrets.token_hex(12)
    with store.transaction():
        for old in store.notes.list(VISIT):
            if old.created_at < datetime.now(UTC) - VISIT_LIFE:
                _forget(store, old.owner)
        owner = f"visit:{identifier}"
        store.notes.put(VISIT, owner, "", {"keys": keys, "template": best and best.template.model_dump(mode="json")})
        store.notes.put(SNAPSHOT, owner, "", dump_snapshot(snapshot))
        store.notes.put(SCREENSHOT, owner, "", screenshot or b"")
    return identifier


@dataclass(frozen=True)
class NewTarget:
    """The keys of a file that has not been written, and what they give on the saved page."""

    keys: dict[str, Any]
    preview: Preview
    """Its fields have their first names, by which the picks know them. Its records have the new ones."""
    many: bool


class Visit:
    """A page that was read for a new target. Raises InvalidTarget if it is no longer kept."""

    def __init__(self, store: Store, identifier: str) -> None:
        self._store, self._owner = store, f"visit:{identifier}"
        notes = [store.notes.get(kind, self._owner) for kind in (VISIT, SNAPSHOT, SCREENSHOT) if identifier.isalnum()]
        values = [note.value for note in notes if note]
        if len(values) < 3:
            raise InvalidTarget("This page is no longer kept. Paste its address again.")
        self.page = SavedPage(load_snapshot(values[1]), values[2] or None)
        self._keys: dict[str, Any] = values[0]["keys"]
        self._template = Template.model_validate(values[0]["template"]) if values[0]["template"] else None

    def draft(self, picks: PagePicks) -> NewTarget:
        proposed = target_from(self._keys) if self._template else None
        known = Search()
        if proposed and self._template and picks.many in (None, proposed.shape.many):
            known = Search([verify_reading(proposed, self._template, self.page.snapshot, None)])
        many = (proposed is None or proposed.shape.many) if picks.many is None else picks.many
        fields = [*(proposed.shape.fields if proposed else ()), *(self._added(name, picks) for name in picks.added)]
        fields = [field for field in fields if field.name not in picks.dropped]
        _check_names([picks.renamed.get(field.name, field.name) for field in fields])
        pointed = {name for example in picks.examples for name in example}
        wanted = [field for field in fields if field.name in pointed or (known.best and field.name not in picks.added)]
        if not wanted:
            return NewTarget({}, Preview(self.page, fields, Search(notes=["No field has been pointed at yet"])), many)
        lenient = RecordGuess(many, tuple(_guess(field, field.name, []) for field in wanted)).schema()
        lenient.get("items", lenient)["required"] = [field.name for field in wanted[:1]]
        target = target_from(self._with(schema=lenient))
        search = taught(PageTask(target, target.urls[0], target.urls[0]), self.page, picks, known)
        if search.best is None or not search.best.verdict.passed:
            return NewTarget({}, Preview(self.page, fields, search), many)
        records = search.best.extraction.records
        guess = RecordGuess(many, tuple(_guess(one, picks.renamed.get(one.name, one.name), records) for one in wanted))
        keys = self._with(schema=guess.schema(), examples=escape_variables(guess.examples()))
        return NewTarget(keys, Preview(self.page, fields, _learned(target_from(keys), self.page.snapshot)), many)

    def forget(self) -> None:
        _forget(self._store, self._owner)

    def _with(self, **keys: Any) -> dict[str, Any]:
        return {key: self._keys[key] for key in ("url", "goal") if key in self._keys} | keys

    def _added(self, name: str, picks: PagePicks) -> Field:
        """A new field has the narrowest type that its examples allow."""
        if picks.added[name] == "link":
            return Field((name,), "link")
        snapshot, number = self.page.snapshot, Field((name,), "number")
        try:
            texts = [str(value_of(snapshot, number, example[name])) for example in picks.examples if name in example]
        except InvalidTarget:  # the search will say so
            texts = []
        return Field((name,), typed(name.lower(), texts, snapshot.language, snapshot.taken_at)[0] if texts else "text")


def create(files: TargetFiles, name: str, keys: dict[str, Any], settings: dict[str, Any]) -> Target:
    """Writes a new target's file. `settings` are further keys, such as `schedule`."""
    return files.create(name, target_file_text(keys | settings, name))


def _learned(target: Target, snapshot: Snapshot) -> Search:
    return search_page(PageTask(target, target.urls[0], target.urls[0]), snapshot)


def _guess(field: Field, name: str, records: list[dict[str, Any]]) -> FieldGuess:
    values = tuple(map(field.of, records)) or ([] if field.many else None,)
    return FieldGuess(name, field.kind, values, field.description)


def _check_names(names: list[str]) -> None:
    for name in names:
        if not FIELD_NAME.fullmatch(name):
            raise InvalidTarget("A field's name starts with a letter, and has only letters, digits, spaces, - and _.")
        if names.count(name) > 1:
            raise InvalidTarget(f"There is a field called {name!r} already.")


def _forget(store: Store, owner: str) -> None:
    for kind in (VISIT, SNAPSHOT, SCREENSHOT):
        store.notes.delete(kind, owner)
