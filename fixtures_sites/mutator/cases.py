"""From a seed to a target, two pages and their truths."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from fixtures_sites.mutator.datasets import DATASETS
from fixtures_sites.mutator.document import render
from fixtures_sites.mutator.meanings import MEANINGS, TAX_NOTICES
from fixtures_sites.mutator.model import UNWANTED, Dataset, Draft
from fixtures_sites.mutator.mutations import CONTENT, DESIGN, FATAL, MUTATIONS, Context, first_design, in_page_order
from fixtures_sites.mutator.ordinary import ORDINARY
from fixtures_sites.site import ESCALATED, OK, ORIGIN, RESTYLED, Record, Reply, Site, Version

TYPES: dict[str, Record] = {
    "title": {"type": "string"},
    "text": {"type": "string"},
    "money": {"type": "number"},
    "rate": {"type": "number"},
    "count": {"type": "integer"},
    "flag": {"type": "boolean"},
    "date": {"type": "string", "format": "date"},
    "link": {"type": "string", "format": "uri"},
    "image": {"type": "string", "format": "uri"},
}
FATAL_SHARE = 0.15
REDESIGNED_SHARE = 0.2
"""Of meaning changes. With "foreign-label", which always follows a redesign, that makes a quarter."""
ATTEMPTS = 400
"""How many pages are drawn in search of one that a kind of change fits."""
CHANGES = MUTATIONS | MEANINGS | ORDINARY


@dataclass(frozen=True)
class Page:
    html: str
    records: list[Record]


@dataclass(frozen=True)
class Case:
    seed: int
    dataset: str
    target: dict[str, Any]
    before: Page
    after: Page
    mutations: tuple[str, ...]
    layouts: tuple[str, str]
    """Before and after, for sorting failures by kind."""

    @property
    def url(self) -> str:
        """The address of both pages, against which the truth's links are resolved."""
        return str(self.target["url"])

    @property
    def repairable(self) -> bool:
        return bool(self.after.records)

    @property
    def kind(self) -> str:
        """The last thing done. Of a meaning change or an ordinary change, its name in MEANINGS or ORDINARY."""
        return self.mutations[-1]

    def __repr__(self) -> str:
        return f"<seed {self.seed}: {self.dataset}, {' to '.join(self.layouts)}; {', '.join(self.mutations)}>"

    def as_site(self) -> Site:
        outcomes: tuple[str, ...] = RESTYLED if self.repairable else ESCALATED
        if set(self.mutations) <= set(CONTENT):
            outcomes = OK
        elif self.repairable and self.kind in MEANINGS:
            outcomes += ESCALATED
        versions = {
            "original": Version(Reply(self.before.html), self.before.records, OK),
            "changed": Version(Reply(self.after.html), self.after.records, outcomes),
        }
        lines = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in self.target.items())
        return Site(self.dataset, self.url.removeprefix(ORIGIN), lines, versions)


def redesign(seed: int, dataset: str | None = None, mutations: Sequence[str] | None = None) -> Case:
    """One to five changes of design, usually with new content, and now and then with required data removed.

    Of chosen `mutations`, those that would not change this page are left out.
    """
    editor = _Editor(f"redesign {seed}", dataset)
    rng = editor.context.rng
    if mutations is not None:
        for name in mutations:
            editor.apply(name)
        return editor.case(seed)
    editor.apply_some(CONTENT, rng.choice((0, 1, 1, 1, 2)))
    if rng.random() < 0.4:  # most real redesigns rename classes, whatever else they do
        editor.apply("rename")
    editor.apply_some(DESIGN, rng.choice((1, 1, 2, 2, 3, 4)))
    if rng.random() < FATAL_SHARE:
        editor.apply(rng.choices(list(FATAL), (3, 1))[0])
    return editor.case(seed)


def content_change(seed: int, dataset: str | None = None) -> Case:
    """The same design with other content, which should need no repair."""
    editor = _Editor(f"content {seed}", dataset)
    editor.apply_some(CONTENT, editor.context.rng.randint(1, 3))
    return editor.case(seed)


def meaning_change(seed: int, dataset: str | None = None, kind: str | None = None) -> Case:
    """A value or a row that looks as before and means something else. An escalation is always acceptable.

    Seeds take the kinds in turn. Raises ValueError if a chosen `kind` does not fit a chosen `dataset`.
    """
    return _change("meaning", list(MEANINGS), seed, dataset, kind, Random(f"design {seed}").random() < REDESIGNED_SHARE)


def ordinary_change(seed: int, dataset: str | None = None, kind: str | None = None) -> Case:
    """The usual variety of a site, which must be published with no person's help. Arguments as `meaning_change`."""
    return _change("ordinary", list(ORDINARY), seed, dataset, kind, False)


def _change(group: str, kinds: list[str], seed: int, dataset: str | None, kind: str | None, redesigned: bool) -> Case:
    if kind and kind not in kinds:
        raise ValueError(f"{kind!r} is not one of {', '.join(kinds)}")
    start = seed % len(kinds)
    for name in [kind] if kind else kinds[start:] + kinds[:start]:
        for attempt in range(ATTEMPTS):
            editor = _Editor(f"{group} {seed} {name} {attempt}", dataset, states_tax=name == "without-tax")
            rng = editor.context.rng
            editor.apply(rng.choice(("fresh-content", "new-items", "price-rise")))
            if redesigned or name == "foreign-label":
                editor.apply_some(DESIGN, rng.randint(1, 3))
            if editor.apply(name):
                return editor.case(seed)
    raise ValueError(f"{kind} does not fit the dataset {dataset}")


class _Editor:
    def __init__(self, seed: str, name: str | None, *, states_tax: bool = False) -> None:
        rng = Random(seed)
        dataset = DATASETS[name or rng.choice(list(DATASETS))]
        pool, count = _pool(dataset, rng), rng.randint(*dataset.size)
        self.draft = Draft(dataset, first_design(dataset, rng), in_page_order(dataset, pool[:count]))
        if states_tax:
            self.draft = replace(self.draft, notice=TAX_NOTICES[dataset.language[:2]])
        self.context = Context(rng, self.draft, tuple(pool[count:-3]), tuple(pool[-3:]))
        self.examples = _truth(dataset, pool[: min(count, rng.randint(1, 3))])
        self.before = Page(render(self.draft), _truth(dataset, self.draft.records))
        self.html = self.before.html
        self.applied: list[str] = []

    def apply(self, name: str) -> bool:
        draft = None if name in self.applied else CHANGES[name](self.draft, self.context)
        if draft is None or (html := render(draft)) in (self.html, self.before.html):
            return False
        self.draft, self.html = draft, html
        self.applied.append(name)
        return True

    def apply_some(self, names: dict[str, Any], count: int) -> None:
        for name in self.context.rng.sample(list(names), len(names)):
            if count:
                count -= self.apply(name)

    def case(self, seed: int) -> Case:
        dataset, design = self.draft.dataset, self.draft.design
        whole = all(column.name in design.order for column in dataset.columns)
        records = [record for record in self.draft.records if UNWANTED not in record]
        whole &= all(column.optional or column.name in record for column in dataset.columns for record in records)
        after = Page(self.html, _truth(dataset, records) if whole else [])
        target = {
            "url": f"{ORIGIN}/{dataset.name}",
            "goal": dataset.goal,
            "schema": _schema(dataset),
            "examples": self.examples,
        }
        layouts = (self.context.original.design.layout, design.layout)
        return Case(seed, dataset.name, target, self.before, after, tuple(self.applied), layouts)


def _pool(dataset: Dataset, rng: Random) -> list[Record]:
    """Enough records for two pages and a side list. The first has every optional value, as it is an example."""
    pool: list[Record] = []
    for title in rng.sample(dataset.titles, 2 * dataset.size[1] + 3):
        record = {dataset.columns[0].name: title, **dataset.make(rng)}
        for column in dataset.columns:
            if column.optional and pool and rng.random() < 0.25:
                del record[column.name]
        pool.append(record)
    return pool


def _truth(dataset: Dataset, records: Sequence[Record]) -> list[Record]:
    return [
        {column.name: record[column.name] for column in dataset.columns if column.name in record} for record in records
    ]


def _schema(dataset: Dataset) -> Record:
    record = {
        "type": "object",
        "required": [column.name for column in dataset.columns if not column.optional],
        "properties": {column.name: dict(TYPES[column.kind]) for column in dataset.columns},
    }
    return {"type": "array", "items": record} if dataset.many else record
