"""Whether a search found the same list in a new place, or only the best remaining list after the right one has gone."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from scraper_agent.extract.scopes import Scope
from scraper_agent.page.regions import ADVERT_WORDS, is_advert
from scraper_agent.verify.checks.ranking import Ranked
from scraper_agent.verify.profile.appearance import spread_out
from scraper_agent.verify.profile.model import ListProfile
from scraper_agent.verify.verdict import RECORDS, Doubt

FEW = 4
"""So few records, in place of many, need something in common with the old list."""


def check_not_a_substitute(
    old: ListProfile | None, scopes: Sequence[Scope], listing: Ranked, fields: Sequence[Ranked]
) -> list[Doubt]:
    """`old` is the list as verified runs saw it. The other arguments describe the list that a search found."""
    reason = _why_a_substitute(old, scopes, listing, [won.signals for won in fields]) if old else None
    return [Doubt("wrong_records", reason, RECORDS)] if reason else []


def _why_a_substitute(
    old: ListProfile, scopes: Sequence[Scope], listing: Ranked, signals: list[Mapping[str, float]]
) -> str | None:
    if any(max(one.get("remembered", 0), one.get("remembered number", 0)) > 0.3 for one in signals):
        return None
    sample = [scope.nodes[0] for scope in spread_out(scopes, 6)]
    if ADVERT_WORDS.isdisjoint(old.words) and all(map(is_advert, sample)):
        return "the only records found are adverts"
    if all(one.get("bystander", 0) > 0.8 for one in signals):
        return "the records found were on the page before, beside the wanted ones"
    kinship = ("list in use", "same list title", "same list words")
    if len(scopes) <= min(FEW, old.count / 3) and max(listing.signals.get(name, 0) for name in kinship) < 0.3:
        labelled = all(max(one.get("same label", 0), one.get("labelled", 0)) > 0.7 for one in signals)
        return None if labelled else f"{len(scopes)} records are found where there were {old.count}, and none is known"
    return None
