"""Getting a list's next page, by its address or in a tab, verified and repaired where it stands."""

from __future__ import annotations

import asyncio
from collections.abc import Container
from dataclasses import dataclass, replace

from scraper_agent.crawl.escalation import Escalation, from_trouble
from scraper_agent.crawl.overlap import identity
from scraper_agent.crawl.page_scraper import Reader
from scraper_agent.crawl.pagers.detect import outlook_of
from scraper_agent.crawl.pagers.feeds import feed_of, has_no_entries
from scraper_agent.crawl.pagers.info import Outlook, Way
from scraper_agent.crawl.pagers.statements import stated_fault
from scraper_agent.crawl.pagers.surroundings import as_seen
from scraper_agent.crawl.paging.in_page import Turner
from scraper_agent.crawl.prefetch import finished, is_blank, is_gone, outcome_of, why_withdrawn
from scraper_agent.crawl.replay import Replay
from scraper_agent.deliver.plan_diff import describe_paging
from scraper_agent.fetch.errors import ActionFailed, Blocked, Gone
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.target.shape import Record
from scraper_agent.trial import Trial
from scraper_agent.verify.checks.emptiness import says_no_results
from scraper_agent.verify.checks.tally import Stop, Tally


@dataclass(frozen=True)
class Leaf:
    """A verified page of a list, or what a scrolled list has in sight."""

    trial: Trial
    snapshot: Snapshot
    positions: list[int]
    """Those of the trial's rows, from the top down. `records` and `identities` are in this order."""
    records: list[Record]
    identities: list[int]
    outlook: Outlook
    unasked: bool = False
    """Whether the tab showed these rows before anything was done."""


class Leaves:
    """`first` reads the target's own address. `later` reads those that it leads to, with its cookies."""

    def __init__(self, first: Reader, later: Reader, url: str) -> None:
        self.first, self._later, self._url = first, later, url
        self.start = first.draft.moved.get(url, url)
        self._turner = self._turner_at(first, url)
        self._page: Trial | None = None

    @property
    def has_turned(self) -> bool:
        return bool(self._turner.turns)

    def is_in_tab(self, way: Way) -> bool:
        """Whether a link must be pressed, as opening it afresh would lose what turns and the user's steps did."""
        return self.has_turned or (bool(self.first.precedent.target.steps) and way.control is not None)

    def leaf(self, trial: Trial, number: int) -> Leaf:
        assert trial.best is not None and trial.snapshot is not None
        self._page = self._page or trial
        snapshot, found = trial.snapshot, trial.best.extraction.rows
        positions = as_seen(snapshot, found)
        rows = [found[position] for position in positions]
        identities = [identity(self.first.precedent.target, row.record) for row in rows]
        return Leaf(
            trial, snapshot, positions, [row.record for row in rows], identities, outlook_of(snapshot, rows, number)
        )

    async def open(self, address: str, tally: Tally, seen: Container[int], *, vouched: bool) -> Leaf | Stop:
        """The page at an address. One that does not read is repaired only if it is `vouched` for as the list's."""
        await self._turner.close()
        replaying = asyncio.ensure_future(self._later.replay(address))
        try:
            trial = await outcome_of(replaying)
        finally:
            replaying.cancel()
        if is_gone(replaying):
            return "gone"
        if not vouched and isinstance(replaying.exception(), Blocked):
            return "end"
        if trial is not None and (reason := await self._ends(trial, vouched, seen)):
            return reason
        return self.leaf(await self._later.read(address, replaying), tally.pages + 1)

    async def turn(self, way: Way, tally: Tally, *, vouched: bool, look_first: bool) -> Leaf | Stop:
        """What the tab shows after pressing a control, or scrolling."""
        turner = self._turner
        try:
            sight, acted = await turner.turn(way.rule, tally.last, look_first=look_first)
            if sight.rows and acted and not sight.brings(tally.last, way.rule):
                return "stalled"
            trial = await self._replay(sight.snapshot.url).judge(sight.snapshot)
            if reason := await self._ends(trial, vouched, ()):
                await turner.close()
                return reason
            if not trial.trusted:
                trial = await self._repair(way, tally, trial)
        except (ActionFailed, Blocked, Gone) as failure:
            await turner.close()
            # Any page can be scrolled, so failing to is no sign that the list has ended.
            scrolling = way.rule.kind == "scroll" and (self.has_turned or isinstance(failure, ActionFailed))
            return self._failed(way, tally, failure, vouched=vouched or scrolling)
        return replace(self.leaf(trial, tally.pages + 1), unasked=not acted)

    def confirm(self, way: Way, leaf: Leaf) -> None:
        """The list goes on from this page."""
        self._page = leaf.trial
        if way.address is None:
            self._turner.turns.append(way.rule)
        else:
            self._turner = self._turner_at(self._later, leaf.trial.url)

    async def abandon(self, way: Way) -> None:
        """The tab is no longer where the list got to."""
        if way.address is None:
            await self._turner.close()

    async def close(self) -> None:
        await self._turner.close()

    async def _ends(self, trial: Trial, vouched: bool, seen: Container[int]) -> Stop | None:
        """Why a page is no part of the list, if that is plain without a repair."""
        assert trial.best is not None and trial.snapshot is not None
        records, feed = trial.best.extraction.records, feed_of(trial.snapshot)
        if vouched and not records and not says_no_results(trial.snapshot) and (fault := stated_fault(trial.snapshot)):
            message = f'{self._url} is cut short: {trial.snapshot.url} has no records, and says "{fault}"'
            raise Escalation("incomplete", message, trial.url, [trial])
        if trial.trusted:
            return None if records else "empty"
        if why_withdrawn(trial, redirects=False):
            return "gone"
        if records and all(identity(self.first.precedent.target, record) in seen for record in records):
            return "loop"
        if not records:
            if has_no_entries(feed) if feed is not None else says_no_results(trial.snapshot):
                return "empty"
            if feed is None and await is_blank(self._later, trial):
                return "empty"
        return None if vouched else "end"

    async def _repair(self, way: Way, tally: Tally, failed: Trial) -> Trial:
        failed.screenshot = await self._turner.picture()
        site = self._turner.site_after(way.rule, tally.last)
        reader = replace(self._later, site=site)
        trial = await reader.read(failed.url, finished(failed))
        if self.leaf(trial, tally.pages + 1).identities[:1] == [tally.first] and way.rule.kind == "click":
            message = f"Page {tally.pages + 1} of {self._url} has changed, and the repair led back to the first page."
            raise Escalation("incomplete", message, failed.url, [failed])
        return trial

    def _failed(self, way: Way, tally: Tally, failure: Exception, *, vouched: bool) -> Stop:
        if isinstance(failure, Gone):
            return "gone"
        if isinstance(failure, Blocked) and (vouched or failure.kind == "challenge"):
            raise from_trouble(failure, self._url, [], None) from None
        if vouched:
            message = f"On page {tally.pages} of {self._url} we could not {describe_paging(way.rule)}: {failure}."
            raise Escalation("incomplete", message, self._url, [self._page] if self._page else []) from None
        return "end"

    def _turner_at(self, reader: Reader, url: str) -> Turner:
        return Turner(reader.site, reader.draft.moved.get(url, url), lambda: self._replay(url))

    def _replay(self, url: str) -> Replay:
        draft = self.first.draft
        assert draft.plan is not None
        quest = self.first.precedent.quest(url, url, draft.variants[0], draft.steps)
        return Replay(self._later.site, quest, draft.plan, draft.profiles)
