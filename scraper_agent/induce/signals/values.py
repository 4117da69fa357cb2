"""Signals from the values themselves, wherever they are on the page."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from statistics import median

from rapidfuzz import fuzz

from scraper_agent.extract.records import is_numeric
from scraper_agent.induce.features import Signals
from scraper_agent.induce.locations import ValueLocation
from scraper_agent.induce.search_spec import FieldSpec, SearchSpec
from scraper_agent.page.vocabulary import CREDIT, MONEY, concepts_in
from scraper_agent.page.words import plain
from scraper_agent.verify.profile.appearance import Appearance
from scraper_agent.verify.profile.evidence import FEW
from scraper_agent.verify.profile.model import fingerprint
from scraper_agent.verify.profile.value_pattern import wording_overlap

LANDMARKS = ("headline", "standfirst", "plain lead")
YEARS = range(1800, 2100)
CODE = re.compile(r"(?=.*\d)(?!.*[a-z]{4}).{3,24}")


def value_signals(
    spec: SearchSpec, wanted: FieldSpec, location: ValueLocation, new: Appearance, *, in_list: bool
) -> Signals:
    # Many things read as a number, but a date is seldom there by chance.
    old, is_date = wanted.appearance, float(wanted.field.kind in ("date", "datetime"))
    if old is None:
        return {
            "expected": _expected(wanted, new),
            "is a date": is_date,
            "unprecedented list" if in_list else "unprecedented": 1.0,
        }
    signals = {"expected": _expected(wanted, new), "is a date": is_date}
    texts = [plain(text) for text in new.samples]
    if wanted.field.kind in ("text", "link"):
        signals |= {
            "other length": min(4.0, old.form.length_gap(new.form)) * (0.4 if wanted.field.kind == "link" else 1.0),
            "other marks": min(4.0, old.form.mark_gap(new.form)),
            "other pattern": _pattern_gap(wanted, old, new),
            "same wording": wording_overlap(old.samples, new.samples)
            if len(old.samples) > 2 < len(new.samples)
            else 0.0,
            "same shape": _shape_likeness(old, new) * (wanted.field.kind == "text"),
            "credit left on": float(_is_credited(new) and not _is_credited(old)),
        }
    else:
        signals["buried"] = max(0.0, new.form.length - max(old.form.length + 0.4, 3.4))
    if is_numeric(wanted.field):
        signals["a figure"] = 1.0
        signals |= _size_signals(wanted.values, [value for values in location.values for value in values])
    if wanted.field.many:
        signals["other count"] = min(3.0, abs(math.log((new.items + 1) / (old.items + 1)))) * min(1, old.items / 3)
    had, has = set(old.traits), set(new.traits)
    signals["same role"] = len(had & has & {*LANDMARKS, "lead"})
    signals["new role"] = len((has - had) & {*LANDMARKS, "body"})
    signals["lost role"] = len((had - has) & {*LANDMARKS, "body"})
    if "main text" in had & has and new.form.length > old.form.length - math.log(3):
        # One article says little about the next one's looks. But a far shorter text may be only a notice.
        signals |= {"expected": 1.0, "same role": 1.0}
        signals |= dict.fromkeys(("other marks", "other length", "new role", "lost role"), 0.0)
    signals["still first"], signals["now later"] = "first" in had & has, "later" in has - had
    if not (old.address or new.address):
        signals["other element"] = len((had ^ has) & {"heading", "link", "bullet"})
    fresh = [text for text in texts if text not in wanted.remembered]
    # A hidden or struck copy of the old value is the very thing not to go back to.
    stale = {"hidden", "struck"}.intersection(new.traits).difference(old.traits)
    recalled = "remembered number" if is_numeric(wanted.field) else "remembered"
    signals[recalled] = (
        0.0
        if stale or new.form.has("address") > old.form.has("address") + 0.5
        else _remembered(wanted, location, texts)
    )
    signals["remembered at length"] = (
        signals[recalled] * min(1.0, max(0, len(texts[0]) - 8) / 16) * (wanted.field.kind == "text")
    )
    # A short text or two can recur by chance.
    telling = [text for text in fresh if len(text) > 3 or len(set(texts)) > 2]
    telling = [] if wanted.field.kind == "boolean" else telling
    signals["bystander"] = sum(fingerprint(text) in spec.other_texts for text in telling) / len(texts)
    return signals


def _expected(wanted: FieldSpec, new: Appearance) -> float:
    """Above 0 as far as the values look like the kind of thing that the field's name says."""
    form, traits, concepts = new.form, new.traits, wanted.concepts
    odd = max(form.has("address"), form.has("numeric"), form.has("currency"))
    if wanted.field.kind == "link" or "image" in concepts:
        is_image = new.tag in ("img", "source") or "image" in concepts_in(frozenset(new.words))
        return 1.0 if is_image == ("image" in concepts) else -1.0
    if concepts & MONEY:
        return form.has("currency") or 1.0 * any(unit.startswith("currency") for unit in new.units)
    if wanted.field.kind != "text":
        return 0.0
    if "title" in concepts and len(wanted.name) == 1:
        return (1.0 if "headline" in traits or "heading" in traits else 0.7 * ("link" in traits)) - odd
    if concepts & {"summary", "body"}:
        return min(1.0, form.length - 3.5) - odd if form.length > 2.5 else -1.0
    if wanted.leads and wanted.field.required and not concepts & {"code", "author"}:
        return (
            0.8 if "headline" in traits or "heading" in traits else 0.65 * (len(new.samples) > 1 and new.place < 0.55)
        ) - odd
    return form.has("capitalised") - odd - (form.length > 4) if concepts & {"author", "company"} else 0.0


def _remembered(wanted: FieldSpec, location: ValueLocation, texts: list[str]) -> float:
    if wanted.field.kind == "boolean":  # any yes or no has the same values, so it is known by its words
        return len(wanted.remembered.intersection(filter(None, texts))) / len(set(texts))
    if wanted.field.kind != "text":
        before = {str(one) for value in wanted.values for one in (value if isinstance(value, list) else [value])}
        now = {str(value) for values in location.values for value in values}
        # A few values can recur by chance.
        return len(before & now) / max(1 if len(location.found) == 1 else 4, min(len(before), len(now)), len(now) // 2)
    share = len(wanted.remembered.intersection(texts)) / max(len(set(texts)), 0.8 * len(wanted.remembered))
    if share < 1 and len(location.found) == 1 and wanted.appearance and sum(map(len, texts)) > 40:
        alike = fuzz.ratio("".join(texts), plain("".join(wanted.appearance.samples)), score_cutoff=75)
        return max(share, (alike - 75) / 30)
    return share


def _size_signals(before: Iterable[object], now: Iterable[object]) -> Signals:
    """A narrow range, such as that of years, says more than a wide one."""
    figures = [[value for value in values if isinstance(value, int | float)] for values in (before, now)]
    if not all(figures):
        return {}
    old, new = ([math.log10(abs(value) + 0.1) for value in values] for values in figures)
    were_years, are_years = (all(value % 1 == 0 and int(value) in YEARS for value in values) for values in figures)
    gap, outside = abs(median(old) - median(new)), max(0.0, min(old) - median(new), median(new) - max(old))
    least = 0.005 if were_years else 0.12 if len(old) > FEW else 0.3
    spread, new_spread = (max(least, _deviation(logs)) for logs in (old, new))
    unlike = (gap / spread) ** 2 + math.log(new_spread / spread) ** 2 * (min(len(old), len(new)) > FEW)
    return {
        "other size": 2.0 if were_years and not are_years else min(2.0, 0.6 * outside + 0.4 * gap),
        "same range": math.exp(-unlike / 2) * min(2.5, math.log(1 + 0.6 / spread)),
    }


def _deviation(values: list[float]) -> float:
    middle = sum(values) / len(values)
    return math.sqrt(sum((value - middle) ** 2 for value in values) / len(values))


def _shape_likeness(old: Appearance, new: Appearance) -> float:
    """For codes: whether letters, digits and punctuation stand in the same places."""
    before, now = old.samples[:4], new.samples[:4]
    if not all(CODE.fullmatch(text) for text in (*before, *now)):
        return 0.0
    best = [max(_shape_overlap(text, other) for other in before) for text in now]
    return sum(best) / len(best) * min(1.0, len(before[0]) / 6)


def _shape_overlap(one: str, other: str) -> float:
    shapes = [re.sub(r"\d", "0", re.sub(r"[^\W\d]", "A", text)) for text in (one, other)]
    is_as_long = shapes[0].replace("0", "A") == shapes[1].replace("0", "A")
    return max(0.0, fuzz.ratio(*shapes) - 50) / 50 * (1.0 if is_as_long else 0.6)


def _pattern_gap(wanted: FieldSpec, old: Appearance, new: Appearance) -> float:
    """Punctuation is part of a code or an address, and says nothing about running text."""
    coded = wanted.field.kind == "link" or max(old.form.has("numeric"), new.form.has("numeric")) > 0.5
    return coded * (1 - old.form.pattern_overlap(new.form)) * max(old.form.patterns.values(), default=0.0)


def _is_credited(appearance: Appearance) -> bool:
    return len(appearance.samples[0]) < 60 and all(CREDIT.match(sample) for sample in appearance.samples)
