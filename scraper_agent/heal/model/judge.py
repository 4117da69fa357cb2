"""The model as a judge of what a search could not decide: it reads the page, or else picks among numbered options."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from weakref import WeakKeyDictionary

from scraper_agent.heal.model import prompt_parts
from scraper_agent.heal.model.answers import Pick
from scraper_agent.heal.model.errors import BadReply
from scraper_agent.heal.model.exam import Exam
from scraper_agent.heal.model.outline import quoted
from scraper_agent.heal.model.reader import ModelReader, ReaderResult
from scraper_agent.heal.model.session import ModelSession
from scraper_agent.heal.policy import Observation, TakeScreenshot
from scraper_agent.heal.task import RepairTask
from scraper_agent.heal.tie_break import break_ties
from scraper_agent.induce.picks import PickOption, Question
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import plain
from scraper_agent.printable import counted
from scraper_agent.verify.candidate import Candidate
from scraper_agent.verify.verdict import RECORDS


class ModelJudge:
    """Asks the model about a page, or to choose between a few candidates or tabs."""

    def __init__(self, session: ModelSession, last_good: Callable[[], Snapshot | None] = lambda: None) -> None:
        self._session, self._stats = session, session.stats
        self._reader = ModelReader(session, Exam(session, last_good))
        self._settled = WeakKeyDictionary[Snapshot, ReaderResult]()

    async def settle(
        self, task: RepairTask, observation: Observation, screenshot: TakeScreenshot | None = None
    ) -> ReaderResult:
        """The model is asked once about each snapshot. One that cannot point at lines may still break a near tie."""
        snapshot, settings = observation.snapshot, task.target.model
        if snapshot not in self._settled and self._session.available:
            image = await screenshot() if screenshot and settings and settings.screenshot else None
            result = await self._reader.read(task, observation, image)
            if not result.has_answered:
                self._stats.redactor.note_redacted_text(snapshot)
                picked = await break_ties(task, observation, partial(self._choose, task, snapshot))
                result = replace(result, candidate=picked)
            self._settled[snapshot] = result
        return self._settled.get(snapshot, ReaderResult(has_answered=False))

    async def choose_label(self, task: RepairTask, labels: Sequence[str]) -> str | None:
        """The tab that the model takes the goal to mean."""
        options = [(quoted(label, 60), "a tab") for label in labels]
        index = await self._consistent_pick(task, "the tab that holds the wanted data", options)
        return None if index is None else labels[index]

    async def _choose(self, task: RepairTask, snapshot: Snapshot, question: Question) -> PickOption | None:
        options = [
            self._describe_option(snapshot, question.subject, reading.candidate) for reading in question.readings
        ]
        subject = "the wanted list" if question.subject == RECORDS else f"the {question.subject}"
        index = await self._consistent_pick(task, subject, options)
        return None if index is None else question.readings[index]

    async def _consistent_pick(self, task: RepairTask, subject: str, options: list[tuple[str, str]]) -> int | None:
        """The index of the model's pick.

        Models favour a position, so it must pick the same with the options reversed.
        """
        first = await self._pick(task, subject, options)
        if first is None or len(options) == 1:
            return first
        return first if await self._pick(task, subject, options[::-1]) == len(options) - 1 - first else None

    async def _pick(self, task: RepairTask, subject: str, options: list[tuple[str, str]]) -> int | None:
        def parts(tokens: int) -> dict[str, str]:
            lines = (f'Option {number}: "{value}" {where}' for number, (value, where) in enumerate(options, 1))
            return {"wanted": prompt_parts.wanted(task, tokens // 4), "options": "\n".join(lines), "subject": subject}

        def accept(answer: Pick) -> int | None:
            if answer.option is None:
                return None
            if not 1 <= answer.option <= len(options):
                raise BadReply("it picks an option that does not exist")
            if not _is_quote(answer.quote, options[answer.option - 1][0]):
                raise BadReply("its quote is not the value of the option that it picks")
            return answer.option - 1

        return await self._session.ask("pick", parts, Pick, accept)

    def _describe_option(self, snapshot: Snapshot, subject: str, candidate: Candidate) -> tuple[str, str]:
        """An option's value, and a description of where it is on the page."""
        rows, redactor = candidate.extraction.rows, self._stats.redactor
        if subject != RECORDS:
            seen = (value for row in rows for value in prompt_parts.field_values(row, snapshot, redactor))
            return next(((text, where) for name, text, where in seen if name == subject), ("", ""))
        first = ", ".join(text for row in rows[:1] for _, text, _ in prompt_parts.field_values(row, snapshot, redactor))
        title = prompt_parts.heading_above(rows[0], snapshot, redactor) if rows else ""
        return quoted(first, 60), f'is the first of {counted(len(rows), "record")} under the heading "{title}"'


def _is_quote(quote: str, value: str) -> bool:
    """Whether the quote matches the option's value, which shows that the pick is not random. It is never data."""
    said, shown = plain(quote), plain(value)
    return bool(shown) and (said == shown or (len(shown) > 20 and said.startswith(shown[:20])))
