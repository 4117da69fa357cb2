"""Describing where a field is on a page and what it holds. The continuity check and repairs compare these."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from scraper_agent.extract.fields import found_texts
from scraper_agent.extract.locate import is_shown
from scraper_agent.extract.records import is_numeric
from scraper_agent.extract.result import Extraction
from scraper_agent.extract.scopes import Scope
from scraper_agent.page.labels import labels_beside
from scraper_agent.page.node import Node
from scraper_agent.page.regions import HEADINGS, regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import plain, signature
from scraper_agent.plan import FieldRule, Template
from scraper_agent.target.shape import Field
from scraper_agent.verify.profile.context import address_of, cue_of, is_ancillary, label_of, near_words, own_words
from scraper_agent.verify.profile.units import units_in
from scraper_agent.verify.profile.value_pattern import MAX_SAMPLE, ValuePattern, value_pattern_of

T = TypeVar("T")
Found = list[tuple[Node, str]]
"""One record's texts for a field, each with its element."""
MODELS = 4
"""In how many records the markup around a value is studied."""
ENOUGH = 3
"""Fewer values than this say nothing about a column."""
LARGE_TYPE = 20
SAMPLE = 60
"""How many records an appearance is built from."""


@dataclass(frozen=True)
class Appearance:
    """A field's markup, labels, position and kind of values on one page. It is stored in the profile."""

    tag: str
    signature: str
    address: str
    """For a meta tag or JSON, its name or its keys, such as `ld:author/name`. Empty for a visible element."""
    words: tuple[str, ...]
    near: tuple[str, ...]
    """The words of the enclosing elements."""
    label: str
    firm_label: bool
    """Whether the label is a header or marked as a label, and not merely the text before."""
    cue: str
    """Fixed text right beside the value, such as "reviews"."""
    section: str
    """On a page that is one record: the heading above the value."""
    units: tuple[str, ...]
    traits: tuple[str, ...]
    place: float
    """In a list: 0 at the record's start, 1 at its end. Otherwise: the signed log of the distance from the headline."""
    form: ValuePattern
    samples: tuple[str, ...]
    items: float
    """Values in each record that has any."""
    coverage: float
    variety: float
    """The share of the values that differ."""


def spread_out(things: Sequence[T], most: int = SAMPLE) -> list[T]:
    """At most so many, from the first to the last."""
    if len(things) <= most:
        return list(things)
    return [things[round(step * (len(things) - 1) / (most - 1))] for step in range(most)]


def scopes_in(template: Template, extraction: Extraction) -> list[Scope]:
    rule = template.records
    source, layout = (rule.source, rule.layout) if rule else ("page", "page")
    return [Scope(row.nodes, source, layout) for row in extraction.rows]


def appearance_of_rule(snapshot: Snapshot, field: Field, rule: FieldRule, scopes: list[Scope]) -> Appearance | None:
    """The appearance of what a rule finds, if it finds anything."""
    scopes = spread_out(scopes)
    found = [found_texts(snapshot, rule, scope, field.many, is_numeric(field)) for scope in scopes]
    return appearance_of(snapshot, field, rule.read, scopes, found) if any(found) else None


def appearance_of(
    snapshot: Snapshot, field: Field, read: str, scopes: list[Scope], found: list[Found], rough: bool = False
) -> Appearance:
    """A `rough` one lacks what only a repair needs."""
    filled = [(scope, texts) for scope, texts in zip(scopes, found, strict=True) if texts]
    studied = spread_out(filled, MODELS)
    models = [(scope, texts[0][0]) for scope, texts in studied]
    everything = (pair for _, pairs in filled for pair in pairs)
    texts = [node.text if read == "exists" else text for node, text in islice(everything, 200)]
    listed = scopes[0].layout != "page"
    node = models[0][1]
    label, firm, cue = "", False, ""
    if not rough or is_numeric(field) or len(texts) < ENOUGH:
        label, firm = _usual([label_of(snapshot, *pairs[0], within) for within, pairs in studied]) or ("", False)
        cue = _usual([cue_of(model, within) for within, model in models]) or ""
    if listed and len(models) < 2:  # one record cannot show which of its texts recur
        label, cue = label * firm, cue * (len(scopes) > 1 or cue.islower())
    return Appearance(
        tag=node.tag,
        signature=signature(node),
        address=address_of(node),
        words=() if rough else _common(own_words(model, read, within) for within, model in models),
        near=() if rough else _common(near_words(model, within) for within, model in models),
        label=label,
        firm_label=firm,
        cue=cue,
        section="" if rough or listed or address_of(node) else regions_of(snapshot).heading_before(node),
        units=units_in([*texts, cue, label if firm else ""]) if is_numeric(field) else (),
        traits=("aside",) * (not listed and _is_aside(snapshot, node))
        if rough
        else _common(_traits(snapshot, field, read, pairs, within) for within, pairs in studied),
        place=0.0 if rough else sum(_place(snapshot, model, within) for within, model in models) / len(models),
        form=value_pattern_of(
            spread_out(texts, 20) * (field.kind == "text") if rough else texts, links=field.kind == "link"
        ),
        samples=tuple(text[:MAX_SAMPLE] for text in texts[:40]),
        items=sum(len(pairs) for _, pairs in filled) / len(filled),
        coverage=len(filled) / len(scopes),
        variety=len(set(texts)) / len(texts),
    )


def _usual(things: list[T]) -> T | None:
    thing, count = Counter(things).most_common(1)[0]
    return thing if count > 0.6 * len(things) else None


def _common(sets: Iterable[Iterable[str]]) -> tuple[str, ...]:
    """What at least half of the sets hold."""
    listed = list(sets)
    if len(listed) == 1:
        return tuple(sorted(listed[0]))
    counts = Counter(member for members in listed for member in members)
    return tuple(sorted(member for member, count in counts.items() if 2 * count >= len(listed)))


def _traits(snapshot: Snapshot, field: Field, read: str, found: Found, scope: Scope) -> list[str]:
    node, text = found[0]
    regions = regions_of(snapshot)
    drawn = not address_of(node)
    around = [node, *islice(node.ancestors(), 3), *(n for n in islice(node.walk(), 1, 5) if n.text == node.text)]
    around = [part for part in around if scope.contains(part)]
    holds = {
        "heading": any(part.tag in HEADINGS for part in around),
        "link": any(part.tag == "a" for part in around),
        "bullet": any(part.tag == "li" for part in around[:3]) and len(found) > 1,
        "compound": drawn and bool(node.children) and read == "text" and not field.is_prose and len(node.lines()) > 1,
        "hidden": drawn and not is_shown(node) and not regions.is_hidden_until_scripted,
        "struck": node.struck,
        "label": drawn and node in labels_beside(snapshot, node).labelling,
    }
    if scope.layout == "page":
        like = regions.series(node) if drawn and len(found) == 1 else []
        holds |= {name: plain(text) == landmark for name, landmark in regions.landmarks.items()}
        holds |= {
            "body": bool(regions.prose_places.get(plain(text))) and not holds.get("plain lead"),
            "main text": field.is_prose and drawn and 2 * len(text) >= regions.content_size,
            "first": drawn and len(like) > 1 and like[0] == node.index,
            "later": drawn and node.index in like[1:],
            "large": drawn and max(part.font_size for part in (node, *node.children[:3])) >= LARGE_TYPE,
            "teaser": drawn and len(found) == 1 and regions.is_teaser(node),
            "aside": _is_aside(snapshot, node),
        }
    return [trait for trait, held in holds.items() if held]


def _is_aside(snapshot: Snapshot, node: Node) -> bool:
    return is_ancillary(node) if address_of(node) else regions_of(snapshot).is_boilerplate(node)


def _place(snapshot: Snapshot, node: Node, scope: Scope) -> float:
    if scope.layout != "page":
        start, end = scope.nodes[0].index, scope.nodes[-1].end
        return min(1.0, max(0.0, (node.index - start) / max(1, end - start - 1)))
    distance = 0 if address_of(node) else regions_of(snapshot).distance(node)
    return math.copysign(math.log1p(abs(distance) / 60), distance)
