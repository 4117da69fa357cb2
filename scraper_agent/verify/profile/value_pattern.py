"""The format of a field's values, apart from their meaning, and how similar two formats are."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import urlsplit

from scraper_agent.lazy_regex import lazy_regex
from scraper_agent.page.currencies import SIGNS, WORDS

MAX_SAMPLE = 600
_CURRENCY_WORDS = "|".join(word for word in WORDS if word not in ("円", "元", "CNY", "Rs"))
"""Stored profiles do not count those four as money. Counting them now would look like a change in the page."""
CURRENCY = lazy_regex(rf"[{SIGNS}]|\b(?:{_CURRENCY_WORDS})(?![^\W\d])")
ADDRESS = lazy_regex(r"@\w+$|(?:https?:)?//\S+$|/\S*$|www\.\S+|\S+\.(?:com|org|net|jpe?g|png|webp)\b\S*( ›.*)?$")
FICKLE_MARKS = ("digits", "leading digit", "one word", "lower case", "listing")
"""These often differ between two values of one field."""
CODE_MARKS = {"numeric", "leading digit", "capitalised"}
"""Each maker mixes letters and digits in its own way."""
ZEROS = bytes.maketrans(b"123456789", b"000000000")
WIDE = lazy_regex("[\u3040-\u30ff\u3400-\u9fff]")


@dataclass(frozen=True)
class ValuePattern:
    """Statistics of a field's values: their length, and the kinds of character in them. It is stored in the profile."""

    length: float
    """The mean of the logarithms of the values' lengths."""
    spread: float
    """How much the logarithms of the lengths vary."""
    marks: dict[str, float]
    """The share of the values that show each feature, such as digits or a final full stop."""
    patterns: dict[str, float]
    """The share of the values with each sequence of digits, letters and punctuation; for links, each address part."""

    def length_gap(self, other: ValuePattern) -> float:
        """How far apart the lengths are, from 0 upwards; about 1 for a usual difference within one field."""
        return abs(self.length - other.length) / max(0.55, 0.45 + 0.5 * max(self.spread, other.spread))

    def mark_gap(self, other: ValuePattern) -> float:
        """How many features one has and the other lacks."""
        marks = sorted({*self.marks, *other.marks} - (CODE_MARKS if self.are_codes and other.are_codes else set()))
        return sum(abs(self.has(mark) - other.has(mark)) * (0.5 if mark in FICKLE_MARKS else 1) for mark in marks)

    def pattern_overlap(self, other: ValuePattern) -> float:
        """From 0 to 1."""
        shared = sum(min(share, other.patterns.get(pattern, 0)) for pattern, share in self.patterns.items())
        return shared / max(sum(self.patterns.values()), sum(other.patterns.values()), 1e-9)

    @property
    def are_codes(self) -> bool:
        """Whether each value is one word of both letters and digits."""
        is_one_word = self.has("one word") == self.has("digits") == 1 and not self.has("currency")
        return is_one_word and all("a" in pattern for pattern in self.patterns)

    def has(self, mark: str) -> float:
        return self.marks.get(mark, 0.0)


def value_pattern_of(texts: Sequence[str], links: bool = False) -> ValuePattern:
    lengths = list(map(log_length, texts)) or [0.0]
    texts = [text[:MAX_SAMPLE] for text in texts] or [""]
    mean = sum(lengths) / len(lengths)
    spread = math.sqrt(sum((length - mean) ** 2 for length in lengths) / len(lengths))
    marks, patterns = Counter[str](), Counter[str]()
    for text, times in Counter(texts if links else map(without_figures, texts)).items():
        for mark in () if links else marks_of(text):
            marks[mark] += times
        for part in _link_parts(text) if links else (pattern_of(text),):
            patterns[part] += times
    return ValuePattern(mean, spread, _shares(marks, len(texts)), _shares(patterns, len(texts)))


def without_figures(text: str) -> str:
    """Each digit as 0. Such texts look the same, so each look is studied once."""
    return text.encode("utf-8", "surrogatepass").translate(ZEROS).decode("utf-8", "surrogatepass")


@lru_cache(maxsize=256)
def _trigrams(texts: tuple[str, ...]) -> dict[str, float]:
    text = re.sub(r"\d+", "0", "\n" + "\n".join(texts)[:1500].casefold() + "\n")
    counts = Counter(text[place : place + 3] for place in range(len(text) - 2))
    size = math.sqrt(counts.total())
    return {gram: math.sqrt(count) / size for gram, count in counts.items()}


def wording_overlap(texts: tuple[str, ...], others: tuple[str, ...]) -> float:
    """From 0 to 1: how far two sets of texts use the same words and endings, in any language."""
    mine, theirs = _trigrams(texts), _trigrams(others)
    return sum(weight * mine.get(gram, 0.0) for gram, weight in theirs.items())


def log_length(text: str) -> float:
    """A Chinese or Japanese character says about as much as two letters."""
    return math.log(1 + len(text) + (0 if text.isascii() else len(WIDE.findall(text))))


@lru_cache(maxsize=20_000)
def pattern_of(text: str) -> str:
    """`AB-1234 / 7` gives `a-9/9`. All running text gives `a`."""
    pattern = re.sub(r"\d+(?:[.,’' ]\d+)*", "9", re.sub(r"[^\W\d]+(?:[\s.,'’&-]+[^\W\d]+)*\.?", "a", text[:80]))
    return "a" if len(text) > 60 or len(pattern) > 14 else pattern.replace(" ", "")


@lru_cache(maxsize=20_000)
def marks_of(text: str) -> tuple[str, ...]:
    words = text.split()
    digits = sum(map(str.isdigit, text))
    capitals = sum(word[0].isupper() for word in words)
    shown = {
        "digits": digits > 0 and len(text) < 60,
        "numeric": digits > 0.3 * len(text),
        "leading digit": text[:1].isdigit(),
        "currency": len(text) < 30 and CURRENCY.search(text),
        "sentence": len(text) > 25 and (len(text) == MAX_SAMPLE or text.rstrip("\"”»’')")[-1:] in ".!?…。"),
        "capitalised": 0 < len(words) < 7 and capitals > 0.65 * len(words),
        "lower case": text[:1].islower(),
        "one word": len(words) == 1 and not WIDE.search(text),
        "address": ADDRESS.match(text),
        "listing": len(text) < 100 and capitals > 0.65 * len(words) and re.search(r"\w, \w|\w (?:and|und|et|&) ", text),
        "divided": len(text) < 150 and re.search(r"[|•·›]", text),
    }
    return tuple(mark for mark, holds in shown.items() if holds)


def _link_parts(link: str) -> set[str]:
    try:
        parts = urlsplit(link)
    except ValueError:
        return set()
    steps = [step for step in parts.path.split("/") if step]
    suffix = re.search(r"\.([a-z]{2,4})$", parts.path.lower())
    return {
        f"host {parts.netloc}",
        f"depth {min(len(steps), 5)}",
        f"first {re.sub(r'[0-9]+', '9', steps[0])[:20] if len(steps) > 1 or (parts.query and steps) else ''}",
        f"suffix {suffix[1] if suffix else ''}",
        f"number {bool(re.search(r'[0-9]{3}', parts.path))}",
        f"fragment {bool(parts.fragment)}",
        f"query {parts.query.partition('=')[0][:12]}",
    }


def _shares(counts: Counter[str], total: int) -> dict[str, float]:
    return {name: round(count / total, 3) for name, count in counts.most_common(24)}
