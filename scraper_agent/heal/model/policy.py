"""Who decides: the built-in policy first, and the model where that is stuck or in doubt."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from scraper_agent.heal.diagnosis import diagnoses
from scraper_agent.heal.model.judge import ModelJudge
from scraper_agent.heal.model.navigator import Navigator
from scraper_agent.heal.policy import ActorState, Move, Policy
from scraper_agent.heal.reflector import Reflector
from scraper_agent.heal.task import RepairTask
from scraper_agent.reflection import Reflection
from scraper_agent.trial import Action, Trial, Verb

GUESSES: tuple[Verb, ...] = ("scroll", "wait")


@dataclass(frozen=True)
class ModelPolicy:
    builtin: Policy
    navigator: Navigator
    judge: ModelJudge

    async def decide(self, state: ActorState) -> Move:
        own = await self.builtin.decide(state)
        if not state.reflections:
            return own
        if own.rivals:
            return await self._with_opinion(state, own)
        led = state.reflections[-1].author == "model"
        last = len(state.reflections) >= state.task.target.limits.trials
        verb, now = own.action.verb, state.now
        unsure = verb == "try_plan" and not now.accepted and own.reading is None and not own.doubt
        if not (unsure or verb == "give_up" or (led and own.is_guess)):
            return own
        settled = await self.judge.settle(state.task, now) if unsure else None
        if settled is not None and settled.accepted:
            return Move("The model broke a near tie between readings.", Action("try_plan"), settled)
        if (led or last) and state.steps_left > 1:
            if move := (_guess(state) if last and not led else None) or await self.navigator.step(state):
                return move
            if verb == "give_up":
                settled = await self.judge.settle(state.task, now)
        return Move("The model picked among the readings.", Action("try_plan"), settled) if settled else own

    async def _with_opinion(self, state: ActorState, own: Move) -> Move:
        """Only the target can say which of two like tabs it means, so the model's view goes into the report."""
        label = await self.judge.choose_label(state.task, own.rivals)
        if label is None or own.doubt is None:
            return own
        return replace(own, doubt=replace(own.doubt, message=f'{own.doubt}. The model would take "{label}"'))


def _guess(state: ActorState) -> Move | None:
    """A built-in guess whose trial went to the model. It is made all the same, so a poor model loses no repair."""
    tried = {reflection.correction.kind for reflection in state.reflections}
    made = [turn.action for turn in state.turns]
    if state.now.plausible or all(reflection.author != "model" for reflection in state.reflections):
        return None
    untried = (Action(verb) for verb in GUESSES if verb not in tried and Action(verb) not in made)
    return next((Move("This is the last trial, and this has not been tried.", action) for action in untried), None)


@dataclass(frozen=True)
class ModelReflector:
    builtin: Reflector
    navigator: Navigator

    async def reflect(self, task: RepairTask, trials: Sequence[Trial]) -> Reflection | None:
        own = await self.builtin.reflect(task, trials)
        if own is not None and await asyncio.to_thread(_goes_first, task, trials, own):
            return own
        return await self.navigator.reflect(task, trials) or own


def _goes_first(task: RepairTask, trials: Sequence[Trial], own: Reflection) -> bool:
    """The built-in reflector has the first trial, the last if the model had one, and any that the page signals."""
    led = any(trial.reflection and trial.reflection.author == "model" for trial in trials)
    if len(trials) == 1 or own.lesson or (led and len(trials) == task.target.limits.trials):
        return True
    found = diagnoses(trials[-1].snapshot, task) if trials[-1].snapshot else []
    pressed = {turn.action.element for trial in trials for turn in trial.turns if turn.action.verb == "click"}
    return own.correction.element not in pressed and any(
        one.signed and one.correction == own.correction for one in found
    )
