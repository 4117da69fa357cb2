"""Putting a search's open questions to someone, and turning the answers into a candidate."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable

from scraper_agent.heal.policy import Look
from scraper_agent.heal.task import Quest
from scraper_agent.induce.picks import Picks, Question, Reading
from scraper_agent.verify.candidate import Candidate

Chooser = Callable[[Question], Awaitable[Reading | None]]


async def decided(quest: Quest, look: Look, choose: Chooser) -> Candidate | None:
    """The best candidate with every question answered, or None. A pick that the page does not support is a doubt."""
    candidate, asked = look.search.best, list[str]()
    if candidate is None:
        return None
    picks = Picks(quest.target, look.snapshot, quest.template, quest.profile)
    while question := await asyncio.to_thread(picks.question, candidate, asked):
        reading = await choose(question) if question.readings else None
        if reading is None:
            return None
        candidate = reading.candidate
        asked.append(question.subject)
        if not reading.supported:
            candidate.doubts.append(f"little on the page supports the model's pick for {question.subject}")
    if not asked:
        return None
    candidate.doubts += picks.collisions(candidate, asked)
    quest.scrutinise(candidate, look.snapshot)
    candidate.doubts = list(dict.fromkeys(candidate.doubts))
    return candidate if candidate.verdict.passed else None
