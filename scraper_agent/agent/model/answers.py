"""The shapes of a model's replies. They keep to what strict structured outputs accept: no defaults, no free keys."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel, ConfigDict

ModelVerb = Literal["click", "fill", "select", "scroll", "wait", "give_up"]


class Answer(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class NextAction(Answer):
    thought: str
    action: ModelVerb
    element: int | None
    text: str | None


class Thoughts(Answer):
    evidence: list[int]
    observation: str
    cause: str
    action: ModelVerb
    element: int | None
    text: str | None
    validation: str
    scope: Literal["target", "site", "general"]


class Pick(Answer):
    thought: str
    option: int | None
    quote: str


class Criticism(Answer):
    thought: str
    wrong_field: str | None
