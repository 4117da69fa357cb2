"""The locations of a Markdown field. Each is a whole running text, however little of it the example shows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from scraper_agent.extract.fields import read_texts
from scraper_agent.extract.locate import is_shown
from scraper_agent.extract.scopes import Scope
from scraper_agent.extract.values.excerpts import GAP, excerpt_readings, has_excerpt
from scraper_agent.induce.locations import ValueLocation
from scraper_agent.induce.prose_blocks import omission_in, prose_box
from scraper_agent.page.node import NON_CONTENT_TAGS, Node
from scraper_agent.page.regions import HEADINGS
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import plain
from scraper_agent.plan import FieldRule
from scraper_agent.verify.profile.appearance import Found

OPENING = 30
"""How many letters of an example show where it begins."""


def excerpt_holders(nodes: Iterable[Node], example: str) -> list[Node]:
    """The innermost of the elements that have the whole excerpt."""
    found = dict.fromkeys(
        node for node in nodes if node.tag not in NON_CONTENT_TAGS and has_excerpt(node.text, example)
    )
    return [node for node in found if not any(child in found for child in node.children)]


def is_json_page(snapshot: Snapshot) -> bool:
    """Whether the page's text is only the source of its JSON, which has every excerpt."""
    return any(reply.url == snapshot.url for reply in snapshot.telemetry.json_replies)


def prose_on_page(snapshot: Snapshot, example: str | None = None) -> list[ValueLocation]:
    """On a page that is one record: every running text, or the smallest ones that have the example."""
    shown = [node for node in snapshot.page.nodes if is_shown(node) and not node.closest("head", "svg", "select")]
    shown = [node for node in shown if node.tag not in (*NON_CONTENT_TAGS, "html")]
    locations = []
    for box in () if is_json_page(snapshot) else _boxes(shown, example, None):
        omit = ", ".join(omission_in(snapshot, box, partial(_is_in, example), is_record=False)) or None
        if (found := _read(snapshot, box, omit)) and (example is None or has_excerpt(found[0][1], example)):
            locations.append(ValueLocation(FieldRule(omit=omit), [found]))
    if example is None:
        return locations
    locations = _smallest(locations)
    # A summary that is no more than the example is not the text that its ellipsis leads on to.
    longer = [one for one in locations if plain(one.texts[0]) != plain(example)]
    return longer if longer and GAP.search(example) else locations


def prose_in_records(
    snapshot: Snapshot, scopes: Sequence[Scope], columns: Iterable[ValueLocation], examples: dict[int, Any]
) -> list[ValueLocation]:
    """Those of a list's columns that are running texts, and have the examples, which go by their record's number."""
    boxes = {
        box
        for number, scope in enumerate(scopes)
        for record in (scope.nodes if scope.source == "page" else ())
        for box in _boxes(list(record.walk()), str(examples[number]) if number in examples else None, record)
    }
    locations = []
    for column in columns:
        rule = column.rule
        if rule.read == "text" and not (rule.cut or rule.containing or rule.excluding) and boxes >= set(column.nodes):
            omit = ", ".join(dict.fromkeys(_omissions(snapshot, scopes, column, examples))) or None
            found = [_read(snapshot, one[0][0], omit) if one else [] for one in column.found]
            if any(found) and all(found[n] and has_excerpt(found[n][0][1], str(one)) for n, one in examples.items()):
                rules = [one.model_copy(update={"omit": omit}) for one in column.alternatives()]
                locations.append(ValueLocation(rules[0], found, column.price, partial(list, rules)))
    return _smallest(locations) if examples else locations


def _omissions(
    snapshot: Snapshot, scopes: Sequence[Scope], column: ValueLocation, examples: dict[int, Any]
) -> Iterator[str]:
    for number in examples or range(len(scopes)):
        is_wanted = partial(_is_in, str(examples[number]) if examples else None)
        for box, _ in column.found[number]:
            yield from omission_in(snapshot, box, is_wanted, is_record=scopes[number].nodes == (box,))


def _boxes(nodes: list[Node], example: str | None, record: Node | None) -> list[Node]:
    starts = [node for node in nodes if node.own_text] + (excerpt_holders(nodes, example) if example else [])
    return list(dict.fromkeys(prose_box(node, record) for node in starts))


def _read(snapshot: Snapshot, box: Node, omit: str | None) -> Found:
    omitted = set(snapshot.page.select(omit, box)) if omit else None
    return [(box, text) for text in read_texts(box, "text", omitted=omitted)]


def _is_in(example: str | None, part: Node) -> bool:
    """Whether the example shows this part of a text. A title that its words merely repeat is not shown."""
    letters = plain(part.text)
    if example is None or not letters:
        return False
    if part.tag in ("header", *HEADINGS):
        first, _, rest = example.strip().partition("\n")
        return bool(rest) and plain(first) == letters
    pieces = (piece for reading in excerpt_readings(example) for piece in reading)
    return any(piece[:OPENING] in letters or (len(letters) >= OPENING and letters in piece) for piece in pieces)


def _smallest(locations: list[ValueLocation]) -> list[ValueLocation]:
    inner = {one.nodes[0] for one in locations}
    wider = {above for node in inner for above in node.ancestors()}
    return [one for one in locations if one.nodes[0] not in wider]
