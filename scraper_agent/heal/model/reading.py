"""Asking a model where a page shows some fields, without showing it any candidate."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from scraper_agent.heal.model import prompt_parts
from scraper_agent.heal.model.answers import Reading
from scraper_agent.heal.model.budget import estimate_tokens
from scraper_agent.heal.model.page_text import PageText
from scraper_agent.heal.model.quotes import Quote, quotes_from
from scraper_agent.heal.model.session import ModelSession
from scraper_agent.induce.quoted import likely_places
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.vocabulary import concepts_in
from scraper_agent.page.words import words
from scraper_agent.target.shape import Field
from scraper_agent.verify.task import PageTask

ONE = {"first": "one entry for each field.", "last": "empty."}
LIST = {
    "first": "one entry for each field of the wanted list's first record. Empty if the list is not there.",
    "last": "the same for its last record that is shown. Empty if it has one record.",
}


@dataclass(frozen=True)
class PageQuestion:
    """Some of a task's fields, on one page."""

    task: PageTask
    fields: Sequence[Field]
    page: PageText

    @classmethod
    async def about(
        cls, session: ModelSession, task: PageTask, snapshot: Snapshot, fields: Sequence[Field]
    ) -> PageQuestion:
        redactor = session.stats.redactor
        redactor.note_redacted_text(snapshot)
        likely = await asyncio.to_thread(likely_places, task, snapshot, fields)
        are_images = {"image" in concepts_in(words(field.name)) for field in fields if field.kind == "link"}
        return cls(task, fields, PageText(redactor.snapshot(snapshot), likely, False in are_images, True in are_images))

    async def ask(
        self, session: ModelSession, before: str = "", image: bytes | None = None
    ) -> list[list[Quote]] | None:
        """The quotes for each record pointed at: none if the data is absent. None if there was no usable answer."""

        def parts(tokens: int) -> dict[str, str]:
            wanted = prompt_parts.wanted(self.task, tokens // 4, self.fields)
            page = self.page.render(tokens - estimate_tokens(wanted + before) - 60)
            return {"wanted": wanted, "before": before, "page": page, **(LIST if self.task.is_list else ONE)}

        def accept(answer: Reading) -> list[list[Quote]]:
            records = (
                (answer.first, answer.last) if self.task.is_list and answer.first != answer.last else [answer.first]
            )
            return [quotes_from(pointers, self.fields, self.page) for pointers in records if pointers and answer.first]

        return await session.ask("read", parts, Reading, accept, image=image)
