"""Whether the winner of a search is far enough ahead of its rivals to be accepted."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Protocol

from scraper_agent.target.shape import Field
from scraper_agent.verify.candidate import Candidate, Option
from scraper_agent.verify.profile.appearance import Appearance
from scraper_agent.verify.verdict import RECORDS, Doubt

FIELD_LEAD = 0.7
"""How far a field's winner must be ahead of every different value, and of "absent"."""
FIGURE_LEAD = 1.3
"""The same, between two numbers: nobody would notice the wrong one."""
TRIM_LEAD = 0.2
"""The same, for a rival that is the winner's text with a little more or less around it."""
SLENDER = 2.0
"""A winner that scores less is doubted for any one oddity."""
RECORD_FLOOR = 1.0
"""The least score of a repaired field on a page that is one record. If nothing vouches for it, that is `SLENDER`."""
ABSENT_LEAD = 2.0
"""How far below 0 the best option must score for an optional field to be taken for gone."""
LIST_LEAD = 1.0
"""How far the best list must be ahead of any list of other records."""
LIST_FLOOR = 0.7
"""The score below which a list is taken for a substitute."""


class Ranked(Protocol):
    """A list, or a place for a field, as a search has scored it."""

    @property
    def score(self) -> float: ...

    @property
    def signals(self) -> Mapping[str, float]: ...

    def option(self) -> Option: ...


class RankedField(Ranked, Protocol):
    """A place for a field, with the values that it holds."""

    @property
    def appearance(self) -> Appearance: ...

    @property
    def in_list(self) -> bool: ...

    @property
    def texts(self) -> Sequence[str]: ...

    @property
    def key(self) -> Sequence[str]:
        """Its value in each record, normalised."""


def check_field_lead(
    field: Field, winner: RankedField, rival: RankedField | None, lead: float, *, is_figure: bool
) -> Doubt | None:
    """`lead` is how much worse the record would score without the winner, and `rival` what would take its place."""
    trimming = rival is not None and field.kind == "text" and not is_figure and _is_trimming(winner, rival)
    if lead >= (TRIM_LEAD if trimming else FIGURE_LEAD if rival is not None and is_figure else FIELD_LEAD):
        return None
    if rival is None:
        return _weak_evidence(field, winner.option())
    name, mine, theirs = field.name, winner.option(), rival.option()
    message = f"{name} could be {mine.sample[:60]!r} ({mine.where}) or {theirs.sample[:60]!r} ({theirs.where})"
    return Doubt("tie", message, name)


def check_support(field: Field, before: Appearance | None, winner: RankedField) -> Doubt | None:
    """When a page's one value has gone, something else on it nearly always looks alike. So looks are not enough."""
    if before is None or winner.in_list:
        return None
    option = winner.option()
    if winner.score >= SLENDER and (option.support or field.kind != "link"):  # all links look alike
        return None
    is_drawn = not winner.signals.get("no longer drawn")
    return None if option.support and is_drawn and winner.score >= RECORD_FLOOR else _weak_evidence(field, option)


def check_absence(field: Field, before: Appearance | None, best: RankedField | None) -> Doubt | None:
    """For a field that lost to "absent". `best` is its best place that no other field took."""
    if best is None or before is None or field.required:
        return None
    # A column with a header that nothing else reads may be the same one under another name.
    is_spare_column = best.in_list and best.appearance.firm_label and not best.signals.get("unwanted label")
    if best.score <= -ABSENT_LEAD * (2 if is_spare_column else 1):
        return None
    return Doubt("maybe_absent", f"{field.name} is gone, or else is now {best.option().sample[:60]!r}", field.name)


def check_list_lead(winner: Ranked, rivals: Sequence[Ranked]) -> list[Doubt]:
    """`rivals` are the page's other lists that have every required field, best first."""
    where = winner.option().where
    if winner.score < LIST_FLOOR or winner.signals.get("list aside"):
        return [Doubt("other_list", f"little says that the {where} are the records, and not some other list", RECORDS)]
    rivals = [rival for rival in rivals if not rival.signals.get("list aside") or rival.score > winner.score]
    if rivals and winner.score - rivals[0].score < LIST_LEAD:
        return [Doubt("tie", f"the records could be the {where} or the {rivals[0].option().where}", RECORDS)]
    return []


def check_one_record_each(winner: Ranked) -> list[Doubt]:
    if winner.signals.get("holds several", 0.0) <= 0.6:
        return []
    return [Doubt("wrong_records", f"each of the {winner.option().where} seems to hold several records", RECORDS)]


def check_stand_in(candidate: Candidate, better: Sequence[Candidate], *, has_examples: bool) -> list[Doubt]:
    """A candidate that passes may stand in for better ones that do not, but only if it is close behind them."""
    if not better:
        return []
    is_close = better[0].score - candidate.score < (2 if has_examples else 1) * LIST_LEAD
    if candidate.verdict.passed and is_close and not _loses_rows(candidate, better[0]):
        return []
    return [Doubt("wrong_records", "a likelier list on the page does not pass the checks", RECORDS)]


def _weak_evidence(field: Field, option: Option) -> Doubt:
    message = f"little says that {option.sample[:60]!r} ({option.where}) is {field.name}"
    return Doubt("weak_evidence", message, field.name)


def _loses_rows(candidate: Candidate, better: Candidate) -> bool:
    """Whether it passes only by leaving out the faulty records of a better candidate."""
    mine, theirs = candidate.extraction.records, better.extraction.records
    return bool(better.verdict.rejects) and len(mine) < len(theirs) and all(record in theirs for record in mine[:20])


def _is_trimming(winner: RankedField, rival: RankedField) -> bool:
    """Whether two options are one text with more or less around it, and the better is itself well supported."""
    pairs = [sorted(pair, key=len) for pair in zip(winner.key, rival.key, strict=True) if all(pair)]
    nested = sum(short in long and 2 * len(short) > len(long) for short, long in pairs)
    return winner.score > FIELD_LEAD and nested > 0.6 * len(pairs)
