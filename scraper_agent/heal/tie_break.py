"""Asking a model or a lesson to break a search's near ties, and turning the answers into a candidate."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable

from scraper_agent.heal.policy import Observation
from scraper_agent.heal.recheck import rechecked
from scraper_agent.heal.task import RepairTask
from scraper_agent.induce.picks import PickOption, Picks, Question
from scraper_agent.verify.candidate import Candidate
from scraper_agent.verify.checks.picks import check_distinct_places, unsupported_pick

Chooser = Callable[[Question], Awaitable[PickOption | None]]


async def break_ties(task: RepairTask, observation: Observation, choose: Chooser) -> Candidate | None:
    """The best candidate with every question answered, or None. A pick that the page does not support adds a doubt."""
    candidate, asked = observation.search.best, list[str]()
    if candidate is None:
        return None
    picks = Picks(task.target, observation.snapshot, task.template, task.profile)
    while question := await asyncio.to_thread(picks.question, candidate, asked):
        reading = await choose(question) if question.readings else None
        if reading is None:
            return None
        candidate = reading.candidate
        asked.append(question.subject)
        if not reading.supported:
            candidate.doubts.append(unsupported_pick(question.subject))
    if not asked:
        return None
    candidate.doubts += check_distinct_places(candidate.template, asked)
    candidate = await asyncio.to_thread(rechecked, task, candidate, observation.snapshot)
    return candidate if candidate.verdict.passed else None
