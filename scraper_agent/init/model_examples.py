"""A model reads a page for a goal, and its quotes become the examples of a new target."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from scraper_agent.extract.records import value_of
from scraper_agent.extract.values import Unreadable, learn_notation
from scraper_agent.heal.model.answers import Draft, DraftPointer
from scraper_agent.heal.model.budget import estimate_tokens
from scraper_agent.heal.model.errors import BadReply
from scraper_agent.heal.model.page_text import PageText
from scraper_agent.heal.model.quotes import Quote, quotes_from
from scraper_agent.heal.model.session import ModelSession
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.target.shape import Field, Record

FIELD_NAME = re.compile(r"[^\W\d_]\w{0,39}")


class ModelExamples(NamedTuple):
    """The one record, or the first and the last of a list."""

    records: list[Record]
    many: bool


async def model_examples(
    session: ModelSession, goal: str, snapshot: Snapshot, likely: Sequence[Sequence[Node]]
) -> ModelExamples | None:
    """None if the model finds nothing, or gives no usable answer."""
    page = PageText(session.stats.redactor.snapshot(snapshot), likely, links=True, images=True)

    def parts(tokens: int) -> dict[str, str]:
        return {"goal": goal, "page": page.render(tokens - estimate_tokens(goal) - 60)}

    def accept(answer: Draft) -> ModelExamples | None:
        fields = _fields(answer.first)
        quoted = (quotes_from(pointers, fields, page) for pointers in (answer.first, answer.last) if pointers)
        records = [{quote.field.name: _typed(quote, snapshot) for quote in quotes} for quotes in quoted]
        return ModelExamples(records, bool(answer.last)) if fields else None

    return await session.ask("draft", parts, Draft, accept)


def _fields(pointers: Sequence[DraftPointer]) -> list[Field]:
    """A field that is pointed at more than once is an array."""
    kinds = {pointer.field: pointer.type for pointer in pointers}
    if not all(map(FIELD_NAME.fullmatch, kinds)):
        raise BadReply("a field's name is not a short word")
    return [Field((name,), kind, sum(one.field == name for one in pointers) > 1) for name, kind in kinds.items()]


def _typed(quote: Quote, snapshot: Snapshot) -> Any:
    """A quote that is not of the type that the model gave stays text."""
    field, texts = quote.field, quote.value if quote.field.many else [quote.value]
    if field.kind not in ("text", "link"):
        notation = learn_notation(texts, field.kind, snapshot.language)
        with suppress(Unreadable):
            texts = [value_of(snapshot, field, quote.lines[0].element, text, notation) for text in texts]
    return texts if field.many else texts[0]
