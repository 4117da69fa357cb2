"""The target's addresses in order, each paged as far as it asks, into the journal."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import replace
from typing import TYPE_CHECKING

from loguru import logger

from scraper_agent.crawl.checkpoint import Bookmark, Entry, Journal
from scraper_agent.crawl.escalation import Escalation
from scraper_agent.crawl.overlap import digest, identity, key_of
from scraper_agent.crawl.page_scraper import Reader
from scraper_agent.crawl.prefetch import DeadLinks, ahead_of_turn, outcome_of, why_withdrawn
from scraper_agent.crawl.sampler import Sampler
from scraper_agent.deliver.sample import Ending
from scraper_agent.printable import counted
from scraper_agent.target.model import Target
from scraper_agent.trial import Trial
from scraper_agent.verify.checks.paging import REASONS, Expectation
from scraper_agent.verify.verdict import Verdict

if TYPE_CHECKING:
    from scraper_agent.crawl.paging.paginator import Walk


class Lists:
    def __init__(
        self,
        target: Target,
        readers: tuple[Reader, Reader],
        journal: Journal,
        sampler: Sampler,
        note: Callable[[Trial], None],
    ) -> None:
        """`readers` are for the target's addresses and for later pages. `note` is told of each verified page."""
        self._target, self._journal, self._sampler, self._note = target, journal, sampler, note
        self._reader, self._later = readers
        self._listed, self._ledger = self._reader.precedent.target, self._reader.ledger
        self._dead = DeadLinks(target.checks, self._ledger, len(target.urls))
        self._keys: set[int] = set()
        self._endings = {ending.url: ending for ending in sampler.endings_before}
        self.is_new_to_paging = self._reader.learning or not (self._endings or self._reader.draft.paging)
        self.resumed = False

    async def read(self) -> Trial:
        """Gives the first page. Raises Escalation or Transient."""
        urls, journal = self._target.urls, self._journal
        number, first = await self._first_alive()
        assert first.best is not None
        self.resumed = journal.resume(digest(first.best.extraction.records))
        if self.resumed:
            self._take_up(first)
        if journal.place.lists <= number:
            await self._read_list(number, first)
        width = self._target.politeness.concurrency if self._target.pages == 1 else 1  # lists may share a session
        rest = (((number, url), url) for number, url in enumerate(urls) if number >= journal.place.lists)
        async with aclosing(ahead_of_turn(self._reader, rest, width, alone=False)) as turns:
            async for (number, url), replaying in turns:
                if (trial := await self._alive(url, replaying)) is not None:
                    await self._read_list(number, trial)
        journal.place.lists, journal.place.dead_urls = len(urls), self._dead.count
        return first

    async def _first_alive(self) -> tuple[int, Trial]:
        """It goes alone: if it needs a repair, so would all that were read beside it."""
        reader, keepsake = self._reader, self._sampler.previous
        for number, url in enumerate(self._target.urls):
            replaying = None
            if reader.draft.plan is not None:
                replaying = asyncio.create_task(
                    reader.replay(url, keepsake.lacks_picture_of, lean=keepsake.is_pictured)
                )
            try:
                if (trial := await self._alive(url, replaying)) is not None:
                    return number, trial
            finally:
                if replaying is not None and replaying.cancel():
                    await asyncio.wait([replaying])
        raise AssertionError("too many dead addresses escalate")

    async def _alive(self, url: str, replaying: asyncio.Task[Trial] | None) -> Trial | None:
        reader, replayed = self._reader, await outcome_of(replaying)
        lone = len(self._target.urls) == 1 or (replaying is None and bool(self._target.examples))
        why, trials = None if lone else why_withdrawn(replayed, redirects=False), [replayed] if replayed else []
        if why is None:
            try:
                return await reader.read(url, replaying, lambda _: not self._sampler.has_first)
            except Escalation as escalation:
                if lone or escalation.kind != "gone":
                    raise
                why, trials = escalation.message, escalation.trials
        self._dead.note(url, why, trials)
        return None

    def _take_up(self, first: Trial) -> None:
        assert first.best is not None
        place, draft = self._journal.place, self._reader.draft
        logger.info("Resuming after {}", counted(place.entries, "record"))
        self._dead.count = place.dead_urls
        self._keys = {key for entry in self._journal.entries() if (key := key_of(self._listed, entry.record))}
        self._note(first)
        self._sampler.add(first, dict(enumerate(range(len(first.best.extraction.rows)))))
        for rule in place.paging:
            draft.use_paging(rule)
        for warning in place.warnings:
            self._ledger.warn(warning)

    async def _read_list(self, number: int, first: Trial) -> None:
        assert first.best is not None
        journal, place = self._journal, self._journal.place
        if place.bookmark is None or place.lists != number:
            place.lists, place.bookmark, place.dead_urls = number, None, self._dead.count
            place.list_start = len(journal.listed)
        if self._target.pages == 1:
            self._keep(first, list(range(len(first.best.extraction.rows))))
            self._warn_if_newly_paged(first)
        else:
            place.endings.append(await self._page_through(first))
        place.lists, place.bookmark, place.dead_urls = number + 1, None, self._dead.count
        place.entries = len(journal.listed)

    def _warn_if_newly_paged(self, first: Trial) -> None:
        """A list that the site has begun to page would otherwise shrink with no word said."""
        assert first.best is not None and first.snapshot is not None
        rows, before = first.best.extraction.rows, self._reader.precedent.last_count
        if len(self._target.urls) > 1 or not 0 < len(rows) < (before or 0):
            return
        from scraper_agent.crawl.pagers.detect import outlook_of

        if any(way.sure or way.rule.kind == "more" for way in outlook_of(first.snapshot, rows).ways):
            self._ledger.warn(
                f"The page shows {counted(len(rows), 'record')} where the last run read {before}, and offers more. "
                "Set `pages: all` to read them."
            )

    async def _page_through(self, first: Trial) -> Ending:
        place, url = self._journal.place, self._ledger.censor.text(first.url)
        expectation = Expectation(self._target, self._endings.get(url))
        walk = self._walk(first, expectation, self._keep, self._mark)
        read = self._journal.entries(place.list_start)
        last = await walk.run(first, place.bookmark, [identity(self._listed, entry.record) for entry in read])
        tally = walk.tally
        if walk.stop != "limit" and (tally.shrank or (tally.is_short and tally.rows > tally.records)):
            await self._gather_strays(walk, first.url, expectation)
        ending = Ending(
            url=url,
            pages=tally.pages,
            records=tally.records,
            page_size=tally.page_size,
            stopped=walk.stop,
            stated_total=tally.records if tally.records in tally.figures else tally.total,
        )
        logger.info("Paging stopped after {}, as {}", counted(tally.pages, "page"), REASONS[walk.stop])
        finding = expectation.judge(tally, walk.stop, promised=walk.promised, redesigned=self._reader.draft.changed)
        if finding is not None and finding.fatal:
            place.endings.append(ending)
            failed = replace(last, number=0, reflection=None, verdict=Verdict([finding]))
            raise Escalation("incomplete", f"{first.url} is cut short. {finding.observation}.", last.url, [failed])
        if finding is not None:
            self._ledger.warn(finding.observation)
        return ending

    async def _gather_strays(self, walk: Walk, url: str, expectation: Expectation) -> None:
        """Rows that moved up to a page already read are found by going through the list once more."""

        def keep(trial: Trial, positions: list[int]) -> None:
            assert trial.best is not None
            rows = trial.best.extraction.rows
            strays = [at for at in positions if identity(self._listed, rows[at].record) not in walk.seen]
            walk.tally.records += len(strays)
            self._keep(trial, strays)

        logger.info("The list shifted while it was read, so it is read again")
        first, found = await self._reader.read(url), walk.tally.records
        await self._walk(first, expectation, keep, lambda _: None).run(first)
        if walk.tally.records > found:  # so the repeats stood in for lost rows, and excuse no shortfall
            walk.tally.rows = walk.tally.records

    def _walk(
        self,
        first: Trial,
        expectation: Expectation,
        keep: Callable[[Trial, list[int]], None],
        mark: Callable[[Bookmark], None],
    ) -> Walk:
        from scraper_agent.crawl.paging.page_source import Leaves
        from scraper_agent.crawl.paging.paginator import Walk

        return Walk(
            Leaves(self._reader, self._later, first.url), expectation, keep, mark, learning=self.is_new_to_paging
        )

    def _mark(self, bookmark: Bookmark) -> None:
        self._journal.place.bookmark, self._journal.place.entries = bookmark, len(self._journal.listed)

    def _keep(self, trial: Trial, positions: list[int]) -> None:
        best, snapshot, lines = trial.best, trial.snapshot, self._journal.listed
        assert best is not None and snapshot is not None
        rejects = {reject.position: list(reject.reasons) for reject in best.verdict.rejects}
        taken_at, published = snapshot.taken_at.isoformat(), {}
        for position in positions:
            record = best.extraction.rows[position].record
            if position not in rejects:
                if (key := key_of(self._listed, record)) in self._keys:
                    continue
                self._keys.update(() if key is None else (key,))
                published[len(lines)] = position
            lines.append(Entry(record, snapshot.url, taken_at, position, rejects.get(position)))
        self._note(trial)
        self._sampler.add(trial, published)
