"""One run of a checked target: lock it, read it, then publish or escalate."""

from __future__ import annotations

import asyncio
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from scraper_agent.crawl.crawler import Course
from scraper_agent.crawl.escalation import Escalation, censored
from scraper_agent.crawl.working_plan import profiles_of
from scraper_agent.deliver.alerts import Alerts
from scraper_agent.deliver.delivery import Delivery
from scraper_agent.deliver.incident import Incident
from scraper_agent.deliver.outputs import print_lines, rejects_path
from scraper_agent.deliver.plan_diff import diff_lines, diff_plans, plan_id
from scraper_agent.deliver.spool import Spool
from scraper_agent.deliver.stats import Ledger
from scraper_agent.deliver.summary import Status, Summary
from scraper_agent.errors import MachineError
from scraper_agent.fetch.errors import Transient
from scraper_agent.printable import counted
from scraper_agent.runner.errors import INTERRUPTED, explained, summary_of
from scraper_agent.runner.lease import Tenure
from scraper_agent.runner.options import Options
from scraper_agent.store import Busy, Store, Unreachable, state_for
from scraper_agent.target.model import Target

RESTLESS_REPAIRS = 3
RESTLESS_PERIOD = timedelta(days=14)
REJECTS_FILE = "rejects.jsonl"


async def run_job(target: Target, options: Options, ledger: Ledger) -> Summary:
    """Raises InvalidTarget or MachineError."""
    delivery = Delivery.of(target, options.output, ledger.run_id, ledger.started_at)
    delivery = Delivery() if options.dry_run else delivery
    state = state_for(target, options.state)
    opened = nullcontext(options.store) if options.store else Store(state, read_only=options.dry_run)
    with opened as store, Spool(target) as spool:
        try:
            with store.lock(target.name):
                store.claim(target)
                alerts, tenure = Alerts(store, target), Tenure(store, ledger)
                await asyncio.to_thread(alerts.check)
                course = Course(target, store, spool, ledger, options.progress, options.browser, options.model)
                job = Job(target, options, ledger, store, course, delivery, alerts, tenure)
                return await job.run()
        except Busy as busy:
            stored = store.plans.current(target.name)
            ledger.plan_version = stored.version if stored else None
            return ledger.failed("busy", "busy", str(busy))


@dataclass
class Job:
    target: Target
    options: Options
    ledger: Ledger
    store: Store
    course: Course
    delivery: Delivery
    alerts: Alerts
    tenure: Tenure

    async def run(self) -> Summary:
        """However the run ends, the history says so, unless it is repeatable and only this attempt failed."""
        repeatable = self.options.run_id is not None
        ended = self.tenure.begin()  # if this fails there is no mark, and recording that would look like a lost lock
        try:
            summary = ended or await self._attempt()
        except (asyncio.CancelledError, KeyboardInterrupt):
            if not repeatable:
                with suppress(MachineError, Busy):
                    self._record(self.ledger.failed("error", "error", INTERRUPTED), alert=False)
            raise
        except Busy:
            raise
        except Exception as raised:  # the run's boundary, while we still hold the lock
            error = explained(raised, self.ledger)
            if not (repeatable and isinstance(error, Unreachable)):
                with suppress(MachineError):  # the state may be what is broken
                    await self._alerted(self._record(summary_of(error, self.ledger)))
            raise error from error.__cause__
        with suppress(asyncio.CancelledError):  # too late to stop: it is stored and delivered, and its alerts can wait
            await self._alerted(summary)
        return summary

    async def _attempt(self) -> Summary:
        try:
            await self.course.read()
            return self._publish()
        except Escalation as escalation:
            return await asyncio.to_thread(self._escalate, escalation)
        except Transient as trouble:
            return self._record(self.ledger.failed("unavailable", "transient", trouble.message))

    async def _alerted(self, summary: Summary) -> Summary:
        """An alert that cannot be sent waits in the store, and changes nothing about the run."""
        with suppress(MachineError):
            for warning in await asyncio.to_thread(self.alerts.send):
                self.ledger.warn(warning)
                summary.warnings.append(warning)
        return summary

    def _publish(self) -> Summary:
        course, spool = self.course, self.course.spool
        course.announce("publishing")
        with self.delivery.staged(spool, self.store) as printed:
            if self.options.stream and printed is not None:  # first, as records that nobody took are not published
                self.tenure.confirm()
                print_lines(printed, self.options.stream)
            with self.store.transaction():
                self.tenure.confirm()
                summary = self._keep()
        self.tenure.end()
        if self.options.collect:
            for record in spool:
                self.options.collect(record)
        return summary

    def _keep(self) -> Summary:
        """Stores the plan and the run."""
        target, ledger, course, count = self.target, self.ledger, self.course, len(self.course.spool)
        status: Status = "learned" if course.learning else "healed" if course.draft.changed else "ok"
        plan, profiles = course.draft.final()
        stored = self.store.plans.save(
            target.name,
            plan,
            origin="learned" if course.learning else "healed",
            run_id=ledger.run_id,
            teaching=target.teaching,
            profiles=profiles,
        )
        if status == "healed":
            self._warn_if_restless()
        files = course.sampler.files(ledger.run_id, stored.version, count) | self._rejects()
        summary = ledger.summary(status, count)
        if not self.options.dry_run:
            summary.plan_version = stored.version
        coverage = course.totals.coverage
        account = summary.model_dump(mode="json")
        self.store.runs.save(
            target.name, ledger.run_id, account, verified=True, records=count, coverage=coverage, files=files
        )
        changes = diff_plans(course.stored.plan, plan) if course.stored and status == "healed" else []
        self.alerts.note(summary, ledger.censor.value(diff_lines(changes)))
        return summary

    def _rejects(self) -> dict[str, bytes]:
        """With no output to put them beside, records that were set aside are kept with the run."""
        rejects, beside = self.course.spool.rejects, rejects_path(self.delivery.paths)
        if not rejects:
            return {}
        files = {} if beside else {REJECTS_FILE: self.ledger.censor.text(b"".join(rejects).decode()).encode()}
        path = beside or self.store.runs.materialise(self.target.name, self.ledger.run_id, files) / REJECTS_FILE
        self.ledger.warn(f"Set aside {counted(len(rejects), 'invalid record')}, with reasons, in {path}")
        return files

    def _warn_if_restless(self) -> None:
        since = datetime.now(UTC) - RESTLESS_PERIOD
        plans = self.store.plans.history(self.target.name)
        repairs = sum(plan.origin in ("healed", "approved") and plan.created_at > since for plan in plans)
        if repairs >= RESTLESS_REPAIRS:
            self.ledger.warn(
                f"This target keeps healing: {repairs} repairs in {RESTLESS_PERIOD.days} days. "
                "The site may be testing layouts; compare the versions with `scrape plan diff`."
            )

    def _escalate(self, escalation: Escalation) -> Summary:
        from scraper_agent.deliver.report import render_report

        name, run_id = self.target.name, self.ledger.run_id
        for trial in escalation.trials:
            self.ledger.censor.study(trial.snapshot)
        summary = self.ledger.failed("escalated", escalation.kind, escalation.message)
        proposed = self.course.draft.final(whole=len(self.target.urls) == 1) if escalation.proposal else None
        files = render_report(self._incident(escalation, summary, plan_id(proposed[0]) if proposed else None))
        summary.report = str(self.store.runs.materialise(name, run_id, files) / "report.html")
        with self.store.transaction():
            if proposed is not None:
                plan, profiles = proposed
                self.store.plans.propose(name, plan, run_id=run_id, teaching=self.target.teaching, profiles=profiles)
            return self._record(summary, files)

    def _incident(self, escalation: Escalation, summary: Summary, proposal_id: str | None) -> Incident:
        censor, stored = self.ledger.censor, self.course.stored
        trials = {id(trial): censored(trial, censor) for trial in escalation.trials}
        state = str(self.options.state or "")
        return Incident(
            target=self.target.model_copy(update={"urls": censor.value(self.target.urls)}),
            summary=summary,
            url=censor.text(escalation.url),
            trials=list(trials.values()),
            plan=stored.plan if stored else None,
            profiles=profiles_of(stored) if stored else [],
            proposal=trials.get(id(escalation.proposal)),
            last_good=self.course.keepsake.unpacked(),
            state=(self.store.label if "@" in state and "://" in state else state) or None,
            proposal_id=proposal_id,
        )

    def _record(self, summary: Summary, files: dict[str, bytes] | None = None, *, alert: bool = True) -> Summary:
        account = summary.model_dump(mode="json")
        with self.store.transaction():
            self.tenure.confirm()
            self.store.runs.save(self.target.name, summary.run_id, account, verified=False, files=files)
            if alert:
                self.alerts.note(summary)
            self.tenure.end()
        return summary
