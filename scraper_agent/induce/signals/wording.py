"""Signals from the site's own words for a value. A redesign mostly keeps those, in any language."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection
from functools import lru_cache

from rapidfuzz.distance import Prefix

from scraper_agent.induce.features import Signals
from scraper_agent.induce.search_spec import FieldSpec
from scraper_agent.induce.signals.naming import akin
from scraper_agent.page.currencies import WORDS
from scraper_agent.page.words import FILLER, plain
from scraper_agent.verify.profile.appearance import Appearance
from scraper_agent.verify.profile.surroundings import SIGN, words_in

CURRENCY_WORDS = frozenset(map(str.casefold, WORDS))
LONGEST_TYPED_TEXT = 60


def wording_signals(wanted: FieldSpec, old: Appearance, new: Appearance) -> Signals:
    is_typed = wanted.field.kind in ("number", "integer") or wanted.is_figure
    before, now = (_own_words(one, is_typed) for one in (old, new))
    pairs = [(plain(a), plain(b)) for a in (old.label, old.cue) for b in (new.label, new.cue)]
    likeness = (
        1.0
        if any(a and a == b for a, b in pairs)
        else max(_likeness(before, now), _likeness(before | _words(old.label), now | _words(new.label)))
    )
    is_sure = bool(before and now) and (is_typed or (old.firm_label and new.firm_label))
    known = before | _words(old.label)
    added = [word for word in now if not _has_form_of(word, known) and not akin(word, wanted.known)]
    return {
        "same label" if is_sure else "same text before": likeness,
        "new words": is_typed * min(2, len(added)) / 2 * (1 - likeness / 2),
    }


def _own_words(appearance: Appearance, is_typed: bool) -> frozenset[str]:
    """Those of its marked label, of its line, and of a figure's own text, such as its unit."""
    samples = [text for text in appearance.samples[:6] if is_typed and len(text) < LONGEST_TYPED_TEXT]
    counts = Counter(word for text in samples for word in _words(text))
    inside = frozenset(word for word, count in counts.items() if 2 * count > len(samples))
    return inside | _words(appearance.cue) | _words(appearance.label if appearance.firm_label else "")


@lru_cache(maxsize=4096)
def _words(text: str) -> frozenset[str]:
    said = (word.casefold() for word in words_in(text) if not SIGN.fullmatch(word))
    return frozenset(said) - FILLER - CURRENCY_WORDS


def _likeness(before: Collection[str], now: Collection[str]) -> float:
    kept = sum(_has_form_of(word, now) for word in before) * sum(_has_form_of(word, before) for word in now)
    return math.sqrt(kept / (len(before) * len(now))) if kept else 0.0


def _has_form_of(word: str, others: Collection[str]) -> bool:
    """Whether one of them is the word, begins as it does, or is its abbreviation."""
    shared = ((Prefix.similarity(word, other), min(len(word), len(other))) for other in others)
    return word in others or any(length >= 5 or length == shorter >= 3 for length, shorter in shared)
