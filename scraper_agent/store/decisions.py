"""What people have decided about a target: the plans that they rejected, and their answer to its latest run."""

from __future__ import annotations

from contextlib import suppress
from typing import Literal, NamedTuple

from pydantic import ValidationError

from scraper_agent.plan import Plan
from scraper_agent.store.notes import Notes

REJECTED, ANSWER = "rejected-plan", "answer"
AnswerKind = Literal["approved", "rejected", "dismissed"]


class Answer(NamedTuple):
    """What a person did about one run. It counts for as long as that run is the target's latest."""

    kind: AnswerKind
    run_id: str | None


class Decisions:
    """Hold a target's lock to change them."""

    def __init__(self, notes: Notes) -> None:
        self._notes = notes

    def reject(self, name: str, plan: Plan) -> None:
        self._notes.put(REJECTED, name, plan.digest(), plan.as_json())

    def accept(self, name: str, plan: Plan) -> None:
        self._notes.delete(REJECTED, name, plan.digest())

    def is_rejected(self, name: str, plan: Plan) -> bool:
        return self._notes.get(REJECTED, name, plan.digest()) is not None

    def rejected(self, name: str) -> list[Plan]:
        plans = []
        for note in self._notes.list(REJECTED, name):
            with suppress(ValidationError):  # a plan that this release cannot read is not one that it could find
                plans.append(Plan.model_validate(note.value))
        return plans

    def answer(self, name: str, kind: AnswerKind, run_id: str | None) -> None:
        self._notes.put(ANSWER, name, "", Answer(kind, run_id))

    def answers(self, name: str | None = None) -> dict[str, Answer]:
        """The latest answer for one target, or for each."""
        return {note.owner: Answer(*note.value) for note in self._notes.list(ANSWER, name)}
