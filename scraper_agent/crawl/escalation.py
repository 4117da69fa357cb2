"""When a person is needed: why, and the report that tells them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from scraper_agent.deliver.summary import FailureKind
from scraper_agent.extract.result import Extraction
from scraper_agent.fetch.errors import Gone, Trouble
from scraper_agent.heal.evidence import sentences
from scraper_agent.redactor import Censor
from scraper_agent.target.model import Target
from scraper_agent.trial import Trial
from scraper_agent.verify.verdict import Finding, Verdict


@dataclass(eq=False)
class Escalation(Exception):
    """Ends the reading of a run's pages."""

    kind: FailureKind
    message: str
    url: str
    trials: list[Trial] = field(default_factory=list)
    proposal: Trial | None = None


def from_trouble(trouble: Trouble, url: str, trials: list[Trial], screenshot: bytes | None) -> Escalation:
    """For a block, or an address that leads nowhere."""
    own: dict[str, FailureKind] = {"robots": "robots", "permission": "permission", "sign_in": "login", "step": "step"}
    kind = "gone" if isinstance(trouble, Gone) else own.get(trouble.kind, "blocked")
    if not trials and trouble.snapshot is not None:
        verdict = Verdict([Finding("no_records", trouble.message)])
        trials = [Trial(0, url, verdict=verdict, snapshot=trouble.snapshot, screenshot=screenshot)]
    return Escalation(kind, trouble.message, url, trials)


def from_trials(target: Target, trials: list[Trial], *, learning: bool) -> Escalation:
    """For trials that gave no trusted plan."""
    url, spent = trials[0].url, len(trials) - 1
    plausible = [trial for trial in trials if trial.plausible]
    if plausible:
        proposal = max(reversed(plausible), key=lambda trial: (trial.conclusive, trial.candidates[0].score))
        doubts = "; ".join(doubt.rstrip(".") for doubt in proposal.candidates[0].doubts)
        return Escalation(
            "doubt", f"A plan for {url} passes the checks but is unproven: {doubts}.", url, trials, proposal
        )
    what = observed(trials[0])
    if learning and target.examples:
        notes = sentences(trials[0].notes) or what
        return Escalation("examples", f"No plan reads the examples from {url}. {notes}", url, trials)
    if fails_checks_only(trials[0]):
        return Escalation("check", sentences([f"{url} was read, but fails the target's checks", what]), url, trials)
    tried = f"{spent} trial{'s' * (spent != 1)}"
    if spent and (latest := observed(trials[-1])) and latest.rstrip(".") not in what:
        what = f"{what} The last trial: {latest}"
    if spent >= target.limits.trials:
        return Escalation("trial_cap", sentences([f"No verified plan for {url} after {tried}", what]), url, trials)
    return Escalation("no_correction", sentences([f"Nothing is left to try on {url} after {tried}", what]), url, trials)


def fails_checks_only(trial: Trial) -> bool:
    return {finding.kind for finding in trial.verdict.failures} == {"check"}


def observed(trial: Trial) -> str:
    """What went wrong, in a sentence or three."""
    doubts = trial.best.doubts if trial.best else []
    facts = [finding.observation for finding in trial.verdict.failures] or doubts
    return sentences(facts[:3])


def censored(trial: Trial, censor: Censor) -> Trial:
    """A copy that may be stored."""
    snapshot = trial.snapshot
    if snapshot is None:
        return censor.value(trial)
    candidates = [
        replace(
            censor.value(replace(candidate, extraction=Extraction([]))),
            extraction=Extraction([censor.row(row, snapshot) for row in candidate.extraction.rows]),
        )
        for candidate in trial.candidates
    ]
    bare = censor.value(replace(trial, candidates=[], snapshot=None))
    return replace(bare, candidates=candidates, snapshot=censor.snapshot(snapshot))
