"""Building the escalation that tells a person why a page could not be repaired."""

from __future__ import annotations

from scraper_agent.crawl.escalation import Escalation
from scraper_agent.printable import counted, sentences
from scraper_agent.target.model import Target
from scraper_agent.trial import Trial


def escalation_for(target: Target, trials: list[Trial], *, learning: bool, missing: str = "") -> Escalation:
    """The escalation for trials that gave no accepted plan. `missing` says what the page lacks."""
    url, spent = trials[0].url, len(trials) - 1
    passing = [trial for trial in trials if trial.passes_checks]
    if passing:
        proposal = max(reversed(passing), key=_merit)
        doubts = "; ".join(doubt.message.rstrip(".") for doubt in proposal.candidates[0].doubts)
        message = f"A plan for {url} passes the checks but is unproven: {doubts}."
        return Escalation(
            "doubt", f"{missing} {message}".lstrip() if proposal.address else message, url, trials, proposal
        )
    what = describe_failure(trials[0])
    if learning and target.examples:
        notes = sentences(trials[0].notes) or what
        return Escalation("examples", f"No plan reads the examples from {url}. {notes}", url, trials)
    if trials[0].verdict.fails_user_checks_only:
        return Escalation("check", sentences([f"{url} was read, but fails the target's checks", what]), url, trials)
    tried = counted(spent, "trial")
    if spent and (latest := describe_failure(trials[-1])) and latest.rstrip(".") not in what:
        what = f"{what} The last trial: {latest}"
    if spent >= target.limits.trials:
        return Escalation(
            "trial_cap", sentences([f"No verified plan for {url} after {tried}", missing, what]), url, trials
        )
    stuck = f"Nothing on {url} points to another correction after {tried}"
    return Escalation("no_correction", sentences([stuck, missing, what]), url, trials)


def _merit(trial: Trial) -> tuple[bool, bool, float]:
    """Which unproven plan to propose. One that reads the target's own page goes before one that leads elsewhere."""
    is_elsewhere = trial.address is not None or any(doubt.kind == "route" for doubt in trial.reading.doubts)
    return trial.conclusive, not is_elsewhere, trial.reading.score


def describe_failure(trial: Trial) -> str:
    """What went wrong in a trial, in up to three sentences."""
    doubts = [doubt.message for doubt in trial.best.doubts] if trial.best else []
    facts = [finding.observation for finding in trial.verdict.failures] or doubts
    return sentences(facts[:3])
