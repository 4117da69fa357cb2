"""The model as a reader. It reads the page blind, takes an exam, and reviews the reading that would be published."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from scraper_agent.heal.model import prompt_parts
from scraper_agent.heal.model.answers import Review
from scraper_agent.heal.model.budget import estimate_tokens
from scraper_agent.heal.model.exam import Exam, is_quotable
from scraper_agent.heal.model.outline import lines_within, quoted
from scraper_agent.heal.model.quoted_candidate import quoted_candidate
from scraper_agent.heal.model.reading import PageQuestion
from scraper_agent.heal.model.session import ModelSession
from scraper_agent.heal.policy import Observation
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.printable import counted
from scraper_agent.target.shape import Field, Record
from scraper_agent.verify.candidate import Candidate
from scraper_agent.verify.checks.examples import is_given
from scraper_agent.verify.checks.picks import critic_doubt
from scraper_agent.verify.task import PageTask

REVIEW_TOKENS = 1500
"""A review needs only the lines around the values."""


@dataclass(frozen=True)
class ReaderResult:
    """What came of showing a model one page."""

    candidate: Candidate | None = None
    """It passes the checks, and may still have doubts."""
    absent: Sequence[str] = ()
    """The required fields that the model says are not on the page."""
    has_answered: bool = True


class ModelReader:
    """A quote is only ever an example. The values come from a plan that is induced from it, and pass the gate."""

    def __init__(self, session: ModelSession, exam: Exam) -> None:
        self._session, self._exam = session, exam

    async def read(self, task: PageTask, observation: Observation, image: bytes | None = None) -> ReaderResult:
        snapshot, best, session = observation.snapshot, observation.search.best, self._session
        if not (fields := _in_question(task, best)):
            return ReaderResult(has_answered=False)
        question = await PageQuestion.about(session, task, snapshot, fields)
        records = await question.ask(session, prompt_parts.last_good_record(task, fields), image)
        if records is None:
            return ReaderResult(has_answered=False)
        found = {quote.field for quotes in records for quote in quotes}
        absent = [field.name for field in fields if field.required and field not in found]
        if absent or (task.is_list and not records):
            return ReaderResult(absent=absent or [field.name for field in fields])
        candidate = await asyncio.to_thread(quoted_candidate, task, snapshot, best, fields, records)
        if candidate is None or not candidate.accepted:
            return ReaderResult(candidate)
        if not await self._exam.trusts(task, _vouched_for(fields, best, candidate)):
            if session.available:
                session.stats.warn("The model's reading was not used: it misread a page whose answer is known.")
            return ReaderResult()
        objection = await self._objection(question, candidate, snapshot)
        return ReaderResult(replace(candidate, doubts=[critic_doubt(objection)]) if objection else candidate)

    async def _objection(self, question: PageQuestion, candidate: Candidate, snapshot: Snapshot) -> str | None:
        """A plan may read more, or other records, than were quoted. So the model sees what it does read."""
        task, redactor, rows = question.task, self._session.stats.redactor, candidate.extraction.rows
        numbers = sorted({0, 1, len(rows) // 2, len(rows) - 1} & {*range(len(rows))})
        places = [[found[0][0], found[-1][0]] for n in numbers for found in rows[n].found.values() if found]
        page = replace(question.page, likely=places, links=False, images=False)
        is_old = candidate.template == task.template
        before = prompt_parts.last_good_record(task, task.target.shape.fields)

        def described(number: int, field: Field) -> str:
            value, found = field.of(rows[number].record), rows[number].found.get(field.name)
            line = page.number_of(found[0][0]) if found else None
            shown = _in_short(redactor.row(rows[number], snapshot).record, field) if is_given(value) else "none"
            return f"{f'Record {number + 1}, ' * task.is_list}{field.name}: {shown}{f' (line {line})' if line else ''}"

        def parts(tokens: int) -> dict[str, str]:
            wanted = prompt_parts.wanted(task, tokens // 5)
            text = page.render(min(REVIEW_TOKENS, tokens // 2))
            head = f"The {'old plan still' if is_old else 'new plan'} reads {counted(len(rows), 'record')}:"
            values = (described(number, field) for number in numbers for field in task.target.shape.fields)
            reading = "\n".join([head, *lines_within(values, tokens - estimate_tokens(wanted + before + text + head))])
            return {
                "wanted": wanted,
                "before": before,
                "page": text,
                "reading": reading,
                "yes": "keep" if is_old else "accept",
            }

        answer = await self._session.ask("review", parts, Review, lambda answer: answer)
        if answer is None:
            return "the model read the page, but did not confirm the plan that came of it"
        return None if answer.verdict in ("accept", "keep") else f"the model rejects it: {quoted(answer.thought, 300)}"


def _in_question(task: PageTask, best: Candidate | None) -> list[Field]:
    """Only the fields that the search is unsure of, unless it takes them all to find a list. Never a user's example."""
    fields = [field for field in task.target.shape.fields if is_quotable(field)]
    if task.is_taught:
        shown = [field for field in fields if any(is_given(field.of(one)) for one in task.target.examples)]
        return [] if task.is_list or best is None else [field for field in _unsure(fields, best) if field not in shown]
    return fields if task.is_list or best is None else _unsure(fields, best) or fields * (not best.verdict.passed)


def _unsure(fields: Sequence[Field], best: Candidate) -> list[Field]:
    """Those with a doubt or a failure. If there are any, also those that nothing ties to the verified runs."""
    named = {doubt.field for doubt in best.doubts} | {finding.field for finding in best.verdict.failures}
    named |= {field.name for field in fields if field.required and field.name not in best.template.fields}
    if best.extraction.rows and not named.isdisjoint(field.name for field in fields):
        named |= {choice.field for choice in best.choices if choice.winner and choice.winner.support <= {"name"}}
    return [field for field in fields if field.name in named]


def _vouched_for(fields: Sequence[Field], best: Candidate | None, candidate: Candidate) -> list[Field]:
    """The fields that rest on the model's word: the search was unsure of them, or read them otherwise."""
    if best is None:
        return list(fields)
    unsure, before, now = _unsure(fields, best), best.extraction.records, candidate.extraction.records
    return [field for field in fields if field in unsure or list(map(field.of, before)) != list(map(field.of, now))]


def _in_short(record: Record, field: Field) -> str:
    value = field.of(record)
    if isinstance(value, list) and len(value) > 4:
        return f'{len(value)} items, from "{quoted(str(value[0]), 60)}" to "{quoted(str(value[-1]), 60)}"'
    texts = [str(one) for one in (value if isinstance(value, list) else [value])]
    return ", ".join(f'"{quoted(_ends(text), 160)}"' for text in texts)


def _ends(text: str) -> str:
    return text if len(text) < 160 else f"{text[:90]} … {text[-60:]}"
