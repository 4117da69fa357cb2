"""Whether a list's records are those of the same list: under the same heading, undivided, and as many as stated."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from scraper_agent.extract.scopes import Scope
from scraper_agent.page.locale_words import calendar_words
from scraper_agent.page.regions import HEADINGS, regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.printable import counted
from scraper_agent.verify.checks.emptiness import says_no_results
from scraper_agent.verify.profile.list_context import (
    REACH,
    divider_kind,
    dividers,
    heading_above,
    heading_mark,
    stated_counts,
)
from scraper_agent.verify.profile.model import EvidenceProfile, Profile
from scraper_agent.verify.profile.notices import links_around
from scraper_agent.verify.profile.surroundings import words_in
from scraper_agent.verify.verdict import RECORDS, Doubt


def check_list_place(
    snapshot: Snapshot, scopes: Sequence[Scope], profile: Profile, known: Sequence[bool], *, one_page: bool
) -> Iterator[Doubt]:
    """`known` says of each record whether the last verified run had it."""
    evidence, count = profile.evidence, len(scopes)
    if evidence is None or profile.listing is None:
        return
    counts = stated_counts(snapshot, scopes) if evidence.counts else {}
    stated = [counts[mark] for mark in evidence.counts or () if mark in counts]
    if any(number == count for number, _ in stated):
        return
    for number, text in stated[:1]:
        # A longer list may go on on a second page, but only if this one is full.
        if number < count or (one_page and profile.listing.count > count and number != profile.listing.count):
            yield Doubt("miscount", f"the page says {text!r}, but shows {counted(count, 'record')}", RECORDS)
    parting = list(dividers(scopes))
    # What stands before nearly every record is a part of each, such as its brand.
    for before, divider in parting if len(parting) < max(3, 0.8 * (count - 1)) else ():
        is_new = divider_kind(divider) not in evidence.dividers and not _is_date(snapshot, divider.text)
        if is_new and 2 * sum(known[before:]) < count - before:
            message = f"{divider.text[:60]!r} is new in the list, and {counted(count - before, 'record')} follow it"
            yield Doubt("divided_list", message, RECORDS)
            break
    are_others = 2 * sum(known) < max(count, len(profile.records) + 1)
    if are_others and (heading := _other_heading(snapshot, scopes, profile, evidence)):
        yield Doubt("other_list", f"the records now stand under {heading[:60]!r}", RECORDS)


def check_not_a_teaser(snapshot: Snapshot, scopes: Sequence[Scope], profile: Profile) -> Iterator[Doubt]:
    """For a list at its usual place. If it has halved and a link is new beside it, the rest may be behind that."""
    known = profile.evidence.links if profile.evidence else None
    if known is None or profile.listing is None or 2 * len(scopes) > profile.listing.count:
        return
    for mark, link in links_around(snapshot, scopes).items():
        if mark not in known and not regions_of(snapshot).is_boilerplate(link):
            fall = f"the list has fallen from {profile.listing.count} records to {len(scopes)}"
            yield Doubt("other_list", f"{fall}, and the link {link.text[:60]!r} is new beside it", RECORDS)
            return


def _is_date(snapshot: Snapshot, text: str) -> bool:
    """A month or a day parts one list, and does not begin another."""
    said = words_in(text.casefold())
    return bool(said) and set(said) <= calendar_words(snapshot.language)


def _other_heading(snapshot: Snapshot, scopes: Sequence[Scope], profile: Profile, evidence: EvidenceProfile) -> str:
    """A heading may be reworded. But if the old one is still there, or the page found nothing, this is another."""
    heading = heading_above(scopes[0].nodes[0])
    if heading is None or heading_mark(heading) in evidence.headings or "heading" in evidence.dividers:
        return ""
    others = (node for node in snapshot.page.nodes if node.tag in HEADINGS[1:] and not node.hidden)
    is_left = any(heading_mark(node) in evidence.headings for node in others if any(map(str.isalpha, node.text)))
    above = snapshot.page.nodes[max(0, heading.index - 12) : heading.index]
    # A message between the page's own heading and a new one says, in any language, why other records follow.
    tops = [node for node in above if node.tag == "h1" and heading_mark(node) in evidence.headings]
    is_pushed_down = any(node.own_text and not node.hidden and node.index >= top.end for top in tops for node in above)
    if is_left or is_pushed_down:
        return heading.text
    message = says_no_results(snapshot, profile)
    near = snapshot.page.nodes[max(0, heading.index - REACH) : scopes[0].nodes[0].index]
    return heading.text if message and any(node.text == message for node in near) else ""
