"""What a search for the data gives."""

from __future__ import annotations

from dataclasses import dataclass, field

from scraper_agent.extract.result import Extraction
from scraper_agent.plan import FieldRule, Template
from scraper_agent.verify.verdict import Verdict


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
    """Why a field is read where it is."""

    field: str
    winner: Option | None
    """None when "absent" won."""
    rivals: tuple[Option, ...] = ()
    """The best of the rejected options, best first."""


@dataclass
class Candidate:
    """A template, what it reads from the snapshot that it was made for, and how far to trust it."""

    template: Template
    extraction: Extraction
    verdict: Verdict
    score: float = 0.0
    choices: list[Choice] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    """Why it is unproven. A candidate with any needs a person's approval."""

    @property
    def trusted(self) -> bool:
        return self.verdict.passed and not self.doubts


@dataclass
class Search:
    candidates: list[Candidate] = field(default_factory=list)
    """Best first. Only the first can be trusted; the others are kept to show what was rejected."""
    notes: list[str] = field(default_factory=list)
    """What was not found, such as an example that is not on the page, with the nearest text."""

    @property
    def best(self) -> Candidate | None:
        return self.candidates[0] if self.candidates else None
