"""Matching the user's examples with the page, loosely."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from rapidfuzz import fuzz, process

from scraper_agent.extract.fields import read_texts
from scraper_agent.extract.records import is_numeric
from scraper_agent.extract.result import Extraction
from scraper_agent.extract.values import same_value
from scraper_agent.induce.cuts import SEPARATORS
from scraper_agent.induce.locations import reads_for
from scraper_agent.page.node import UNREAD, Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import plain
from scraper_agent.target.shape import Field, Record

VERBATIM, EXACT, CLOSE, OTHER = 3, 2, 1, 0
MAX_HITS = 300


def is_given(value: Any) -> bool:
    return value is not None and value != [] and value != ""


def fit(snapshot: Snapshot, field: Field, found: Sequence[tuple[Node, str]], example: Any) -> float:
    """VERBATIM; EXACT but for punctuation; CLOSE for a long text with slips, or an array split otherwise; or OTHER."""
    given = example if isinstance(example, list) else [example]
    if not found:
        return VERBATIM if example is False else OTHER
    agree = all(_same(snapshot, field, *pair, value) for pair, value in zip(found, given, strict=False))
    if agree and len(found) >= len(given):
        edges = (_edges(text) == _edges(str(value)) for (_, text), value in zip(found, given, strict=False))
        return CLOSE if len(found) > len(given) else VERBATIM if field.kind != "text" or all(edges) else EXACT
    if field.kind != "text":
        return OTHER
    wanted = "".join(map(str, given))
    if not 0.8 < sum(len(text) for _, text in found) / max(1, len(wanted)) < 1.25:
        return OTHER
    mine, theirs = plain("".join(text for _, text in found)), plain(wanted)
    close = mine == theirs or (len(theirs) >= 60 and fuzz.ratio(mine, theirs, score_cutoff=95))
    split_alike = min(len(found), len(given)) / max(len(found), len(given))
    return CLOSE + round(split_alike, 1) / 2 if close else OTHER


def hits(snapshot: Snapshot, source: str, field: Field, example: Any) -> list[Node]:
    """The innermost elements that hold an example's value, or the first item of it."""
    value = example[0] if isinstance(example, list) else example
    needle = plain(str(value))[:80]
    found: list[Node] = []
    for node in snapshot.tree(source).nodes:
        if node.tag in UNREAD or (node.end - node.index > 60 and not node.attrs):
            continue
        for text in _texts(field, node):
            if field.kind == "text" and needle and len(text) >= len(needle):
                holds = needle in plain(text) if len(needle) > 2 else needle in map(plain, text.split())
            else:
                holds = any(_same(snapshot, field, node, piece, value) for piece in _pieces(text))
            if holds:
                while found and found[-1].contains(node):
                    found.pop()
                found.append(node)
                break
        if len(found) >= MAX_HITS:
            break
    return found


def unmatched(snapshot: Snapshot, fields: Sequence[Field], examples: Sequence[Record], read: Extraction) -> list[int]:
    """The numbers of the examples that are not among the records."""

    def is_among_records(example: Record) -> bool:
        given = [field for field in fields if field.kind != "object" and is_given(field.of(example))]
        for row in read.rows:
            found = {
                name: [(snapshot.tree(s.tree).nodes[s.node], s.raw) for s in of] for name, of in row.sources.items()
            }
            if all(fit(snapshot, field, found.get(field.name, []), field.of(example)) for field in given):
                return True
        return False

    return [number for number, example in enumerate(examples) if not is_among_records(example)]


def missing_notes(snapshot: Snapshot, fields: Sequence[Field], examples: Sequence[Record]) -> Iterator[str]:
    """A sentence for each value that is nowhere on the page, with the nearest text that is."""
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
                    yield f"Example {number}: {field.name} {str(one)[:120]!r} is not on the page{hint}"
                    break


def _edges(text: str) -> tuple[bool, bool]:
    """Stray separators show at the ends of a text. Full stops and quotes are too often dropped in typing to count."""
    text = text.strip()
    return text[:1] in "-–—|·•,:;/@#", text[-1:] in "-–—|·•,:;/"


def _same(snapshot: Snapshot, field: Field, node: Node, text: str, value: Any) -> bool:
    base = snapshot.base_url(node) if field.kind == "link" else snapshot.url
    return same_value(text, value, field.kind, language=snapshot.language, base_url=base, now=snapshot.taken_at)


def _texts(field: Field, node: Node) -> Iterator[str]:
    for read in reads_for(field, node, thorough=True):
        if read != "text" or node.end - node.index <= 60:
            yield from read_texts(node, read, is_numeric(field))


def _pieces(text: str) -> Iterator[str]:
    yield text
    if len(text) < 120:
        yield from (piece for mark in (*SEPARATORS, "(") if mark in text for piece in text.split(mark))
