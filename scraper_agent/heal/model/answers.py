"""The shapes of a model's replies. They keep to what strict structured outputs accept: no defaults, no free keys."""

from __future__ import annotations

from collections.abc import Mapping, Sized
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict


class ModelAnswer(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    @classmethod
    def schema_for(cls, offers: Mapping[str, Sized]) -> dict[str, Any]:
        """With these properties held to the numbers on offer, since a small model strays from them."""
        schema = cls.model_json_schema()
        for name, offered in offers.items():
            part = schema["properties"][name]
            part.get("items", part)["enum"] = list(range(1, max(1, len(offered)) + 1))
        return schema


class NextAction(ModelAnswer):
    thought: str
    action: int
    text: str | None


class Thoughts(ModelAnswer):
    evidence: list[int]
    observation: str
    cause: str
    action: int
    text: str | None
    validation: str
    scope: Literal["target", "site", "general"]


class Pick(ModelAnswer):
    thought: str
    option: int | None
    quote: str


class Criticism(ModelAnswer):
    thought: str
    wrong_field: str | None
