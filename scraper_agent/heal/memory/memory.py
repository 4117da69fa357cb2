"""Using lessons in the loop: one may guide the first trial, and each repair leaves one."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from scraper_agent.deliver.stats import RunStats
from scraper_agent.heal.memory.from_trial import lesson_from, moves
from scraper_agent.heal.memory.lesson import Lesson
from scraper_agent.heal.memory.lesson_store import LessonStore
from scraper_agent.heal.memory.relevance import most_relevant, reflection_from_lesson
from scraper_agent.heal.policy import ActorState, Move, Policy
from scraper_agent.heal.reflector import Reflector
from scraper_agent.heal.task import RepairTask
from scraper_agent.heal.tie_break import break_ties
from scraper_agent.induce.picks import PickOption, Question
from scraper_agent.reflection import Reflection
from scraper_agent.trial import Action, Trial


@dataclass
class Memory:
    """Wraps a policy and a reflector so that they use lessons, and records new lessons."""

    lesson_store: LessonStore
    stats: RunStats
    policy: Policy
    reflector: Reflector
    _cited: dict[str, Lesson] = field(default_factory=dict)
    _learned: list[Lesson] = field(default_factory=list)
    _contradicted: list[Lesson] = field(default_factory=list)

    async def reflect(self, task: RepairTask, trials: Sequence[Trial]) -> Reflection | None:
        default = await self.reflector.reflect(task, trials)
        if default is None or len(trials) > 1:
            return default
        lessons = self.lesson_store.for_target(task.target.name, task.url)
        for key in sorted(self.lesson_store.unreadable):
            self.stats.warn(f"Lesson {key} is damaged, or from a newer scraper-agent. It was left as it is, unused.")
        lesson = await asyncio.to_thread(most_relevant, lessons, task, trials[0], default) if lessons else None
        if lesson is None:
            return default
        self._cited[lesson.id] = lesson
        return reflection_from_lesson(lesson, task, trials[0], default)

    async def decide(self, state: ActorState) -> Move:
        default = await self.policy.decide(state)
        lesson = self._cited.get(state.reflections[-1].lesson or "") if state.reflections else None
        unsure = default.action.verb == "try_plan" and not default.doubt and not state.now.accepted
        if not unsure or lesson is None or lesson.state != "validated":
            return default
        settled = await break_ties(state.task, state.now, partial(_pick_from_lesson, lesson, state.task))
        if settled is None:
            return default
        return Move(f"Lesson {lesson.id} says which of the tied readings is right.", Action("try_plan"), settled)

    def note(self, task: RepairTask, trials: Sequence[Trial]) -> None:
        """Records the outcome of the latest trial. Its lesson is a hypothesis until the whole run has verified."""
        name, trial = task.target.name, trials[-1]
        cited = self._cited.get(trials[1].reflection.lesson or "") if trials[1].reflection else None
        if cited and trial is trials[1] and not trial.passes_checks:
            self.lesson_store.miss(cited, name)
        lesson = lesson_from(task, trials, self.stats) if trial.passes_checks else None
        if lesson is None:
            return
        self.lesson_store.add_hypothesis(lesson)
        if trial.accepted:
            self._learned.append(lesson)
            # It failed the very target that taught it, and something else worked.
            if cited and not trials[1].passes_checks and any(source.target == name for source in cited.sources):
                self._contradicted.append(cited)

    def confirm(self) -> None:
        """Validates this run's lessons, and retires those that it contradicted. Call it once the run has verified."""
        for lesson in self._contradicted:
            self.lesson_store.retire(lesson)
        for lesson in {lesson.id: lesson for lesson in self._learned}.values():
            self.lesson_store.validate(lesson)
        self._learned, self._contradicted = [], []


async def _pick_from_lesson(lesson: Lesson, task: RepairTask, question: Question) -> PickOption | None:
    """The option that makes the same change of selector as the lesson, if exactly one does."""

    def is_remembered(reading: PickOption) -> bool:
        moved = moves(task.template, reading.candidate.template).items()
        return any(old.startswith(f"{question.subject}: ") and lesson.moves.get(old) == new for old, new in moved)

    remembered = [reading for reading in question.readings if reading.supported and is_remembered(reading)]
    return remembered[0] if len(remembered) == 1 else None
