"""Whether a reading gives back the user's examples."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from typing import Any

from rapidfuzz import fuzz

from scraper_agent.extract.result import Extraction
from scraper_agent.extract.values.excerpts import has_excerpt
from scraper_agent.extract.values.likeness import same_value
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.urls import link_in
from scraper_agent.page.words import plain
from scraper_agent.target.shape import Field, Record
from scraper_agent.verify.verdict import Finding

VERBATIM, EXACT, CLOSE, OTHER = 3, 2, 1, 0
SHORT_ITEM = 30


def check_examples(
    snapshot: Snapshot, fields: Sequence[Field], examples: Sequence[Record], extraction: Extraction
) -> list[Finding]:
    numbers = unmatched(snapshot, fields, examples, extraction)
    return [Finding("examples", f"Example {number + 1} is not among the records") for number in numbers]


def unmatched(snapshot: Snapshot, fields: Sequence[Field], examples: Sequence[Record], read: Extraction) -> list[int]:
    """The numbers of the examples that are not among the records."""

    def is_among_records(example: Record) -> bool:
        given = [field for field in fields if field.kind != "object" and is_given(field.of(example))]
        for row in read.rows:
            found = {
                name: [(snapshot.tree(s.tree).nodes[s.node], s.raw) for s in of] for name, of in row.sources.items()
            }
            if all(_gives_back(snapshot, field, found.get(field.name, []), field.of(example)) for field in given):
                return True
        return False

    return [number for number, example in enumerate(examples) if not is_among_records(example)]


def _gives_back(snapshot: Snapshot, field: Field, found: Sequence[tuple[Node, str]], example: Any) -> bool:
    """Paragraphs may be split otherwise than the user did, but short items such as tags may not."""
    grade = fit(snapshot, field, found, example)
    is_short = isinstance(example, list) and all(len(str(item)) <= SHORT_ITEM for item in example)
    return grade >= EXACT or grade == CLOSE if is_short else grade > OTHER


def is_given(value: Any) -> bool:
    return value is not None and value != [] and value != ""


def fit(snapshot: Snapshot, field: Field, found: Sequence[tuple[Node, str]], example: Any) -> float:
    """VERBATIM; EXACT but for punctuation; CLOSE for a long text with slips, or an array split otherwise; or OTHER.

    For a Markdown field, a text of which the example is an excerpt is CLOSE too.
    """
    given = example if isinstance(example, list) else [example]
    if not found:
        return VERBATIM if example is False else OTHER
    agree = all(shows_value(snapshot, field, *pair, value) for pair, value in zip(found, given, strict=False))
    if agree and len(found) >= len(given):
        edges = (_edges(text) == _edges(str(value)) for (_, text), value in zip(found, given, strict=False))
        return CLOSE if len(found) > len(given) else VERBATIM if field.kind != "text" or all(edges) else EXACT
    if field.kind != "text":
        return OTHER
    if field.markdown and len(found) >= len(given):
        pairs = zip(found, given, strict=False)
        if all(has_excerpt(text, str(value)) for (_, text), value in pairs):
            return CLOSE
    wanted = "".join(map(str, given))
    if not 0.8 < sum(len(text) for _, text in found) / max(1, len(wanted)) < 1.25:
        return OTHER
    mine, theirs = plain("".join(text for _, text in found)), plain(wanted)
    close = mine == theirs or (len(theirs) >= 60 and fuzz.ratio(mine, theirs, score_cutoff=95))
    split_alike = min(len(found), len(given)) / max(len(found), len(given))
    return CLOSE + round(split_alike, 1) / 2 if close else OTHER


def shows_value(snapshot: Snapshot, field: Field, node: Node, text: str, value: Any) -> bool:
    base = snapshot.base_url(node) if field.kind == "link" else snapshot.url
    if field.kind == "link":
        text, value = link_in(node, text), value and link_in(node, str(value))
    return same_value(
        text,
        value,
        field.kind,
        language=snapshot.language,
        base_url=base,
        now=snapshot.taken_at,
        timezone=field.timezone,
    )


def _edges(text: str) -> tuple[bool, bool]:
    """Stray separators, brackets and currency signs show at the ends of a text.

    Full stops and quotes are too often dropped in typing to count.
    """
    text = text.strip() or "-"
    first, last = (
        unicodedata.category(sign) in ("Sc", "Ps", "Pe") and sign not in "„‚" for sign in (text[0], text[-1])
    )
    return first or text[0] in "-–—|·•,:;/@#", last or text[-1] in "-–—|·•,:;/%"
