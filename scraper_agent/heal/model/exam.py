"""How far a model can be trusted: it has to read a page whose answer is known, and to say what is not on it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from scraper_agent.extract.result import Row
from scraper_agent.heal.model.quotes import Quote
from scraper_agent.heal.model.reading import PageQuestion
from scraper_agent.heal.model.session import ModelSession, prompt_file
from scraper_agent.page.markup import parse_html
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import plain
from scraper_agent.plan import FieldRule, Template
from scraper_agent.target.load import target_from
from scraper_agent.target.shape import Field
from scraper_agent.verify.checks.examples import shows_value
from scraper_agent.verify.gate import read_and_check
from scraper_agent.verify.profile.context import address_of
from scraper_agent.verify.task import PageTask

NOWHERE = Field(("customs_tariff_number",), description="The HS code for customs")
"""Asked for along with the real fields. A model that finds it would find anything."""
SHORT = 4


class Exam:
    """Asks at most once for each template."""

    def __init__(self, session: ModelSession, last_good: Callable[[], Snapshot | None]) -> None:
        self._session, self._last_good = session, last_good
        self._misread: dict[str, set[str] | None] = {}

    async def trusts(self, task: PageTask, fields: Sequence[Field]) -> bool:
        """Whether the model read these fields right, and most of the others."""
        key = repr(task.template)
        if key not in self._misread:
            self._misread[key] = await self._take(task)
        misread = self._misread[key]
        return misread is not None and misread.isdisjoint(field.name for field in fields)

    async def _take(self, task: PageTask) -> set[str] | None:
        """The fields that it misread on the last good page, or None if it failed. With no such page, it reads ours."""
        snapshot = self._last_good() if task.template else None
        if snapshot is not None and (rows := _known_rows(task, snapshot)):
            misread = await self._misread_on(task, snapshot, rows)
            return misread if misread is not None and 2 * len(misread) < len(rows[0].sources) else None
        task, snapshot = _own_page()
        return set() if await self._misread_on(task, snapshot, _known_rows(task, snapshot)) == set() else None

    async def _misread_on(self, task: PageTask, snapshot: Snapshot, rows: list[Row]) -> set[str] | None:
        fields = [field for field in task.target.shape.fields if is_quotable(field) and field.name in rows[0].sources]
        question = await PageQuestion.about(self._session, task, snapshot, fields)
        records = await replace(question, fields=[*fields, NOWHERE]).ask(self._session)
        if not records or any(quote.field is NOWHERE for quotes in records for quote in quotes):
            return None
        shown = {
            f.name for f in fields for node, _ in rows[0].found.get(f.name, ())[:1] if question.page.number_of(node)
        }
        right = max(({q.field.name for q in records[0] if _is_right(q, row, snapshot)} for row in rows), key=len)
        return (shown | {quote.field.name for quote in records[0]}) - right if right else None


def is_quotable(field: Field) -> bool:
    """A yes or no is often shown by what is missing, and an array of objects is a list of its own."""
    return field.kind not in ("boolean", "object")


def _known_rows(task: PageTask, snapshot: Snapshot) -> list[Row]:
    assert task.template is not None
    reading = read_and_check(task.target, task.template, snapshot, task.profile)
    return reading.extraction.rows if reading.verdict.passed else []


def _is_right(quote: Quote, row: Row, snapshot: Snapshot) -> bool:
    """It was shown no example, so a text may be cut a little otherwise, and a list may begin with another item."""
    field, known = quote.field, quote.field.of(row.record)
    if known is None:
        return False
    said, known = (value if field.many else [value] for value in (quote.value, known))
    if any(shows_value(snapshot, field, snapshot.page.root, one, value) for one in said[:3] for value in known):
        return True
    if field.kind != "text":
        places = [node for node, _ in row.found.get(field.name, ()) if not address_of(node)]
        return field.kind in ("date", "datetime") and any(map(quote.lines[0].touches, places))
    pairs = (sorted((plain(one), plain(str(value))), key=len) for one in said[:3] for value in known)
    return any(len(short) >= SHORT and short[:80] in long and 3 * len(short) > len(long) for short, long in pairs)


def _own_page() -> tuple[PageTask, Snapshot]:
    url, types = "https://example.com/", {"name": "string", "price": "number", "maker": "string"}
    schema = {"type": "object", "properties": {name: {"type": kind} for name, kind in types.items()}}
    target = target_from({"url": url, "goal": "The product that the page is about", "schema": schema})
    rules = {name: FieldRule(selector="h1" if name == "name" else f"#{name}") for name in types}
    return PageTask(target, url, url, Template(fields=rules)), Snapshot(
        url, parse_html(prompt_file("exam.html")), styled=False
    )
