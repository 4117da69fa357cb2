"""The target's `checks`, which apply to a run as a whole."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from scraper_agent.printable import counted
from scraper_agent.target.model import Checks, Target
from scraper_agent.target.shape import Record
from scraper_agent.verify.candidate import Candidate
from scraper_agent.verify.verdict import Finding, Verdict

MANY_LINKS = 4
"""Among this many links one may be dead, unless the target says otherwise."""


class RunTotals:
    """Counts a run's records as they stream past."""

    def __init__(self, target: Target) -> None:
        self._checks = target.checks
        self._fields = target.shape.fields
        self._missing: Counter[str] = Counter()
        self.count = 0

    def add(self, record: Record) -> None:
        self.count += 1
        for field in self._fields:
            if (value := field.of(record)) is None or value == []:
                self._missing[field.name] += 1

    @property
    def coverage(self) -> dict[str, float]:
        """The share of the records that have each field."""
        return {
            field.name: (self.count - self._missing[field.name]) / self.count for field in self._fields if self.count
        }

    def check(self, last_count: int | None, held: int = 0) -> Verdict:
        """`held` records are missing only because their pages could not be verified, which is no drop."""
        checks, findings = self._checks, []
        last_count = last_count and max(0, last_count - held)
        if self.count + held < checks.min_records:
            findings.append(Finding("check", f"{self.count} records, but checks.min_records is {checks.min_records}"))
        if last_count and self.count < last_count:
            drop = round(1 - self.count / last_count, 9)
            fall = f"The number of records fell by {drop:.0%}, from {last_count} to {self.count}"
            if checks.max_drop is not None and drop > checks.max_drop:
                findings.append(Finding("check", f"{fall}, but checks.max_drop is {checks.max_drop:.0%}"))
            elif checks.max_drop is None and drop > 0.5 and last_count >= 10:
                findings.append(Finding("odd_values", fall, fatal=False))
        for name, least in checks.min_coverage.items():
            if (share := self.coverage.get(name, 1.0)) < least:
                observation = f"{share:.0%} of the records have {name}, but checks.min_coverage asks for {least:.0%}"
                findings.append(Finding("check", observation, name))
        return Verdict(findings)


def check_as_whole_run(target: Target, candidate: Candidate, last_count: int | None) -> list[Finding]:
    """The failures that the run would have if this page were all of it."""
    totals, rejected = RunTotals(target), {reject.position for reject in candidate.verdict.rejects}
    for position, record in enumerate(candidate.extraction.records):
        if position not in rejected:
            totals.add(record)
    return totals.check(last_count).failures


def check_invalid_details(checks: Checks, reasons: Sequence[str], records: int) -> list[Finding]:
    """`reasons` has one for each record that breaks the schema once its detail page's fields are added."""
    if len(reasons) <= checks.max_invalid * records:
        return []
    return [Finding("check", f"With their details, {counted(len(reasons), 'record')} break the schema: {reasons[0]}")]


def has_too_many_held(checks: Checks, held: int, total: int) -> bool:
    """Whether more pages or records are held than `checks.max_held` allows. All of them are always too many."""
    return held > 0 and (held >= total or held > checks.max_held * total + 1e-9)


def has_too_many_dead(checks: Checks, dead: int, links: int) -> bool:
    """Whether more of the addresses lead nowhere than `checks.max_dead` allows."""
    lenient = "max_dead" not in checks.model_fields_set and links >= MANY_LINKS
    return dead == links or dead > max(checks.max_dead * links + 1e-9, lenient)
