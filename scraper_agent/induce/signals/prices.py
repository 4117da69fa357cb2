"""Signals that tell the subject's price from the other amounts on its page."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from statistics import median

from scraper_agent.induce.features import Signals, worth
from scraper_agent.induce.price_weights import PRICE_WEIGHTS
from scraper_agent.induce.signals.amounts import PageAmount, has_currency, names_on, page_currencies
from scraper_agent.induce.signals.declared import declaring_vocabulary
from scraper_agent.page.subject import Subject
from scraper_agent.page.translations import price_kinds, translated
from scraper_agent.verify.profile.context import is_ancillary

NEIGHBOURHOOD = 60
"""The most characters between two prices that are shown together."""
REACH = 900
"""How many characters the subject's prices may be from it. Beyond that, a reduction is likely another item's."""
OTHER_KINDS = frozenset({"charge", "net", "unit", "condition"})
DISQUALIFYING = ("in another card", "aside", "other charge", "part of a figure", "struck")


class PriceSignals:
    """The signals for each value among a page's amounts."""

    def __init__(self, subject: Subject, amounts: Sequence[PageAmount]) -> None:
        self._subject = subject
        self._currencies = page_currencies(amounts)
        self._vocabularies: dict[float, set[str]] = defaultdict(set)
        self._declaring: set[PageAmount] = set()
        for amount in amounts:
            if not amount.node.struck and (name := declaring_vocabulary(subject, amount.node, amount.read)):
                self._vocabularies[amount.value].add(name)
                self._declaring.add(amount)
        self._echoed = {amount.value for amount in amounts if amount not in self._declaring and _echoes(amount)}
        drawn = [one for one in amounts if one.is_drawn and self._is_money(one)]
        drawn = [one for one in drawn if not _has_own_element(one, drawn)]
        self._drawn = {amount: self._alone(amount, drawn) for amount in drawn}
        self._compare()
        self._shows_a_price = any(one.get("first price") and self._score(key) > 1 for key, one in self._drawn.items())

    def ranked(self, alike: Sequence[PageAmount]) -> tuple[list[PageAmount], Signals]:
        """For amounts of one value: those that a plan may read, best first, and the signals of the value."""
        value = alike[0].value
        drawn = sorted((one for one in alike if one in self._drawn), key=lambda one: -self._standing(one))
        declaring = [one for one in alike if one in self._declaring]
        vocabularies = self._vocabularies.get(value, set())
        signals = {"declared": float(bool(vocabularies)), "declared twice": float(len(vocabularies) > 1)}
        best = self._drawn[drawn[0]] if drawn else {}
        if declaring and (not drawn or self._score(drawn[0]) < 0):
            return declaring, signals | self._against_declared(best)
        if not drawn and not self._shows_a_price:
            marked = [one for one in alike if one.read == "@data-price" and not self._subject.is_in_card(one.node)]
            near = [one for one in marked if self._subject.distance(one.node) < REACH]
            return near, {"only in an attribute": 1.0}
        signals |= {"drawn and stated": float(bool(declaring)), "echoed": float(value in self._echoed)}
        return [*drawn, *declaring], best | signals if drawn else {}

    def _against_declared(self, drawn: Signals) -> Signals:
        """What tells against a declared value that is not drawn as a price. `drawn` is how it is drawn, if at all."""
        is_former = not drawn.get("in another card") and (drawn.get("struck") or drawn.get("former price") == 1)
        return {
            "former price": float(bool(is_former)),
            "not shown": float(not drawn),
            "another is shown": float(self._shows_a_price and not drawn.get("first price")),
            "one of a series": float(len(self._vocabularies) > 1),
        }

    def _is_money(self, amount: PageAmount) -> bool:
        named = amount.naming or amount.value in self._vocabularies
        return bool(named or has_currency(amount, self._currencies)) and not amount.sides[1].startswith("%")

    def _score(self, amount: PageAmount) -> float:
        return sum(worth(self._drawn[amount], PRICE_WEIGHTS).values())

    def _standing(self, amount: PageAmount) -> float:
        """The score, and a little more for a place that will be easy to find on the next page."""
        plain = not amount.is_piece and amount.read == "text"
        return self._score(amount) + 1.0 * (amount in self._declaring) + 0.5 * plain - 0.02 * len(amount.affix)

    def _alone(self, amount: PageAmount, drawn: Sequence[PageAmount]) -> Signals:
        subject, node, kinds = self._subject, amount.node, amount.kinds
        before, after = amount.sides
        is_money = has_currency(amount, self._currencies)
        is_in_card = subject.is_in_card(node)
        around = " ".join(map(names_on, islice(amount.line[-1].ancestors(), 2)))
        is_signed = amount.value < 0 or re.search(r"(?:^|\s)(?:\+ ?|[−-])[^\w\s]?$", before)
        is_rate = "unit" in kinds or bool(re.match(r"[^/\d]{0,5}/ ?\w", after) or re.search(r"\w ?/ ?\w", before))
        return {
            "an amount": 1.0,
            "has a currency": float(is_money),
            "called a price": amount.naming,
            "called current": float("current" in kinds and "former" not in kinds),
            "far from subject": math.log1p(subject.distance(node) / 80),
            "outside the box": float(subject.box is not None and not subject.box.contains(node)),
            "bold": float(any(part.tag in ("b", "strong", "h1", "h2", "h3") for part in amount.line)),
            "in another card": float(is_in_card),
            "one of a series": float(not is_in_card and subject.is_in_series(node)),
            "aside": float(not is_in_card and subject.is_aside(node)),
            "struck": float(node.struck),
            "among words": min(1.0, max(0, sum(map(str.isalpha, amount.sentence)) - 14) / 20)
            if is_money
            else min(1.0, sum(map(str.isalpha, amount.affix)) / 4),
            "other charge": 1.0
            if "charge" in kinds or (is_signed and any(other.value != amount.value for other in drawn))
            else 0.5 * ("charge" in price_kinds(around)),
            "conditional price": float("condition" in kinds),
            "before tax": float("net" in kinds),
            "per unit": float(is_rate),
            "end of a range": float(amount.ends_range),
            "part of a figure": float(amount.is_run_together or amount.is_half or _is_inside_another(amount, drawn)),
        }

    def _compare(self) -> None:
        """Adds the signals that come from comparing the subject's amounts with one another."""
        own = [one for one, signals in self._drawn.items() if not signals["in another card"]]
        own = [one for one in own if not self._drawn[one]["part of a figure"]]
        for amount in own:
            near = [one for one in own if self._subject.regions.gap(one.node, amount.node) <= NEIGHBOURHOOD]
            self._add_arithmetic(amount, [one for one in near if one.value != amount.value], own)
        live = [one for one in own if self._is_live(one)]
        whole = [one for one in live if not self._drawn[one]["per unit"]]
        for amount in live:
            # What is sold by the metre or by the month has no other price.
            if not any(self._subject.regions.gap(one.node, amount.node) < REACH for one in whole):
                self._drawn[amount]["per unit"] *= 0.3
        self._add_salience(own, live)
        for amount, signals in self._drawn.items():
            signals["labelled as something else"] = float(self._has_another_label(amount))

    def _has_another_label(self, amount: PageAmount) -> bool:
        """Whether words before it name something, in any language, and nothing else shows it to be the price."""
        signals, name = self._drawn[amount], self._subject.name
        if not (label := re.findall(r"[^\W\d_]{4,}", amount.label)) or "current" in price_kinds(amount.label):
            return False
        is_stated = amount.value in self._vocabularies or amount.value in self._echoed
        is_subject = name is not None and all(word in name.text for word in label)
        stands_out = signals.get("reduced") or signals.get("large type", 0) > 0.3
        return not (is_stated or is_subject or stands_out or amount.naming)

    def _add_salience(self, own: list[PageAmount], live: list[PageAmount]) -> None:
        """Which of the prices that could be the subject's are in large type, and which comes first."""
        sizes = [size for one in own if (size := one.type_size)]
        for amount in live:
            if sizes and amount.type_size:
                usual = min(16.0, median(sizes))
                self._drawn[amount]["large type"] = max(-0.5, min(1.5, math.log2(amount.type_size / usual) * 1.5))
        name = self._subject.name
        near = [one for one in live if self._score(one) > 0.5 and not self._drawn[one]["one of a series"]]
        following = [one for one in near if name is None or one.node.index >= name.index]
        first = min(following or near, key=lambda one: one.position, default=None)
        for amount, signals in self._drawn.items():
            signals["first price" if first and amount.value == first.value else "later price"] = 1.0

    def _is_live(self, amount: PageAmount) -> bool:
        signals = self._drawn[amount]
        against = (*DISQUALIFYING, "former price", "conditional price")
        return all(signals.get(name, 0) < 0.6 for name in against) and signals["among words"] < 0.8

    def _add_arithmetic(self, amount: PageAmount, near: list[PageAmount], own: list[PageAmount]) -> None:
        """What the figures around an amount say of it, in any language: a reduction, a saving or an instalment."""
        signals, value = self._drawn[amount], amount.value
        box = next((above for above in amount.node.ancestors() if any(above.contains(o.node) for o in near)), None)
        percents = [float(p) for p in re.findall(r"(?<![\d.,])(\d\d?)(?:[.,]\d+)? ?%", box.text[:300])] if box else []
        plain = [one for one in near if not one.kinds & OTHER_KINDS and "/" not in one.affix]
        lower = [one for one in plain if 0.2 * value < one.value < value and not one.node.struck]
        higher = [one for one in plain if value < one.value < 5 * value]

        def is_discount(low: float, high: float) -> bool:
            stated = any(abs(100 * (1 - low / high) - percent) < 1 for percent in percents)
            return stated or any(abs(high - low - one.value) < 0.011 for one in near if one.value not in (low, high))

        is_former = "former" in amount.kinds and "current" not in amount.kinds
        if any(is_discount(one.value, value) for one in lower) or (is_former and lower):
            signals["former price"] = 1.0
        elif is_former:
            signals["former price"] = 0.2
        higher = [] if amount.kinds & OTHER_KINDS or self._subject.distance(amount.node) > REACH else higher
        unmarked = [one.value for one in higher if one.value < 2 * value and not one.node.struck]
        rates = [rate for high in unmarked if (rate := _tax_rate(value, high))]
        is_summand = any(abs(value + one.value - total.value) < 0.011 for one in near for total in higher)
        signals["lower of two"] = float(bool(unmarked) and not (is_former or rates or is_summand))
        signals["reduced"] = float(
            not is_former and any(one.node.struck or "former" in one.kinds - {"current"} for one in higher)
        )
        # Of two amounts that add up to a former price, either may be the saving. A percentage tells which.
        if any(abs(100 * value / one.value - percent) < 1 and percent != 50 for one in higher for percent in percents):
            signals["other charge"] = 1.0
        if _is_instalment(amount, own):
            signals["conditional price"] = 1.6


def _tax_rate(low: float, high: float) -> int | None:
    """The whole percentage that makes the higher amount of the lower, to the cent, if it could be a sales tax."""
    return next((rate for rate in range(5, 28) if abs(low * (1 + rate / 100) - high) < 0.006), None)


def _is_instalment(amount: PageAmount, others: Sequence[PageAmount]) -> bool:
    """Whether a count on its line, times the amount, is about another of the page's amounts."""
    above = amount.line[-1].parent
    text = above.text.replace(amount.node.text, " ", 1) if above and len(above.text) < 120 else ""
    counts = [int(count) for count in re.findall(r"(?<![\d.,])\d\d?(?![\d.,]?\d| ?%)", text) if int(count) > 1]
    return any(0.98 < count * amount.value / other.value < 1.2 for count in counts for other in others)


def _has_own_element(amount: PageAmount, drawn: Sequence[PageAmount]) -> bool:
    """Whether it is cut from a longer text, and an element inside holds it alone. That element shows what it is."""
    return amount.is_piece and any(
        other.value == amount.value and other.node.depth > amount.node.depth and amount.node.contains(other.node)
        for other in drawn
    )


def _is_inside_another(amount: PageAmount, drawn: Sequence[PageAmount]) -> bool:
    """Whether an element around it reads as another figure, as "19.99" does around "19"."""
    around = set(islice(amount.node.ancestors(), 3))
    return any(
        other.node in around
        and other.read == "text"
        and not other.is_piece
        and other.value != amount.value
        and amount.node.text in other.node.text
        and not amount.node.struck
        and not other.is_run_together
        for other in drawn
    )


def _echoes(amount: PageAmount) -> bool:
    """Whether a script's data or an attribute calls it a price. That supports a drawn price, and proves nothing."""
    key = amount.member.appearance.address.rpartition("/")[2] or (amount.read if amount.read[0] == "@" else "")
    return "price" in translated(key) and not price_kinds(key) - {"current"} and not is_ancillary(amount.node)
