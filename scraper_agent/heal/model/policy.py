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
from scraper_agent.trial import Action, Trial


@dataclass(frozen=True)
class ModelPolicy:
    """Follows the built-in policy, and asks the model when that would give up or its candidate is in doubt.

    In a trial that starts from the model's reflection, the model also replaces the built-in policy's guesses.
    """

    builtin: Policy
    navigator: Navigator
    judge: ModelJudge

    async def decide(self, state: ActorState) -> Move:
        default = await self.builtin.decide(state)
        if not state.reflections:
            return default
        if default.rivals:
            return await self._with_opinion(state, default)
        model_led = state.reflections[-1].author == "model"
        last = len(state.reflections) >= state.task.target.limits.trials
        verb, now = default.action.verb, state.now
        unsure = verb == "try_plan" and not now.accepted and default.reading is None and not default.doubt
        if not (unsure or verb == "give_up" or (model_led and default.is_guess)):
            return default
        read = await self.judge.settle(state.task, now, state.screenshot)
        if read.candidate is not None and read.candidate.accepted:
            return Move("The model has read the page, and the checks agree.", Action("try_plan"), read.candidate)
        if (model_led or last) and state.steps_left > 1 and (move := await self.navigator.step(state)):
            return move
        if read.candidate is not None:
            return Move("The model has read the page, but doubts remain.", Action("try_plan"), read.candidate)
        absent = f" The model does not see {', '.join(read.absent)} on the page." if read.absent else ""
        return replace(default, thought=default.thought + absent)

    async def _with_opinion(self, state: ActorState, default: Move) -> Move:
        """Adds the model's choice of tab to the doubt, for the report. Only the target can say which tab it means."""
        label = await self.judge.choose_label(state.task, default.rivals)
        if label is None or default.doubt is None:
            return default
        return replace(
            default, doubt=replace(default.doubt, message=f'{default.doubt}. The model would take "{label}"')
        )


@dataclass(frozen=True)
class ModelReflector:
    """Uses the built-in reflection where `_builtin_goes_first` says so, and otherwise asks the model."""

    builtin: Reflector
    navigator: Navigator

    async def reflect(self, task: RepairTask, trials: Sequence[Trial]) -> Reflection | None:
        default = await self.builtin.reflect(task, trials)
        if default is not None and await asyncio.to_thread(_builtin_goes_first, task, trials, default):
            return default
        return await self.navigator.reflect(task, trials) or default


def _builtin_goes_first(task: RepairTask, trials: Sequence[Trial], default: Reflection) -> bool:
    """Whether to use the built-in reflection without asking the model.

    It is used for the first trial, for the last if the model has had one, if it comes from a lesson, and if the page
    shows a sign of its cause and its control has not been pressed yet.
    """
    model_led = any(trial.reflection and trial.reflection.author == "model" for trial in trials)
    if len(trials) == 1 or default.lesson or (model_led and len(trials) == task.target.limits.trials):
        return True
    found = diagnoses(trials[-1].snapshot, task) if trials[-1].snapshot else []
    pressed = {turn.action.element for trial in trials for turn in trial.turns if turn.action.verb == "click"}
    return default.correction.element not in pressed and any(
        one.indicated and one.correction == default.correction for one in found
    )
