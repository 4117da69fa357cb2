"""A template as a search leaves it, before the evaluator has seen it."""

from __future__ import annotations

from dataclasses import dataclass, field

from scraper_agent.plan import Template
from scraper_agent.verify.candidate import Choice


@dataclass
class Proposal:
    template: Template
    score: float
    choices: list[Choice] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
