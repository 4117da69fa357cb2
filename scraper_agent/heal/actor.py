"""The ReAct actor: thought, action, observation, in a fresh context. A policy chooses; this carries out."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from loguru import logger

from scraper_agent.crawl.replay import press
from scraper_agent.extract.describe import describe_locator
from scraper_agent.extract.locate import find
from scraper_agent.fetch import fetcher as waiting
from scraper_agent.fetch.errors import ActionFailed, Blocked, Gone
from scraper_agent.fetch.fetcher import Site, appearance, scroll_through
from scraper_agent.fetch.triage import triage
from scraper_agent.heal.evidence import counted
from scraper_agent.heal.policy import Look, Move, Policy, Situation
from scraper_agent.heal.proof import prove
from scraper_agent.heal.task import Quest
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.tree import BadSelector
from scraper_agent.plan import Locator
from scraper_agent.reflection import Reflection
from scraper_agent.trial import Action, Trial, Turn
from scraper_agent.verify.candidate import Search
from scraper_agent.verify.checks.route import route_doubts
from scraper_agent.verify.verdict import Finding, Verdict

if TYPE_CHECKING:
    from scraper_agent.fetch.tab import Tab

SHORTEST_WAIT = 1.0


async def act(site: Site, quest: Quest, policy: Policy, trial: Trial, earlier: Sequence[Trial] = ()) -> None:
    """Fills in the trial, in at most `limits.steps` steps. Raises Trouble."""
    reflections: list[Reflection] = [each.reflection for each in (*earlier, trial) if each.reflection]
    dead_ends = [control for each in earlier for control in each.dead_ends]
    trial.turns, trial.dead_ends, trial.plan = [], [], None
    async with site.visit(quest.address) as tab:
        await _Actor(site, tab, Situation(quest, reflections, dead_ends, turns=trial.turns), trial).run(policy)


class _Actor:
    def __init__(self, site: Site, tab: Tab, situation: Situation, trial: Trial) -> None:
        self.site, self.tab, self.situation, self.trial = site, tab, situation, trial
        self.quest = situation.quest
        self._tried: Look | None = None
        self._lost = False

    async def run(self, policy: Policy) -> None:
        await self._look(None, (await self.tab.settle(appearance, waiting.PATIENCE)).snapshot)
        while self.situation.steps_left and not self._lost:
            move = await policy.decide(self.situation)
            observation = await self._carry_out(move)
            self.situation.turns.append(Turn(move.thought, move.action, observation))
            logger.debug("Trial {}, step {}: {}", self.trial.number, len(self.situation.turns), move.action.verb)
            if move.action.verb in ("finish", "give_up"):
                break
        await self._wind_up()

    async def _carry_out(self, move: Move) -> str:
        action = move.action
        if action.verb in ("finish", "give_up"):
            return "The trial ends."
        if action.verb == "try_plan":
            return await self._try(move)
        try:
            snapshot = await self._perform(action)
        except (ActionFailed, BadSelector) as failure:
            await self._look(action, await self.tab.snapshot(), worked=False)
            return f"Failed: {failure}."
        except (Gone, Blocked) as trouble:
            signed_out = trouble.kind == "login" and self.quest.target.login is not None
            if trouble.kind == "challenge" or signed_out or action.verb != "click" or action.element is None:
                raise
            self.trial.dead_ends.append(action.element)  # the page was there: it is this control that leads nowhere
            self._lost = True
            return f"Failed: {trouble.message}. The trial ends."
        return _described((await self._look(action, snapshot)).search)

    async def _perform(self, action: Action) -> Snapshot:
        tab, before = self.tab, self.situation.now.snapshot
        if action.verb == "wait":
            return await self._wait(before, waiting.PATIENCE if action.text else waiting.LONG_PATIENCE)
        if action.verb != "inspect":
            before = await tab.snapshot()  # the search took a while, and the page may have been redrawn
        node = next(iter(find(before, action.element)), None) if action.element else None
        if node is None and (action.element or action.verb not in ("inspect", "scroll")):
            raise ActionFailed(f"{describe_locator(action.element) if action.element else 'no element'} is not there")
        if action.verb in ("inspect", "enter"):  # a snapshot already holds every frame and shadow root
            return self.situation.now.snapshot
        if action.verb == "scroll" or node is None:
            await scroll_through(tab, node)
        elif action.verb == "click":
            await press(tab, node, action.purpose)
        elif not self.quest.may_type(action.text):
            raise ActionFailed("only text that stands in the target may be typed or selected")
        else:
            await (tab.fill if action.verb == "fill" else tab.select)(node, action.text)
        return (await tab.settle(appearance, waiting.PATIENCE)).snapshot

    async def _wait(self, snapshot: Snapshot, patience: float) -> Snapshot:
        """Searches whenever the page shows something new, until the data is there or nothing more can come."""
        deadline = time.monotonic() + patience
        while (left := deadline - time.monotonic()) > 0:
            settled = await self.tab.settle(partial(_news, appearance(snapshot)), max(left, SHORTEST_WAIT))
            snapshot = self.quest.known(settled.snapshot)
            if not settled.found or Look(snapshot, await asyncio.to_thread(self.quest.search, snapshot)).trusted:
                break
        return snapshot

    async def _look(self, action: Action | None, snapshot: Snapshot, *, worked: bool = True) -> Look:
        snapshot = self.quest.known(snapshot)
        look = Look(snapshot, await asyncio.to_thread(self.quest.search, snapshot), action, worked)
        self.situation.looks.append(look)
        self.trial.snapshot, self.trial.notes = snapshot, look.search.notes
        return look

    async def _try(self, move: Move) -> str:
        candidates = self.situation.now.search.candidates
        chosen = move.reading or self.situation.now.search.best
        if chosen is None:
            return "Failed: there is no candidate."
        chosen = replace(chosen, doubts=[*chosen.doubts, *filter(None, [move.doubt])])
        trial = self.trial
        trial.plan, trial.verdict, doubts = await prove(
            self.site, self.quest, self.situation.looks, chosen, bool(move.doubt)
        )
        doubts = doubts + route_doubts(self.quest, self.situation.looks, trial.plan.steps, chosen.extraction.records)
        chosen.doubts += [doubt for doubt in doubts if doubt not in chosen.doubts]
        trial.candidates = [chosen, *(other for other in candidates if other.template != chosen.template)]
        trial.conclusive, self._tried = bool(move.doubt), self.situation.now
        if not trial.verdict.passed:
            return f"Replayed in a fresh context, it fails: {trial.verdict.failures[0].observation}."
        return "Replayed in a fresh context, it passes" + (f", but: {chosen.doubts[0]}." if chosen.doubts else ".")

    async def _wind_up(self) -> None:
        trial, now = self.trial, self.situation.now
        if trial.plan is None or now is not self._tried:
            trial.candidates, trial.plan = now.search.candidates, None
            trial.verdict = _why_not(now.search, out_of_steps=not self.situation.steps_left)
        trial.dead_ends += [] if trial.plausible else self._idle_controls()
        strayed = None if trial.plausible else self._straying()
        if strayed is not None:
            self._come_back(strayed)
            return
        trouble = triage(now.snapshot, has_data=trial.plausible)
        if trouble and not (trouble.request and self.quest.excuse_requests):
            raise trouble
        trial.screenshot = None if self._lost else await self.site.picture(self.tab)

    def _idle_controls(self) -> list[Locator]:
        """Those whose click changed nothing at all."""
        idle = (
            look for before, look in pairwise(self.situation.looks) if look.pressed and look.snapshot is before.snapshot
        )
        return [look.action.element for look in idle if look.action and look.action.element]

    def _straying(self) -> int | None:
        """The first look for which a control that was to reveal something opened another page."""
        for index, (before, look) in enumerate(pairwise(self.situation.looks), 1):
            revealing = look.pressed and look.action is not None and look.action.purpose == "reveal"
            if revealing and urlsplit(before.snapshot.url)[:3] != urlsplit(look.snapshot.url)[:3]:
                return index
        return None

    def _come_back(self, strayed: int) -> None:
        """The next reflection is about the target's page, not about wherever a guess led."""
        action, before = self.situation.looks[strayed].action, self.situation.looks[strayed - 1]
        self.trial.dead_ends += [action.element] if action and action.element else []
        self.trial.snapshot, self.trial.candidates, self.trial.plan = before.snapshot, before.search.candidates, None


def _news(seen: int, snapshot: Snapshot) -> int | None:
    return None if (now := appearance(snapshot)) == seen else now


def _described(search: Search) -> str:
    best = search.best
    if best is None:
        return "No candidate for the data." + "".join(f" {note.rstrip('.')}." for note in search.notes[:1])
    found = f"The best candidate reads {counted(len(best.extraction.rows), 'record')}"
    if not best.verdict.passed:
        return f"{found}, but fails: {best.verdict.failures[0].observation}."
    return f"{found}, but is unproven: {best.doubts[0].rstrip('.')}." if best.doubts else f"{found}, and passes."


def _why_not(search: Search, *, out_of_steps: bool) -> Verdict:
    if search.best is not None and not search.best.verdict.passed:
        return search.best.verdict
    if search.best is not None:
        why = "The steps ran out before" if out_of_steps else "The trial ended before"
        return Verdict([Finding("no_records", f"{why} a plan was proven")])
    return Verdict([Finding("no_records", "Nothing on the page fits the wanted records", evidence=tuple(search.notes))])
