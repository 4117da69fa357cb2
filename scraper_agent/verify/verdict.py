"""The evaluator's answer: what it observed, with evidence. Diagnosis is the reflector's job."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from scraper_agent.target.shape import Record

FindingKind = Literal[
    "no_records",  # the record selector matches nothing, or too little
    "missing_field",  # a required field was not found
    "unreadable_value",  # text was found, but is not a value of the field's type, or is ambiguous
    "schema",
    "ungrounded",  # a value cannot be traced to the snapshot
    "check",  # one of the target's `checks`
    "examples",  # an example is not among the records
    "discontinuity",  # a field no longer looks as it did in verified runs
    "incomplete",  # look-alike rows were left unmatched
    "placeholder",  # skeleton rows or zeros stand where values belong
    "not_found",  # the page says that it is an error page
    "second_opinion",  # a fresh search of the changed page disagrees with the plan
    "shifted",  # only a warning: the same records' figures are far from what they were
    "odd_values",  # only a warning: values moved unusually
]


@dataclass(frozen=True)
class Finding:
    kind: FindingKind
    observation: str
    field: str | None = None
    evidence: tuple[str, ...] = ()
    fatal: bool = True
    """False for a warning."""


@dataclass(frozen=True)
class Reject:
    """A record that was set aside, for the rejects file."""

    position: int
    record: Record
    reasons: tuple[str, ...]


@dataclass
class Verdict:
    findings: list[Finding] = field(default_factory=list)
    rejects: list[Reject] = field(default_factory=list)

    @property
    def failures(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.fatal]

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.fatal]

    @property
    def passed(self) -> bool:
        return not self.failures
