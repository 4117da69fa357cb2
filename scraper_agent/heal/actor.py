"""The ReAct actor: thought, action, observation. A policy chooses each action, and the actor carries it out."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from urllib.parse import urlsplit

from loguru import logger

from scraper_agent.extract.describe import describe_locator
from scraper_agent.extract.locate import find
from scraper_agent.fetch import waiting
from scraper_agent.fetch.actions import press, scroll_through
from scraper_agent.fetch.errors import ActionFailed, Blocked, Gone
from scraper_agent.fetch.fetcher import Fetcher
from scraper_agent.fetch.tab import Tab
from scraper_agent.fetch.waiting import settled_page, wait_for_change
from scraper_agent.heal.corrections import action_for
from scraper_agent.heal.policy import ActorState, Move, Observation, Policy
from scraper_agent.heal.proof import prove, prove_link
from scraper_agent.heal.route import steps_of, taken_steps
from scraper_agent.heal.task import RepairTask
from scraper_agent.heal.validation import validate
from scraper_agent.page.matches import BadSelector
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import Locator, Step
from scraper_agent.printable import counted
from scraper_agent.reflection import Reflection
from scraper_agent.trial import Action, Trial, Turn
from scraper_agent.verify.candidate import Candidate, Search
from scraper_agent.verify.checks.route import check_route
from scraper_agent.verify.verdict import Doubt, Verdict, no_records

SHORTEST_WAIT = 1.0


async def act(fetcher: Fetcher, task: RepairTask, policy: Policy, trial: Trial, earlier: Sequence[Trial] = ()) -> None:
    """Runs the trial in a fresh context, in at most `limits.steps` steps, and fills it in. Raises FetchError."""
    reflections: list[Reflection] = [each.reflection for each in (*earlier, trial) if each.reflection]
    dead_ends = [control for each in earlier for control in each.dead_ends]
    failed = [action for each in earlier if each.address is None for action in each.taken]
    trial.turns, trial.dead_ends, trial.plan = [], [], None
    trial.address = (trial.reflection.correction.address if trial.reflection else "") or None
    task = task.at(trial.address) if trial.address else task
    async with fetcher.open(task.request) as tab:
        state = ActorState(task, reflections, dead_ends, failed, turns=trial.turns)
        await _Actor(fetcher, tab, state, trial).run(policy)


class _Actor:
    def __init__(self, fetcher: Fetcher, tab: Tab, state: ActorState, trial: Trial) -> None:
        self.fetcher, self.tab, self.state, self.trial = fetcher, tab, state, trial
        self.task = state.task
        state.screenshot = partial(fetcher.tabs.screenshot, tab)
        self._tried: Observation | None = None
        self._hit_dead_end = False

    async def run(self, policy: Policy) -> None:
        first = await self._observe(None, await settled_page(self.tab))
        if (reflection := self.trial.reflection) and self.trial.address:
            thought = f"The reflection says: {reflection.correction}"
            self.state.turns.append(Turn(thought, action_for(reflection.correction), _describe_search(first.search)))
        while self.state.steps_left and not self._hit_dead_end:
            move = await policy.decide(self.state)
            observation = await self._carry_out(move)
            self.state.turns.append(Turn(move.thought, move.action, observation))
            logger.debug("Trial {}, step {}: {}", self.trial.number, len(self.state.turns), move.action.verb)
            if move.action.verb in ("finish", "give_up"):
                break
        await self._finish_trial()
        self.trial.taken = [seen.action for seen in self.state.observations if seen.action and seen.worked]
        if reflection:
            self.trial.reflection = reflection.with_result(*validate(self.trial, self.state.observations))

    async def _carry_out(self, move: Move) -> str:
        action = move.action
        if action.verb in ("finish", "give_up"):
            return "The trial ends."
        if action.verb == "try_plan":
            return await self._try_plan(move)
        try:
            snapshot = await self._perform(action)
        except (ActionFailed, BadSelector) as failure:
            await self._observe(action, await self.tab.snapshot(), worked=False)
            return f"Failed: {failure}."
        except (Gone, Blocked) as error:
            signed_out = error.kind == "login" and self.task.target.login is not None
            if error.kind == "challenge" or signed_out or action.verb != "click" or action.element is None:
                raise
            self.trial.dead_ends.append(action.element)  # the page loaded, so only this control is at fault
            self._hit_dead_end = True
            return f"Failed: {error.message}. The trial ends."
        return _describe_search((await self._observe(action, snapshot)).search)

    async def _perform(self, action: Action) -> Snapshot:
        tab, before = self.tab, self.state.now.snapshot
        if action.verb == "wait":
            return await self._wait(before, waiting.SETTLE_TIMEOUT if action.text else waiting.LONG_SETTLE_TIMEOUT)
        before = await tab.snapshot()  # the search took a while, and the page may have been redrawn
        node = next(iter(find(before, action.element)), None) if action.element else None
        if node is None and (action.element or action.verb != "scroll"):
            raise ActionFailed(f"{describe_locator(action.element) if action.element else 'no element'} is not there")
        if action.verb == "scroll" or node is None:
            await scroll_through(tab, node)
        elif action.verb == "enter":  # a frame may load, and a component draw, only once it is in view
            await tab.scroll_to(node)
        elif action.verb == "click":
            await press(tab, node, action.purpose)
        elif not self.task.may_type(action.text):
            raise ActionFailed("only text that stands in the target may be typed or selected")
        else:
            await (tab.fill if action.verb == "fill" else tab.select)(node, action.text)
        return await settled_page(tab)

    async def _wait(self, snapshot: Snapshot, patience: float) -> Snapshot:
        """Searches whenever the page shows something new, until the data is there or nothing more can come."""
        deadline = time.monotonic() + patience
        while (left := deadline - time.monotonic()) > 0:
            settled = await wait_for_change(self.tab, snapshot, max(left, SHORTEST_WAIT))
            snapshot = self.task.known(settled.snapshot)
            if not settled.found or Observation(snapshot, await asyncio.to_thread(self.task.search, snapshot)).accepted:
                break
        return snapshot

    async def _observe(self, action: Action | None, snapshot: Snapshot, *, worked: bool = True) -> Observation:
        snapshot = self.task.known(snapshot)
        observation = Observation(snapshot, await asyncio.to_thread(self.task.search, snapshot), action, worked)
        self.state.observations.append(observation)
        self.trial.snapshot, self.trial.notes = snapshot, observation.search.notes
        return observation

    async def _try_plan(self, move: Move) -> str:
        """Replays the chosen candidate's plan in a fresh context, and records the result in the trial."""
        candidates = self.state.now.search.candidates
        chosen = move.reading or self.state.now.search.best
        if chosen is None:
            return "Failed: there is no candidate."
        chosen = replace(chosen, doubts=[*chosen.doubts, *filter(None, [move.doubt])])
        trial = self.trial
        trial.plan, trial.verdict, doubts = await prove(
            self.fetcher, self.task, self.state.observations, chosen, bool(move.doubt)
        )
        doubts = doubts + await self._route_doubts(trial.plan.steps, chosen)
        chosen.doubts += [doubt for doubt in doubts if doubt not in chosen.doubts]
        trial.candidates = [chosen, *(other for other in candidates if other.template != chosen.template)]
        trial.conclusive, self._tried = bool(move.doubt), self.state.now
        if not trial.verdict.passed:
            return f"Replayed in a fresh context, it fails: {trial.verdict.failures[0].observation}."
        return "Replayed in a fresh context, it passes" + (f", but: {chosen.doubts[0]}." if chosen.doubts else ".")

    async def _route_doubts(self, steps: Sequence[Step], chosen: Candidate) -> list[Doubt]:
        task, snapshot = self.task, self.state.now.snapshot
        taken = taken_steps(self.state.observations, steps)
        doubts = check_route(task, steps, taken, chosen, snapshot, task.list_names, task.synonyms)
        correction = self.trial.reflection.correction if self.trial.reflection else None
        if correction and correction.follows_link and self.trial.verdict.passed:
            doubts += await prove_link(self.fetcher, task, correction, snapshot, chosen)
        return doubts

    async def _finish_trial(self) -> None:
        trial, now = self.trial, self.state.now
        if trial.plan is None or now is not self._tried:
            trial.candidates, trial.plan = now.search.candidates, None
            trial.verdict = _failure_verdict(now.search, out_of_steps=not self.state.steps_left)
        trial.dead_ends += [] if trial.passes_checks else self._ineffective_controls()
        left_at = None if trial.passes_checks else self._left_page_at()
        trial.steps = None if trial.plan and left_at is None else steps_of(self.state.observations[:left_at])
        if left_at is not None:
            self._rewind(left_at)
            return
        self.task.request.raise_for_errors(now.snapshot, has_data=trial.passes_checks)
        trial.screenshot = None if self._hit_dead_end else await self.fetcher.tabs.screenshot(self.tab)

    def _ineffective_controls(self) -> list[Locator]:
        """The controls whose click changed nothing at all."""
        unchanged = (
            observation
            for before, observation in pairwise(self.state.observations)
            if observation.pressed and observation.snapshot is before.snapshot
        )
        return [
            observation.action.element for observation in unchanged if observation.action and observation.action.element
        ]

    def _left_page_at(self) -> int | None:
        """The index of the first observation in which a click that should reveal data opened another page."""
        for index, (before, observation) in enumerate(pairwise(self.state.observations), 1):
            revealing = (
                observation.pressed and observation.action is not None and observation.action.purpose == "reveal"
            )
            if revealing and urlsplit(before.snapshot.url)[:3] != urlsplit(observation.snapshot.url)[:3]:
                return index
        return None

    def _rewind(self, left_at: int) -> None:
        """Resets the trial to the page before that click, so that the next reflection is about the target's page."""
        action, before = self.state.observations[left_at].action, self.state.observations[left_at - 1]
        self.trial.dead_ends += [action.element] if action and action.element else []
        self.trial.snapshot, self.trial.candidates, self.trial.plan = before.snapshot, before.search.candidates, None


def _describe_search(search: Search) -> str:
    best = search.best
    if best is None:
        return "No candidate for the data." + "".join(f" {note.rstrip('.')}." for note in search.notes[:1])
    found = f"The best candidate reads {counted(len(best.extraction.rows), 'record')}"
    if not best.verdict.passed:
        return f"{found}, but fails: {best.verdict.failures[0].observation}."
    return (
        f"{found}, but is unproven: {best.doubts[0].message.rstrip('.')}." if best.doubts else f"{found}, and passes."
    )


def _failure_verdict(search: Search, *, out_of_steps: bool) -> Verdict:
    if search.best is not None and not search.best.verdict.passed:
        return search.best.verdict
    if search.best is not None:
        why = "The steps ran out before" if out_of_steps else "The trial ended before"
        return Verdict([no_records(f"{why} a plan was proven")])
    return Verdict([no_records("Nothing on the page fits the wanted records", search.notes)])
