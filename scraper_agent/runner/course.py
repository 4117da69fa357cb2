"""A run's way through its pages: read ahead, taken in order, healed where they fail, spooled until the verdict."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from itertools import islice
from typing import Literal

from loguru import logger

from scraper_agent.agent.assembly import agent_for
from scraper_agent.agent.site import Site
from scraper_agent.agent.trial import Trial
from scraper_agent.deliver.printable import counted, one_line
from scraper_agent.deliver.spool import Spool
from scraper_agent.evaluate.totals import Totals
from scraper_agent.runner.draft import Draft
from scraper_agent.runner.escalation import Escalation
from scraper_agent.runner.evidence import Keepsake, Sampler
from scraper_agent.runner.ledger import Ledger
from scraper_agent.runner.options import Progress
from scraper_agent.runner.precedent import Precedent
from scraper_agent.runner.reader import Reader
from scraper_agent.store import Store
from scraper_agent.target.model import Target
from scraper_agent.web.browser import Browser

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
        self._store, self._browser, self._model = store, browser, model
        self.target, self.spool, self._ledger, self._progress = target, spool, ledger, progress
        self.stored = stored = store.plans.current(target.name)
        ledger.plan_version = stored.version if stored else None
        # Taking the examples out of a target, once they have served, teaches nothing new.
        self.learning = stored is None or (
            stored.teaching != target.teaching and bool(target.examples or target.selectors)
        )
        self.draft = Draft(target, None if self.learning else stored, ledger.censor)
        self.keepsake = Keepsake(store.runs.last_good_files(target.name))
        self.sampler = Sampler(ledger.censor, self.keepsake)
        self.totals = Totals(target)
        sample = self.keepsake.sample
        current = sample is not None and sample.plan_version == ledger.plan_version and not self.learning
        self._precedent = Precedent(
            target, ledger.censor, sample if current else None, sample.count if sample else None
        )
        self._done = 0
        self._last: Trial | None = None

    async def read(self) -> None:
        """Returns when the whole run has verified. Raises Escalation or Transient."""
        seconds = self.target.limits.run_seconds
        async with nullcontext(self._browser) if self._browser else Browser() as browser:
            agent = agent_for(Site(self.target, browser), self._store, self._model)
            reader = Reader(agent, self.draft, self._precedent, self._ledger, self.announce, self.learning)
            try:
                async with asyncio.timeout(seconds):
                    await self._read_pages(reader)
            except TimeoutError:
                url = self.target.urls[min(self._done, len(self.target.urls) - 1)]
                done = f"{self._done} of {counted(len(self.target.urls), 'page')}"
                message = f"The run used up limits.run_seconds ({seconds:g} s) after {done}."
                raise Escalation("budget", message, url, reader.trials) from None
        self._judge()
        agent.confirm()

    def announce(self, phase: Phase, detail: str = "") -> None:
        detail = one_line(self._ledger.censor.text(detail))
        if phase != "publishing":
            logger.log("INFO" if phase != "reading" or not self._done else "DEBUG", "{} {}", phase.capitalize(), detail)
        if self._progress:
            self._progress(Progress(phase, detail, self._done, len(self.target.urls), len(self.spool)))

    async def _read_pages(self, reader: Reader) -> None:
        """The first page goes alone: if it needs a repair, so would all that were read beside it."""
        first, *rest = self.target.urls
        self.announce("learning" if self.learning else "reading", first)
        self._keep(await reader.read(first, pictured=lambda trial: not self.keepsake.still_pictures(trial)))
        urls = iter(rest)
        ahead: deque[tuple[str, asyncio.Task[Trial]]] = deque()
        try:
            while True:
                room = self.target.politeness.concurrency - len(ahead)
                ahead.extend((url, asyncio.create_task(reader.replay(url))) for url in islice(urls, room))
                if not ahead:
                    return
                url, replaying = ahead[0]
                self.announce("reading", url)
                self._keep(await reader.read(url, replaying))
                ahead.popleft()
        finally:
            for _, task in ahead:
                task.cancel()
            await asyncio.gather(*(task for _, task in ahead), return_exceptions=True)

    def _keep(self, trial: Trial) -> None:
        best, snapshot = trial.best, trial.snapshot
        assert best is not None and snapshot is not None
        self._ledger.censor.study(snapshot)
        self.draft.note(trial)
        rejects = {reject.position: reject for reject in best.verdict.rejects}
        published = []
        for position, record in enumerate(best.extraction.records):
            if position in rejects:
                self.spool.reject(rejects[position], snapshot.url)
            elif self.spool.add(record, snapshot.url, snapshot.taken_at):
                self.totals.add(record)
                published.append(position)
        self.sampler.add(trial, published)
        for warning in best.verdict.warnings:
            self._ledger.warn(warning.observation + (f" ({trial.url})" if len(self.target.urls) > 1 else ""))
        self._done, self._last = self._done + 1, trial

    def _judge(self) -> None:
        verdict = self.totals.judge(self._precedent.last_count)
        for warning in verdict.warnings:
            self._ledger.warn(warning.observation)
        if not verdict.passed:
            assert self._last is not None
            message = " ".join(f"{finding.observation}." for finding in verdict.failures)
            raise Escalation("check", message, self._last.url, [replace(self._last, verdict=verdict)])
