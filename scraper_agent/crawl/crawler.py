"""A run's way through its pages: the lists, then each record's own page, then the verdict on the whole."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from contextlib import aclosing, closing, nullcontext
from dataclasses import replace
from datetime import datetime
from itertools import repeat
from typing import Literal

from loguru import logger

from scraper_agent.crawl.checkpoint import Journal
from scraper_agent.crawl.escalation import Escalation
from scraper_agent.crawl.last_run import Precedent
from scraper_agent.crawl.lists import Lists
from scraper_agent.crawl.page_scraper import Reader
from scraper_agent.crawl.sampler import Keepsake, Sampler
from scraper_agent.crawl.working_plan import Draft
from scraper_agent.deliver.spool import Spool
from scraper_agent.deliver.stats import Ledger
from scraper_agent.extract.result import Extraction, Row
from scraper_agent.fetch.chromium.browser import Browser
from scraper_agent.fetch.errors import Transient
from scraper_agent.fetch.fetcher import Site
from scraper_agent.fetch.http_proof.assets import Assets
from scraper_agent.heal.healer import Healer
from scraper_agent.plan import Template
from scraper_agent.printable import counted, one_line
from scraper_agent.runner.options import Progress
from scraper_agent.store import Store
from scraper_agent.target.model import Target
from scraper_agent.target.parts import detail_part, later_part, list_part, projected
from scraper_agent.target.shape import Record
from scraper_agent.trial import Trial
from scraper_agent.verify.checks.schema import check_records
from scraper_agent.verify.checks.totals import Totals
from scraper_agent.verify.verdict import Finding, Reject

Phase = Literal["learning", "reading", "healing", "publishing"]


class Course:
    def __init__(
        self,
        target: Target,
        store: Store,
        spool: Spool,
        ledger: Ledger,
        progress: Callable[[Progress], None] | None,
        browser: Browser | None = None,
        model: str | None = None,
    ) -> None:
        self.target, self.spool, self._ledger, self._progress = target, spool, ledger, progress
        self._store, self._browser, self._healer = store, browser, Healer(target, store, model)
        ledger.follow(self._healer.account)
        self.stored = stored = store.plans.current(target.name)
        ledger.plan_version = stored.version if stored else None
        # Taking the examples out of a target, once they have served, teaches nothing new.
        self.learning = stored is None or (
            stored.teaching != target.teaching and bool(target.examples or target.selectors)
        )
        listed = list_part(target)
        self.draft = Draft(listed, None if self.learning else stored, ledger.censor, detail_part(target))
        self.keepsake = Keepsake(store.runs.last_good_files(target.name), target.redact)
        self.sampler = Sampler(target, ledger.censor, self.keepsake)
        self.totals = Totals(target)
        sample = self.keepsake.sample
        current = sample is not None and sample.plan_version == ledger.plan_version and not self.learning
        self._precedent = Precedent(
            listed, ledger.censor, sample if current else None, sample.count if sample else None
        )
        self._journal = Journal(target, store, ledger.censor, ledger.plan_version)
        self._readers: list[Reader] = []
        self._done = 0
        self._last: Trial | None = None

    async def read(self) -> None:
        """Returns when the whole run has verified. Raises Escalation or Transient."""
        journal, ledger = self._journal, self._ledger
        with closing(journal):
            try:
                async with nullcontext(self._browser) if self._browser else Browser() as browser:
                    site = Site(self.target, browser, self._store, warn=ledger.warn, hide=ledger.censor.hide)
                    async with aclosing(site):
                        await self._read_in_time(site)
            except Transient:
                journal.place.paging, journal.place.warnings = self.draft.used_paging, ledger.summary("ok").warnings
                journal.save()
                raise
            except Escalation:
                journal.discard()
                raise
            finally:
                ledger.paging = self.sampler.endings = journal.place.endings
            journal.discard()
            self._judge(self._spool())
        self._healer.confirm()

    def announce(self, phase: Phase, detail: str = "") -> None:
        detail = one_line(self._ledger.censor.text(detail))
        if phase != "publishing":
            logger.log("INFO" if phase != "reading" or not self._done else "DEBUG", "{} {}", phase.capitalize(), detail)
        if self._progress:
            records = len(self.spool) or len(self._journal.listed)
            self._progress(Progress(phase, detail, self._done, max(self._done, self._foreseen), records))

    @property
    def _foreseen(self) -> int:
        """How many pages the run will read, as far as that is known."""
        target, journal = self.target, self._journal
        details = len(journal.listed) - len(journal.details) if target.detail else 0
        return self._done + len(target.urls) - journal.place.lists + details

    async def _read_in_time(self, site: Site) -> None:
        seconds = self.target.limits.run_seconds
        try:
            async with asyncio.timeout(seconds):
                await self._read_pages(site)
        except TimeoutError:
            urls = self.target.urls
            done = f"{self._done} of {counted(max(1, self._foreseen), 'page')}"
            message = f"The run used up limits.run_seconds ({seconds:g} s) after {done}."
            trials = next((reader.trials for reader in reversed(self._readers) if reader.trials), [])
            url = trials[0].url if trials else urls[min(self._journal.place.lists, len(urls) - 1)]
            raise Escalation("budget", message, url, trials) from None

    async def _read_pages(self, site: Site) -> None:
        target, draft, precedent = self.target, self.draft, self._precedent
        assets = Assets(site.access)
        reader = later = Reader(
            site, self._healer, draft, precedent, self._ledger, self.announce, self.learning, assets
        )
        if target.pages != 1 or target.detail:
            later = replace(
                reader,
                site=site.onward(),
                precedent=replace(precedent, target=later_part(precedent.target)),
                records_moves=False,
            )
        self._readers = [reader, later]
        self.announce("learning" if self.learning else "reading", target.urls[0])
        lists = Lists(target, (reader, later), self._journal, self.sampler, lambda trial: self._note(trial, draft))
        first = await lists.read()
        taught = lists.is_new_to_paging and bool(draft.used_paging)
        if target.detail:
            taught |= draft.detail.plan is None
            await self._read_details(later, first)
        draft.is_whole = not lists.resumed
        # A target that has just been given `pages` or `detail` is learning them; nothing was broken.
        self.learning |= taught and draft.changed and not self._ledger.reflections

    async def _read_details(self, later: Reader, first: Trial) -> None:
        from scraper_agent.crawl.details import Details

        draft = self.draft.detail
        precedent = Precedent(detail_part(self.target), self._ledger.censor, None, None)
        reader = replace(later, draft=draft, precedent=precedent, learning=draft.plan is None, trials=[])
        self._readers.append(reader)

        def keep(number: int, trial: Trial) -> None:
            self._note(trial, draft)
            self.sampler.add_detail(number, trial)

        await Details(self.target, reader, self._journal, keep).read(first)

    def _note(self, trial: Trial, draft: Draft) -> None:
        assert trial.best is not None and trial.snapshot is not None
        self._ledger.censor.study(trial.snapshot)
        draft.note(trial)
        lone = len(self.target.urls) == 1 and not self._done
        for warning in trial.best.verdict.warnings:
            self._ledger.warn(warning.observation + ("" if lone else f" ({trial.url})"))
        self._done += 1
        self._ledger.browser_pages += trial.snapshot.styled
        self._ledger.http_pages += not trial.snapshot.styled
        if draft is self.draft:
            self._last = trial
        if not lone or self.target.pages != 1:
            self.announce("reading", trial.url)

    def _spool(self) -> list[Finding]:
        """Joins each record with its details. The findings are about records that are invalid once whole."""
        target, journal, invalid = self.target, self._journal, []
        details = journal.detail_entries() if target.detail else repeat(None)
        nulls = {field.name: None for field in target.shape.fields if field.nullable}
        for entry, detail in zip(journal.entries(), details, strict=False):
            record, reasons = entry.record, entry.reasons
            if detail is not None and not (reasons := reasons or detail.reasons):
                record = projected(target.shape.fields, record, detail.record, nulls)
                reasons = self._faults(record)
                invalid += reasons[:1]
            if reasons:
                self.spool.reject(Reject(entry.position, record, tuple(reasons)), entry.url)
            elif self.spool.add(record, entry.url, datetime.fromisoformat(entry.taken_at)):
                self.totals.add(record)
        if len(invalid) <= target.checks.max_invalid * len(journal.listed):
            return []
        return [
            Finding("check", f"With their details, {counted(len(invalid), 'record')} break the schema: {invalid[0]}")
        ]

    def _faults(self, record: Record) -> list[str]:
        verdict = check_records(later_part(self.target), Template(fields={}), Extraction([Row(record, {})]))
        return [reason for reject in verdict.rejects for reason in reject.reasons]

    def _judge(self, findings: list[Finding]) -> None:
        verdict = self.totals.judge(self._precedent.last_count)
        verdict.findings[:0] = findings
        for warning in verdict.warnings:
            self._ledger.warn(warning.observation)
        if not verdict.passed:
            assert self._last is not None
            message = " ".join(f"{finding.observation}." for finding in verdict.failures)
            raise Escalation("check", message, self._last.url, [replace(self._last, verdict=verdict)])
