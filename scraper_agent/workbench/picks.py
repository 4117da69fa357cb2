"""What a person has pointed at on a saved page, and the records that follow from it. A pick is an example."""

from __future__ import annotations

import base64
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from pydantic import BaseModel

from scraper_agent.errors import InvalidTarget
from scraper_agent.extract.fields import read_texts
from scraper_agent.extract.records import is_numeric
from scraper_agent.extract.result import Row
from scraper_agent.extract.values import Unreadable
from scraper_agent.extract.values.links import read_link
from scraper_agent.induce.search import search_page
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.urls import link_in
from scraper_agent.page.words import plain
from scraper_agent.target.entry import Entry
from scraper_agent.target.examples import fitted_examples
from scraper_agent.target.parts import pick_fields
from scraper_agent.target.shape import Field, Record
from scraper_agent.verify.candidate import Candidate, Search
from scraper_agent.verify.task import PageTask

PickedValue = int | str | list[Any]
"""The index of the element that was clicked, or what was typed."""


class PagePicks(BaseModel):
    """All that a person has said so far. It travels in the page's address, so Back undoes a step."""

    examples: list[dict[str, PickedValue]] = []
    optional: list[str] = []
    dropped: list[str] = []
    added: dict[str, Literal["text", "link"]] = {}
    renamed: dict[str, str] = {}
    many: bool | None = None
    trial: int | None = None
    """The trial whose page is shown."""
    field: str | None = None
    """The field that the next click is for."""
    view: Literal["picture", "text"] = "picture"

    @classmethod
    def decode(cls, text: str) -> PagePicks:
        try:
            return cls.model_validate_json(base64.urlsafe_b64decode(text + "==") or b"{}")
        except ValueError:
            raise InvalidTarget("This address is damaged. Start again from the target's page.") from None

    def encode(self) -> str:
        return base64.urlsafe_b64encode(self.model_dump_json(exclude_defaults=True).encode()).decode().rstrip("=")

    def but(self, **changes: Any) -> PagePicks:
        return self.model_copy(update=changes)

    def with_pick(self, field: str, pick: PickedValue) -> PagePicks:
        """The pick goes into the last example, as its last entry."""
        *earlier, last = self.examples or [{}]
        last = {name: one for name, one in last.items() if name != field} | {field: pick}
        return self.but(examples=[*earlier, last], field=None)

    def without(self, field: str) -> PagePicks:
        examples = [{name: one for name, one in example.items() if name != field} for example in self.examples]
        return self.but(examples=examples, field=None)

    @property
    def latest(self) -> dict[str, PickedValue]:
        return self.examples[-1] if self.examples else {}


@dataclass(frozen=True)
class SavedPage:
    """A page to point at."""

    snapshot: Snapshot
    screenshot: bytes | None


@dataclass(frozen=True)
class Preview:
    """What the picks give on a saved page."""

    page: SavedPage
    fields: Sequence[Field]
    search: Search

    @property
    def records(self) -> list[Record]:
        return self.search.best.extraction.records if self.search.best else []

    @property
    def may_be_saved(self) -> bool:
        """A doubt is no obstacle, as the person who saves is the one whom it would ask."""
        return self.search.best is not None and self.search.best.verdict.passed

    @property
    def problems(self) -> list[str]:
        best = self.search.best
        failures = [finding.observation for finding in best.verdict.failures] if best else []
        return [] if self.may_be_saved else list(dict.fromkeys([*self.search.notes, *failures]))

    @property
    def doubts(self) -> list[str]:
        return [doubt.message for doubt in self.search.best.doubts] if self.search.best else []

    @property
    def unsettled(self) -> list[str]:
        """The fields that are not read, or are in doubt."""
        return [field.name for field in self.fields if not _is_settled(field, self.search.best)]


def taught(task: PageTask, page: SavedPage, picks: PagePicks, known: Search) -> Search:
    """The search that the picks teach, or `known` if there are none.

    `known` is the best reading without them. It fills in the fields of a record that were not pointed at.
    """
    target, fields, snapshot = task.target, task.target.shape.fields, page.snapshot
    try:
        examples = [example for one in picks.examples if (example := _example(fields, snapshot, one, known.best))]
        if not examples:
            return known
        examples = fitted_examples(Entry.of({"examples": examples}), target.shape)
    except InvalidTarget as mistake:
        return replace(known, candidates=[], notes=[str(mistake)], missing_fields=[*picks.latest][-1:])
    teaching = target.model_copy(update={"examples": examples, "selectors": None})
    return search_page(replace(task, target=teaching), snapshot)


def value_of(snapshot: Snapshot, field: Field, pick: PickedValue) -> Any:
    """The example's value, as the page spells it. Raises InvalidTarget."""
    if isinstance(pick, str) and field.many:
        return [item.strip() for item in pick.split("|")]
    if not isinstance(pick, int):
        return pick
    if field.kind == "object":
        raise InvalidTarget(f"{field.name}: a list of objects cannot be pointed at. Give an example in the file")
    node = node_at(snapshot, pick)
    if not field.many:
        return _read(snapshot, field, node)
    return [_read(snapshot, field, item) for item in _items_like(node)]


def node_at(snapshot: Snapshot, index: int) -> Node:
    if not 0 <= index < len(snapshot.page.nodes):
        raise InvalidTarget("That element is not on this page.")
    return snapshot.page.nodes[index]


def wider(node: Node) -> Node | None:
    """The nearest element around this one that has more text."""
    return next((above for above in node.ancestors() if above.text not in ("", node.text)), None)


def _example(
    fields: Sequence[Field], snapshot: Snapshot, picks: dict[str, PickedValue], known: Candidate | None
) -> Record:
    picked = [field for field in fields if field.name in picks]
    example: Record = {}
    for field in picked:
        holder = example
        for key in field.path[:-1]:
            holder = holder.setdefault(key, {})
        holder[field.path[-1]] = value_of(snapshot, field, picks[field.name])
    row = known and _row_of(snapshot, [picks[field.name] for field in picked], known)
    if not picked or not row:
        return example
    settled = pick_fields([field for field in fields if _is_settled(field, known)], row.record)
    return pick_fields(fields, example, settled)


def _row_of(snapshot: Snapshot, picks: list[PickedValue], known: Candidate) -> Row | None:
    """The one record of the known reading in which all the picks lie."""

    def holds(row: Row, pick: PickedValue) -> bool:
        if isinstance(pick, int):
            return any(node.contains(node_at(snapshot, pick)) for node in row.nodes)
        return plain(pick if isinstance(pick, str) else "".join(map(str, pick[:1]))) in plain(
            " ".join(n.text for n in row.nodes)
        )

    rows = known.extraction.rows
    if known.template.records is not None:
        rows = [row for row in rows if all(holds(row, pick) for pick in picks)]
    return rows[0] if len(rows) == 1 else None


def _is_settled(field: Field, reading: Candidate | None) -> bool:
    if reading is None or any(one.field == field.name for one in reading.doubts):
        return False
    if any(one.field == field.name for one in reading.verdict.failures):
        return False
    return any(field.of(record) is not None for record in reading.extraction.records)


def _read(snapshot: Snapshot, field: Field, node: Node) -> str:
    if field.kind == "link":
        return _address(snapshot, field, node)
    time = node.closest("time") if field.kind in ("date", "datetime") else None
    if time is not None and time.attrs.get("datetime"):
        return time.attrs["datetime"]
    if not (texts := read_texts(node, "text", is_numeric(field)) or read_texts(node, "@alt")):
        raise InvalidTarget(f"{field.name}: that element has no text")
    return texts[0]


def _address(snapshot: Snapshot, field: Field, node: Node) -> str:
    """The address of an image, or of the link around or inside the element."""
    links = (one for one in (node, *node.ancestors(), *node.walk()) if one.tag == "a" and "href" in one.attrs)
    found = [*read_texts(node, "image")] if node.tag == "img" else []
    found += [link.attrs["href"] for link in links][:1]
    try:
        return read_link(link_in(node, found[0] if found else ""), snapshot.base_url(node))
    except Unreadable:
        raise InvalidTarget(f"{field.name}: that element is no link or image") from None


def _items_like(node: Node) -> list[Node]:
    """The elements of the nearest list that this one is an item of, such as a record's tags."""
    for item in (node, *list(node.ancestors())[:2]):
        siblings = (
            [one for one in item.parent.children if one.tag == item.tag and not one.hidden] if item.parent else []
        )
        if len(siblings) > 1 and item.text == node.text:
            return siblings
    return [node]
