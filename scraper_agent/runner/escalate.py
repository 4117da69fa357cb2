"""The end of a run that needs a person: write the report, and store any plan that waits for approval."""

from __future__ import annotations

from dataclasses import replace

from scraper_agent.crawl.crawler import Crawler
from scraper_agent.crawl.escalation import Escalation
from scraper_agent.crawl.layout import profiles_of
from scraper_agent.deliver.incident import Incident
from scraper_agent.deliver.plan_diff import plan_id
from scraper_agent.deliver.report import render_report
from scraper_agent.deliver.summary import Summary
from scraper_agent.extract.result import Extraction
from scraper_agent.redactor import Redactor
from scraper_agent.runner.context import RunContext
from scraper_agent.trial import Trial


def escalate(run: RunContext, crawler: Crawler, escalation: Escalation) -> Summary:
    """Writes the report, stores any proposal, and records the failed run. Returns its summary."""
    target, stats, store = run.target, run.stats, run.store
    for trial in escalation.trials:
        stats.redactor.note_redacted_text(trial.snapshot)
    summary = stats.failed("escalated", escalation.kind, escalation.message)
    proposed = crawler.working_plan.final(whole=len(crawler.target.urls) == 1) if escalation.proposal else None
    files = render_report(_incident(run, crawler, escalation, summary, plan_id(proposed[0]) if proposed else None))
    summary.report = str(store.runs.write_files(target.name, stats.run_id, files) / "report.html")
    with store.transaction():
        if proposed is not None:
            plan, profiles = proposed
            store.plans.propose(target.name, plan, run_id=stats.run_id, teaching=target.teaching, profiles=profiles)
        return run.record_failure(summary, files)


def _incident(
    run: RunContext, crawler: Crawler, escalation: Escalation, summary: Summary, proposal_id: str | None
) -> Incident:
    redactor, stored = run.stats.redactor, crawler.stored
    trials = {id(trial): _redacted(trial, redactor) for trial in escalation.trials}
    state = str(run.options.state or "")
    return Incident(
        target=run.target.model_copy(update={"urls": redactor.value(crawler.target.urls)}),
        summary=summary,
        url=redactor.text(escalation.url),
        trials=list(trials.values()),
        plan=stored.plan if stored else None,
        profiles=profiles_of(stored) if stored else [],
        proposal=trials.get(id(escalation.proposal)),
        last_good=crawler.last_run.for_report(),
        state=(run.store.label if "@" in state and "://" in state else state) or None,
        proposal_id=proposal_id,
    )


def _redacted(trial: Trial, redactor: Redactor) -> Trial:
    """A copy that may be stored."""
    snapshot = trial.snapshot
    if snapshot is None:
        return redactor.value(trial)
    candidates = [
        replace(
            redactor.value(replace(candidate, extraction=Extraction([]))),
            extraction=Extraction([redactor.row(row, snapshot) for row in candidate.extraction.rows]),
        )
        for candidate in trial.candidates
    ]
    bare = redactor.value(replace(trial, candidates=[], snapshot=None))
    return replace(bare, candidates=candidates, snapshot=redactor.snapshot(snapshot))
