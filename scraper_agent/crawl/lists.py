"""The target's addresses in order, each paged as far as it asks, into the checkpoint."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import replace
from typing import TYPE_CHECKING

from loguru import logger

from scraper_agent.crawl.checkpoint import Checkpoint, CrawledRow, ResumePoint
from scraper_agent.crawl.escalation import Escalation
from scraper_agent.crawl.missing_pages import DeadLinks, withdrawal
from scraper_agent.crawl.overlap import digest, identity, key_of
from scraper_agent.crawl.page_scraper import PageScraper
from scraper_agent.crawl.prefetch import outcome_of, prefetched
from scraper_agent.crawl.sampler import Sampler
from scraper_agent.printable import counted
from scraper_agent.target.model import Target
from scraper_agent.trial import Trial
from scraper_agent.verify.checks.paging import STOP_REASONS, PagingCheck, check_single_page
from scraper_agent.verify.list_length import PagingSummary
from scraper_agent.verify.verdict import Verdict

if TYPE_CHECKING:
    from scraper_agent.crawl.paging.paginator import Paginator


class ListCrawler:
    """Scrapes each of the target's addresses, with its later pages, and adds the rows to the checkpoint."""

    def __init__(
        self,
        target: Target,
        scrapers: tuple[PageScraper, PageScraper],
        checkpoint: Checkpoint,
        sampler: Sampler,
        note: Callable[[Trial], None],
    ) -> None:
        """`scrapers` are for the target's addresses and for later pages. `note` is told of each verified page."""
        self._target, self._checkpoint, self._sampler, self._note = target, checkpoint, sampler, note
        self._scraper, self._later = scrapers
        self._listed, self._stats = self._scraper.target, self._scraper.stats
        self._dead = DeadLinks(target.checks, self._stats, len(target.urls))
        self._keys: set[int] = set()
        self._endings = {ending.url: ending for ending in self._scraper.last_run.endings}
        self.is_new_to_paging = self._scraper.learning or not (self._endings or self._scraper.working_plan.paging)
        self.resumed = False

    async def crawl(self) -> Trial:
        """Gives the first page. Raises Escalation or Transient."""
        urls, checkpoint = self._target.urls, self._checkpoint
        number, first = await self._first_alive()
        self.resumed = checkpoint.resume(digest(first.reading.extraction.records))
        if self.resumed:
            self._resume(first)
        if checkpoint.place.lists <= number:
            await self._read_list(number, first)
        width = self._target.politeness.concurrency if self._target.pages == 1 else 1  # lists may share a session
        rest = (((number, url), url) for number, url in enumerate(urls) if number >= checkpoint.place.lists)
        async with aclosing(prefetched(self._scraper, rest, width, alone=False)) as turns:
            async for (number, url), replaying in turns:
                if (trial := await self._alive(url, replaying)) is not None:
                    await self._read_list(number, trial)
        checkpoint.place.lists, checkpoint.place.dead_urls = len(urls), self._dead.count
        return first

    async def _first_alive(self) -> tuple[int, Trial]:
        """It goes alone: if it needs a repair, so would all that were read beside it."""
        scraper, last_run = self._scraper, self._scraper.last_run
        for number, url in enumerate(self._target.urls):
            replaying = None
            if scraper.working_plan.plan is not None:
                replaying = asyncio.create_task(
                    scraper.replay(url, last_run.lacks_screenshot_of, pooled=last_run.has_recent_screenshot)
                )
            try:
                if (trial := await self._alive(url, replaying)) is not None:
                    return number, trial
            finally:
                if replaying is not None and replaying.cancel():
                    await asyncio.wait([replaying])
        raise AssertionError("too many dead addresses escalate")

    async def _alive(self, url: str, replaying: asyncio.Task[Trial] | None) -> Trial | None:
        scraper, replayed = self._scraper, await outcome_of(replaying)
        lone = len(self._target.urls) == 1 or (replaying is None and bool(self._target.examples))
        why, trials = None if lone else withdrawal(replayed, redirects=False), [replayed] if replayed else []
        if why is None:
            try:
                return await scraper.scrape(url, replaying, lambda _: not self._sampler.has_first)
            except Escalation as escalation:
                if lone or escalation.kind != "gone":
                    raise
                why, trials = escalation.message, escalation.trials
        self._dead.note(url, why, trials)
        return None

    def _resume(self, first: Trial) -> None:
        place, working_plan = self._checkpoint.place, self._scraper.working_plan
        logger.info("Resuming after {}", counted(place.entries, "record"))
        self._dead.count = place.dead_urls
        self._keys = {key for entry in self._checkpoint.entries() if (key := key_of(self._listed, entry.record))}
        self._note(first)
        self._sampler.add(first, dict(enumerate(range(len(first.reading.extraction.rows)))))
        for rule in place.paging:
            working_plan.use_paging(rule)
        for warning in place.warnings:
            self._stats.warn(warning)

    async def _read_list(self, number: int, first: Trial) -> None:
        checkpoint, place = self._checkpoint, self._checkpoint.place
        if place.bookmark is None or place.lists != number:
            place.lists, place.bookmark, place.dead_urls = number, None, self._dead.count
            place.list_start = len(checkpoint.listed)
        if self._target.pages == 1:
            self._keep(first, list(range(len(first.reading.extraction.rows))))
            self._warn_if_newly_paged(first)
        else:
            place.endings.append(await self._page_through(first))
        place.lists, place.bookmark, place.dead_urls = number + 1, None, self._dead.count
        place.entries = len(checkpoint.listed)

    def _warn_if_newly_paged(self, first: Trial) -> None:
        """A list that the site has begun to page would otherwise shrink with no word said."""
        rows = first.reading.extraction.rows

        def offers_more() -> bool:
            from scraper_agent.crawl.pagers.detect import detect_pager

            return any(one.sure or one.rule.kind == "more" for one in detect_pager(first.page, rows).next_pages)

        if len(self._target.urls) == 1:
            for warning in check_single_page(len(rows), self._scraper.last_run.count, offers_more):
                self._stats.warn(warning.observation)

    async def _page_through(self, first: Trial) -> PagingSummary:
        place, url = self._checkpoint.place, self._stats.redactor.text(first.url)
        paging_check = PagingCheck(self._target, self._endings.get(url))
        paginator = self._paginator(first, paging_check, self._keep, self._mark)
        read = self._checkpoint.entries(place.list_start)
        last = await paginator.run(first, place.bookmark, [identity(self._listed, entry.record) for entry in read])
        tally = paginator.tally
        if paginator.stop != "limit" and (tally.shrank or (tally.is_short and tally.rows > tally.records)):
            await self._read_again(paginator, first.url, paging_check)
        ending = PagingSummary(
            url=url,
            pages=tally.pages,
            records=tally.records,
            page_size=tally.page_size,
            stopped=paginator.stop,
            stated_total=tally.records if tally.records in tally.figures else tally.total,
        )
        logger.info("Paging stopped after {}, as {}", counted(tally.pages, "page"), STOP_REASONS[paginator.stop])
        finding = paging_check.check(
            tally, paginator.stop, promised=paginator.promised, redesigned=self._scraper.working_plan.changed
        )
        if finding is not None and finding.fatal:
            place.endings.append(ending)
            failed = replace(last, number=0, reflection=None, verdict=Verdict([finding]))
            raise Escalation("incomplete", f"{first.url} is cut short. {finding.observation}.", last.url, [failed])
        if finding is not None:
            self._stats.warn(finding.observation)
        return ending

    async def _read_again(self, paginator: Paginator, url: str, paging_check: PagingCheck) -> None:
        """Rows that moved up to a page already read are found by going through the list once more."""

        def keep(trial: Trial, positions: list[int]) -> None:
            rows = trial.reading.extraction.rows
            missed = [at for at in positions if identity(self._listed, rows[at].record) not in paginator.seen]
            paginator.tally.records += len(missed)
            self._keep(trial, missed)

        logger.info("The list shifted while it was read, so it is read again")
        first, found = await self._scraper.scrape(url), paginator.tally.records
        await self._paginator(first, paging_check, keep, lambda _: None).run(first)
        if paginator.tally.records > found:  # so the repeats stood in for lost rows, and excuse no shortfall
            paginator.tally.rows = paginator.tally.records

    def _paginator(
        self,
        first: Trial,
        paging_check: PagingCheck,
        keep: Callable[[Trial, list[int]], None],
        mark: Callable[[ResumePoint], None],
    ) -> Paginator:
        from scraper_agent.crawl.paging.page_source import PageSource
        from scraper_agent.crawl.paging.paginator import Paginator

        return Paginator(
            PageSource(self._scraper, self._later, first.url), paging_check, keep, mark, learning=self.is_new_to_paging
        )

    def _mark(self, bookmark: ResumePoint) -> None:
        self._checkpoint.place.bookmark, self._checkpoint.place.entries = bookmark, len(self._checkpoint.listed)

    def _keep(self, trial: Trial, positions: list[int]) -> None:
        best, snapshot, lines = trial.reading, trial.page, self._checkpoint.listed
        rejects = {reject.position: list(reject.reasons) for reject in best.verdict.rejects}
        taken_at, published = snapshot.taken_at.isoformat(), {}
        for position in positions:
            record = best.extraction.rows[position].record
            if position not in rejects:
                if (key := key_of(self._listed, record)) in self._keys:
                    continue
                self._keys.update(() if key is None else (key,))
                published[len(lines)] = position
            lines.append(CrawledRow(record, snapshot.url, taken_at, position, rejects.get(position)))
        self._note(trial)
        self._sampler.add(trial, published)
