"""Every location that gives back an example's value, on a page that is one record."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from scraper_agent.extract.cuts import cut_texts
from scraper_agent.extract.fields import read_texts
from scraper_agent.extract.locate import is_shown
from scraper_agent.extract.records import is_numeric
from scraper_agent.induce.examples import token_readings
from scraper_agent.induce.locations import ValueLocation, typed
from scraper_agent.induce.omissions import omission_for
from scraper_agent.induce.page_locations import page_locations
from scraper_agent.induce.prose_locations import is_json_page, prose_on_page
from scraper_agent.induce.search_spec import FieldSpec
from scraper_agent.induce.word_maps import counted_on, word_map
from scraper_agent.page.labels import FRAGMENT, labels_of
from scraper_agent.page.node import NON_CONTENT_TAGS, Node
from scraper_agent.page.regions import regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import is_utility, plain
from scraper_agent.plan import Cut, FieldRule
from scraper_agent.target.shape import Field
from scraper_agent.verify.checks.examples import fit

CUTS_PER_TEXT = 3
TRIAL_VALUES = {"Qx Zq": 2.0, "Qx, Zq": 0.5, "Qx - Zq": 0.5, "Qx: Zq (9)": 0.5}
"""Other values that a text field may hold on the next page, and the cost of a cut that would not give each back."""


def example_locations(snapshot: Snapshot, wanted: FieldSpec, example: Any) -> list[ValueLocation]:
    """Those that fit the example best. The `price` of each says how likely its cut is to spoil another value."""
    field = wanted.field
    if field.is_prose and (prose := prose_on_page(snapshot, str(example))):
        return [typed(snapshot, field, one) or one for one in prose]
    found = [one for one in page_locations(snapshot, wanted, example) if not _trims_data(one.rule.cut)]
    known = {(one.nodes[0], one.rule.read, one.rule.cut) for one in found}
    if field.many:
        found += _split_as_shown(snapshot, field, example)
    else:
        whole = {
            (one.nodes[0], one.rule.read) for one in found if not one.rule.cut and _fit(snapshot, field, one, example)
        }
        tokens = _token_locations(snapshot, field, example, whole if field.kind != "text" else set())
        found += (one for one in tokens if (one.nodes[0], one.rule.read, one.rule.cut) not in known)
        found += _number_words(snapshot, field, example) if is_numeric(field) else ()
        found += _with_omissions(snapshot, example) if field.kind == "text" and isinstance(example, str) else ()
    if field.markdown and is_json_page(snapshot):
        found = [one for one in found if one.rule.source == "data"]
    graded = [(_fit(snapshot, field, location, example), location) for location in found]
    graded = [(grade, location) for grade, location in graded if grade and typed(snapshot, field, location)]
    best = max((grade for grade, _ in graded), default=0)
    kept = _narrowest(field, [location for grade, location in graded if grade == best])
    for location in kept:
        location.price = _cut_price(field, location.nodes[0], location.rule.read, location.rule.cut, location.texts[0])
    return kept


def _trims_data(cut: Cut | None) -> bool:
    """Whether a cut removes fixed words other than a label. Where they differ, it would leave them in the value."""
    return cut is not None and (any(map(str.isalnum, cut.suffix)) or len(cut.prefix.split()) > 3)


def _narrowest(field: Field, locations: list[ValueLocation]) -> list[ValueLocation]:
    """Without those that cut an element's text down to what one of its descendants holds."""
    if field.many:
        return locations
    texts = [one for one in locations if not one.rule.read.startswith("@") and one.rule.source == "page"]
    inner = {one.nodes[0] for one in texts}
    wider = {above for node in inner if node.tag != FRAGMENT for above in node.ancestors()}

    def is_needless(one: ValueLocation) -> bool:
        is_part = bool(one.rule.cut or one.rule.omit or one.rule.read != "text")
        return one.nodes[0] in wider and (is_part or (field.kind != "text" and len(one.texts[0]) > 40))

    needless = set(filter(is_needless, texts))
    return [one for one in locations if one not in needless]


def _fit(snapshot: Snapshot, field: Field, location: ValueLocation, example: Any) -> float:
    return fit(snapshot, field, location.found[0], example)


def _readable(snapshot: Snapshot) -> Iterator[tuple[str, Node]]:
    fragments = sorted((node for node in labels_of(snapshot).of if node.tag == FRAGMENT), key=lambda n: n.index)
    yield from (("page", node) for node in (*snapshot.page.nodes, *fragments) if node.tag not in NON_CONTENT_TAGS)
    yield from (("data", node) for node in snapshot.data.nodes if node.own_text)


def _location(source: str, node: Node, texts: list[str], **parts: Any) -> ValueLocation:
    rule = FieldRule.model_validate({"source": source, "hidden": not is_shown(node), "struck": node.struck, **parts})
    return ValueLocation(rule, [[(node, text) for text in texts]])


def _token_locations(
    snapshot: Snapshot, field: Field, example: Any, whole: set[tuple[Node, str]]
) -> Iterator[ValueLocation]:
    """`whole` holds the readings that need no cut."""
    for source, node in _readable(snapshot):
        by_read: dict[str, list[ValueLocation]] = {}
        for read, cut in token_readings(snapshot, field, node, example):
            texts = cut_texts(read_texts(node, read, is_numeric(field)), cut, many=False)
            if texts and (node, read) not in whole and not _is_layout(node, read, texts[0]):
                location = _location(source, node, texts, read=read, cut=cut)
                location.price = _cut_price(field, node, read, cut, texts[0])
                by_read.setdefault(read, []).append(location)
        if node.tag == FRAGMENT:
            yield _location(source, node, [node.text])
        for locations in by_read.values():
            yield from sorted(locations, key=lambda location: location.price)[:CUTS_PER_TEXT]


def _number_words(snapshot: Snapshot, field: Field, example: Any) -> Iterator[ValueLocation]:
    """Classes that spell the example as a word, as `star-rating Four` does."""
    for node in snapshot.page.nodes:
        classes = " ".join(node.classes)
        for word in re.findall(r"[^\W\d_]+", classes) if len(node.classes) > 1 or "-" in classes else ():
            series = counted_on(word_map(field, [(word, example)]), snapshot.language)
            if series and not _is_layout(node, "@class", word):
                cut = Cut(
                    regex=rf"(?i)(?<!\p{{L}})({'|'.join(re.escape(name) for name, _ in series)})(?!\p{{L}})", map=series
                )
                yield _location("page", node, cut_texts([classes], cut, many=False), read="@class", cut=cut)


def _is_layout(node: Node, read: str, text: str) -> bool:
    """Whether the text is only a part of classes such as `col-4`."""
    return read == "@class" and all(is_utility(name) for name in node.classes if text in name)


def _cut_price(field: Field, node: Node, read: str, cut: Cut | None, value: str) -> float:
    """Tries the cut with other values in this one's place. A class name or a link holds no running text."""
    if cut is None or field.kind != "text" or field.many or read in ("lines", "@class", "@href", "@src", "@id"):
        return 0.0
    text = read_texts(node, read)[0]
    return sum(
        cost for other, cost in TRIAL_VALUES.items() if cut_texts([text.replace(value, other)], cut, False) != [other]
    )


def _with_omissions(snapshot: Snapshot, example: str) -> Iterator[ValueLocation]:
    letters, size = plain(example), regions_of(snapshot).size
    for node in snapshot.page.nodes:
        fits = node.children and len(letters) < size(node) < 2000 + 4 * len(example) and node.tag != "html"
        if fits and letters[:4] in plain(node.text) and (omit := omission_for(snapshot, node, example)):
            texts = read_texts(node, "text", omitted=set(snapshot.page.select(omit)))
            yield _location("page", node, texts, omit=omit)


def _split_as_shown(snapshot: Snapshot, field: Field, example: Any) -> Iterator[ValueLocation]:
    """Texts that hold all of an array's items, with whatever stands between the first two as the separator."""
    if not isinstance(example, list) or len(example) < 2:
        return
    first, second, last = (re.escape(str(item)) for item in (example[0], example[1], example[-1]))
    spelling = re.compile(rf"(.{{0,40}}?){first}(.{{1,7}}?)(?={second}).*?{last}(.{{0,40}})", re.I)
    longest = 100 + 2 * sum(len(str(item)) + 3 for item in example)
    for source, node in _readable(snapshot):
        if node.own_text and len(node.text) < longest and (found := spelling.fullmatch(node.text)):
            mark = found[2] if any(map(str.isalnum, found[2])) else found[2].strip() or " "
            cut = Cut(separator=mark, prefix=found[1].strip(), suffix=found[3].strip())
            yield _location(source, node, cut_texts([node.text], cut, many=True), cut=cut)
