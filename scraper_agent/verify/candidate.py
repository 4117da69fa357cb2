"""The results of a search: ranked templates, and the candidates that they become once they are checked."""

from __future__ import annotations

from dataclasses import dataclass, field

from scraper_agent.extract.result import Extraction
from scraper_agent.plan import FieldRule, Template
from scraper_agent.verify.verdict import Doubt, Verdict


@dataclass(frozen=True)
class Option:
    """One place that could hold a field, and how it scored."""

    where: str
    sample: str
    score: float
    signals: dict[str, float]
    """What each named signal added to the score."""
    rule: FieldRule | None = None


@dataclass(frozen=True)
class Choice:
    """Where a field is read, and the options that were rejected."""

    field: str
    winner: Option | None
    """None when "absent" won."""
    rivals: tuple[Option, ...] = ()
    """The best of the rejected options, best first."""


@dataclass
class RankedTemplate:
    """A template that a search proposes, before it has been run and checked."""

    template: Template
    score: float
    choices: list[Choice] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)


@dataclass
class Candidate:
    """A template, the records that it reads from one snapshot, and the checks' verdict on them."""

    template: Template
    extraction: Extraction
    verdict: Verdict
    score: float = 0.0
    choices: list[Choice] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    """A candidate with any doubt needs a person's approval."""

    @property
    def accepted(self) -> bool:
        """Whether its records may be published: no check fails, and nothing is in doubt."""
        return self.verdict.passed and not self.doubts


@dataclass
class Search:
    """The result of searching one snapshot for the data."""

    candidates: list[Candidate] = field(default_factory=list)
    """Best first. Only the first can be accepted; the others are kept to show what was rejected."""
    notes: list[str] = field(default_factory=list)
    """What was not found, such as an example that is not on the page, with the nearest text."""
    missing_fields: list[str] = field(default_factory=list)
    """The fields for which an example's value is nowhere on the page."""

    @property
    def best(self) -> Candidate | None:
        return self.candidates[0] if self.candidates else None
