"""A run's crawl: read the lists, then each record's detail page, then check the run as a whole."""

from __future__ import annotations

import asyncio
import math
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import aclosing, asynccontextmanager, closing, contextmanager
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import repeat

from loguru import logger

from scraper_agent.crawl.checkpoint import Checkpoint
from scraper_agent.crawl.details import DetailCrawler
from scraper_agent.crawl.escalation import Escalation
from scraper_agent.crawl.fast_path import HttpFastPath
from scraper_agent.crawl.held_pages import HeldPages
from scraper_agent.crawl.helper import Helper
from scraper_agent.crawl.last_run import LastRun
from scraper_agent.crawl.lists import ListCrawler
from scraper_agent.crawl.page_scraper import Healer, PageScraper
from scraper_agent.crawl.progress import Phase, Progress, ProgressLog, TimeEstimate
from scraper_agent.crawl.readings import Readings
from scraper_agent.crawl.rejections import Rejections
from scraper_agent.crawl.sampler import Sampler
from scraper_agent.crawl.site_repairs import SiteRepairs
from scraper_agent.crawl.working_plan import WorkingPlan
from scraper_agent.deliver.last_records import LastRecords
from scraper_agent.deliver.spool import Spool
from scraper_agent.deliver.stats import RunStats
from scraper_agent.extract.result import with_markdown
from scraper_agent.fetch.chromium.browser import Browser
from scraper_agent.fetch.errors import Transient
from scraper_agent.fetch.fetcher import Fetcher
from scraper_agent.fetch.http_proof.trust import HttpMisled
from scraper_agent.printable import counted, one_line
from scraper_agent.store import Store
from scraper_agent.target.model import Target
from scraper_agent.target.parts import detail_page_target, later_page_target, list_page_target, pick_fields
from scraper_agent.trial import Trial
from scraper_agent.verify.checks.schema import faults_in_record
from scraper_agent.verify.checks.totals import RunTotals, check_invalid_details, has_too_many_held
from scraper_agent.verify.verdict import Finding, Reject


class Crawler:
    """Scrapes all of a target's pages into a spool. It leaves storing the plan and the run to `publish`."""

    def __init__(
        self,
        target: Target,
        store: Store,
        spool: Spool,
        stats: RunStats,
        make_healer: Callable[[Fetcher], Healer],
        progress: Callable[[Progress], None] | None,
    ) -> None:
        self.target, self.spool, self._store, self._stats = target, spool, store, stats
        self._make_healer, self._progress = make_healer, progress
        self.stored = stored = store.plans.current(target.name)
        stats.plan_version = stored.version if stored else None
        # New examples or selectors mean learning again. Only removing them does not.
        is_taught = target.examples or target.selectors or target.next_selector
        teaching_changed = stored and stored.teaching != target.teaching and is_taught
        replayed = None if teaching_changed else stored
        self.learning = replayed is None
        self.repaired_access = False
        """Whether the run repaired the login or one of the target's steps, which are no part of the plan."""
        self._list_target = list_page_target(target)
        self.working_plan = WorkingPlan(self._list_target, replayed, stats.redactor, detail_page_target(target))
        files = store.runs.last_good_files(target.name)
        self.last_run = LastRun(files, target.redact, replayed.version if replayed else None)
        last_rows = self.last_run.sample.rows if self.last_run.sample else []
        self.working_plan.upgrade(self.last_run.snapshot, [row.record for row in last_rows])
        self.site_repairs = SiteRepairs(store, target, self.last_run.snapshot)
        self.sampler = Sampler(target, stats.redactor, self.last_run)
        self.totals = RunTotals(target)
        self._checkpoint = Checkpoint(target, store, stats.redactor, stats.plan_version, self._note_position)
        self.readings = Readings(target, store, stats, self._checkpoint)
        self.held = HeldPages(target, self.working_plan, stats, self._checkpoint.freeze)
        self.last_records = LastRecords(store, target.name)
        self._healer: Healer | None = None
        self._pages_done = 0
        self._estimate, self._log = TimeEstimate(), ProgressLog(target.limits.run_seconds, stats.warn, time.monotonic())
        self._last_list_page: Trial | None = None

    async def crawl(self, browser: Browser, helper: Helper | None = None) -> None:
        """Returns when the whole run has verified, with its records in the spool.

        Raises Escalation or Transient, or HttpMisled if the run must start over.
        """
        fetcher = Fetcher(self.target, browser, self._stats.redactor, self._store, self._stats.warn)
        try:
            with closing(self._checkpoint), closing(self.readings):
                if self.stored and not self.learning:
                    self.readings.load(self.stored.version)
                with self._resumable():
                    async with aclosing(fetcher), self._time_limit():
                        await self._scrape_pages(fetcher, helper)
                    findings = self._fill_spool()
                    held = self._count_held_records()
                self._check_run(findings, held)
                self.readings.pack()
            fetcher.repairs.confirm()
        finally:
            self._stats.reflections[:0] = fetcher.repairs.reflections
        self.repaired_access = bool(fetcher.repairs.reflections)
        if self._healer is not None:
            self._healer.confirm()

    def announce(self, phase: Phase, detail: str = "", *, is_page_done: bool = False) -> None:
        """Tells the log and the caller what the run is doing."""
        detail, done = one_line(self._stats.redactor.text(detail)), self._pages_done
        if phase != "publishing":
            logger.log("INFO" if phase != "reading" or not done else "DEBUG", "{} {}", phase.capitalize(), detail)
        left = self._pages_left(is_page_done)
        seconds = None if left is None else self._estimate.seconds_for(left)
        records = len(self.spool) or len(self._checkpoint.listed)
        progress = Progress(phase, detail, done, done + (1 if left is None else left), records, seconds)
        if phase == "reading":
            self._log.note(progress, time.monotonic())
        if self._progress:
            self._progress(progress)

    async def _scrape_pages(self, fetcher: Fetcher, helper: Helper | None) -> None:
        target, plan = self.target, self.working_plan
        first, later = self._scrapers(fetcher)
        self.announce("learning" if self.learning else "reading", target.urls[0])
        on_page = partial(self._count_page, plan)
        lists = ListCrawler(target, (first, later), self._checkpoint, self.readings, self.sampler, on_page, self.held)
        first_page = await lists.crawl(helper, partial(self._note_page, in_browser=False))
        is_new = lists.is_new_to_paging and bool(plan.used_paging)
        if target.detail:
            is_new |= plan.detail.plan is None
            await self._scrape_details(first, later, lists.taught or first_page)
        plan.read_every_page = not (lists.resumed or self.held or self._stats.unchanged_pages)
        self.spool.is_one_per_page = target.pages == 1 and all(one.template.records is None for one in plan.replayed())
        # A target that has just been given `pages` or `detail` is learning them; nothing was broken.
        self.learning |= is_new and plan.changed and not self._stats.reflections

    def _scrapers(self, fetcher: Fetcher) -> tuple[PageScraper, PageScraper]:
        """Two scrapers: one for the target's own addresses, and one for the later pages of their lists."""

        def healer() -> Healer:
            self._healer = self._healer or self._make_healer(fetcher)
            return self._healer

        first = PageScraper(
            self._list_target,
            self.working_plan,
            self.last_run,
            self.site_repairs,
            Rejections(self._store, self.target.name, self.stored.plan if self.stored else None),
            fetcher,
            HttpFastPath(fetcher, self._stats.redactor),
            self._stats,
            healer,
            self.announce,
            self.learning,
        )
        return first, replace(first, target=later_page_target(self._list_target), linked=True)

    async def _scrape_details(self, first: PageScraper, later: PageScraper, first_page: Trial) -> None:
        plan, target = self.working_plan.detail, detail_page_target(self.target)
        scraper = replace(later, target=target, working_plan=plan, last_run=LastRun({}), learning=plan.plan is None)
        on_page = partial(self._count_page, plan)
        details = DetailCrawler(self.target, scraper, self._checkpoint, self.readings, self.sampler, on_page, self.held)
        try:
            await details.crawl(first_page, first.scrape)
        except Escalation as escalation:
            escalation.is_detail |= escalation.url not in self.target.urls
            raise

    @contextmanager
    def _resumable(self) -> Iterator[None]:
        """Saves the checkpoint after an outage, so that the next run can go on from there."""
        checkpoint, stats = self._checkpoint, self._stats
        try:
            yield
        except Transient:
            checkpoint.save()
            raise
        except (Escalation, HttpMisled):
            checkpoint.discard()
            raise
        finally:
            stats.paging = self.sampler.endings = checkpoint.position.endings
        checkpoint.discard()

    def _note_position(self) -> None:
        self._checkpoint.position.paging = list(self.working_plan.used_paging)
        self._checkpoint.position.warnings = self._stats.summary("ok").warnings

    @asynccontextmanager
    async def _time_limit(self) -> AsyncIterator[None]:
        seconds = self.target.limits.run_seconds
        try:
            async with asyncio.timeout(seconds):
                yield
        except TimeoutError:
            urls, trials = self.target.urls, self._stats.page_trials
            done = f"{self._pages_done} of {counted(self._pages_done + (self._pages_left() or 1), 'page')}"
            url = trials[0].url if trials else urls[min(self._checkpoint.position.lists, len(urls) - 1)]
            message = f"The run used up limits.run_seconds ({seconds:g} s) after {done}."
            raise Escalation("budget", message, url, trials) from None

    def _pages_left(self, is_page_done: bool = False) -> int | None:
        """An estimate of the pages that are still to be read. None while a list is of unknown length.

        With `is_page_done`, the page at the checkpoint's position has just been read.
        """
        target, checkpoint, position = self.target, self._checkpoint, self._checkpoint.position
        lists = len(target.urls) - position.lists
        # Until the lists are read, it is not known which of their rows have changed.
        has_details = target.detail is not None and (target.detail.refresh == "always" or not lists)
        details = len(checkpoint.listed) - len(checkpoint.details) if has_details else 0
        if target.pages == 1 or not lists:
            return max(0, lists + details - self.readings.to_carry - is_page_done)
        tally, most = position.bookmark.tally if position.bookmark else None, target.pages
        stated = math.ceil(tally.total / tally.page_size) if tally and tally.total and tally.page_size else 0
        earlier = [ending.pages for ending in position.endings[-20:] or self.last_run.endings[:20]]
        usual = round(sum(earlier) / len(earlier)) if earlier else stated or (0 if most == "all" else most)
        if not usual:
            return None
        length = (stated or usual) if most == "all" else min(stated or usual, most)
        return max(0, length - (tally.pages if tally else 0) - is_page_done) + (lists - 1) * usual + details

    def _count_page(self, plan: WorkingPlan, trial: Trial) -> None:
        """Counts a verified page, and passes its warnings on."""
        stats = self._stats
        stats.redactor.note_redacted_text(trial.page)
        stats.redactor.note_markdown(trial.reading.extraction.rows)
        plan.count_page(trial)
        is_only_page = len(self.target.urls) == 1 and not self._pages_done
        for warning in trial.reading.verdict.warnings:
            stats.warn(warning.observation + ("" if is_only_page else f" ({trial.url})"))
        if plan is self.working_plan and trial.page.page.focus is None:
            self._last_list_page = trial
        self._note_page(trial.url, in_browser=trial.page.styled)

    def _note_page(self, url: str, *, in_browser: bool) -> None:
        self._pages_done += 1
        self._estimate.note_page(time.monotonic())
        self._stats.browser_pages += in_browser
        self._stats.http_pages += not in_browser
        if len(self.target.urls) > 1 or self._pages_done > 1 or self.target.pages != 1:
            self.announce("reading", url, is_page_done=True)

    def _fill_spool(self) -> list[Finding]:
        """Joins each record with its details, and spools it. Returns findings about records that are then invalid."""
        target, checkpoint, invalid = self.target, self._checkpoint, []
        details = checkpoint.detail_entries() if target.detail else repeat(None)
        is_dated = "scraped_at" in target.annotate
        nulls = {field.name: None for field in target.shape.fields if field.nullable}
        for address in self.held.urls["addresses"]:
            self.spool.hold(address)
            self.sampler.hold_address(address)
        for number, (entry, detail) in enumerate(zip(checkpoint.entries(), details, strict=False)):
            record, reasons, link = entry.record, entry.reasons, detail.url if detail else ""
            if detail is not None and detail.is_held:
                self.spool.hold(link, record, entry.address)
                self.sampler.hold_row(number)
                continue
            if detail is not None and not (reasons := reasons or detail.reasons):
                record = pick_fields(target.shape.fields, record, detail.record, nulls)
                reasons = faults_in_record(target, record)
                invalid += reasons[:1]
            if reasons:
                self.spool.reject(Reject(entry.position, record, tuple(reasons)), entry.url)
                continue
            parts = (entry, detail) if detail else (entry,)
            taken_at = min(datetime.fromisoformat(one.taken_at) for one in parts if one.taken_at) if is_dated else None
            for part in parts:
                if part.markdown:
                    record = with_markdown(target.shape.fields, record, part.markdown)
            if self.spool.add(record, entry.url, taken_at, entry.address, link):
                self.totals.add(record)
        return check_invalid_details(target.checks, invalid, len(checkpoint.listed))

    def _count_held_records(self) -> int:
        """How many records the held pages had, as far as that is known. Raises if that is more than may be held."""
        spool, held = self.spool, len(self.spool.held_records)
        if self.held.urls["addresses"]:
            held += sum(one.origin.address in spool.held_pages for one in self.last_records)
        if has_too_many_held(self.target.checks, held, held + len(spool)):
            self.held.give_up(f"{held} of {held + len(spool)} records")
        return held

    def _check_run(self, findings: list[Finding], held: int) -> None:
        verdict = self.totals.check(self.last_run.count, held)
        verdict.findings[:0] = findings
        for warning in verdict.warnings:
            self._stats.warn(warning.observation)
        if not verdict.passed:
            last = self._last_list_page
            assert last is not None
            message = " ".join(f"{finding.observation}." for finding in verdict.failures)
            raise Escalation("check", message, last.url, [replace(last, verdict=verdict)])
