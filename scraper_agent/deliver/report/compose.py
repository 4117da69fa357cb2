"""From an incident to the content of its report."""

from __future__ import annotations

from typing import Literal

from scraper_agent.deliver.incident import Incident, LastGood
from scraper_agent.deliver.plan_diff import diff_plans, outline
from scraper_agent.deliver.report.advice import headline, next_steps
from scraper_agent.deliver.report.case import was_replayed
from scraper_agent.deliver.report.document import (
    Baseline,
    FieldChoice,
    Report,
    ReportCandidate,
    ReportOption,
    ReportStep,
    ReportTrial,
    Traffic,
)
from scraper_agent.deliver.report.pictures import Picture, Screenshots, marks_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import Plan
from scraper_agent.trial import Trial
from scraper_agent.verify.candidate import Candidate, Choice, Option
from scraper_agent.verify.verdict import support_in_words

RECORDS_SHOWN = 10
REJECTED_RECORDS_SHOWN = 3
REJECTED_SHOWN = 4
RIVALS_SHOWN = 3
LINES_SHOWN = 50


def compose(incident: Incident, screenshots: Screenshots) -> Report:
    """The report's content. Its screenshots are added to `screenshots`."""
    proposed = incident.proposal.best if incident.proposal else None
    closest = _closest_plan(incident)
    return Report(
        headline=headline(incident),
        url=incident.url,
        summary=incident.summary,
        next_steps=next_steps(incident),
        fields=[field.name for field in incident.target.shape.fields],
        trial_limit=incident.target.limits.trials,
        screenshot=_current_picture(incident, screenshots),
        last_good=_baseline(incident.last_good, screenshots) if incident.last_good else None,
        proposal=_candidate(proposed, RECORDS_SHOWN) if proposed else None,
        plan=incident.plan.as_json() if incident.plan else None,
        replayed=was_replayed(incident),
        plan_outline=outline(incident.plan) if incident.plan else {},
        plan_changes=diff_plans(incident.plan, closest) if closest else [],
        trials=[_trial(trial, proposed, screenshots) for trial in incident.trials],
    )


def _closest_plan(incident: Incident) -> Plan | None:
    """The proposed plan, or else the latest plan that a trial tried or could build from its best candidate."""
    trials = [incident.proposal] if incident.proposal else reversed(incident.trials)
    for trial in trials:
        if trial.plan:
            return trial.plan
        if trial.best:
            templates = (trial.best.template,)
            return (
                incident.plan.model_copy(update={"templates": templates})
                if incident.plan
                else Plan(templates=templates)
            )
    return None


def _current_picture(incident: Incident, screenshots: Screenshots) -> Picture | None:
    """The screenshot with the proposal's values marked on it or, with no proposal, the run's first screenshot."""
    if (trial := incident.proposal) and trial.best and trial.screenshot:
        sources = (row.sources for row in trial.best.extraction.rows[:RECORDS_SHOWN])
        return screenshots.add("now", trial.screenshot, marks_of(sources, trial.snapshot))
    return screenshots.add("now", next((trial.screenshot for trial in incident.trials if trial.screenshot), None))


def _baseline(last_good: LastGood, screenshots: Screenshots) -> Baseline:
    sample, rows = last_good.sample, last_good.sample.rows[:RECORDS_SHOWN]
    marks = marks_of((row.sources for row in rows), last_good.snapshot)
    return Baseline(
        run_id=sample.run_id,
        taken_at=sample.taken_at,
        plan_version=sample.plan_version,
        count=sample.count,
        records=[row.record for row in rows],
        screenshot=screenshots.add("last-good", last_good.screenshot, marks),
        pictured_at=sample.pictured_at if last_good.screenshot else None,
    )


def _trial(trial: Trial, proposed: Candidate | None, screenshots: Screenshots) -> ReportTrial:
    rejected = [candidate for candidate in trial.candidates if candidate is not proposed]
    if trial.accepted:
        rejected = [candidate for candidate in rejected if candidate is not trial.best]
    return ReportTrial(
        number=trial.number,
        outcome=_outcome(trial),
        reflection=trial.reflection,
        turns=[ReportStep(thought=t.thought, action=str(t.action), observation=t.observation) for t in trial.turns],
        findings=trial.verdict.findings,
        notes=trial.notes,
        rejected=[_candidate(candidate, REJECTED_RECORDS_SHOWN) for candidate in rejected[:REJECTED_SHOWN]],
        screenshot=screenshots.add(f"trial-{trial.number}", trial.screenshot),
        traffic=_traffic(trial.snapshot) if trial.snapshot else None,
    )


def _outcome(trial: Trial) -> Literal["passed", "doubtful", "failed"]:
    return "passed" if trial.accepted else "doubtful" if trial.passes_checks else "failed"


def _candidate(candidate: Candidate, records: int) -> ReportCandidate:
    doubted = {doubt.field for doubt in candidate.doubts}
    return ReportCandidate(
        rules=outline(Plan(templates=(candidate.template,))),
        score=round(candidate.score, 2),
        count=len(candidate.extraction.rows),
        records=candidate.extraction.records[:records],
        findings=candidate.verdict.findings,
        doubts=[doubt.message for doubt in candidate.doubts],
        choices=[_choice(choice) for choice in candidate.choices],
        support={name: support_in_words(kinds) for name, kinds in candidate.support.items() if name not in doubted},
    )


def _choice(choice: Choice) -> FieldChoice:
    rivals = [_option(rival) for rival in choice.rivals[:RIVALS_SHOWN]]
    return FieldChoice(field=choice.field, winner=_option(choice.winner) if choice.winner else None, rivals=rivals)


def _option(option: Option) -> ReportOption:
    by_weight = sorted(option.signals.items(), key=lambda signal: -signal[1])
    signals = {name: round(weight, 2) for name, weight in by_weight if round(weight, 2)}
    return ReportOption(where=option.where, sample=option.sample, score=round(option.score, 2), signals=signals)


def _traffic(snapshot: Snapshot) -> Traffic:
    seen = snapshot.telemetry
    console = sorted(dict.fromkeys(seen.console), key=lambda line: line.level not in ("error", "warning"))
    return Traffic(
        url=snapshot.url,
        status=seen.status,
        redirects=seen.redirects,
        console=console[:LINES_SHOWN],
        errors=list(dict.fromkeys(seen.errors))[:LINES_SHOWN],
        failed_requests=list(dict.fromkeys(seen.failed_requests))[:LINES_SHOWN],
    )
