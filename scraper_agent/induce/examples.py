"""Finding the elements that hold the values of the user's examples."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rapidfuzz import fuzz, process

from scraper_agent.extract.fields import read_texts
from scraper_agent.extract.records import is_numeric
from scraper_agent.extract.result import Extraction
from scraper_agent.extract.values.likeness import example_numbers
from scraper_agent.extract.values.text import normalise
from scraper_agent.induce.cuts import SEPARATORS
from scraper_agent.induce.locations import reads_for
from scraper_agent.induce.prose_locations import excerpt_holders
from scraper_agent.induce.token_cuts import LONGEST_TEXT, token_cuts
from scraper_agent.page.node import NON_CONTENT_TAGS, Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import plain
from scraper_agent.plan import Cut
from scraper_agent.target.shape import Field, Record
from scraper_agent.verify.checks.examples import is_given, shows_value, unmatched

MAX_HITS = 300
LAYOUT_ATTRIBUTES = frozenset(
    """width height colspan rowspan tabindex size maxlength border cellpadding cellspacing sizes d points viewbox
    hspace vspace color bgcolor coords""".split()  # noqa: SIM905
)
"""HTML and SVG give these a meaning of their own, so a figure in one is never a record's value."""


def hits(snapshot: Snapshot, source: str, field: Field, example: Any) -> list[Node]:
    """The innermost elements that hold an example's value, or the first item of it, whole or as a run of tokens."""
    value = example[0] if isinstance(example, list) else example
    if field.markdown and (holders := excerpt_holders(snapshot.tree(source).nodes, str(value))):
        return holders
    needle = plain(str(value))[:80]

    def holds_whole(node: Node) -> bool:
        return any(
            (needle in plain(text) if len(needle) > 2 else needle in map(plain, text.split()))
            if field.kind == "text" and needle and len(text) >= len(needle)
            else any(shows_value(snapshot, field, node, piece, value) for piece in _pieces(text))
            for text in _texts(field, node)
        )

    def holds_tokens(node: Node) -> bool:
        return next(token_readings(snapshot, field, node, value), None) is not None

    nodes = [node for node in snapshot.tree(source).nodes if node.tag not in NON_CONTENT_TAGS]
    whole = _innermost(filter(holds_whole, (node for node in nodes if node.end - node.index <= 60 or node.attrs)))
    # Each sort has its own limit, as a small number is a token of many class names and links.
    parts = _innermost(filter(holds_tokens, nodes))
    return _innermost(sorted({*whole, *parts}, key=lambda node: node.index), 2 * MAX_HITS)


def token_readings(snapshot: Snapshot, field: Field, node: Node, value: Any) -> Iterator[tuple[str, Cut | None]]:
    """The ways of getting a value from the element's text or from any attribute: what to read, and how to cut it."""
    if field.kind in ("link", "boolean", "object"):
        return
    reads = ["text"] if node.own_text and node.end - node.index <= 60 else []
    reads += [f"@{name}" for name in node.attrs if node.tag != "item" and name not in LAYOUT_ATTRIBUTES]
    for read in reads:
        for text in read_texts(node, read, is_numeric(field)):
            if _may_spell(field, text, value):
                if field.kind == "text" and plain(text) == plain(str(value)):
                    yield read, None
                elif cuts := list(token_cuts(snapshot, field, text, value)):
                    yield from ((read, cut) for cut in cuts)
                elif text[0].isdigit() and text[-1].isdigit() and shows_value(snapshot, field, node, text, value):
                    yield read, None


def _may_spell(field: Field, text: str, value: Any) -> bool:
    """A quick test that spares most texts a search of their tokens."""
    if len(text) > LONGEST_TEXT:
        return False
    if field.kind == "text":
        return plain(str(value)) in plain(text)
    if not is_numeric(field):
        return len(text) < 300 and len(re.findall(r"\d+", text)) > 1
    digits = re.sub(r"\D", "", normalise(text))
    return bool(digits) and any(str(int(abs(number))) in digits for number in example_numbers(value))


def _innermost(nodes: Iterable[Node], most: int = MAX_HITS) -> list[Node]:
    found: list[Node] = []
    for node in nodes:
        while found and found[-1].contains(node):
            found.pop()
        found.append(node)
        if len(found) >= most:
            break
    return found


def missing_notes(snapshot: Snapshot, fields: Sequence[Field], examples: Sequence[Record]) -> Iterator[tuple[str, str]]:
    """For each value that is nowhere on the page: its field's name, and a sentence with the nearest text that is."""
    for number, example in enumerate(examples, 1):
        for field in fields:
            value = field.of(example)
            if field.kind in ("object", "boolean") or not is_given(value):
                continue
            for one in (value if isinstance(value, list) else [value])[:20]:
                if not any(hits(snapshot, source, field, one) for source in ("page", "data")):
                    hint = _nearest(snapshot, field, one)
                    yield field.name, f"Example {number}: {field.name} {str(one)[:120]!r} is not on the page{hint}"
                    break


def unread_notes(
    snapshot: Snapshot, fields: Sequence[Field], example: Record, read: Extraction | None
) -> Iterator[str]:
    """For each of the fields whose value in the first example no record has: a sentence with the nearest text."""
    for field in fields:
        value = field.of(example)
        if (
            field.kind != "object"
            and is_given(value)
            and unmatched(snapshot, [field], [example], read or Extraction([]))
        ):
            hint = _nearest(snapshot, field, " ".join(map(str, value)) if isinstance(value, list) else value)
            yield f"Example 1: no rule reads {field.name} as {str(value)[:120]!r}{hint}"


def _nearest(snapshot: Snapshot, field: Field, value: Any) -> str:
    """A sentence to append, with the visible text or the link that is most like a value. Empty if none is."""
    nodes = snapshot.page.nodes
    if field.kind == "link":
        texts = {node.attrs["href"] for node in nodes if "href" in node.attrs}
    else:
        shown = (node for node in nodes if not node.hidden and node.tag not in NON_CONTENT_TAGS)
        texts = {node.text for node in shown if node.own_text or node.end - node.index <= 30}

    def likeness(wanted: str, text: str, **_: Any) -> float:
        within = fuzz.partial_ratio(wanted, text) if len(wanted) < len(text) < 200 else 0.0
        return max(fuzz.ratio(wanted, text), 0.8 * within - 0.05 * len(text))

    nearest = process.extractOne(str(value), sorted(texts), scorer=likeness)
    return f". The nearest text is {nearest[0][:120]!r}" if nearest and nearest[1] > 30 else ""


def _texts(field: Field, node: Node) -> Iterator[str]:
    for read in reads_for(field, node, thorough=True):
        if read != "text" or node.end - node.index <= 60:
            yield from read_texts(node, read, is_numeric(field))


def _pieces(text: str) -> Iterator[str]:
    yield text
    if len(text) < 120:
        yield from (piece for mark in (*SEPARATORS, "(") if mark in text for piece in text.split(mark))
