"""What a page says once for all of its records: in a line around the list, in a caption, or in its metadata."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from statistics import median

from scraper_agent.extract.scopes import Scope
from scraper_agent.page.currencies import codes_for
from scraper_agent.page.locale_words import calendar_words
from scraper_agent.page.node import Node
from scraper_agent.page.regions import regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.translations import price_kinds
from scraper_agent.page.words import signature
from scraper_agent.verify.checks.emptiness import is_empty_message, says_no_results
from scraper_agent.verify.checks.values import ValueCheck
from scraper_agent.verify.checks.wording import STEADY
from scraper_agent.verify.profile.evidence import FEW, stated_currencies
from scraper_agent.verify.profile.list_context import CONTROLS
from scraper_agent.verify.profile.model import EvidenceProfile, Profile, fingerprint
from scraper_agent.verify.profile.notices import Notice
from scraper_agent.verify.verdict import RECORDS, Doubt

IN_STEP = 0.05
"""Figures have moved in step if the factors of most are within this share of the middle one."""


def new_notices(snapshot: Snapshot, found: Sequence[Notice], evidence: EvidenceProfile) -> list[Notice]:
    """Those with a word that verified pages did not have there. Dates do not count."""
    known = set(evidence.notices or ())

    def is_new(word: str) -> bool:
        return fingerprint(word) not in known and word not in calendar_words(snapshot.language)

    return [] if evidence.notices is None else [one for one in found if any(map(is_new, one.words))]


def check_figures_under(new: Sequence[Notice], check: ValueCheck, evidence: EvidenceProfile) -> Iterator[Doubt]:
    """A new line is ordinary, unless it is the caption, is known to be about tax, or all figures moved with it."""
    if not new or not check.values[0].is_figure or check.are_as_before(check.values):
        return
    for notice in new:
        text, is_reworded = notice.node.text, notice.slot in (evidence.notices or ())
        is_caption = notice.node.closest("caption", "figcaption") is not None and len(check.moves) >= FEW
        is_about_tax = is_reworded and "net" in price_kinds(text)
        is_sale = "%" in text and not is_reworded
        if is_caption or is_about_tax or (not is_sale and _have_moved_in_step(check)):
            name = check.field.name
            yield Doubt("new_wording", f"{name}: {text[:60]!r} is new beside the list, whose figures changed", name)
            return


def check_said_empty(new: Sequence[Notice]) -> Iterator[Doubt]:
    """For a list of mostly unknown records, above which a new line says that there are none."""
    yield from [_other_records(one.node) for one in new if one.is_above and is_empty_message(one.node)][:1]


def check_suggestions(found: Sequence[Notice], new: Sequence[Notice], evidence: EvidenceProfile) -> Iterator[Doubt]:
    """For a list that has none of the last run's records, under the same headline. A new message may say why."""
    known = evidence.notices or ()
    # A line that is added nearest to the list takes the slot of the one above it.
    added = {signature(one.node) for one in found if one.is_above and one.slot not in known}
    for notice in (one for one in new if one.is_above):
        is_added = signature(notice.node) in added and notice.node.block and len(notice.words) > 1
        if is_added or ("0" in notice.words and fingerprint("0") not in known):
            yield _other_records(notice.node)
            return


def check_not_said_empty(snapshot: Snapshot, scopes: Sequence[Scope], profile: Profile) -> Iterator[Doubt]:
    """For a repair that finds none of the last run's records, on a page that says above them that it has none."""
    message, headline, first = says_no_results(snapshot, profile), regions_of(snapshot).headline, scopes[0].nodes[0]
    for node in snapshot.page.nodes[headline.index if headline else 0 : first.index] if message else ():
        if node.text == message and is_empty_message(node) and not node.closest(*CONTROLS):
            yield _other_records(node)
            return


def _other_records(line: Node) -> Doubt:
    message = f"{line.text[:60]!r} is new above the list, whose records are not those of the last run"
    return Doubt("other_list", message, RECORDS)


def check_stated_currency(snapshot: Snapshot, check: ValueCheck, evidence: EvidenceProfile) -> Iterator[Doubt]:
    """A sign such as `$` stays the same when the metadata names another dollar."""
    now, before = stated_currencies(snapshot), evidence.currencies
    if now and before and set(now).isdisjoint(before) and check.values[0].is_figure:
        meant = {code for sign in check.known.signs for code in codes_for(sign)}
        if meant & set(now) and meant & set(before):
            name = check.field.name
            yield Doubt("new_currency", f"{name}: the page's metadata now says {now[0]}, not {before[0]}", name)


def _have_moved_in_step(check: ValueCheck) -> bool:
    """As they do when a tax or a rate of exchange is applied. Former prices show that it is a sale."""
    factors = [one.value / check.last[id(one.row.record)] for one in check.moves if not one.has_struck_figure]
    if len(factors) < max(FEW, len(check.moves) / 2) or abs((middle := median(factors)) - 1) < STEADY:
        return False
    return sum(abs(factor - middle) <= IN_STEP * abs(middle) for factor in factors) >= 0.8 * len(factors)
