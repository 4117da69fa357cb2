"""Checks a report's saved pages again, with no browser and no network."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from pathlib import Path

from scraper_agent.deliver.report.case import CASE_FILE, Case, SavedTrial
from scraper_agent.errors import InvalidTarget
from scraper_agent.fetch.triage import triage
from scraper_agent.induce.search import search_page, second_opinion
from scraper_agent.page.archive import BadSnapshot, load_snapshot
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.target.model import Target
from scraper_agent.target.shape import Record
from scraper_agent.verify.candidate import Candidate
from scraper_agent.verify.gate import verify_replay
from scraper_agent.verify.task import PageTask
from scraper_agent.verify.verdict import Doubt, Finding, no_records


@dataclass(frozen=True)
class Reproduction:
    """The verdict on one trial's page, now and in the report."""

    trial: int
    reported: list[Finding]
    failures: list[Finding]
    doubts: list[Doubt] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)

    @property
    def same(self) -> bool:
        """Whether the result agrees with the report: both pass, or every failure found now is in the report.

        The report may have more failures, because a live run sees more than one page. A search that finds no list
        agrees with one whose best list lacked a field.
        """
        kinds = [{finding.kind for finding in findings} for findings in (self.failures, self.reported)]
        if self.trial and kinds == [{"no_records"}, {"missing_field"}]:
            return True
        return bool(self.failures) == bool(self.reported) and _reasons(self.failures) <= _reasons(self.reported)

    @property
    def unconfirmed(self) -> list[Finding]:
        """The report's failures that the saved page does not show."""
        return [finding for finding in self.reported if not _reasons([finding]) <= _reasons(self.failures)]

    @property
    def accepted(self) -> bool:
        return not self.failures and not self.doubts


def _reasons(findings: list[Finding]) -> set[tuple[str, str | None]]:
    """The kind and field of each finding. The wording is ignored, as redaction or a later release may change it."""
    return {(finding.kind, finding.field) for finding in findings}


def reproduce_report(report: Path, target: Target | None = None) -> list[Reproduction]:
    """Checks each saved page. `report` is the folder, or a file in it. `target` replaces the saved target."""
    folder = report if report.is_dir() else report.parent
    case = _load_case(folder)
    if not case.trials:
        raise InvalidTarget(f"The report in {folder} has no saved page: the run ended ({case.failure}) without one.")
    tasks = _tasks(case, target or case.contract.as_target())
    return [_judge(case, tasks, saved, _load_page(folder, saved)) for saved in case.trials]


def _tasks(case: Case, target: Target) -> list[PageTask]:
    """A task for each template of the plan, or a single task that learns a new plan."""
    if case.plan is None or target.teaching != case.contract.teaching:
        return [PageTask(target, case.url, case.url, last_count=case.last_count)]
    profiles, address = dict(enumerate(case.profiles)), case.plan.moved.get(case.url, case.url)
    return [
        PageTask(target, case.url, address, layout.template, profiles.get(index), last_count=case.last_count)
        for index, layout in enumerate(case.plan.layouts)
        if not layout.retired  # a run asks more of these than a replay does
    ]


def _judge(case: Case, tasks: list[PageTask], saved: SavedTrial, snapshot: Snapshot) -> Reproduction:
    if case.failure in ("blocked", "gone") and (error := triage(snapshot, has_data=False)):
        return _no_records(saved, error.message)
    results = [_judge_one(task, saved, snapshot) for task in tasks]
    return min(results, key=lambda result: (not result.accepted, not result.same, len(result.failures)))


def _judge_one(task: PageTask, saved: SavedTrial, snapshot: Snapshot) -> Reproduction:
    if saved.number == 0 and task.template:
        return _outcome(saved, verify_replay(task, task.template, task.profile, snapshot, second_opinion))
    search = search_page(task, snapshot)
    return _outcome(saved, search.best) if search.best else _no_records(saved, "No plan was found", *search.notes)


def _no_records(saved: SavedTrial, observation: str, *evidence: str) -> Reproduction:
    return Reproduction(saved.number, saved.failures, [no_records(observation, evidence)])


def _outcome(saved: SavedTrial, candidate: Candidate) -> Reproduction:
    failures = candidate.verdict.failures
    return Reproduction(saved.number, saved.failures, failures, candidate.doubts, candidate.extraction.records)


def _load_case(folder: Path) -> Case:
    path = folder / CASE_FILE
    try:
        saved = json.loads(path.read_bytes())
        if isinstance(saved, dict) and saved.get("format_version", 1) != 1:
            raise InvalidTarget(f"{path} is from a newer scraper-agent. Upgrade to read it.")
        return Case.model_validate(saved)
    except FileNotFoundError:
        raise InvalidTarget(f"{folder} is not a report's folder: it has no {CASE_FILE}.") from None
    except ValueError:
        raise InvalidTarget(f"{path} is damaged. Copy the report's folder again.") from None


def _load_page(folder: Path, saved: SavedTrial) -> Snapshot:
    path = folder / Path(saved.snapshot).name
    try:
        return load_snapshot(path.read_bytes())
    except FileNotFoundError:
        raise InvalidTarget(f"{path} is missing. Copy the report's whole folder.") from None
    except BadSnapshot as error:
        raise InvalidTarget(f"{path}: {error}") from None
