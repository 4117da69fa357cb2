"""The context that says what a value is: its label, the names in its markup, and the text beside it."""

from __future__ import annotations

import re
from itertools import islice

from scraper_agent.extract.scopes import Scope, row_title
from scraper_agent.lazy_regex import lazy_regex
from scraper_agent.page.currencies import ALL_SIGNS
from scraper_agent.page.labels import FRAGMENT, labels_beside
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.table import grid_around, is_cell
from scraper_agent.page.words import node_words, words

OPENING_LABEL = lazy_regex(r"([^\W\d][^\d:·|]*):")
CLOSING_LABEL = lazy_regex(r"([^\W\d][^\d:·|,]*): *$")
LEADING_SIGN = lazy_regex(rf"^[A-Z]{{0,3}}[{ALL_SIGNS}] ?")
IDENTIFIER = lazy_regex(r"[a-z]+(?:[-_][a-z\d]+){2,}")
"""A name for scripts, such as `property-meta-bath`. No style sheet shows it as a label."""
LONGEST_LABEL = 32
SITE_NAMES = ("meta:og:site_name", "meta:application-name", "meta:twitter:site")
ANCILLARY_TYPES = lazy_regex(
    r"Organization|WebSite|Breadcrumb|ListItem|ItemList|ImageObject|VideoObject|Person|Comment|Review|Navigation"
)
ANCILLARY_KEYS = words(
    """publisher image thumbnail logo video review comment breadcrumb related recommended recommendation similar
    navigation menu footer config translation message ads popular latest next previous promo"""
)


def label_of(snapshot: Snapshot, node: Node, text: str, scope: Scope) -> tuple[str, bool]:
    """A value's header or label, and whether the markup says that it is one."""
    if address_of(node):
        return "", False
    start = node.text.find(text)
    if inline := OPENING_LABEL.match(text) if start >= 0 and len(text) < 50 and re.search(r": *\W*\d", text) else None:
        return inline[1], True
    if start > 0 and (inline := CLOSING_LABEL.search(node.text[max(0, start - 40) : start])):
        return inline[1], True
    weak = ""
    opening = start <= 0
    for part in islice((node, *node.ancestors()), 6):
        if not scope.contains(part) or (part is scope.nodes[0] and scope.layout == "elements"):
            break
        labels = labels_beside(snapshot, part)
        opening = opening and LEADING_SIGN.sub("", part.text).startswith(LEADING_SIGN.sub("", node.text)[:20])
        if opening and part in labels.marked and not (is_cell(part) and scope.row):
            return labels.of[part], True
        stated = part.attrs.get("data-label") or part.attrs.get("data-title") or ""
        if header := ("" if IDENTIFIER.fullmatch(stated) else stated) or _header(snapshot, part, scope):
            return header, True
        weak = weak or (labels.of.get(part, "") if opening else "")
    return weak, False


def short_label(text: str) -> str | None:
    """The label that a text opens with, colon included: "Colour:" for "Colour: red"."""
    label = OPENING_LABEL.match(text[:LONGEST_LABEL])
    return label[0] if label and text.startswith(" ", label.end()) else None


def cue_of(node: Node, scope: Scope) -> str:
    """The few words that share a line with a value."""
    for part in islice(node.ancestors(), 3):
        if part.text != node.text:
            rest = part.text.replace(node.text, " ", 1) if node.text and scope.contains(part) else ""
            if ":" in rest and part.text.startswith(node.text):
                return ""  # the labels of what follows
            alone = len(rest) < 30 and not re.search(r"\d", rest)  # other figures have words of their own
            return " ".join(rest.split()) if alone and part.tag != "item" else ""
        if is_cell(part):
            break
    return ""


def own_words(node: Node, read: str, scope: Scope) -> frozenset[str]:
    """The names on an element and on the wrappers that hold nothing else."""
    found = node_words(node) | words(read.removeprefix("@data-") if read.startswith("@data-") else "")
    if node.tag == "item":
        return words(node.attrs["key"])
    if node.tag in ("meta", "link"):
        return found
    if node.tag == "time":
        found |= {"date"}
    for wrapper in islice(node.ancestors(), 3):
        if (wrapper.text != node.text and node.tag != FRAGMENT) or not _inside(wrapper, scope):
            break
        found |= node_words(wrapper)
        if node.tag == FRAGMENT:
            break
    for inner in islice(node.walk(), 1, 4):
        if inner.text == node.text and read == "text":
            found |= node_words(inner)
    if node.tag == "a" and read == "text":
        found |= words(" ".join(node.attrs.get("href", "").partition("?")[0].rstrip("/").split("/")[-2:-1]))
    return found


def near_words(node: Node, scope: Scope) -> frozenset[str]:
    """The names on the elements just above, as far as the record."""
    above = [part for part in islice(node.ancestors(), 6) if _inside(part, scope) and part.tag not in ("body", "html")]
    named = [found for part in above if (found := node_words(part))]
    return frozenset().union(*named[: 2 if node.tag == "item" else 3])


def address_of(node: Node) -> str:
    """The name of a value that is stated for machines. Empty for one that is drawn."""
    if node.tag in ("meta", "link", "title") and (node.tag != "meta" or "itemprop" not in node.attrs or _in_head(node)):
        names = (node.attrs.get(name) for name in ("property", "name", "itemprop", "rel"))
        return f"meta:{next(filter(None, names), node.tag).lower()}"
    if node.tag != "item" or "key" not in node.attrs:
        return ""
    chain = [node, *node.ancestors()]
    keys = [part.attrs["key"] for part in chain[:3] if part.attrs.get("key") not in (None, "", "@graph", "mainEntity")]
    return f"{chain[-2].attrs.get('kind', '')}:{'/'.join(reversed(keys))}"


def is_ancillary(node: Node) -> bool:
    """Whether a stated value describes something else than the page's subject, such as its publisher."""
    if address_of(node) in SITE_NAMES:
        return True
    above = [part for part in node.ancestors() if part.tag == "item"]
    entity = next((part.attrs["type"] for part in reversed(above) if "type" in part.attrs), "")
    return bool(ANCILLARY_TYPES.search(entity)) or any(words(part.attrs["key"]) & ANCILLARY_KEYS for part in above)


def _in_head(node: Node) -> bool:
    return node.parent is not None and node.parent.tag == "head"


def _inside(node: Node, scope: Scope) -> bool:
    """Whether a node is part of the record, and not the whole of it."""
    return scope.contains(node) and not (scope.layout == "elements" and node is scope.nodes[0])


def _header(snapshot: Snapshot, part: Node, scope: Scope) -> str:
    if is_cell(part):
        grid = grid_around(snapshot, part)
        return row_title(part) if scope.layout == "columns" else grid.header_of(part) if grid else ""
    return _row_header(part, scope.nodes[0]) if scope.layout == "elements" and part.parent is scope.nodes[0] else ""


def _row_header(cell: Node, row: Node) -> str:
    """The header of a table that is built from plain elements, with a first row that is named as its head."""
    if row.parent is None or len(row.children) < 2:
        return ""
    outside = row.parent.parent.children[:1] if row.parent.parent else []
    for first in (row.parent.children[0], *outside):
        alike = len(first.children) == len(row.children) and not first.contains(row)
        if alike and node_words(first) & {"head", "header", "heading", "thead"} and not re.search(r"\d", first.text):
            return first.children[row.children.index(cell)].text
    return ""
