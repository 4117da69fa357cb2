"""Telling a list that has moved from another that is merely the best one left on a page that has lost it."""

from __future__ import annotations

from collections.abc import Mapping

from scraper_agent.induce.listings import Listing
from scraper_agent.induce.rating import Rated
from scraper_agent.induce.search_spec import Brief, Wanted
from scraper_agent.page.regions import ADVERT_WORDS, is_advert
from scraper_agent.verify.profile.appearance import spread_out

FEW = 4
"""So few records, in place of many, need something in common with the old list."""


def why_a_substitute(brief: Brief, listing: Listing, winners: Mapping[Wanted, Rated]) -> str | None:
    old, signals = brief.listing, [won.signals for won in winners.values()]
    if old is None or any(max(one.get("remembered", 0), one.get("remembered number", 0)) > 0.3 for one in signals):
        return None
    sample = [scope.nodes[0] for scope in spread_out(listing.scopes, 6)]
    if ADVERT_WORDS.isdisjoint(old.words) and all(map(is_advert, sample)):
        return "the only records found are adverts"
    if all(one.get("bystander", 0) > 0.8 for one in signals):
        return "the records found were on the page before, beside the wanted ones"
    kinship = ("list in use", "same list title", "same list words")
    if len(listing.scopes) <= min(FEW, old.count / 3) and max(listing.signals.get(name, 0) for name in kinship) < 0.3:
        labelled = all(max(one.get("same label", 0), one.get("labelled", 0)) > 0.7 for one in signals)
        return (
            None
            if labelled
            else f"{len(listing.scopes)} records are found where there were {old.count}, and none is known"
        )
    return None
