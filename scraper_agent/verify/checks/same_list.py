"""Whether the page behind a link shows the list that the target read before. A look-alike passes every other check.

Three things can show it: the link's label, the page's headings, and the last good records. No one of them is enough.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from scraper_agent.page.regions import regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import plain
from scraper_agent.printable import excerpt
from scraper_agent.target.shape import Field, Record
from scraper_agent.verify.candidate import Candidate
from scraper_agent.verify.checks.link_wording import ListNames, path_words, telling_words
from scraper_agent.verify.profile.list_context import heading_above
from scraper_agent.verify.task import PageTask
from scraper_agent.verify.verdict import RECORDS, Doubt

LEAST_LENGTH, MOST_LENGTH = 0.75, 2.0
"""As multiples of the old length. A shorter list may be one part of the old one, and a longer one may include it."""
LARGE_MOVE = 0.15


@dataclass(frozen=True)
class Recurrence:
    """The last good records that a page shows again, each paired with its new form."""

    old: int
    new: int
    pairs: list[tuple[Record, Record]]

    @property
    def holds(self) -> bool:
        return 2 * len(self.pairs) >= self.old > 0


def last_good_records(task: PageTask) -> Sequence[Record]:
    """The records that this address last showed. They are known only for the target's first address."""
    is_first = task.profile is not None and task.url == task.target.urls[0]
    return task.hints.records or (task.profile.records if task.profile and is_first else ())


def recurrence(task: PageTask, records: Sequence[Record]) -> Recurrence:
    """Records are matched by `key`, or by the first text or link that told the old ones apart."""
    old, fields = last_good_records(task), task.target.shape.fields
    distinct = [
        field for field in fields if not field.many and len({_mark(field, one) for one in old}) >= 0.8 * len(old)
    ]
    names = [[field for field in distinct if field.kind == kind][:1] for kind in ("text", "link")]

    def paired(by: list[Field]) -> list[tuple[Record, Record]]:
        now = {tuple(_mark(field, one) for field in by): one for one in records}
        marks = ((one, tuple(_mark(field, one) for field in by)) for one in old)
        return [(one, now[mark]) for one, mark in marks if any(mark) and mark in now]

    keys = [field for field in fields if field.name in (task.target.key or ())]
    return Recurrence(len(old), len(records), max(map(paired, [keys, *names]), key=len))


def check_same_list(names: ListNames, label: str, snapshot: Snapshot, candidate: Candidate) -> list[Doubt]:
    """The doubt about a page that the link with this label led to, unless it is proven to be the same list."""
    reason = _why_unproven(names, label, snapshot, candidate)
    return [Doubt("route", f'"{label}" leads to {snapshot.url}, but {reason}', RECORDS)] if reason else []


def rival_link(label: str, other: str) -> Doubt:
    return Doubt("route", f'"{label}" and "{other}" lead to different lists, and either could be the old one', RECORDS)


def _why_unproven(names: ListNames, label: str, snapshot: Snapshot, candidate: Candidate) -> str | None:
    task, headings = names.task, _headings(snapshot, candidate)
    heading, again = " ".join(headings), recurrence(task, candidate.extraction.records)
    if said := names.other_list(" | ".join([label, *headings, path_words(snapshot.url)])):
        return f'"{said}" speaks of another list'
    if not again.old:
        return "no earlier records of this address are known to compare its own with"
    is_old_heading = any(map(names.is_old_heading, headings)) and not names.unexplained(heading)
    length = task.profile.listing.count if task.profile and task.profile.listing else again.old
    if again.new < LEAST_LENGTH * length or (again.new > MOST_LENGTH * length and not is_old_heading):
        return f"it has {again.new} records where there were {length}"
    is_wider = again.new > length or len(again.pairs) < 0.8 * again.old
    if is_wider and (lost := names.lost(f"{label} {heading}")):
        return f'it has other records too, and no longer says "{lost[0]}"'
    is_named = names.names_list(label) and not names.unexplained(label)
    if not again.holds:
        is_restocked = is_named and is_old_heading and task.target.shape.many
        return None if is_restocked else f"it has only {len(again.pairs)} of the {again.old} last good records"
    if new := names.unexplained(f"{label} {heading}"):
        # An archive has the last good records too, so they excuse a new word only if the label names the list.
        is_known_heading = bool(telling_words(heading)) and not names.unexplained(heading)
        is_backed = is_named or (is_known_heading and names.names_list(label))
        if not (is_backed and task.target.shape.many and _is_unchanged(task, again)):
            return f'nothing explains "{excerpt(" ".join(new), 60)}"'
    elif not is_named and (field := _moved_together(task, again)):
        return f"every {field} there is far from its last value"
    return None


def _headings(snapshot: Snapshot, candidate: Candidate) -> list[str]:
    """The page's headline and the heading above its list. A record's own title is neither."""
    rows = candidate.extraction.rows
    nodes = [node for row in rows for node in row.nodes if node in snapshot.page.nodes[node.index : node.index + 1]]
    is_list = candidate.template.records is not None
    found = [regions_of(snapshot).headline, heading_above(nodes[0]) if nodes and is_list else None]
    return [one.text for one in found if one and not (is_list and any(node.contains(one) for node in nodes))]


def _is_unchanged(task: PageTask, again: Recurrence) -> bool:
    """Whether the records explain a new word: most figures are as before, and the list is not a filter of the old."""
    same = sum(all(field.of(old) == field.of(new) for field in _figures(task)) for old, new in again.pairs)
    is_filtered = again.new == len(again.pairs) < again.old
    return 2 * same > len(again.pairs) and not is_filtered


def _moved_together(task: PageTask, again: Recurrence) -> str | None:
    """A field whose figures all moved far in one direction, as they do in a price list for other customers."""
    for field in _figures(task):
        values = [(field.of(old), field.of(new)) for old, new in again.pairs]
        moves = [new / old - 1 for old, new in values if old and new is not None]
        if len(moves) > 2 and (min(moves) > LARGE_MOVE or max(moves) < -LARGE_MOVE):
            return field.name
    return None


def _figures(task: PageTask) -> list[Field]:
    return [field for field in task.target.shape.fields if field.kind in ("number", "integer") and not field.many]


def _mark(field: Field, record: Record) -> str:
    return plain(str(field.of(record) or ""))
