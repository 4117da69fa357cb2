"""Memory in the loop: a lesson shapes the first trial, and each repair leaves one."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from scraper_agent.deliver.usage import Account
from scraper_agent.heal.memory.from_trial import lesson_from, moves
from scraper_agent.heal.memory.lesson import Lesson
from scraper_agent.heal.memory.lesson_store import Book
from scraper_agent.heal.memory.relevance import most_relevant, recalled
from scraper_agent.heal.policy import Move, Policy, Situation
from scraper_agent.heal.reflector import Reflector
from scraper_agent.heal.task import Quest
from scraper_agent.heal.tie_break import decided
from scraper_agent.induce.picks import Question, Reading
from scraper_agent.reflection import Reflection
from scraper_agent.trial import Action, Trial


@dataclass
class Memory:
    """A policy and a reflector, each wrapped around the built-in one."""

    book: Book
    account: Account
    policy: Policy
    reflector: Reflector
    _cited: dict[str, Lesson] = field(default_factory=dict)
    _drawn: list[Lesson] = field(default_factory=list)
    _contradicted: list[Lesson] = field(default_factory=list)

    async def reflect(self, quest: Quest, trials: Sequence[Trial]) -> Reflection | None:
        own = await self.reflector.reflect(quest, trials)
        if own is None or len(trials) > 1:
            return own
        lessons = self.book.concerning(quest.target.name, quest.url)
        for key in sorted(self.book.unreadable):
            self.account.warn(f"Lesson {key} is damaged, or from a newer scraper-agent. It was left as it is, unused.")
        lesson = await asyncio.to_thread(most_relevant, lessons, quest, trials[0], own) if lessons else None
        if lesson is None:
            return own
        self._cited[lesson.id] = lesson
        return recalled(lesson, quest, trials[0], own)

    async def decide(self, situation: Situation) -> Move:
        own = await self.policy.decide(situation)
        lesson = self._cited.get(situation.reflections[-1].lesson or "") if situation.reflections else None
        unsure = own.action.verb == "try_plan" and not own.doubt and not situation.now.trusted
        if not unsure or lesson is None or lesson.state != "validated":
            return own
        settled = await decided(situation.quest, situation.now, partial(_as_before, lesson, situation.quest))
        if settled is None:
            return own
        return Move(f"Lesson {lesson.id} says which of the tied readings is right.", Action("try_plan"), settled)

    def note(self, quest: Quest, trials: Sequence[Trial]) -> None:
        """After each trial. What it teaches is a hypothesis until the whole run has verified."""
        name, trial = quest.target.name, trials[-1]
        cited = self._cited.get(trials[1].reflection.lesson or "") if trials[1].reflection else None
        if cited and trial is trials[1] and not trial.plausible:
            self.book.miss(cited, name)
        lesson = lesson_from(quest, trials, self.account) if trial.plausible else None
        if lesson is None:
            return
        self.book.suppose(lesson)
        if trial.trusted:
            self._drawn.append(lesson)
            # It failed the very target that taught it, and something else worked.
            if cited and not trials[1].plausible and any(source.target == name for source in cited.sources):
                self._contradicted.append(cited)

    def confirm(self) -> None:
        for lesson in self._contradicted:
            self.book.retire(lesson)
        for lesson in {lesson.id: lesson for lesson in self._drawn}.values():
            self.book.validate(lesson)
        self._drawn, self._contradicted = [], []


async def _as_before(lesson: Lesson, quest: Quest, question: Question) -> Reading | None:
    """The reading to which a verified repair moved the same rule."""

    def is_remembered(reading: Reading) -> bool:
        moved = moves(quest.template, reading.candidate.template).items()
        return any(old.startswith(f"{question.subject}: ") and lesson.moves.get(old) == new for old, new in moved)

    remembered = [reading for reading in question.readings if reading.supported and is_remembered(reading)]
    return remembered[0] if len(remembered) == 1 else None
