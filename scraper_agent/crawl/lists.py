"""Reading each of the target's addresses in order, with as many pages as `pages` asks for, into the checkpoint."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterable, Iterator
from contextlib import aclosing, contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, cast

from loguru import logger

from scraper_agent.crawl.checkpoint import Checkpoint, CrawledRow, ResumePoint
from scraper_agent.crawl.escalation import Escalation
from scraper_agent.crawl.held_pages import HeldPages
from scraper_agent.crawl.helper import MOST_WAITING, Helper
from scraper_agent.crawl.missing_pages import DeadLinks, withdrawal_reason
from scraper_agent.crawl.overlap import digest, identity, key_of
from scraper_agent.crawl.page_scraper import PageScraper
from scraper_agent.crawl.plain_reader import CheckedPage, PlainReader
from scraper_agent.crawl.prefetch import outcome_of, prefetched
from scraper_agent.crawl.readings import PageReading, PageVisit, Readings
from scraper_agent.crawl.sampler import Sampler
from scraper_agent.crawl.teaching import learn_first
from scraper_agent.deliver.canonical import digest_of
from scraper_agent.deliver.spool import key_clash_warning
from scraper_agent.fetch.download import Download
from scraper_agent.printable import counted
from scraper_agent.target.model import Target
from scraper_agent.target.shape import Record
from scraper_agent.trial import Trial
from scraper_agent.verify.checks.paging import STOP_REASONS, PagingCheck, check_single_page
from scraper_agent.verify.list_length import PagingSummary
from scraper_agent.verify.task import PageTask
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
        readings: Readings,
        sampler: Sampler,
        on_page: Callable[[Trial], None],
        held: HeldPages,
    ) -> None:
        """`scrapers` are for the target's addresses and for later pages.

        `on_page` is called with each verified page.
        """
        self._target, self._checkpoint, self._sampler, self._on_page = target, checkpoint, sampler, on_page
        self._scraper, self._later = scrapers
        self._list_target, self._stats = self._scraper.target, self._scraper.stats
        self._dead = DeadLinks(target.checks, self._stats, len(target.urls))
        self._keys: dict[int | None, tuple[str, bytes]] = {}
        """For each `key` so far, its first record's address and digest."""
        self._has_key_clash = False
        self._endings = {ending.url: ending for ending in self._scraper.last_run.endings}
        self.is_new_to_paging = self._scraper.learning or not (self._endings or self._scraper.working_plan.paging)
        self.resumed = False
        self.taught: Trial | None = None
        """The page on which the plan was learned, if that was done before the first address was read."""
        self._held, self._readings = held, readings
        self._started = -1
        """The index of the latest address whose list the run has begun to keep."""

    async def crawl(self, helper: Helper | None, on_checked: Callable[[str], None]) -> Trial:
        """Reads every list, and returns the first page's trial. Raises Escalation or Transient.

        `on_checked` is called with each address whose page the helper has verified.
        """
        urls, checkpoint = self._target.urls, self._checkpoint
        if self._scraper.working_plan.plan is None:
            self.taught = await learn_first(self._scraper)
        first = await self._read_first_live()
        may_share_session = self._target.pages != 1 or (self._target.login and self._target.has_step_variables)
        concurrency = 1 if may_share_session else self._target.politeness.concurrency
        concurrency += 2 * MOST_WAITING * bool(helper)  # the host's own limit still holds
        start, replay = checkpoint.position.lists, partial(self._replay, helper)
        self._readings.expect(map(self._visit, urls[start:]))
        rest = (((number, visit), visit) for number, visit in enumerate(map(self._visit, urls[start:]), start))
        async with aclosing(prefetched(self._scraper, rest, replay, concurrency, first_alone=False)) as pages:
            async for (number, visit), replaying in pages:
                with self._holding(number):
                    if (reading := await self._readings.unchanged(visit, replaying)) is not None:
                        self._carry(number, reading)
                    elif isinstance(page := await outcome_of(replaying), CheckedPage):
                        self._keep_checked(number, page)
                        on_checked(visit.url)
                    elif trial := await self._scrape_if_live(visit.url, cast("asyncio.Task[Trial] | None", replaying)):
                        await self._read_list(number, trial)
                checkpoint.save_if_due()
        checkpoint.position.lists, checkpoint.position.dead_urls = len(urls), self._dead.count
        if self._dead.count + len(self._held) == len(urls):
            self._held.give_up("Every live address")
        return first

    async def _replay(self, helper: Helper | None, visit: PageVisit) -> Trial | CheckedPage:
        """A page whose reading is kept for later runs needs its snapshot, and so is not for the helper."""

        async def delegate(reader: PlainReader, task: PageTask, download: Download) -> CheckedPage | None:
            assert helper is not None
            last, with_sources = self._sampler.last_notes(visit.url), self._sampler.wants_rows
            return await helper.call(PlainReader.check, reader, task, download, last, with_sources)

        may_delegate = helper is not None and not (visit.is_stored or self._checkpoint.is_frozen)
        return await self._scraper.replay_or_delegate(
            visit.url, delegate if may_delegate else None, conditions=visit.conditions
        )

    def _visit(self, url: str) -> PageVisit:
        sitemap, stamp = self._target.sitemap, self._target.last_modified.get(url, "")
        return self._readings.visit(
            url, stamp, is_stored=bool(sitemap and sitemap.refresh == "changed"), context="list"
        )

    async def _read_first_live(self) -> Trial:
        """Reads the first address that is neither dead nor held, and resumes from the checkpoint if that fits it.

        Nothing is prefetched meanwhile: if this page needs a repair, so would the others.
        """
        checkpoint, first = self._checkpoint, None
        for number, url in enumerate(self._target.urls):
            with self._holding(number):
                if (first := await self._scrape_alone(url)) is not None:
                    self.resumed = not self._held and checkpoint.resume(digest(first.reading.extraction.records))
                    if self.resumed:
                        self._resume(first)
                    if checkpoint.position.lists <= number:
                        await self._read_list(number, first)
            if first is not None:
                break
        if first is None:  # had all been dead, that would have escalated
            self._held.give_up("Every live address")
        return first

    async def _scrape_alone(self, url: str) -> Trial | None:
        scraper, last_run, replaying = self._scraper, self._scraper.last_run, None
        if self.taught is not None and self.taught.url == url:
            return self.taught
        if scraper.working_plan.plan is not None:
            replaying = asyncio.create_task(
                scraper.replay(url, last_run.lacks_screenshot_of, pooled=last_run.has_recent_screenshot)
            )
        try:
            return await self._scrape_if_live(url, replaying)
        finally:
            if replaying is not None and replaying.cancel():
                await asyncio.wait([replaying])

    @contextmanager
    def _holding(self, number: int) -> Iterator[None]:
        """If the address is held, drops what its earlier pages gave: part of a list would look like all of it."""
        checkpoint, urls, held_before = self._checkpoint, self._target.urls, len(self._held)
        with self._held.guard(urls[number], "addresses", len(urls)):
            yield
        if len(self._held) == held_before:
            return
        position = checkpoint.position
        if self._started == number and position.list_start < len(checkpoint.listed):
            for row in self._valid_rows(position.list_start):
                self._keys.pop(self._key_of(row.record, row.address), None)
            checkpoint.listed.truncate(position.list_start)
            self._sampler.drop_from(position.list_start)
        position.endings[:] = [one for one in position.endings if one.url != self._stats.redactor.text(urls[number])]
        position.lists, position.bookmark, position.entries = number + 1, None, len(checkpoint.listed)

    def _valid_rows(self, start: int) -> Iterator[CrawledRow]:
        return (row for row in self._checkpoint.entries(start) if row.reasons is None)

    async def _scrape_if_live(self, url: str, replaying: asyncio.Task[Trial] | None) -> Trial | None:
        """The page's accepted trial, or None if the address is dead and the run can go on without it."""
        scraper, replayed = self._scraper, await outcome_of(replaying)
        must_be_live = len(self._target.urls) == 1 or (replaying is None and bool(self._target.examples))
        why, trials = (
            None if must_be_live else withdrawal_reason(replayed, redirects=False),
            [replayed] if replayed else [],
        )
        if why is None:
            try:
                return await scraper.scrape(url, replaying, lambda _: not self._sampler.has_first)
            except Escalation as escalation:
                if must_be_live or escalation.kind != "gone":
                    raise
                why, trials = escalation.message, escalation.trials
        self._dead.note(url, why, trials)
        return None

    def _resume(self, first: Trial) -> None:
        position, working_plan = self._checkpoint.position, self._scraper.working_plan
        logger.info("Resuming after {}", counted(position.entries, "record"))
        self._dead.count = position.dead_urls
        keyed = ((self._key_of(row.record, row.address), row) for row in self._checkpoint.entries())
        self._keys = {key: (row.address, digest_of(row.record)) for key, row in keyed if key}
        self._readings.resume()
        for url in self._target.urls[: position.lists]:
            if url != first.url:
                self._sampler.skip_address(url)
        self._on_page(first)
        self._sampler.add(first, dict(enumerate(range(len(first.reading.extraction.rows)))))
        for rule in position.paging:
            working_plan.use_paging(rule)
        for warning in position.warnings:
            self._stats.warn(warning)

    async def _read_list(self, number: int, first: Trial) -> None:
        checkpoint, position, self._started = self._checkpoint, self._checkpoint.position, number
        if position.bookmark is None or position.lists != number:
            position.lists, position.bookmark, position.dead_urls = number, None, self._dead.count
            position.list_start = len(checkpoint.listed)
        if self._target.pages == 1:
            positions = list(range(len(first.reading.extraction.rows)))
            self._keep(first, positions)
            self._readings.keep(self._visit(self._target.urls[number]), first, self._rows_of(first, positions))
            self._warn_if_newly_paged(first)
        else:
            position.endings.append(await self._page_through(first))
        self._finish(number)

    def _carry(self, number: int, reading: PageReading) -> None:
        self._started = number
        self._sampler.add_carried(reading, self._append(reading.rows))
        self._sampler.skip_address(self._target.urls[number])
        self._finish(number)

    def _keep_checked(self, number: int, page: CheckedPage) -> None:
        self._started, address = number, self._target.urls[number]
        rows = (
            CrawledRow(record, page.url, page.taken_at, position, None, address, markdown=markdown)
            for position, (record, markdown) in enumerate(zip(page.records, page.markdown, strict=True))
        )
        self._sampler.add_checked(address, page, self._append(rows))
        self._finish(number)

    def _finish(self, number: int) -> None:
        position = self._checkpoint.position
        position.lists, position.bookmark, position.dead_urls = number + 1, None, self._dead.count
        position.entries = len(self._checkpoint.listed)

    def _warn_if_newly_paged(self, first: Trial) -> None:
        """Warns if the site has begun to paginate a list, which would otherwise shrink unnoticed."""
        rows = first.reading.extraction.rows

        def offers_more() -> bool:
            from scraper_agent.crawl.pagers.detect import detect_pager

            return any(one.sure or one.rule.kind == "more" for one in detect_pager(first.page, rows).next_pages)

        if len(self._target.urls) == 1:
            for warning in check_single_page(len(rows), self._scraper.last_run.count, offers_more):
                self._stats.warn(warning.observation)

    async def _page_through(self, first: Trial) -> PagingSummary:
        position, url = self._checkpoint.position, self._stats.redactor.text(first.url)
        paging_check = PagingCheck(self._target, self._endings.get(url))
        paginator = self._paginator(first, paging_check, self._keep, self._set_bookmark)
        read = self._checkpoint.entries(position.list_start)
        last = await paginator.run(
            first, position.bookmark, [identity(self._list_target, entry.record) for entry in read]
        )
        tally = paginator.tally
        self._warn_if_next_unused(tally.pages)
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
            position.endings.append(ending)
            failed = replace(last, number=0, reflection=None, verdict=Verdict([finding]))
            raise Escalation("incomplete", f"{first.url} is cut short. {finding.observation}.", last.url, [failed])
        if finding is not None:
            self._stats.warn(finding.observation)
        return ending

    def _warn_if_next_unused(self, pages: int) -> None:
        selector, used = self._target.next_selector, self._scraper.working_plan.used_paging
        if selector and self._scraper.learning and pages > 1 and not any(rule.by == "selector" for rule in used):
            self._stats.warn(f"selectors.next: `{selector}` leads to no next page, so the pager was learned instead.")

    async def _read_again(self, paginator: Paginator, url: str, paging_check: PagingCheck) -> None:
        """Reads the list a second time, to find rows that moved up to a page that had already been read."""

        def keep(trial: Trial, positions: list[int]) -> None:
            rows = trial.reading.extraction.rows
            missed = [at for at in positions if identity(self._list_target, rows[at].record) not in paginator.seen]
            paginator.tally.records += len(missed)
            self._keep(trial, missed)

        logger.info("The list shifted while it was read, so it is read again")
        first, found = await self._scraper.scrape(url), paginator.tally.records
        await self._paginator(first, paging_check, keep, lambda _: None).run(first)
        # The repeats had displaced real rows, so they cannot explain a count below the stated total.
        if paginator.tally.records > found:
            paginator.tally.rows = paginator.tally.records
        else:  # a list with no stable order shows a row again in place of one that it never shows
            paginator.tally.rows -= paginator.repeats

    def _paginator(
        self,
        first: Trial,
        paging_check: PagingCheck,
        keep: Callable[[Trial, list[int]], None],
        set_bookmark: Callable[[ResumePoint], None],
    ) -> Paginator:
        from scraper_agent.crawl.paging.page_source import PageSource
        from scraper_agent.crawl.paging.paginator import Paginator

        return Paginator(
            PageSource(self._scraper, self._later, first.url),
            paging_check,
            keep,
            set_bookmark,
            learning=self.is_new_to_paging,
        )

    def _set_bookmark(self, bookmark: ResumePoint) -> None:
        self._checkpoint.position.bookmark, self._checkpoint.position.entries = bookmark, len(self._checkpoint.listed)
        self._checkpoint.save_if_due()

    def _key_of(self, record: Record, address: str) -> int | None:
        key, names = key_of(self._list_target, record), self._target.key_variables
        if key is None or not names:
            return key
        return digest([key, *(self._target.variables[address][name[1:]] for name in names)])

    def _warn_of_repeat(self, row: CrawledRow, first_address: str, first_digest: bytes) -> None:
        target = self._target
        if target.variables and not target.key_variables and row.address != first_address:
            names = ", ".join(target.variable_names)
            self._stats.warn(
                f"Records with the same `key` were dropped. To keep one for each value, add {names} to it."
            )
        elif not self._has_key_clash and digest_of(row.record) != first_digest:
            self._has_key_clash = True
            self._stats.warn(key_clash_warning(target, row.record))

    def _keep(self, trial: Trial, positions: list[int]) -> None:
        published = self._append(self._rows_of(trial, positions))
        self._on_page(trial)
        self._sampler.add(trial, published)

    def _rows_of(self, trial: Trial, positions: list[int]) -> Iterator[CrawledRow]:
        best, url = trial.reading, trial.page.url
        rejects = {reject.position: list(reject.reasons) for reject in best.verdict.rejects}
        taken_at, address = trial.page.taken_at.isoformat(), self._target.urls[self._started]
        for position in positions:
            row = best.extraction.rows[position]
            yield CrawledRow(row.record, url, taken_at, position, rejects.get(position), address, markdown=row.markdown)

    def _append(self, rows: Iterable[CrawledRow]) -> dict[int, int]:
        """Adds the rows to the checkpoint, except those whose `key` has been seen.

        Returns each valid row's position on its page, by its index in the checkpoint.
        """
        lines, published, has_key = self._checkpoint.listed, {}, bool(self._list_target.key)
        for row in rows:
            if row.reasons is None:
                if (key := self._key_of(row.record, row.address) if has_key else None) in self._keys:
                    self._warn_of_repeat(row, *self._keys[key])
                    continue
                if key is not None:
                    self._keys[key] = row.address, digest_of(row.record)
                published[len(lines)] = row.position
            lines.append(row)
        return published
