"""Ranking the rules that give back an example, by how likely each is to fit the site's next page.

A rule scores for its place, which should be the subject's own, and loses for what may differ on the next page: a
position, a generated name, or a cut at a sign that a value may hold too.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from scraper_agent.extract.fields import found_texts, matches
from scraper_agent.extract.locate import is_shown
from scraper_agent.extract.records import is_numeric
from scraper_agent.extract.scopes import whole_page
from scraper_agent.induce.example_locations import example_locations
from scraper_agent.induce.locations import ValueLocation
from scraper_agent.induce.page_locations import is_row_of_pairs, placed, selected
from scraper_agent.induce.rating import ScoredLocation, scored_location
from scraper_agent.induce.search_spec import FieldSpec, SearchSpec
from scraper_agent.induce.selector_parts import NAME, ROLE, escaped, quoted, selector_parts
from scraper_agent.induce.selectors import selectors_for
from scraper_agent.induce.signals.naming import naming
from scraper_agent.induce.token_cuts import FIGURE
from scraper_agent.page.labels import FRAGMENT, Labels, labels_of
from scraper_agent.page.node import Node, squeeze
from scraper_agent.page.regions import regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import is_generated, plain, words
from scraper_agent.plan import Cut, FieldRule

MAX_LOCATIONS = 150
MAX_PLACES = 10
RULES_PER_PLACE = 3
# fmt: off
PLACE_WEIGHTS = {
    "named": 1.5, "labelled": 1.5, "own label": 0.5, "named nearby": 0.5, "misnamed": -0.5, "qualified": -3.0,
    "aside": -2.5, "teaser": -2.5, "hidden": -4.0, "struck": -3.0, "is a label": -1.0, "attribute": -2.5,
    "compound": -0.3, "far from headline": -0.3,
    "keyed": 2.0, "keyed nearby": 0.5, "miskeyed": -2.0, "ancillary": -3.0, "embedded": -1.0,
}
# fmt: on
"""What the search's signals are worth here. The example has settled the value, and only the place is in question."""
STATED = -3.0
"""People check what is drawn, so meta tags and JSON are read only where no good rule reads the drawn value."""
POSITION = 3.0
FIGURES = re.compile(FIGURE)
FOLDER = re.compile(r"(?:(?:https?:)?//[^/]+|\.\.?(?:/\.\.)*)?(/[^\W\d_]{3,}/)(?=.)")


@dataclass
class GeneralRule:
    """One rule that gives back the example."""

    rule: FieldRule
    place: ScoredLocation
    score: float

    @property
    def node(self) -> Node:
        return self.place.location.nodes[0]

    @property
    def is_named(self) -> bool:
        """Whether the markup or a label calls the value what the field is called."""
        return any(self.place.place.get(name) for name in ("named", "labelled", "named nearby", "keyed"))


def general_rules(snapshot: Snapshot, spec: SearchSpec, wanted: FieldSpec, example: Any) -> list[GeneralRule]:
    """Best first."""
    scopes, regions = [whole_page(snapshot)], regions_of(snapshot)
    locations = example_locations(snapshot, wanted, example)
    locations.sort(key=lambda one: (one.rule.read.startswith("@"), one.rule.hidden, one.rule.cut is not None))
    places = [scored_location(snapshot, spec, wanted, scopes, location) for location in locations[:MAX_LOCATIONS]]
    worths = {place: _place_score(snapshot, wanted, place, example) for place in places}
    places.sort(key=lambda place: -worths[place])
    values = (other.field.of(one) for one in spec.examples[:1] for other in spec.flat)
    data = {plain(value) for value in (*values, regions.headline and regions.headline.text) if isinstance(value, str)}
    stated = [place for place in places if place.appearance.address][:2]
    drawn = [place for place in places if not place.appearance.address][:MAX_PLACES]
    rules: dict[FieldRule, GeneralRule] = {}
    for place in (*drawn, *stated):
        priced = sorted(_rules(snapshot, wanted, place.location, data), key=lambda pair: pair[0])
        for price, rule in priced[:RULES_PER_PLACE]:
            rules.setdefault(rule, GeneralRule(rule, place, worths[place] - price))
    return sorted(rules.values(), key=lambda one: -one.score)


def _place_score(snapshot: Snapshot, wanted: FieldSpec, place: ScoredLocation, example: Any) -> float:
    location, node = place.location, place.location.nodes[0]
    score = sum(PLACE_WEIGHTS.get(name, 0.0) * strength for name, strength in place.place.items())
    score -= location.price + _reading_price(location.rule, wanted.field.many)
    shown = example if isinstance(example, list) else [example]
    if wanted.field.kind == "text" and location.texts != [squeeze(str(item)) for item in shown]:
        score -= 2.0  # it differs in case or punctuation
    if wanted.field.many and location.rule.cut and any(part.text == location.texts[0] for part in node.children):
        score -= 2 * POSITION  # each item has an element, which says better than any sign where it ends
    if is_numeric(wanted.field) and location.rule.read == "text" and not place.appearance.address:
        score -= _figure_price(node) + 1.5 * (location.rule.cut is not None and len(FIGURES.findall(node.text)) > 1)
    if place.appearance.address:
        # A date that is drawn is often rounded or relative.
        return score + (2.0 * place.place.get("keyed", 0.0) if wanted.field.kind in ("date", "datetime") else STATED)
    headline = regions_of(snapshot).headline
    if location.rule.read.startswith("@"):
        return score
    largest = max(part.font_size for part in islice(node.walk(), 6) if part.text or part is node)
    size = min(1.5, 1.5 * math.log2(max(largest, 16) / 16))
    if wanted.field.kind != "text":
        return score + size
    # A long text is seldom on a page by chance, so it matters less where it stands than that it needs no cut.
    is_headline = headline is not None and headline.contains(node)
    return score + (0.5 * size + is_headline) * (0.5 if location.rule.cut else 1.0)


def _figure_price(node: Node) -> float:
    """Bare digits beside a sign may be only the whole part of an amount. A long text may gain a second figure."""
    around = next((part.text for part in islice(node.ancestors(), 2) if part.text != node.text), "")
    is_bare = re.fullmatch(r"\d{1,3}(?:[ .,']?\d{3})*", node.text) is not None
    is_piece = is_bare and 0 < len(around) - len(node.text) <= 7 and "itemprop" not in node.attrs
    return 2.0 * is_piece + 0.04 * max(0, sum(map(str.isalpha, node.text)) - 4)


def _reading_price(rule: FieldRule, many: bool) -> float:
    """A whole element is best, then a part that its markup sets apart, then a cut."""
    cut = rule.cut
    if cut is None or rule.read == "lines":
        return 0.4 * (rule.read in ("own", "lines")) + 0.6 * bool(rule.omit) + 0.7 * (cut.piece if cut else 0)
    if cut.separator is None or many:
        return 1.0 if cut.regex is None else 2.0
    return 2.0 + 0.4 * min(4, abs(cut.piece)) + (cut.separator == " ")


def _rules(
    snapshot: Snapshot, wanted: FieldSpec, location: ValueLocation, data: set[str]
) -> Iterator[tuple[float, FieldRule]]:
    """The rules that read a location, each with its price. `data` are texts that cannot be labels."""
    field, node, scope = wanted.field, location.nodes[0], whole_page(snapshot)
    draft = placed(snapshot, location)
    if field.many and len(location.texts) == 1 and _may_list_several(node, draft):
        draft = draft.model_copy(update={"cut": (draft.cut or Cut()).model_copy(update={"separator": ","})})

    def reads_it(rule: FieldRule) -> bool:
        found = found_texts(snapshot, rule, scope, field.many, is_numeric(field))
        return [text for _, text in found] == location.texts and found[0][0].contains(node)

    if draft.source == "page":
        yield from (pair for pair in _by_label(snapshot, wanted, draft, node, data) if reads_it(pair[1]))
    for by_address in filter(reads_it, _by_address(draft, node)):
        if field.many or len({link.text for link in matches(snapshot, by_address, scope)}) == 1:
            yield 1.5, by_address
    if node.tag == FRAGMENT or not (rule := selected(snapshot, field, replace(location, rule=draft))):
        return
    price = _selector_price(rule.selector, field.many)
    if reads_it(rule):
        boxed = _in_box(snapshot, rule, node)
        yield from [(price, boxed), (price + 1.0, rule)] if boxed and reads_it(boxed) else [(price, rule)]
    if draft.source == "page" and not field.many:
        others = (pair for pair in _other_selectors(snapshot, rule, node, location.texts[0]) if reads_it(pair[1]))
        yield from islice(others, 1)


def _may_list_several(node: Node, rule: FieldRule) -> bool:
    """Whether an array's only item is plain text, to which the next page may add others after commas."""
    own_element = node.tag in ("a", "li", "item") or any(child.text for child in node.children)
    return not own_element and "," not in node.text and len(node.text) < 40 and rule.read == "text"


def _by_label(
    snapshot: Snapshot, wanted: FieldSpec, draft: FieldRule, node: Node, data: set[str]
) -> Iterator[tuple[float, FieldRule]]:
    """A label finds nothing on a page that lacks its row, where a position finds the next row."""
    labels = labels_of(snapshot)
    for part in islice((node, *node.ancestors()), 5):
        label = labels.of.get(part)
        if label is None or not plain(label) or _is_data(plain(label), data):
            continue
        if part is node and wanted.field.many and node.tag != FRAGMENT and node.tag in ("a", "li", "span"):
            continue  # the label leads only to the first item
        is_firm = part in labels.marked or naming(wanted, words(label)) > 0.5
        price = -0.7 if is_firm else 0.7 if _is_one_of_several_pairs(labels, part) else 2.0
        namesakes = {value.text for value in labels.values(label, snapshot.page.root) if is_shown(value)}
        price += 2.0 * (len(namesakes) > 1) + 1.0 * (len(part.text) > 60 + 2 * len(node.text) and not wanted.field.many)
        is_whole = part is node or (part.text == node.text and draft.read == "text" and not wanted.field.many)
        inner = [""] if is_whole else [piece for _, piece in selector_parts(node)[:1]] + [escaped(node.tag)]
        for selector in dict.fromkeys(inner):
            extra = 0.2 + _selector_price(selector, wanted.field.many) if selector else 0.0
            yield price + extra, draft.model_copy(update={"label": label, "selector": selector})


def _is_data(label: str, data: set[str]) -> bool:
    return label in data or (len(label) > 8 and any(label in text for text in data))


def _is_one_of_several_pairs(labels: Labels, value: Node) -> bool:
    if (
        value.tag == FRAGMENT
        and value.parent
        and sum(v.parent is value.parent for v in labels.within(value.parent)) > 2
    ):
        return True
    return len(value.text) < 60 and is_row_of_pairs(value)


def _by_address(draft: FieldRule, node: Node) -> Iterator[FieldRule]:
    """Links to things of one kind, such as genres, lie in one folder."""
    if node.tag == "a" and draft.read == "text" and (folder := FOLDER.match(node.attrs.get("href", ""))):
        yield draft.model_copy(update={"selector": f"a[href*={quoted(folder[1])}]"})


def _selector_price(selector: str, many: bool) -> float:
    steps = len(re.split(r" (?!>)", selector))
    positions = selector.count(":nth-")
    if many and re.search(r":nth-[^ ]*$", selector):
        positions += 2  # the next page may have more items
    generated = any(map(is_generated, re.findall(r"[.#]([\w-]+)", selector)))
    named = bool(re.search(r"[.#\[]|^(?:h1|title)$", selector))
    meant = "[itemprop=" in selector.rpartition(" ")[2]
    counting = POSITION + 0.5 * (positions - 1) if positions else 0.0
    return 0.2 * (steps - 1) + counting + 1.5 * generated + 0.8 * (not named) - 1.0 * meant


def _in_box(snapshot: Snapshot, rule: FieldRule, node: Node) -> FieldRule | None:
    """The rule within the smallest named element that also holds the headline, as other items may share its class."""
    headline = regions_of(snapshot).headline
    if (
        headline is None
        or headline.contains(node)
        or rule.source != "page"
        or not re.fullmatch(r"[.\[]\S+", rule.selector)
    ):
        return None
    for box in node.ancestors():
        price, piece = selector_parts(box)[0]
        is_lasting = not re.search(r"\d", piece)
        if box.contains(headline) and price <= NAME + 0.2 and is_lasting and snapshot.page.select(piece) == [box]:
            return rule.model_copy(update={"selector": f"{piece} {rule.selector}"})
    return None


def _other_selectors(snapshot: Snapshot, rule: FieldRule, node: Node, value: str) -> Iterator[tuple[float, FieldRule]]:
    """Rules that find the element in another way: by a word that its cut needs, or by other names."""
    scope = whole_page(snapshot)
    plainly = [selector for selector in islice(selectors_for([node]), 40) if ":nth-" not in selector]
    if ":nth-" in rule.selector and (word := _fixed_word(rule, node, value)):
        for selector in plainly:
            yield (
                0.8 + _selector_price(selector, False),
                rule.model_copy(update={"selector": selector, "containing": word}),
            )
    used = {piece for price, piece in selector_parts(node) if price <= ROLE and piece in rule.selector}
    for selector in plainly:
        other = rule.model_copy(update={"selector": selector})
        is_new = rule.selector not in selector and not any(piece in selector for piece in used)
        if is_new and matches(snapshot, other, scope) == [node]:
            yield 1.2 + _selector_price(selector, False), other


def _fixed_word(rule: FieldRule, node: Node, value: str) -> str | None:
    """The longest word beside the value in its element, such as "pages" in "320 pages"."""
    if rule.read != "text":
        return None
    cut = rule.cut
    around = node.text.replace(value, " ") if cut else value if re.fullmatch(r"[\d\W]+\s[^\W\d]+", value) else ""
    found = re.findall(r"[^\W\d_]{2,}", around)
    anchors = [word for word in found if cut is None or word in f"{cut.regex} {cut.prefix} {cut.suffix}"]
    return max(anchors, key=len).casefold() if anchors else None
