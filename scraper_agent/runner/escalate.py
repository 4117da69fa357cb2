"""The end of a run that needs a person: write the report, and store any plan that waits for approval."""

from __future__ import annotations

from dataclasses import replace

from scraper_agent.crawl.crawler import Crawler
from scraper_agent.crawl.escalation import Escalation
from scraper_agent.crawl.layout import profiles_of
from scraper_agent.deliver.incident import Incident
from scraper_agent.deliver.plan_diff import plan_id
from scraper_agent.deliver.report import render_report
from scraper_agent.deliver.summary import Failure, Summary
from scraper_agent.extract.result import Extraction
from scraper_agent.printable import counted, sentences
from scraper_agent.redactor import Redactor
from scraper_agent.runner.context import RunContext
from scraper_agent.trial import Trial

HELD_NAMED = 20


def escalate(run: RunContext, crawler: Crawler, escalation: Escalation) -> Summary:
    """Writes the report, stores any proposal, and records the failed run. Returns its summary."""
    stats, store = run.stats, run.store
    for trial in escalation.trials:
        stats.redactor.note_redacted_text(trial.snapshot)
    summary = stats.failed("escalated", escalation.kind, escalation.message)
    if escalation.proposal and escalation.proposed is None:
        escalation.proposed = crawler.working_plan.final(whole=len(crawler.target.urls) == 1)
    files = _write_report(run, crawler, escalation, summary)
    with store.transaction():
        propose(run, escalation)
        return run.record_failure(summary, files)


def report_held(run: RunContext, crawler: Crawler, summary: Summary) -> dict[str, bytes]:
    """Writes the report of a verified run that held pages, and sets `summary.report`. Returns the report's files."""
    escalation = crawler.held.reported
    assert escalation is not None
    count, others = (
        len(summary.held),
        [page for page in summary.held if page.url != run.stats.redactor.text(escalation.url)],
    )
    said = [f"Held {counted(count, 'page')}, and published the rest", escalation.message]
    said += [f"Also held: {', '.join(f'{page.url} ({page.kind})' for page in others[:HELD_NAMED])}"] if others else []
    failure = Failure(kind=escalation.kind, message=run.stats.redactor.text(sentences(said)))
    shown = summary.model_copy(update={"failure": failure})
    files = _write_report(run, crawler, escalation, shown)
    summary.report = shown.report
    return files


def propose(run: RunContext, escalation: Escalation) -> None:
    """Stores the plan that waits for approval, if there is one."""
    if escalation.proposed is not None:
        (plan, profiles), target = escalation.proposed, run.target
        run.store.plans.propose(target.name, plan, run_id=run.stats.run_id, teaching=target.teaching, profiles=profiles)


def _write_report(run: RunContext, crawler: Crawler, escalation: Escalation, summary: Summary) -> dict[str, bytes]:
    proposal_id = plan_id(escalation.proposed[0]) if escalation.proposed else None
    files = render_report(_incident(run, crawler, escalation, summary, proposal_id))
    summary.report = str(run.store.runs.write_files(run.target.name, run.stats.run_id, files) / "report.html")
    return files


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
        is_detail=escalation.is_detail,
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
