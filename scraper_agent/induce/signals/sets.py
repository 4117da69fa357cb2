"""Signals from several values together: the items of an array, or a column of a list."""

from __future__ import annotations

import math
from collections import Counter
from itertools import islice

from scraper_agent.extract.records import BLANKS
from scraper_agent.extract.scopes import Scope
from scraper_agent.induce.features import Signals
from scraper_agent.induce.locations import ValueLocation
from scraper_agent.induce.search_spec import FieldSpec
from scraper_agent.page.labels import labels_of
from scraper_agent.page.node import Node
from scraper_agent.page.regions import HEADINGS
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import plain, signature
from scraper_agent.verify.checks.displaced_values import displaced_value, is_positional
from scraper_agent.verify.profile.appearance import Appearance
from scraper_agent.verify.profile.context import OPENING_LABEL
from scraper_agent.verify.profile.value_pattern import marks_of


def array_signals(location: ValueLocation) -> Signals:
    """Whether the drawn items of an array on a page that is one record are all of it, and nothing else."""
    nodes = list(dict.fromkeys(location.nodes))
    first, last = nodes[0], nodes[-1]
    above = [part for part in islice(first.ancestors(), 9) if part.contains(last)]
    kin = 0
    if above and len(nodes) == len(location.nodes) and first.parent:
        reach = [
            part for part in above[: 3 if first.classes or first.tag == "li" else 1] if part.end - part.index < 1500
        ]
        make = (first.depth, signature(first), signature(first.parent))
        others = (n for part in reach[-1:] for n in part.walk() if n.depth == first.depth and n.tag == first.tag)
        kin = sum(
            make == (n.depth, signature(n), signature(n.parent or n)) and n.hidden == first.hidden for n in others
        )
    titles = sum(_is_subheading(node, text, first) for node, text in location.found[0])
    return {
        "part of a set": max(0.0, 1 - len(nodes) / kin) if kin else 0.0,
        "mixed items": float(len({node.tag for node in nodes}) > 1 or 0 < titles < len(nodes)),
        "scattered": float(
            len(nodes) > 1 and sum(node.end - node.index for node in nodes) < 0.15 * (last.end - first.index)
        ),
    }


def _is_subheading(node: Node, text: str, first: Node) -> bool:
    return node.tag in HEADINGS or text.endswith(":") or (text.isupper() and node.classes[:1] != first.classes[:1])


def column_signals(
    snapshot: Snapshot, wanted: FieldSpec, location: ValueLocation, new: Appearance, scopes: list[Scope]
) -> Signals:
    """What only a whole column can show."""
    old = wanted.appearance
    coverage = sum(map(bool, location.values)) / len(location.values)
    is_needed = wanted.field.required and location.rule.read != "exists"
    usual = 1.0 if is_needed else 0.5 if location.rule.read == "exists" and not old else old.coverage if old else 0.8
    retitled = location.rule.heading and old is not None and len(set(old.samples)) > 1
    unread = [
        texts[0][1] for texts, values in zip(location.found, location.values, strict=True) if len(values) < len(texts)
    ]
    usual_variety = {"text": 1.0, "link": 1.0, "boolean": 0.3}.get(wanted.field.kind, 0.5)
    varied = old.variety if old and len(old.samples) > 2 else usual_variety
    # A price that was struck through and still is may well be called "old".
    expected = {"qualified": 0.0} if old and "struck" in old.traits and "struck" in new.traits else {}
    return expected | {
        "gaps": max(0.0, usual - coverage) * (1.0 if is_needed else 0.25 if location.rule.read == "exists" else 0.2),
        "other variety": abs(varied - new.variety)
        * (len(new.samples) > 2)
        * (1.0 if wanted.field.kind in ("text", "link") else 0.4),
        "constant": float(len(new.samples) > 2 and len(set(new.samples)) == 1 and (varied > 0.4 or retitled)),
        "uneven": _unevenness(location) * (location.rule.read != "exists"),
        "intruder": float(
            wanted.field.kind == "text"
            and is_positional(location.rule)
            and bool(displaced_value(scopes, location.found))
        ),
        "mixed labels": _label_mixture(snapshot, wanted, location),
        "unreadable": math.sqrt(sum(plain(text) not in BLANKS for text in unread) / len(location.texts)),
        "from a heading": location.rule.heading * (new.variety + (0.0 if wanted.rule and wanted.rule.heading else 0.3)),
        "fragile": location.price / 10,
    }


def _unevenness(location: ValueLocation) -> float:
    """How far a column's cells differ in class or kind of text, as happens when a position is counted."""
    cells = [(texts[0][0], "" if location.rule.read == "@href" else texts[0][1]) for texts in location.found if texts]
    classes = [tuple(node.classes[:1]) for node, _ in cells]
    kinds = [tuple(sorted({"numeric", "address"} & {*marks_of(text)})) for _, text in cells]
    return _minority(classes) + _minority(kinds)


def _label_mixture(snapshot: Snapshot, wanted: FieldSpec, location: ValueLocation) -> float:
    """Whether a column's cells stand under different labels. In running text, "Word:" is no label."""
    labels, typed = labels_of(snapshot), wanted.field.kind not in ("text", "link")
    cells = [texts[0] for texts in location.found if texts and location.rule.read != "@href"]

    def label(node: Node, text: str) -> str:
        inline = OPENING_LABEL.match(node.text) if len(node.text) < 50 and (typed or text != node.text) else None
        return labels.of[node] if node in labels.marked and node.tag != "td" else inline[1] if inline else ""

    found = {label(*cell) for cell in cells}
    recurring = len(found) < len(cells)  # otherwise they are the records' own names, as in a `dl`
    return float(recurring and (len(found - {""}) > 1 or (typed and len(found) > 1)))


def _minority(kinds: list[tuple[str, ...]]) -> float:
    return min(0.5, 2 - 2 * Counter(kinds).most_common(1)[0][1] / len(kinds))
