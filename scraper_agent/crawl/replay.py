"""Carrying out a plan on one page, with no search. Every healthy run does this, and so does the proof of a repair."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from scraper_agent.extract.describe import describe_locator
from scraper_agent.extract.locate import find
from scraper_agent.extract.result import Extraction
from scraper_agent.fetch import waiting
from scraper_agent.fetch.actions import press, scroll_through
from scraper_agent.fetch.errors import ActionFailed
from scraper_agent.fetch.fetcher import Fetcher
from scraper_agent.fetch.request import PageRequest
from scraper_agent.fetch.tab import Tab
from scraper_agent.fetch.waiting import ACTION_TIMEOUT, text_fingerprint
from scraper_agent.page.controls import is_open_or_selected
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import Plan, Step, Template
from scraper_agent.target.model import Target
from scraper_agent.trial import Action, Trial, Turn
from scraper_agent.verify.candidate import Candidate
from scraper_agent.verify.gate import read_and_check, verify_templates
from scraper_agent.verify.profile.model import Profile
from scraper_agent.verify.task import PageTask
from scraper_agent.verify.verdict import Finding, no_records

STILL_LOADING = frozenset({"no_records", "missing_field", "unreadable_value", "placeholder"})
"""Findings that may go away if the page is given more time."""
SHORT_LIST_WAIT = 5.0
"""Seconds to wait for a list that is shorter than usual to grow. The wait ends early if the page goes quiet."""


WantsScreenshot = Callable[[Trial], bool]


def never(_: Trial) -> bool:
    return False


@dataclass(frozen=True)
class Replay:
    """One plan on one page: fetch it, take the plan's steps, extract the records and verify them."""

    fetcher: Fetcher
    request: PageRequest
    task: PageTask
    plan: Plan
    profiles: Sequence[Profile | None]
    """One for each of the plan's templates."""
    verify_arrival: Callable[[Trial], list[Finding]] = lambda _: []
    """Extra checks that `run` applies to an accepted trial."""

    async def run(self, wants_screenshot: WantsScreenshot = never) -> Trial:
        """Opens the page afresh, by HTTP or in the browser, and returns trial 0. Raises FetchError."""
        async with self.fetcher.open(self.request) as tab:
            trial = self.conclude(await self.read(tab))
            if wants_screenshot(trial):
                trial.screenshot = await self.fetcher.tabs.screenshot(tab)
        return trial

    def conclude(self, trial: Trial) -> Trial:
        """Adds the checks on how the page was reached. Raises FetchError if that explains missing data."""
        # An empty list may be a page whose data request failed.
        has_data = trial.verdict.passed and bool(trial.reading.extraction.rows)
        self.request.raise_for_errors(trial.page, has_data=has_data)
        if trial.accepted:
            trial.verdict.findings += self.verify_arrival(trial)
        return trial

    async def read(self, tab: Tab) -> Trial:
        """Takes the plan's steps in a tab that has just opened, waits for the data, and verifies it."""
        turns: list[Turn] = []
        missed = await self._take_steps(tab, turns)
        settled = await tab.settle(self._data, ACTION_TIMEOUT if missed else self._patience)
        if isinstance(first := settled.value, list) and self._is_short(len(first)):
            settled = await tab.settle(lambda seen: self._more_than(len(first), seen), SHORT_LIST_WAIT)
        trial = await self.verify(settled.snapshot)
        trial.turns = turns
        if missed:  # each turn took one step, and the last one failed
            trial.steps = tuple(step for step in self.plan.steps if step.action != "wait" or step.element)[
                : len(turns) - 1
            ]
        trial.verdict.findings[:0] = missed
        return trial

    async def verify(self, snapshot: Snapshot) -> Trial:
        """Extracts and verifies the records of any snapshot, and returns them as trial 0."""
        check = partial(verify_templates, self.task, self.plan.templates, self.profiles, snapshot)
        found = await asyncio.to_thread(check, second_opinion)
        return Trial(0, self.task.url, verdict=found[0].verdict, plan=self.plan, candidates=found, snapshot=snapshot)

    @property
    def _patience(self) -> float:
        late = any(step.action == "wait" for step in self.plan.steps)
        return waiting.LONG_SETTLE_TIMEOUT if late else waiting.SETTLE_TIMEOUT

    async def _take_steps(self, tab: Tab, turns: list[Turn]) -> list[Finding]:
        """Returns a finding if a required step fails, because whatever shows without it may be the wrong data."""
        for index, step in enumerate(self.plan.steps):
            if step.action == "wait" and step.element is None:
                continue  # this step only lengthens the other waits: see `_patience`
            action = Action(step.action, step.element, step.text, step.purpose)
            try:
                outcome = await self._take(tab, step, self.plan.steps[index + 1 :])
            except ActionFailed as failure:
                outcome = f"Failed: {failure}"
                if not step.optional:
                    turns.append(Turn("The plan says so.", action, outcome))
                    return [no_records(f"The plan's step `{action}` could not be taken: {failure}")]
            turns.append(Turn("The plan says so.", action, outcome))
        return []

    async def _take(self, tab: Tab, step: Step, later: Sequence[Step]) -> str:
        snapshot = (await tab.settle(lambda seen: self._is_ready_for(step, later, seen), self._patience)).snapshot
        nodes = find(snapshot, step.element) if step.element else []
        if step.element and not nodes:
            if step.optional:
                return "It is not on the page, and the step is optional."
            raise ActionFailed(f"{describe_locator(step.element)} matches nothing")
        if step.action == "scroll":
            await scroll_through(tab, nodes[0] if nodes else None)
        elif step.action == "click":
            shown = self._data(snapshot)
            if step.purpose == "reveal" and is_open_or_selected(nodes[0]) and shown is not None:
                return "It is open already."
            await press(tab, nodes[0], step.purpose)
            # Wait until the previous tab's records have gone.
            if step.purpose == "reveal" and shown is not None:
                await tab.settle(lambda seen: None if self._data(seen) == shown else True, ACTION_TIMEOUT)
        elif step.action in ("fill", "select"):
            if not self.task.may_type(step.text):
                raise ActionFailed(f'"{step.text}" is no longer in the target')
            shown = self._data(snapshot)
            await (tab.fill if step.action == "fill" else tab.select)(nodes[0], step.text)
            if shown is not None:  # wait until the records from before the choice have gone
                await tab.settle(lambda seen: None if self._data(seen) == shown else True, ACTION_TIMEOUT)
        return "Done."

    def _is_ready_for(self, step: Step, later: Sequence[Step], snapshot: Snapshot) -> object:
        """None while the step must wait.

        An optional step stops waiting once the next required one, or the data, shows.
        """
        if step.element is None:
            return text_fingerprint(snapshot)
        if find(snapshot, step.element):
            return True
        if not step.optional:
            return None
        needed = next((after.element for after in later if after.element and not after.optional), None)
        return (bool(find(snapshot, needed)) or None) if needed else self._data(snapshot)

    def _data(self, snapshot: Snapshot) -> object:
        """The page's records, or None while there are none."""
        reading = self.records_in(snapshot)
        return None if reading is None else reading.records

    def _is_short(self, count: int) -> bool:
        """Whether the list is shorter than usual. That is known only for the target's first address."""
        usual = [profile.listing.count for profile in self.profiles if profile and profile.listing]
        return self.task.url == self.task.target.urls[0] and count < min(usual, default=0)

    def _more_than(self, count: int, snapshot: Snapshot) -> object:
        reading = self.records_in(snapshot)
        return reading.records if reading is not None and len(reading.rows) > count else None

    def records_in(self, snapshot: Snapshot) -> Extraction | None:
        """What the first template with real records reads. None while there are none, or only placeholders.

        A page that says that its list is empty gives an empty extraction.
        """
        target = self.task.target
        for template, profile in zip(self.plan.templates, self.profiles, strict=True):
            reading = read_and_check(target, template, snapshot, profile)
            extraction, verdict = reading.extraction, reading.verdict
            said_empty = any(finding.kind == "no_records" for finding in verdict.warnings)
            if (extraction.rows or said_empty) and not any(
                finding.kind in STILL_LOADING for finding in verdict.failures
            ):
                return extraction
        return None


def second_opinion(target: Target, template: Template, snapshot: Snapshot, profile: Profile | None) -> Candidate | None:
    from scraper_agent.induce import search  # only a page that has changed needs it

    return search.second_opinion(target, template, snapshot, profile)
