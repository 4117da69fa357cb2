"""The schemas of a model's replies. They keep to what strict structured outputs accept: no defaults, no extra keys."""

from __future__ import annotations

from collections.abc import Mapping, Sized
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict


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
        for name, offered in offers.items():
            part = schema["properties"][name]
            part.get("items", part)["enum"] = list(range(1, max(1, len(offered)) + 1))
        return schema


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
