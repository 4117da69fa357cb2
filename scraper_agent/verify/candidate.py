"""The results of a search: ranked templates, and the candidates that they become once they are checked."""

from __future__ import annotations

from dataclasses import dataclass, field

from scraper_agent.extract.result import Extraction
from scraper_agent.plan import FieldRule, Template
from scraper_agent.verify.profile.model import EvidenceProfile
from scraper_agent.verify.verdict import Doubt, SupportKind, Verdict

SUPPORTING: dict[SupportKind, tuple[str, ...]] = {
    "name": ("named", "labelled", "keyed"),
    "wording": ("same label",),
    "place": ("in use", "same role"),
    "agreement": ("drawn and stated",),
    "history": ("remembered", "remembered number"),
}
"""The signals of a search that are evidence of each kind. A likeness in type or shape is none."""


@dataclass(frozen=True)
class Option:
    """One place that could hold a field, and how it scored."""

    where: str
    sample: str
    score: float
    signals: dict[str, float]
    """What each named signal added to the score."""
    rule: FieldRule | None = None

    @property
    def support(self) -> frozenset[SupportKind]:
        kinds = (kind for kind, names in SUPPORTING.items() if any(self.signals.get(name, 0) > 0.5 for name in names))
        return frozenset(kinds)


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

    @property
    def support(self) -> dict[str, frozenset[SupportKind]]:
        """What the search found for each field's winner."""
        return {choice.field: choice.winner.support for choice in self.choices if choice.winner}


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
    support: dict[str, list[SupportKind]] = field(default_factory=dict)
    """For each field, what vouches for its values."""
    seen: EvidenceProfile | None = None
    """What its page adds to the profile, once it is verified or approved."""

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
