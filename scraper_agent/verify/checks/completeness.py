"""Finding rows that look like records, but that the template left out."""

from __future__ import annotations

import re
from collections import Counter
from itertools import islice

from scraper_agent.extract.fields import matches, read_texts
from scraper_agent.extract.scopes import Scope, first_text
from scraper_agent.page.node import Node
from scraper_agent.page.regions import is_advert, regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.table import grid_around, is_row
from scraper_agent.page.words import signature
from scraper_agent.plan import FieldRule, Template
from scraper_agent.verify.profile.appearance import spread_out
from scraper_agent.verify.profile.value_pattern import pattern_of

TOTAL = re.compile(r"(?:sub|grand )?totals?\b|sum\b|summe\b|gesamt|average\b", re.I)


def look_alikes(snapshot: Snapshot, scopes: list[Scope]) -> list[Node]:
    """Visible neighbours of the records that are built like them, or hold the same kinds of value."""
    if not scopes or scopes[0].source != "page" or scopes[0].layout == "columns":
        return []
    taken = {node for scope in scopes for node in scope.nodes}
    swallowed = [node for scope in scopes for node in scope.nodes[1:] if node.tag == scope.nodes[0].tag]
    lengths = Counter(len(scope.nodes) for scope in scopes)
    # A run that swallowed the next record is longer than the others.
    swallowed = [node for node in swallowed if len(lengths) > 1 and len(node.children) > 1]
    strays = [node for node in (*_neighbours(scopes, taken), *swallowed) if not node.hidden and node.text]
    aside = regions_of(snapshot).is_boilerplate
    strays = [node for node in strays if aside(node) <= aside(scopes[0].nodes[0]) and not is_aside_row(snapshot, node)]
    if not strays:
        return []
    models = [scope.nodes[0] for scope in spread_out(scopes, 8)]
    return [node for node in strays if any(resembles(node, model) for model in models)]


def left_out(snapshot: Snapshot, template: Template, scopes: list[Scope]) -> list[Node]:
    """The look-alikes that a template does not skip on purpose."""
    skipped = template.records.skip if template.records else ()
    return [node for node in look_alikes(snapshot, scopes) if first_text(node) not in skipped]


def crowding(snapshot: Snapshot, rules: list[FieldRule], scopes: list[Scope]) -> float:
    """The share of the records in which most rules find several values, so that they are groups of records."""
    rules = [rule for rule in rules if rule.selector and not rule.heading and not rule.index and not rule.items]
    # Fields that are lines of one element say the same about how often that element recurs.
    rules = list({rule.selector if rule.read == "lines" else id(rule): rule for rule in rules}.values())
    if len(rules) < 2:
        return 0.0

    def is_crowded(scope: Scope) -> bool:
        several = [
            (rule, nodes) for rule in rules if len(nodes := matches(snapshot, rule, scope)) > 1 or rule.read == "lines"
        ]
        if len(several) < 2:
            return False
        counts = Counter(
            len({text for node in nodes for text in read_texts(node, rule.read)}) for rule, nodes in several
        )
        return any(found > 1 and times > 1 and times > 0.6 * len(rules) for found, times in counts.items())

    sample = spread_out(scopes, 20)
    return sum(map(is_crowded, sample)) / len(sample)


def is_aside_row(snapshot: Snapshot, node: Node) -> bool:
    """Whether something among the records is plainly not one: an advert, a header, a total."""
    grid = grid_around(snapshot, node) if is_row(node) else None
    if grid and node in grid.cells and not grid.is_data(node):
        return True
    footing = node.tag in ("thead", "tfoot") or (node.parent is not None and node.parent.tag == "tfoot")
    total = bool(grid and node.children and TOTAL.fullmatch(node.children[0].text.rstrip(":")))
    aside = regions_of(snapshot).is_boilerplate
    return (
        footing
        or total
        or is_advert(node.children[0] if node.tag == "tbody" and node.children else node)
        or (aside(node) and not aside(node.parent or node))
    )


def _neighbours(scopes: list[Scope], taken: set[Node]) -> list[Node]:
    """The records' siblings, and whatever stands in their place in sibling containers."""
    level = list(dict.fromkeys(scope.nodes[0] for scope in scopes))
    holders = {part for node in level for part in islice(node.ancestors(), 4)}
    found: dict[Node, None] = {}
    for height in range(3):
        parents = list(dict.fromkeys(node.parent for node in level if node.parent))
        kinds = {signature(node) for node in level}
        others = [
            child for parent in parents for child in parent.children if child not in taken and child not in holders
        ]
        if height and len(level) > 1:
            # Where each record has a wrapper of its own, a wrapper of another make may hold one too.
            others = [other for other in others if signature(other) in kinds or len(level) == len(scopes)]
        elif height:
            others = [other for other in _adjacent(level[0]) if other.classes and signature(other) in kinds]
        for _ in range(height):
            others = [child for other in others for child in other.children]
        found.update(dict.fromkeys(others))
        level = parents
        if not level:
            break
    return list(found)


def _adjacent(node: Node) -> list[Node]:
    """The siblings right before and after. A heading in between would make them another list."""
    siblings = node.parent.children if node.parent else [node]
    place = siblings.index(node)
    return [*siblings[max(0, place - 1) : place], *siblings[place + 1 : place + 2]]


def resembles(node: Node, model: Node, loosely: bool = False) -> bool:
    """Whether an element could be a record like `model`; `loosely`, one that lacks some of its values."""
    if loosely and node.tag == model.tag and node.classes[:1] == model.classes[:1]:
        return _overlap(_build(node), _build(model)) >= 0.5
    texts, model_texts = _patterns(node), _patterns(model)
    size, model_size = texts.total(), model_texts.total()
    if not model_size or not 0.5 <= size / model_size <= 3 or (_has_link(model) and not _has_link(node)):
        return False
    built = _overlap(_build(node), _build(model))
    telling = {pattern for pattern in model_texts if "9" in pattern}
    same_values = bool(telling) and telling <= set(texts) and _overlap(texts, model_texts) >= 0.5
    return (built >= 0.7 and node.tag == model.tag and _overlap(texts, model_texts) >= 0.6) or same_values


def build_overlap(node: Node, model: Node) -> float:
    """From 0 to 1: how far two elements hold the same tags, however they are nested."""
    tags = [Counter(part.tag for part in islice(one.walk(), 300) if not part.hidden) for one in (node, model)]
    return _overlap(*tags)


def _patterns(node: Node) -> Counter[str]:
    return Counter(pattern_of(text) for part in islice(node.walk(), 300) if not part.hidden and (text := part.own_text))


def _build(node: Node) -> Counter[str]:
    return Counter(f"{part.depth - node.depth}{part.tag}" for part in islice(node.walk(), 300) if not part.hidden)


def _has_link(node: Node) -> bool:
    return any(part.tag == "a" for part in islice(node.walk(), 300))


def _overlap(one: Counter[str], other: Counter[str]) -> float:
    return (one & other).total() / max(1, one.total(), other.total())
