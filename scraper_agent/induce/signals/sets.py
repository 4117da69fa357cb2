"""What only several values together can show: the items of an array, or a column of a list."""

from __future__ import annotations

import math
from collections import Counter
from itertools import islice

from scraper_agent.evaluate.context import OPENING_LABEL
from scraper_agent.evaluate.form import marks_of
from scraper_agent.evaluate.portrait import Portrait
from scraper_agent.extract.records import BLANKS
from scraper_agent.induce.brief import Wanted
from scraper_agent.induce.spots import Spot
from scraper_agent.induce.weights import Signals
from scraper_agent.page.labels import labels_of
from scraper_agent.page.regions import HEADINGS
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import plain, signature


def array_signals(spot: Spot) -> Signals:
    """Whether the drawn items of an array on a page that is one record are all of it, and nothing else."""
    nodes = list(dict.fromkeys(spot.nodes))
    first, last = nodes[0], nodes[-1]
    above = [part for part in islice(first.ancestors(), 9) if part.contains(last)]
    kin = 0
    if above and len(nodes) == len(spot.nodes) and first.parent:
        reach = [
            part for part in above[: 3 if first.classes or first.tag == "li" else 1] if part.end - part.index < 1500
        ]
        make = (first.depth, signature(first), signature(first.parent))
        others = (n for part in reach[-1:] for n in part.walk() if n.depth == first.depth and n.tag == first.tag)
        kin = sum(
            make == (n.depth, signature(n), signature(n.parent or n)) and n.hidden == first.hidden for n in others
        )
    titles = sum(node.tag in HEADINGS or text.endswith(":") for node, text in spot.found[0])
    return {
        "part of a set": max(0.0, 1 - len(nodes) / kin) if kin else 0.0,
        "mixed items": float(len({node.tag for node in nodes}) > 1 or 0 < titles < len(nodes)),
        "scattered": float(
            len(nodes) > 1 and sum(node.end - node.index for node in nodes) < 0.15 * (last.end - first.index)
        ),
    }


def column_signals(snapshot: Snapshot, wanted: Wanted, spot: Spot, new: Portrait) -> Signals:
    """What only a whole column can show."""
    old = wanted.portrait
    coverage = sum(map(bool, spot.values)) / len(spot.values)
    usual = 1.0 if wanted.field.required and spot.rule.read != "exists" else old.coverage if old else 0.8
    retitled = spot.rule.heading and old is not None and len(set(old.samples)) > 1
    unread = [texts[0][1] for texts, values in zip(spot.found, spot.values, strict=True) if len(values) < len(texts)]
    varied = old.variety if old and len(old.samples) > 2 else 1.0 if wanted.field.kind in ("text", "link") else 0.5
    return {
        "gaps": max(0.0, usual - coverage) * (1.0 if wanted.field.required else 0.2),
        "other variety": abs(varied - new.variety)
        * (len(new.samples) > 2)
        * (1.0 if wanted.field.kind in ("text", "link") else 0.4),
        "constant": float(len(new.samples) > 2 and len(set(new.samples)) == 1 and (varied > 0.4 or retitled)),
        "uneven": _unevenness(snapshot, spot),
        "unreadable": math.sqrt(sum(plain(text) not in BLANKS for text in unread) / len(spot.texts)),
        "from a heading": spot.rule.heading * (new.variety + (0.0 if wanted.rule and wanted.rule.heading else 0.3)),
        "fragile": spot.price / 10,
    }


def _unevenness(snapshot: Snapshot, spot: Spot) -> float:
    """How far a column's cells differ in label, class or kind of text, as happens when a position is counted."""
    labels = labels_of(snapshot)
    cells = [(texts[0][0], "" if spot.rule.read == "@href" else texts[0][1]) for texts in spot.found if texts]
    inline = [found[1] if (found := OPENING_LABEL.match(text[:30])) and len(text) < 50 else "" for _, text in cells]
    looks = (
        [(labels.of[node] if node in labels.marked else "", *node.classes[:1]) for node, _ in cells],
        [
            (label, *sorted({"numeric", "address"} & {*marks_of(text)}))
            for label, (_, text) in zip(inline, cells, strict=True)
        ],
    )
    return sum(min(0.5, 2 - 2 * Counter(kinds).most_common(1)[0][1] / len(kinds)) for kinds in looks)
