"""The thing that a page is about: where its name and its main button are, and which boxes show other things."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import islice

from rapidfuzz import fuzz

from scraper_agent.lazy_regex import lazy_regex
from scraper_agent.page.node import NON_CONTENT_TAGS, Node
from scraper_agent.page.regions import Regions
from scraper_agent.page.words import plain

ORDERING = lazy_regex(r"add\W?_?(?:to)?\W?_?(?:cart|bag|basket)|(?<![a-z])buy(?![a-z])|buy_?(?:now|button|btn)", re.I)
"""What markup calls the button that orders a thing. Markup is in English on pages in any language."""
CART = lazy_regex(r"cart(?![a-z])|basket|warenkorb|panier|carrito|carrello|carrinho|koszyk|košík|корзин|sepet", re.I)
BUTTON_REACH = 600
"""How many characters before the subject's name its button may be."""


class Subject:
    """The subject of the page to which `root` belongs."""

    def __init__(self, root: Node) -> None:
        self._nodes = list(root.walk())
        self.regions = Regions(self._nodes)

    @cached_property
    def name(self) -> Node | None:
        """The headline. If no heading agrees with the page's title, the largest text that does."""
        headline = self.regions.headline
        if headline is not None and self.title_share(headline.text) > 0.3:
            return headline
        named = (
            node
            for node in self._nodes
            if 3 < len(node.own_text) < 200 and self.regions.size(node) and self.title_share(node.text) > 0.45
            if not node.closest("a", *NON_CONTENT_TAGS) and not self.regions.is_boilerplate(node)
        )
        best = max(named, key=lambda node: (node.font_size, self.title_share(node.text)), default=None)
        if best is None or (headline is not None and self.regions.gap(headline, best) < 200):
            return headline
        is_logo = headline is None or headline.closest("a", "header") or any(n.tag == "a" for n in headline.walk())
        return best if is_logo or (headline is not None and headline.tag != "h1") else headline

    def title_share(self, text: str) -> float:
        """How much of the page's title a text is, from 0 to 1."""
        own = plain(text)
        shares = (
            len(own) / len(title) if own in title else fuzz.ratio(own, title, score_cutoff=65) / 100
            for title in self.regions.titles
            if title
        )
        return max(shares, default=0.0)

    @cached_property
    def button(self) -> Node | None:
        """The button that orders the subject: the nearest to its name that is not in a card."""
        name = self.name
        found = [
            node
            for node in self._nodes
            if _orders(node) and not node.closest("nav", "footer") and not self.is_in_card(node)
            if name is None or node.index > name.index or self.regions.gap(node, name) < BUTTON_REACH
        ]
        return min(found, key=lambda node: self.regions.gap(node, name) if name else 0, default=None)

    @cached_property
    def box(self) -> Node | None:
        """The smallest element that holds both the name and the button."""
        if self.name is None or self.button is None:
            return None
        return next(above for above in self.button.ancestors() if above.contains(self.name))

    def distance(self, node: Node) -> int:
        """The visible characters from a node to the name or the button. Those before the name count double."""
        gaps = [self.regions.gap(node, self.button) + 40] if self.button else []
        if self.name is not None:
            gaps.append(self.regions.gap(node, self.name) * (2 if node.index < self.name.index else 1))
        return min(gaps, default=self.regions.distance(node))

    def is_aside(self, node: Node) -> bool:
        """Whether a node is in a side bar or the like, other than the one that holds the main button."""
        if not self.regions.is_boilerplate(node):
            return False
        outermost = [part for part in (node, *node.ancestors()) if self.regions.is_boilerplate(part)][-1]
        return not (self.button and outermost.contains(self.button) and self.regions.gap(node, self.button) < 300)

    def is_in_card(self, node: Node, label: str = "") -> bool:
        """Whether a node lies in one of several like boxes that lead to other pages, or in an item of its own.

        Cards all have the same `label`, whereas each row of a table of details has its own.
        """
        for box in self._boxes(node):
            if _is_item(box) and self.name is not None and any(map(_is_item, self.name.ancestors())):
                return True
            links = _links(box)
            if links and any(_links(twin) - links and label in twin.text for twin in _twins(box, node)):
                return True
        return False

    def is_in_series(self, node: Node) -> bool:
        """Whether a node lies in one of three or more like rows that each have a figure in its place."""
        node = _innermost(node)
        return any(len(_twins(box, node)) > 1 for box in self._boxes(node)[1:4])

    def is_repeated(self, node: Node) -> bool:
        """Whether any element around a node has a sibling made like it, even one around the subject's name."""
        node = _innermost(node)
        return any(_twins(box, node) for box in islice(node.ancestors(), 12))

    def _boxes(self, node: Node) -> list[Node]:
        """The node and the small elements around it that do not hold the subject's name."""
        around = islice((node, *node.ancestors()), 12)
        return [box for box in around if not (self.name and box.contains(self.name)) and self.regions.size(box) < 900]


def _orders(node: Node) -> bool:
    is_button = node.tag == "button" or (node.tag == "input" and node.attrs.get("type") in ("submit", "image"))
    if node.hidden or not (is_button or (node.tag in ("a", "div", "span") and node.end - node.index < 8)):
        return False
    names = " ".join(value for name, value in node.attrs.items() if name not in ("href", "src", "style"))[:400]
    said = f"{names} {node.text}" if len(node.text) < 40 else ""
    form = node.closest("form") if is_button and node.attrs.get("type") != "button" else None
    sends_to = form.attrs.get("action", "") if form else ""
    return bool(ORDERING.search(said) or (is_button and CART.search(f"{said} {sends_to}")))


def _is_item(node: Node) -> bool:
    return node.attrs.get("itemtype", "").endswith("/Product")


def _links(box: Node) -> set[str]:
    """The addresses of the links in a box that have a picture or some words."""
    return {
        href
        for node in islice(box.walk(), 200)
        if node.tag == "a" and (href := node.attrs.get("href", "")) and not href.startswith(("#", "javascript:"))
        if len(node.text) > 3 or any(part.tag == "img" for part in node.walk())
    }


def _twins(box: Node, node: Node) -> list[Node]:
    """The siblings of a box that are made like it, down to the place of a node inside it."""
    if box.parent is None:
        return []
    place = node if node.tag[0] != "#" or node.parent is None else node.parent  # a fragment stands for its element

    def is_like(other: Node) -> bool:
        shared = set(other.classes) & set(box.classes)
        return other.tag == box.tag and 2 * len(shared) >= max(len(other.classes), len(box.classes))

    def is_in_its_place(part: Node) -> bool:
        is_alike = (part.tag, part.depth, part.classes[:1]) == (place.tag, place.depth, place.classes[:1])
        return is_alike and _has_digits(part) == _has_digits(place)

    siblings = (other for other in box.parent.children[:40] if other is not box and is_like(other))
    return [other for other in islice(siblings, 8) if any(map(is_in_its_place, islice(other.walk(), 200)))]


def _innermost(node: Node) -> Node:
    """The smallest element in a node that holds all of its figures."""
    while len(inner := [child for child in node.children if not child.hidden and _has_digits(child)]) == 1:
        if any(map(str.isdigit, node.own_text)):
            break
        node = inner[0]
    return node


def _has_digits(node: Node) -> bool:
    return any(map(str.isdigit, node.text or node.attrs.get("content", "")))
