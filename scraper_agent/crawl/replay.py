"""Carrying out a plan on one page, with no search: every healthy run, and the proof of every repair."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from scraper_agent.extract.describe import describe_locator
from scraper_agent.extract.locate import find
from scraper_agent.extract.records import extract
from scraper_agent.extract.result import Extraction
from scraper_agent.fetch import fetcher as waiting
from scraper_agent.fetch.errors import ActionFailed
from scraper_agent.fetch.fetcher import Site, appearance, scroll_through
from scraper_agent.fetch.triage import triage
from scraper_agent.heal.controls import is_on
from scraper_agent.heal.task import Quest
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import Plan, Step
from scraper_agent.trial import Action, Purpose, Trial, Turn
from scraper_agent.verify.candidate import Candidate
from scraper_agent.verify.checks.tabs import is_tab
from scraper_agent.verify.gate import examine, review
from scraper_agent.verify.profile.model import Profile
from scraper_agent.verify.verdict import Finding

if TYPE_CHECKING:
    from scraper_agent.fetch.tab import Tab

NOT_YET = frozenset({"no_records", "missing_field", "unreadable_value", "placeholder"})
"""Findings that more waiting might cure."""
MOMENT = 3.0
LINGER = 5.0
"""Seconds for which a list that is shorter than usual may yet grow. A page that has gone quiet is not waited for."""


@dataclass(frozen=True)
class Replay:
    site: Site
    quest: Quest
    plan: Plan
    profiles: Sequence[Profile | None]
    second_opinion: bool = True
    """False for a caller that hands any changed page on to the browser."""

    async def run(self, pictured: Callable[[Trial], bool] = lambda trial: not trial.trusted) -> Trial:
        """Trial 0, from a fresh context. Raises Trouble. `pictured` says whether the outcome needs a screenshot."""
        async with self.site.visit(self.quest.address) as tab:
            trial = await self.arrive(tab)
            snapshot = trial.snapshot
            assert snapshot is not None
            # An empty list may be a page whose data request failed.
            trouble = triage(snapshot, has_data=trial.verdict.passed and bool(trial.candidates[0].extraction.rows))
            if trouble and not (trouble.request and self.quest.excuse_requests):
                raise trouble
            if pictured(trial):
                trial.screenshot = await self.site.picture(tab)
        return trial

    async def arrive(self, tab: Tab) -> Trial:
        """Takes the plan's steps in a tab that has just opened, and judges what it then shows."""
        turns: list[Turn] = []
        missed = await self._take_steps(tab, turns)
        settled = await tab.settle(self._data, MOMENT if missed else self._patience)
        if isinstance(first := settled.value, list) and self._is_short(len(first)):
            settled = await tab.settle(lambda seen: self._more_than(len(first), seen), LINGER)
        trial = await self.judge(settled.snapshot)
        trial.turns = turns
        trial.verdict.findings[:0] = missed
        return trial

    async def judge(self, snapshot: Snapshot) -> Trial:
        """Trial 0 of a snapshot, wherever it came from."""
        found = await asyncio.to_thread(self._review, snapshot) if self.second_opinion else self._review(snapshot)
        return Trial(0, self.quest.url, verdict=found[0].verdict, plan=self.plan, candidates=found, snapshot=snapshot)

    @property
    def _patience(self) -> float:
        late = any(step.action == "wait" for step in self.plan.steps)
        return waiting.LONG_PATIENCE if late else waiting.PATIENCE

    async def _take_steps(self, tab: Tab, turns: list[Turn]) -> list[Finding]:
        """Gives a finding for a step that could not be taken: whatever shows without it may be the wrong data."""
        for index, step in enumerate(self.plan.steps):
            if step.action == "wait" and step.element is None:
                continue  # it lengthens every wait
            action = Action(step.action, step.element, step.text, step.purpose)
            try:
                outcome = await self._take(tab, step, self.plan.steps[index + 1 :])
            except ActionFailed as failure:
                outcome = f"Failed: {failure}"
                if not step.optional:
                    turns.append(Turn("The plan says so.", action, outcome))
                    return [Finding("no_records", f"The plan's step `{action}` could not be taken: {failure}")]
            turns.append(Turn("The plan says so.", action, outcome))
        return []

    async def _take(self, tab: Tab, step: Step, later: Sequence[Step]) -> str:
        snapshot = (await tab.settle(lambda seen: self._is_due(step, later, seen), self._patience)).snapshot
        nodes = find(snapshot, step.element) if step.element else []
        if step.element and not nodes:
            if step.optional:
                return "It is not on the page, and the step is optional."
            raise ActionFailed(f"{describe_locator(step.element)} matches nothing")
        if step.action == "scroll":
            await scroll_through(tab, nodes[0] if nodes else None)
        elif step.action == "click":
            shown = self._data(snapshot)
            if step.purpose == "reveal" and is_on(nodes[0]) and shown is not None:
                return "It is open already."
            await press(tab, nodes[0], step.purpose)
            if step.purpose == "reveal" and shown is not None:  # another tab's records must not be read for this one's
                await tab.settle(lambda seen: None if self._data(seen) == shown else True, MOMENT)
        elif step.action in ("fill", "select"):
            if not self.quest.may_type(step.text):
                raise ActionFailed(f'"{step.text}" is no longer in the target')
            shown = self._data(snapshot)
            await (tab.fill if step.action == "fill" else tab.select)(nodes[0], step.text)
            if shown is not None:  # what showed before the choice must not be read for it
                await tab.settle(lambda seen: None if self._data(seen) == shown else True, MOMENT)
        return "Done."

    def _is_due(self, step: Step, later: Sequence[Step], snapshot: Snapshot) -> object:
        if step.element is None:
            return appearance(snapshot)
        if find(snapshot, step.element):
            return True
        if not step.optional:
            return None
        needed = next((after.element for after in later if after.element and not after.optional), None)
        return (bool(find(snapshot, needed)) or None) if needed else self._data(snapshot)

    def _data(self, snapshot: Snapshot) -> object:
        reading = self.reading(snapshot)
        return None if reading is None else reading.records

    def _is_short(self, count: int) -> bool:
        """Only the first page's length is remembered."""
        usual = [profile.listing.count for profile in self.profiles if profile and profile.listing]
        return self.quest.url == self.quest.target.urls[0] and count < min(usual, default=0)

    def _more_than(self, count: int, snapshot: Snapshot) -> object:
        reading = self.reading(snapshot)
        return reading.records if reading is not None and len(reading.rows) > count else None

    def reading(self, snapshot: Snapshot) -> Extraction | None:
        """The records, once a template reads any that are more than placeholders."""
        target = self.quest.target
        for template, profile in zip(self.plan.templates, self.profiles, strict=True):
            reading = examine(target, template, snapshot, profile)
            extraction, verdict = reading.extraction, reading.verdict
            said_empty = any(finding.kind == "no_records" for finding in verdict.warnings)
            if (extraction.rows or said_empty) and not any(finding.kind in NOT_YET for finding in verdict.failures):
                return extraction
        return None

    def _review(self, snapshot: Snapshot) -> list[Candidate]:
        """Each template's reading, the best first. The one that reads the most is tried first."""
        target, readings = self.quest.target, []
        pairs = list(zip(self.plan.templates, self.profiles, strict=True))
        if len(pairs) > 1:
            pairs.sort(key=lambda pair: -sum(len(row.sources) for row in extract(target.shape, pair[0], snapshot).rows))
        for template, profile in pairs:
            reading = review(target, template, snapshot, profile, second_opinion=self.second_opinion)
            self.quest.scrutinise(reading, snapshot)
            if reading.trusted:
                return [reading]
            readings.append(reading)
        return readings


async def press(tab: Tab, node: Node, purpose: Purpose) -> None:
    await tab.click(node, "tab" if purpose == "reveal" and is_tab(node) else purpose)
