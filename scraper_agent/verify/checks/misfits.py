"""Reasons to doubt the winner of a search, however far ahead of its rivals it is."""

from __future__ import annotations

from collections import defaultdict

from scraper_agent.target.shape import Field
from scraper_agent.verify.checks.ranking import SLENDER, RankedField
from scraper_agent.verify.profile.appearance import Appearance
from scraper_agent.verify.profile.observed_values import ELLIPSES
from scraper_agent.verify.verdict import Doubt


def check_fit(field: Field, before: Appearance | None, winner: RankedField, *, is_figure: bool) -> Doubt | None:
    """`before` is how the field looked in verified runs."""
    reason = _why_misfit(field, before, winner, is_figure)
    return Doubt("misfit", reason, field.name) if reason else None


def _why_misfit(field: Field, old: Appearance | None, winner: RankedField, is_figure: bool) -> str | None:
    name, shows = field.name, defaultdict(float, winner.signals)
    if shows["hidden"] and "hidden" in winner.appearance.traits:
        return f"{name} was found only in a hidden part of the page"
    borrowed = (
        shows["teaser"]
        or field.kind != "text"
        or (old and "headline" in set(old.traits) - set(winner.appearance.traits))
    )
    if shows["aside"] and borrowed and not shows["drawn and stated"]:
        return f"{name} was found only in a side bar or the like"
    is_qualified = max(shows["qualified"], shows["miskeyed"]) >= 1 and (is_figure or field.kind in ("date", "datetime"))
    if shows["unwanted label"] or is_qualified:
        label = winner.appearance.label or winner.appearance.address or winner.texts[0]
        return f"what would be read for {name} is labelled as something else: {label!r}"
    if shows["new values"]:
        return f"what would be read for {name} has a new label, and none of the values that these records had"
    if shows["mixed labels"]:
        return f"{name} would be read from under different labels in different records"
    option = winner.option()
    is_shared = option.rule is not None and option.rule.heading and winner.appearance.variety < 0.5
    if old and is_figure and is_shared and old.variety > 0.8:
        return f"each record had its own {name}, and now several would share one from above them"
    if old and option.rule and option.rule.read == "exists" and not option.support:
        return f"{name} would be whether {option.where} is there, and nothing says that it means that"
    if not winner.in_list and old and winner.texts[0].endswith(ELLIPSES) and not old.samples[0].endswith(ELLIPSES):
        return f"what would be read for {name} is cut short"
    if winner.in_list or (shows["keyed"] >= 0.7 and shows["other count"] < 1.5):
        return None
    vouched = max(shows["labelled"], shows["same label"]) >= 0.7 and winner.score > SLENDER
    if shows["bystander"] > 0.5 and not vouched:
        return f"what would be read for {name} was on the page before, as something else"
    if old and all(text.endswith(":") for text in winner.texts) and not old.samples[0].endswith(":"):
        return f"what would be read for {name} is only labels"
    if (
        old
        and winner.score < SLENDER
        and old.form.has("capitalised") > 0.9
        and winner.appearance.form.has("one word") > old.form.has("one word") + 0.9
    ):
        return f"{name} was a name of several words, and would be the one word {winner.texts[0]!r}"
    if (
        shows["mixed items"]
        or shows["other count"] > 1.2
        or (field.many and shows["compound"] and winner.score < SLENDER)
    ):
        return f"the items found for {name} are unlike the earlier ones in make or in number"
    return None
