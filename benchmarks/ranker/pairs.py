"""The pairs of pages that the ranker is fitted on. Sites that are set aside are never read."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from benchmarks import pagesets, written
from benchmarks.corpus import Corpus, is_held_out, is_shop, site_of
from benchmarks.ranker.fact_sheets import URL, changing_sheets, unaided_sheet
from fixtures_sites import dockets
from fixtures_sites.mutator import Case, meaning_change, ordinary_change, redesign
from scraper_agent.page.markup import parse_html
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.tree import Tree
from scraper_agent.page.words import NAMING_ATTRIBUTES

SEEDS = range(5000, 5320)
OTHER_SITES = 3


@dataclass(frozen=True)
class Page:
    """A page with its right records. Each value is a list of the accepted ones."""

    snapshot: Callable[[], Snapshot]
    records: list[dict[str, list[Any]]]


@dataclass(frozen=True)
class Pair:
    """A page to learn from, and the pages on which the same fields are then searched for."""

    site: str
    source: str
    target: dict[str, Any]
    taught: Page
    later: list[Page]
    unaided: bool = False
    """Whether the first page is also searched with only the schema."""


def real_redesigns(folder: Path) -> Iterator[Pair]:
    """Each case forwards and backwards. Where the design stayed, the later page is disguised."""
    corpus = Corpus(folder)
    for name in (name for name in corpus.names if not is_held_out(site_of(name))):
        case = corpus.case(name)
        for old, new in (("before", "after"), ("after", "before"))[: 1 if name.startswith("steady-") else 2]:
            taught, later = (Page(partial(_case_page, folder, name, v), _accepted(case[v])) for v in (old, new))
            disguise = Page(partial(disguised, later.snapshot), later.records)
            pages = [later, disguise] if name.startswith("steady-") else [later]
            yield Pair(
                site_of(name),
                "redesigns",
                corpus.target(case, old),
                taught,
                pages,
                old == "before" and len(case[old]) < 100,
            )


def two_sites(folder: Path) -> Iterator[Pair]:
    """Shops and listings have few real redesigns. Two sites that share some fields stand in for one."""
    corpus = Corpus(folder)
    cases = {name: corpus.case(name) for name in corpus.names if not is_held_out(site_of(name)) and is_shop(name)}
    for name, case in cases.items():
        shared = {other: _shared_fields(case, cases[other]) for other in cases if site_of(other) != site_of(name)}
        others = [other for other, fields in shared.items() if len(fields) > 1]
        for other in Random(name).sample(others, min(2, len(others))):
            fields = shared[other]
            schema = {"type": "object", "properties": fields, "required": list(fields)}
            old, new = (
                [{key: record.get(key) for key in fields} for record in records]
                for records in (case["before"], cases[other]["after"])
            )
            taught = Page(partial(_case_page, folder, name, "before"), _accepted(old))
            later = Page(partial(_case_page, folder, other, "after"), _accepted(new))
            target = corpus.target({**case, "schema": schema, "before": old}, "before")
            yield Pair(site_of(other), "pagesets", target, taught, [later])


def labelled_sites(folder: Path) -> Iterator[Pair]:
    """A site's page, then a disguised page of the same site, and pages of other sites of its kind."""
    cases = [case for case in pagesets.cases(folder) if not case.is_held_out]
    for case in (case for case in cases if case.task in ("sibling", "unaided")):
        own = [Page(partial(case.snapshot, page), [page["values"]]) for page in filter(None, [case.taught, *case.then])]
        (site,) = case.sites
        if case.task == "unaided":
            yield Pair(site, "pagesets", case.target(), own[0], [], unaided=True)
            continue
        others = [one for one in cases if one.kind == case.kind and one.task == "sibling" and one.sites != case.sites]
        others = Random(site).sample(others, min(OTHER_SITES, len(others)))
        foreign = [Page(partial(one.snapshot, one.then[-1]), [one.then[-1]["values"]]) for one in others]
        disguises = [Page(partial(disguised, page.snapshot), page.records) for page in own[1:3]]
        yield Pair(site, "pagesets", case.target(), own[0], disguises + foreign, unaided=case.kind != "product")


def written_redesigns() -> Iterator[Pair]:
    """Shops, tables and listings that a model wrote, forwards and backwards."""
    for case in (case for case in written.cases("fitted") if case["after_records"]):
        for old, new in (("before", "after"), ("after", "before")):
            taught, later = (
                Page(partial(_parsed, case["url"], case[v]), _accepted(case[f"{v}_records"])) for v in (old, new)
            )
            yield Pair(case["name"], "written", written.target_of(case, old), taught, [later])


def seeded_pages() -> Iterator[Pair]:
    """Redesigns with decoys and lost fields, figures under foreign labels, and ordinary variety."""
    cases: list[Case] = [*map(redesign, SEEDS), *map(ordinary_change, SEEDS[:36])]
    cases += [meaning_change(seed, kind=kind) for seed in SEEDS[:20] for kind in ("foreign-label", "other-price-first")]
    for number, case in enumerate(cases):
        taught, later = (
            Page(partial(_parsed, case.url, p.html), _accepted(p.records)) for p in (case.before, case.after)
        )
        yield Pair(case.url, "mutator", case.target, taught, [later], unaided=number % 4 == 0)


def bare_layouts() -> Iterator[Pair]:
    """Lists that change their layout and all their records, and that mostly have no labels."""

    def page(layout: str, cases: list[dockets.Case]) -> Page:
        return Page(partial(_parsed, dockets.URL, dockets.docket_page(layout, cases)), _accepted(dockets.truth(cases)))

    for old in dockets.LAYOUTS:
        later = [page(new, dockets.NEW) for new in dockets.LAYOUTS if new != old]
        yield Pair(old, "mutator", dockets.TARGET, page(old, dockets.OLD), later)


def small_pages() -> Iterator[Pair]:
    for seed, sheets in enumerate([*map(changing_sheets, range(90)), *map(unaided_sheet, range(120))]):
        taught, *later = (
            Page(partial(_parsed, URL, one.html), _accepted([one.record])) for one in (sheets.taught, *sheets.later)
        )
        yield Pair(f"sheet {seed}", "mutator", sheets.target, taught, later, unaided=not later)


def disguised(snapshot_of: Callable[[], Snapshot]) -> Snapshot:
    """The page with meaningless names in its markup, and with no structured data."""
    snapshot = snapshot_of()
    for node in snapshot.page.nodes:
        names = [f"x{Random(name).getrandbits(24):06x}9z" for name in node.classes]
        node.attrs = {key: value for key, value in node.attrs.items() if key not in NAMING_ATTRIBUTES}
        node.attrs = {key: value for key, value in node.attrs.items() if not key.startswith("data-")}
        node.attrs |= {"class": " ".join(names)} if names else {}
        if node.tag in ("script", "meta"):
            node.attrs, node.content = {}, []
    return Snapshot(snapshot.url, Tree(snapshot.page.root), taken_at=snapshot.taken_at)


def _shared_fields(one: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    mine, theirs = one["schema"], other["schema"]
    names = [name for name in mine["required"] if name in theirs["required"] and one["shape"] == other["shape"]]
    rules = ((name, mine["properties"][name]) for name in names)
    return {name: rule for name, rule in rules if rule["type"] == theirs["properties"][name]["type"]}


def _case_page(folder: Path, name: str, version: str) -> Snapshot:
    return Corpus(folder).snapshot(name, version)


def _parsed(url: str, html: str) -> Snapshot:
    return Snapshot(url, parse_html(html), styled=False)


def _accepted(records: list[dict[str, Any]]) -> list[dict[str, list[Any]]]:
    return [{name: [value] for name, value in record.items() if value is not None} for record in records]
