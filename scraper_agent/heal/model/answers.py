"""The schemas of a model's replies. They keep to what strict structured outputs accept: no defaults, no extra keys."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sized
from contextlib import suppress
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from scraper_agent.heal.model.errors import BadReply

END_OF_THINKING = re.compile(r"</think(?:ing)?>|\[/THINK\]")
"""The opening tag is often missing, because the chat template puts it at the end of the prompt."""
FENCE = re.compile(r"\A```(?:json)?|```\Z", re.I)


class ModelAnswer(BaseModel):
    """Base class of the replies. Subclass names are sent to the model in the schema; docstrings are not."""

    model_config = ConfigDict(extra="forbid", strict=True)

    @classmethod
    def schema_for(cls, offers: Mapping[str, Sized]) -> dict[str, Any]:
        """The JSON Schema for a request.

        Each property in `offers` is limited to the numbers of the options offered, because small models invent others.
        """
        schema = cls.model_json_schema()
        schema.pop("description", None)  # pydantic copies the docstring here, and it is not meant for the model
        for inner in schema.get("$defs", {}).values():
            inner.pop("description", None)
        for name, offered in offers.items():
            part = schema["properties"][name]
            part.get("items", part)["enum"] = list(range(1, max(1, len(offered)) + 1))
        return schema

    @classmethod
    def from_reply(cls, text: str) -> Self:
        """The answer in a reply, which may think first and may use a code fence. Raises BadReply."""
        ends = [found.end() for found in END_OF_THINKING.finditer(text)]
        for start in (0, *ends[:1], *ends[-1:]):  # the thinking or the answer may itself quote the tag
            with suppress(ValidationError):
                return cls.model_validate_json(FENCE.sub("", text[start:].strip()))
        raise BadReply("it is not JSON of the wanted shape")


class NextAction(ModelAnswer):
    """The reply to the `act` prompt: an action's number, and any text to type or select."""

    thought: str
    action: int
    text: str | None


class Thoughts(ModelAnswer):
    """The reply to the `reflect` prompt: a reflection that gives its evidence and its action by number."""

    evidence: list[int]
    observation: str
    cause: str
    action: int
    text: str | None
    validation: str
    scope: Literal["target", "site", "general"]


class Pick(ModelAnswer):
    """The reply to the `pick` prompt: an option's number, or None for none of them, and a quote of its value."""

    thought: str
    option: int | None
    quote: str


class Criticism(ModelAnswer):
    """The reply to the `criticise` prompt: the field that seems wrong, if any, and why."""

    thought: str
    wrong_field: str | None


class Pointer(ModelAnswer):
    """Where one value stands: its line, its words, and the last line if it has several."""

    field: str
    line: int
    quote: str
    last_line: int | None


class Reading(ModelAnswer):
    """The reply to the `read` prompt. A field with no pointer is absent. `last` is for a list's last record."""

    thought: str
    first: list[Pointer]
    last: list[Pointer]


class Review(ModelAnswer):
    """The reply to the `review` prompt."""

    thought: str
    verdict: Literal["accept", "keep", "reject", "absent"]


class DraftPointer(Pointer):
    """A pointer for a field that the model has named, with the field's type."""

    type: Literal["text", "number", "integer", "date", "link"]


class Draft(ModelAnswer):
    """The reply to the `draft` prompt: the fields that a goal asks for. `last` is empty unless it asks for a list."""

    thought: str
    first: list[DraftPointer]
    last: list[Pointer]
