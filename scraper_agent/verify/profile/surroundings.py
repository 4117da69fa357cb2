"""The words in and beside one value, in any language, and how closely each phrase belongs to it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Literal, NamedTuple

from scraper_agent.extract.scopes import Scope
from scraper_agent.lazy_regex import lazy_regex
from scraper_agent.page.currencies import ALL_SIGNS
from scraper_agent.page.labels import FRAGMENT
from scraper_agent.page.locale_words import letters
from scraper_agent.page.node import NON_CONTENT_TAGS, Node, squeeze
from scraper_agent.page.regions import HEADINGS, regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.table import is_cell
from scraper_agent.page.words import is_marked_as_note, node_words
from scraper_agent.verify.profile.units import NARROW
from scraper_agent.verify.profile.value_pattern import without_figures

Side = Literal["inside", "label", "before", "after"]
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
SIGN = lazy_regex(rf"[A-Z]{{0,3}}[{ALL_SIGNS}]")
OPERATOR = lazy_regex(r"[≤≥≈~〜～]|[<>＜＞](?= ?\S?\d)|^[<＜]$|(?<=\d) ?×|×(?= ?\d)|(?<=\d)\+$")
"""The symbols that make a figure a bound, an estimate or a factor."""
LETTERS = letters(without=UNSPACED)
SCALE = r"(?<!/\d)(?<!/\d\d)/ ?\d+\b(?!/\d)"
"""The `/10` of a rating, but no part of a date."""
WORD = lazy_regex(rf"{SIGN.pattern}|{OPERATOR.pattern}|[%‰°]|{SCALE}|[{UNSPACED}]|{LETTERS}[²³]?")
"""Each Chinese or Japanese character is a word. So are a currency's sign, an operator, and a scale."""
CONTINUES = lazy_regex(r"[/+×'’≤≥≈~〜～<]|\d+ ?[×x]$|[(（\[]\D")
STOPS = frozenset({*HEADINGS, "a", "button", "select", "input", "form", "table", "ul", "ol"})
LONGEST_PHRASE = 48
SMALL_BOX = 80


class Phrase(NamedTuple):
    """A text that may say what a value is."""

    text: str
    side: Side
    node: Node | None = None
    """Its own element, if it has one."""
    near: bool = True
    """Whether it shares a line or a small box with the value."""

    @property
    def words(self) -> tuple[str, ...]:
        return words_in(self.text)

    @property
    def is_marked_as_note(self) -> bool:
        return self.node is not None and is_marked_as_note(self.node)

    @property
    def has_figure(self) -> bool:
        return any(map(str.isdigit, self.text))

    @property
    def is_own_line(self) -> bool:
        return self.node is not None and self.node.block

    @property
    def is_bound(self) -> bool:
        """Whether it is read together with the value, as a unit or a label is and a badge is not."""
        if self.side in ("inside", "label"):
            return True
        if not self.near or "%" in self.text or self.is_marked_as_note:
            return False
        continues = self.text[0].islower() or CONTINUES.match(self.text) is not None
        if self.node is not None and not continues and self.has_figure:
            return False  # it has a figure of its own
        return continues or self.side == "before" or self.node is None or self.node.tag in ("small", "sup", "sub")


def words_in(text: str) -> tuple[str, ...]:
    return _words_in(text if "/" in text else without_figures(text))


@lru_cache(maxsize=4096)
def _words_in(text: str) -> tuple[str, ...]:
    return tuple(word.replace(" ", "") for word in WORD.findall(text.translate(NARROW)))


def phrases_beside(
    snapshot: Snapshot, scope: Scope, node: Node, others: Sequence[Node], side: Side
) -> Iterator[Phrase]:
    """The texts on one side of a value, nearest first. They end at one of `others`, a heading or a control."""
    if node.tag == FRAGMENT and side == "after" and node.parent and node.parent.text.endswith(node.text):
        node = node.parent
    part, same_line, is_first = node, True, True
    for parent in islice(node.ancestors(), 0 if node.tag == FRAGMENT else 4):
        if is_cell(part) or (part in scope.nodes and scope.layout != "runs") or parent.tag == "html":
            return
        same_line = same_line and not part.block
        if len(parent.content) > 1:
            place = parent.content.index(part)
            beside = parent.content[place + 1 : place + 12] if side == "after" else parent.content[:place][:-12:-1]
            for position, other in enumerate(beside):
                if isinstance(other, str):
                    text, element = squeeze(other), None
                    earlier = next(iter(beside[position + 1 :]), "") if side == "before" else ""
                    follows = isinstance(earlier, Node) and not earlier.block and _holds_any(earlier, others)
                    if follows and not text.endswith(":"):
                        return  # the unit of the value before it
                elif other.hidden or other.struck or other.tag in NON_CONTENT_TAGS or _labels_former_price(other):
                    continue
                elif (
                    not scope.contains(other)
                    or other.tag in STOPS
                    or other.end - other.index > 12
                    or _holds_any(other, others)
                ):
                    return
                else:
                    is_same_entry = side == "after" and is_first and part.tag == other.tag == "dd"
                    text, element = other.text, None if is_same_entry else other
                    same_line = same_line and not (other.block or other.tag == "br")
                if len(text) > LONGEST_PHRASE:
                    return
                if words_in(text):
                    is_loose = is_first and not (element and element.block)  # it has no line of its own
                    near = same_line or is_loose or _is_small_box(snapshot, scope, parent, others)
                    is_first = False
                    yield Phrase(text, side, element, near)
        part = parent


def stated_units(snapshot: Snapshot, node: Node) -> Iterator[Phrase]:
    """The currency or unit that JSON or a meta tag gives beside a figure."""
    for other in node.parent.children[:200] if node.parent else ():
        if other is not node and node_words(other) & {"currency", "unit"}:
            text = other.attrs.get("content") or other.own_text
            yield from [Phrase(text, "inside")] if len(text) < 12 else ()


def footnote(snapshot: Snapshot, node: Node) -> Iterator[Phrase]:
    """What the asterisk after a figure refers to."""
    if (node.parent and f"{node.text}*" in node.parent.text.replace(" *", "*")) or node.text.endswith("*"):
        later = (other for other in snapshot.page.nodes[node.end :] if other.content and not other.hidden)
        notes = (other.own_text for other in later if re.match(r"\* ?\w", other.own_text))
        yield from (Phrase(text[:120], "label") for text in islice(notes, 1))


def _labels_former_price(node: Node) -> bool:
    """Whether it is a label and a struck figure, and no more. A label begins with a capital, and a unit does not."""
    last = node.children[-1] if node.children else None
    if last is None or not last.struck or not any(map(str.isdigit, last.text)):
        return False
    after = "".join(part for part in node.content[node.content.index(last) :] if isinstance(part, str))
    return node.text[:1].isupper() and not after.strip() and not any(map(str.isdigit, node.text))


def _holds_any(part: Node | str, others: Sequence[Node]) -> bool:
    return isinstance(part, Node) and any(map(part.contains, others))


def _is_small_box(snapshot: Snapshot, scope: Scope, box: Node, others: Sequence[Node]) -> bool:
    if box in scope.nodes or _holds_any(box, others) or any(child.tag in HEADINGS for child in box.children):
        return False
    return regions_of(snapshot).size(box) <= SMALL_BOX
