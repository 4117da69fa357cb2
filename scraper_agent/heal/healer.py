"""The entry point of `heal`: it runs the loop on a page, within the target's `heal` setting and limits."""

from __future__ import annotations

import asyncio
import time
from functools import partial

from scraper_agent.crawl.escalation import Escalation
from scraper_agent.crawl.layout import Layout
from scraper_agent.crawl.page_scraper import PageScraper
from scraper_agent.deliver.stats import RunStats
from scraper_agent.fetch.fetcher import Fetcher
from scraper_agent.heal.assembly import build_loop
from scraper_agent.heal.give_up import describe_failure, escalation_for
from scraper_agent.heal.paging import repair_paging
from scraper_agent.heal.remains import what_is_missing
from scraper_agent.heal.task import RepairTask
from scraper_agent.plan import Paging
from scraper_agent.store import Store
from scraper_agent.trial import Trial
from scraper_agent.verify.checks.redirects import has_moved
from scraper_agent.verify.verdict import no_records


class PlanHealer:
    """The `Healer` of one run."""

    def __init__(self, fetcher: Fetcher, store: Store, stats: RunStats, model_name: str | None = None) -> None:
        self._loop, self._stats = build_loop(fetcher, store, stats, model_name), stats
        self._seconds_spent = 0.0

    async def heal_page(self, scraper: PageScraper, url: str, trials: list[Trial]) -> Trial:
        return await (self._repair if trials else self._learn)(scraper, url, trials)

    def heal_paging(self, scraper: PageScraper, rule: Paging, number: int, last: Trial, following: Trial) -> None:
        repair_paging(scraper, rule, number, last, following)

    def confirm(self) -> None:
        if self._loop.memory:
            self._loop.memory.confirm()

    async def _learn(self, scraper: PageScraper, url: str, trials: list[Trial]) -> Trial:
        task = RepairTask.of(scraper.task_for(url), scraper.request_for(url))
        trials.append(trial := await self._loop.initial_trial(task))
        if not trial.accepted:
            trial = await self._run_loop(scraper, task, trials, None)
        _adopt(scraper, trial, None)
        return trial

    async def _repair(self, scraper: PageScraper, url: str, trials: list[Trial]) -> Trial:
        target, failed = scraper.target, trials[0]
        if failed.verdict.fails_as_empty:
            raise escalation_for(target, trials, learning=False)  # there is nothing to repair
        if target.heal == "off" and not scraper.learning:
            if failed.passes_checks:  # the plan still works, and a person may approve what is new
                _adopt(scraper, failed, None, for_approval=True)
                raise escalation_for(target, trials, learning=False)
            raise Escalation(
                "heal_off", f"The plan fails on {url}, and `heal` is off. {describe_failure(failed)}", url, trials
            )
        layout = scraper.working_plan.layout_of(failed.reading.template)
        is_first_page = url == target.urls[0] and not scraper.linked
        last_good = await asyncio.to_thread(scraper.last_run.snapshot) if is_first_page else None
        task = RepairTask.of(scraper.task_for(url, layout), scraper.request_for(url), last_good)
        trial = await self._run_loop(scraper, task, trials, layout)
        _adopt(scraper, trial, layout)
        if target.heal == "approve" and not scraper.learning and scraper.working_plan.changed:
            message = f"A verified repair of {url} waits for `scrape approve`. {describe_failure(failed)}"
            raise Escalation("approval", message, url, trials, trial)
        return trial

    async def _run_loop(
        self, scraper: PageScraper, task: RepairTask, trials: list[Trial], layout: Layout | None
    ) -> Trial:
        """The accepted trial. Raises Escalation if none comes in the time that the run has left for repairs."""
        limit, started = task.target.limits.seconds, time.monotonic()
        try:
            async with asyncio.timeout(limit - self._seconds_spent):
                if accepted := await self._loop.run(task, trials, partial(_announce, scraper, trials)):
                    return accepted
        except TimeoutError:
            trials[-1].verdict.findings.append(no_records("The time for repair ran out"))
            if not any(trial.passes_checks for trial in trials[1:]):
                message = f"Repairing {task.url} used up limits.seconds ({limit:g} s). {describe_failure(trials[0])}"
                raise Escalation("budget", message, task.url, trials) from None
        finally:
            self._seconds_spent += time.monotonic() - started
        missing = await asyncio.to_thread(what_is_missing, task, trials[0])
        escalation = escalation_for(task.target, trials, learning=task.template is None, missing=missing)
        if escalation.kind in ("trial_cap", "no_correction") and (spent := self._stats.usage.exhausted):
            escalation.kind, escalation.message = "budget", f"The model used up {spent}. {escalation.message}"
        if escalation.proposal is not None:
            _adopt(scraper, escalation.proposal, layout, for_approval=True)
        raise escalation


def _announce(scraper: PageScraper, trials: list[Trial], trial: Trial) -> None:
    assert trial.reflection is not None
    for earlier in trials:
        scraper.stats.redactor.note_redacted_text(earlier.snapshot)
    scraper.announce("healing", f"(trial {trial.number}) {trial.reflection.cause} {trial.reflection.correction}")


def _adopt(scraper: PageScraper, trial: Trial, layout: Layout | None, *, for_approval: bool = False) -> None:
    """Puts a trial's plan into the working plan. A proposal may include a redirect that only a person can accept."""
    scraper.working_plan.adopt(trial, layout)
    is_doubted = for_approval and any(doubt.kind == "redirect" for doubt in trial.reading.doubts)
    approvable = is_doubted and scraper.has_public_addresses(trial)
    if scraper.has_moved(trial) or approvable:
        scraper.working_plan.moved[trial.url] = trial.page.url
    elif trial.address and not scraper.linked and scraper.has_public_addresses(trial):
        scraper.working_plan.moved[trial.url] = (
            trial.page.url if has_moved(trial.address, trial.page) else trial.address
        )
