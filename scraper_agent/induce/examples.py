"""Finding the elements that hold the values of the user's examples."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from rapidfuzz import fuzz, process

from scraper_agent.extract.fields import read_texts
from scraper_agent.extract.records import is_numeric
from scraper_agent.induce.cuts import SEPARATORS
from scraper_agent.induce.locations import reads_for
from scraper_agent.page.node import NON_CONTENT_TAGS, Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import plain
from scraper_agent.target.shape import Field, Record
from scraper_agent.verify.checks.examples import is_given, shows_value

MAX_HITS = 300


def hits(snapshot: Snapshot, source: str, field: Field, example: Any) -> list[Node]:
    """The innermost elements that hold an example's value, or the first item of it."""
    value = example[0] if isinstance(example, list) else example
    needle = plain(str(value))[:80]
    found: list[Node] = []
    for node in snapshot.tree(source).nodes:
        if node.tag in NON_CONTENT_TAGS or (node.end - node.index > 60 and not node.attrs):
            continue
        for text in _texts(field, node):
            if field.kind == "text" and needle and len(text) >= len(needle):
                holds = needle in plain(text) if len(needle) > 2 else needle in map(plain, text.split())
            else:
                holds = any(shows_value(snapshot, field, node, piece, value) for piece in _pieces(text))
            if holds:
                while found and found[-1].contains(node):
                    found.pop()
                found.append(node)
                break
        if len(found) >= MAX_HITS:
            break
    return found


def missing_notes(snapshot: Snapshot, fields: Sequence[Field], examples: Sequence[Record]) -> Iterator[tuple[str, str]]:
    """For each value that is nowhere on the page: its field's name, and a sentence with the nearest text that is."""
    texts = list({node.text for node in snapshot.page.nodes if node.own_text and not node.hidden})
    links = list({node.attrs["href"] for node in snapshot.page.nodes if "href" in node.attrs})
    for number, example in enumerate(examples, 1):
        for field in fields:
            value = field.of(example)
            if field.kind in ("object", "boolean") or not is_given(value):
                continue
            for one in (value if isinstance(value, list) else [value])[:20]:
                if not any(hits(snapshot, source, field, one) for source in ("page", "data")):
                    nearest = process.extractOne(
                        str(one), sorted(links if field.kind == "link" else texts), scorer=fuzz.ratio
                    )
                    hint = f". The nearest text is {nearest[0][:120]!r}" if nearest and nearest[1] > 30 else ""
                    yield field.name, f"Example {number}: {field.name} {str(one)[:120]!r} is not on the page{hint}"
                    break


def _texts(field: Field, node: Node) -> Iterator[str]:
    for read in reads_for(field, node, thorough=True):
        if read != "text" or node.end - node.index <= 60:
            yield from read_texts(node, read, is_numeric(field))


def _pieces(text: str) -> Iterator[str]:
    yield text
    if len(text) < 120:
        yield from (piece for mark in (*SEPARATORS, "(") if mark in text for piece in text.split(mark))
