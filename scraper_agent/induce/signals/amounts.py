"""The amounts that a page shows, each with the words and the markup that are its own."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from scraper_agent.extract.values import SUPERSCRIPT_MARK
from scraper_agent.induce.rating import ScoredLocation
from scraper_agent.page.node import Node
from scraper_agent.page.translations import price_kinds, translated
from scraper_agent.page.words import NAMING_ATTRIBUTES, is_utility
from scraper_agent.verify.profile.units import units_in

FIGURE = re.compile(rf"\d(?:[\d.,'’ {SUPERSCRIPT_MARK}]*\d)?(?:[.,][-–—]+)?")
CENTS = re.compile(r"\W{0,2}\d\d\W{0,3}")
RANGE = r"[-–—~〜] ?"
LINE = 70
"""The most characters in the line around an amount."""


@dataclass(eq=False)
class PageAmount:
    """One figure, as it is drawn or stated in one place."""

    member: ScoredLocation
    value: float

    @property
    def node(self) -> Node:
        return self.member.location.nodes[0]

    @property
    def text(self) -> str:
        return self.member.location.texts[0]

    @property
    def read(self) -> str:
        return self.member.location.rule.read

    @cached_property
    def is_drawn(self) -> bool:
        appearance = self.member.appearance
        return not (appearance.address or self.read.startswith("@") or "hidden" in appearance.traits)

    @cached_property
    def line(self) -> list[Node]:
        """The node, and the short elements around it that hold no other price."""
        line = [self.node]
        for above in islice(self.node.ancestors(), 4):
            others = FIGURE.findall(re.sub(r"\d+ ?%", "", above.text).replace(self.node.text, "", 1))
            if len(above.text) > LINE or others or any(part.struck > self.node.struck for part in above.walk()):
                break
            line.append(above)
        return line

    @cached_property
    def sides(self) -> tuple[str, str]:
        """The text before the figure and after it, on its line."""
        whole = self.line[-1].text
        own = self.text.replace(SUPERSCRIPT_MARK, "")
        opening, found, closing = whole.partition(own)
        figure = FIGURE.search(self.text)
        before, after = (self.text[: figure.start()], self.text[figure.end() :]) if figure else ("", "")
        if found:
            before, after = opening + before, after + closing
        label = self.member.appearance.label
        return before.strip() if any(map(str.isalpha, before)) else f"{label} {before}".strip(), after.strip()

    @property
    def label(self) -> str:
        """The text before the figure in its own paragraph or cell."""
        block = next((node for node in self.line if node.block), self.line[-1])
        figure = FIGURE.search(self.text)
        return block.text.partition(figure[0] if figure else self.text)[0]

    @cached_property
    def affix(self) -> str:
        """What its own text holds besides the figure."""
        return "".join(FIGURE.sub("", self.text).split())

    @property
    def sentence(self) -> str:
        """Its own words, and those that run on around it."""
        outer = next(one for one in reversed(self.line) if len(one.text) <= len(self.node.text) + 4)
        return self.affix + (outer.parent.own_text if outer.parent and not outer.block else "")

    @cached_property
    def markup(self) -> str:
        """The names on the elements of its line, and on those inside it that hold the same text."""
        inner = [part for part in islice(self.node.walk(), 1, 5) if part.text == self.node.text]
        return " ".join(map(names_on, (*inner, *self.line)))

    @cached_property
    def kinds(self) -> frozenset[str]:
        """Which price its words and markup say that it is. Notes after a price often speak of other things."""
        before, after = self.sides
        is_brief = len(re.findall(r"[^\W\d]{3,}", after)) < 2
        opening = " ".join([word for word in before.split() if any(map(str.isalpha, word))][-4:])
        return price_kinds(f"{self.markup} {opening} {after if is_brief else ''}")

    @cached_property
    def naming(self) -> float:
        """1 if its line is called a price, and less if only an element around that is."""
        if "price" in translated(f"{self.markup} {self.sides[0]}"):
            return 1.0
        return 0.6 * any("price" in translated(names_on(above)) for above in islice(self.line[-1].ancestors(), 2))

    @property
    def position(self) -> tuple[int, int]:
        """Its place in reading order."""
        return self.node.index, self.node.text.find(self.text)

    @property
    def ends_range(self) -> bool:
        """Whether it is the second figure in "20 – 35 €"."""
        above = self.line[-1].parent
        text = above.text if above and len(above.text) < LINE else self.line[-1].text
        opening = text[: max(0, text.rfind(self.text))]
        return re.search(rf"\d ?[^\d\s%]{{0,4}} ?{RANGE}[^\d\s]{{0,4}} ?$", opening) is not None

    @property
    def is_piece(self) -> bool:
        return self.member.location.rule.cut is not None

    @property
    def type_size(self) -> float:
        """The size of its largest digits."""
        parts = [part for part in self.node.walk() if not part.hidden and any(map(str.isdigit, part.own_text))]
        return max((part.font_size for part in parts), default=0.0) or (self.node.parent or self.node).font_size

    @property
    def is_run_together(self) -> bool:
        """Whether it is two figures read as one: `<b>19</b><i>99</i>`, or two that each have a currency sign."""
        is_whole = self.read == "text" and not self.is_piece
        runs = re.findall(r"\d+", " ".join(_strings(self.node))) if is_whole else []
        signs = sum(unicodedata.category(letter) == "Sc" for letter in self.text)
        return len(runs) > len(re.findall(r"\d+", self.text)) or min(signs, len(runs)) > 1

    @property
    def is_half(self) -> bool:
        """Whether it is a whole number, and the element beside it holds the units or the cents that complete it."""
        part = next((one for one in reversed(self.line) if len(one.text) <= len(self.node.text) + 3), self.node)
        siblings = [child for child in part.parent.children if child.text and not child.hidden] if part.parent else []
        if part not in siblings or re.search(r"[.,]\d\d?(?!\d)", self.text.lstrip(".,")):
            return False
        at = siblings.index(part)
        before, after = siblings[at - 1].text if at else "", "".join(one.text for one in siblings[at + 1 : at + 2])
        has_cents = bool(re.fullmatch(r"[.,]?\d\d\W{0,3}", after)) and "%" not in after and not siblings[at + 1].struck
        return has_cents or bool(
            CENTS.fullmatch(self.text) and re.fullmatch(r"\W{0,3}\d+[.,]?", before) and not self.affix
        )


def names_on(node: Node) -> str:
    classes = (
        name for name in node.classes if not name.startswith("has-") and (not is_utility(name) or "through" in name)
    )
    named = (value for name, value in node.attrs.items() if name in NAMING_ATTRIBUTES and name not in ("type", "role"))
    return " ".join((*classes, *named))


def page_currencies(amounts: Sequence[PageAmount]) -> frozenset[str]:
    """The short affixes that the page puts on several prices. They are its currency, however it is spelled."""
    values = defaultdict(set)
    for amount in amounts:
        if amount.is_drawn and 0 < len(amount.affix) < 6 and (amount.naming or amount.node.struck):
            values[amount.affix].add(amount.value)
    return frozenset(affix for affix, seen in values.items() if len(seen) > 1 and any(map(str.isalpha, affix)))


def has_currency(amount: PageAmount, own_currencies: frozenset[str]) -> bool:
    before, after = amount.sides
    opening, closing = re.search(r"(?<!\d )[^\d\s()]*$", before), re.match(rf"(?:{RANGE}{FIGURE.pattern} ?)?\S*", after)
    adjoining = f"{opening[0][-5:] if opening else ''} 1 {FIGURE.sub('', closing[0])[:8] if closing else ''}"
    beside = amount.text if any(map(str.isalpha, amount.affix)) else adjoining
    return (
        any(unicodedata.category(letter) == "Sc" for letter in beside)
        or any(unit.startswith("currency") and "percent" not in unit for unit in units_in([beside]))
        or amount.affix in own_currencies
    )


def _strings(node: Node) -> list[str]:
    shown = (part for part in node.content if isinstance(part, str) or not (part.hidden or part.struck > node.struck))
    return [text for part in shown for text in ([part] if isinstance(part, str) else _strings(part))]
