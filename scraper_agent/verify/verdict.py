"""What the checks return. A finding fails a reading or warns about it; a doubt leaves it to a person."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Literal

from scraper_agent.target.shape import Record

FindingKind = Literal[
    "no_records",  # the record selector matches nothing, or the attempt ended before any reading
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
    "shifted",  # only in reports from version 0.1.0
    "odd_values",  # only a warning: values moved unusually
]
"""Some kinds change what happens next:

- `no_records`, `missing_field`, `unreadable_value` and `placeholder` make a replay wait longer for the page;
- a fatal `discontinuity` becomes a doubt in a repair, which a person may approve;
- `check` alone escalates as a failure of the target's checks;
- `not_found` makes one address among several a dead link, which is not repaired.
"""


DoubtKind = Literal[
    "tie",  # another reading of the field, or another list, scores nearly as well
    "weak_evidence",  # the best reading has no rival, but little speaks for it
    "maybe_absent",  # an optional field was not found, but something on the page could be it
    "misfit",  # the best reading is hidden, labelled as something else, or unlike the earlier values
    "other_list",  # the list may be a side list
    "wrong_records",  # the list is a substitute for one that has gone, or each match holds several records
    "changed_value",  # a unit changed, or the figures moved far
    "other_looks",  # the values are of another form than before, or are now all the same
    "new_wording",  # a word, unit or label is new beside a value
    "reworded",  # the same after a redesign, where nothing known says that the words change the value
    "new_currency",
    "second_figure",  # a like figure is new beside a value
    "new_part",  # a text has gained an element, such as a badge
    "displaced",  # a rule that counts positions finds another kind of element
    "clipped_text",  # a text ends in an ellipsis, and the page has the whole of it
    "sources_part",  # two sources that used to agree no longer do
    "other_item",  # the value stands in another item's card, or the page is about another subject
    "cut_off",  # the page ends sooner than verified pages did
    "miscount",  # the page states another number of records than it shows
    "divided_list",  # a heading or a line of text is new between the records
    "sum_row",  # a row holds the sum of others
    "consent_notice",  # the records lie inside one
    "redirect",  # the address now leads to a front page or a section page
    "tab",  # nothing says which of the page's tabs is meant, or the one that is meant has no data
    "route",  # the target does not back a step that leads to the data
    "pick",  # the page does not support a model's pick
    "critic",  # the model, as a critic, objects
]
SupportKind = Literal["user", "wording", "name", "place", "agreement", "history", "no_rival", "reader"]
SUPPORT: dict[SupportKind, str] = {
    "user": "the target's examples or selectors show it",
    "wording": "the words beside it are those of verified runs",
    "name": "its label or markup says what the field is",
    "place": "it is in the same place as in verified runs",
    "agreement": "another source on the page agrees",
    "history": "records that were seen before have the same value",
    "no_rival": "nothing else comes close to being it",
    "reader": "a model read the same on the page",
}
"""The kinds of evidence that a value is what its field asks for, each in plain words."""
RECORDS = "the records"
"""Stands in place of a field's name for a doubt or a choice that is about the list itself."""


@dataclass(frozen=True)
class Doubt:
    """Why a reading that passes every check is still not accepted. Code reads `kind` and `field`, never `message`."""

    kind: DoubtKind
    message: str
    field: str | None = None

    def __str__(self) -> str:
        return self.message

    def inside(self, array: str) -> Doubt:
        """The same doubt, restated for the items of an array of objects."""
        return Doubt(self.kind, f"{array}: {self.message}", f"{array}[]{self.field or ''}")


@dataclass(frozen=True)
class Finding:
    """One thing that a check observed. It says what was seen, and leaves the cause to the reflector."""

    kind: FindingKind
    observation: str
    field: str | None = None
    evidence: tuple[str, ...] = ()
    fatal: bool = True
    """False for a warning."""
    by_looks: bool = False
    """Whether it rests only on how a text looks, so that other sources of the same text can refute it."""


@dataclass(frozen=True)
class Reject:
    """A record that was set aside, for the rejects file."""

    position: int
    record: Record
    reasons: tuple[str, ...]


@dataclass
class Verdict:
    """All findings about one reading, and the records that were set aside."""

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

    @property
    def fails_user_checks_only(self) -> bool:
        """Whether the page was read, and only the target's own `checks` fail."""
        return {finding.kind for finding in self.failures} == {"check"}

    @property
    def fails_as_empty(self) -> bool:
        """Whether it fails only because the page says that its list is empty."""
        return self.fails_user_checks_only and any(finding.kind == "no_records" for finding in self.warnings)


def no_records(observation: str, evidence: Iterable[str] = ()) -> Finding:
    """The finding for an attempt that failed before any records were read."""
    return Finding("no_records", observation, evidence=tuple(evidence))


def support_in_words(kinds: Collection[SupportKind]) -> str:
    """One sentence that says what vouches for a field's values."""
    said = "; ".join(words for kind, words in SUPPORT.items() if kind in kinds) or "only its type and shape fit"
    return f"{said[0].upper()}{said[1:]}."
