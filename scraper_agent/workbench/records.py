"""A target's latest records, what changed in them, and each record's history, a page at a time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from functools import cached_property, partial
from typing import Literal

from pydantic import BaseModel

from scraper_agent.deliver.canonical import digest_of
from scraper_agent.deliver.columns import columns_of, key_columns
from scraper_agent.deliver.comparison import UNCOMPARED, Comparison, previous_values
from scraper_agent.deliver.earlier_records import EarlierRecords
from scraper_agent.deliver.export import columns_with_extras
from scraper_agent.deliver.last_records import LastRecords
from scraper_agent.deliver.spool import TracedRecord
from scraper_agent.errors import InvalidTarget
from scraper_agent.fleet.control import Fleet
from scraper_agent.printable import as_text
from scraper_agent.store import Store
from scraper_agent.target.model import Target
from scraper_agent.target.shape import Field, Record


class RecordView(BaseModel):
    """One record."""

    record: Record
    id: str | None
    """It stays the same while the record's values change. None if nothing identifies the record."""
    held: bool = False
    """Whether its page could not be verified, so that these are an earlier run's values."""
    change: Literal["added", "changed", "removed"] | None = None
    previous: Record = {}
    """The old values of the fields that changed."""


class RecordPage(BaseModel):
    """Some of the records that match a search."""

    format_version: Literal[1] = 1
    fields: list[str]
    total: int
    """How many match."""
    offset: int
    records: list[RecordView]
    at: datetime | None
    """When the records were last verified or, for changes, when they changed."""


class ChangePage(RecordPage):
    """Some of the changes of the latest run that changed anything."""

    run_id: str | None
    in_last_run: bool
    """Whether that run is the last verified one."""
    counts: dict[str, int]
    matched_by: list[str]
    """The fields by which a record was recognised."""


class TargetRecords:
    """What the state keeps of one target's records. The target's file, if it loads, gives the columns and the key."""

    def __init__(self, store: Store, fleet: Fleet, name: str) -> None:
        self._store, self._name = store, name
        self._last, self._earlier = LastRecords(store, name), EarlierRecords(store, name)
        self.target: Target | None = None
        with suppress(InvalidTarget):
            self.target = fleet.load(name)

    @cached_property
    def columns(self) -> list[Field]:
        return columns_with_extras(columns_of(self.target) if self.target else [], (one.record for one in self._last))

    def page(self, search: str, offset: int, limit: int, *, only_held: bool = False) -> RecordPage:
        views = (
            RecordView.model_construct(record=one.record, id=self._id_of(one), held=one.origin.is_held)
            for one in self._last
        )
        return self.page_of((view for view in views if view.held or not only_held), search, offset, limit)

    def page_of(self, views: Iterable[RecordView], search: str, offset: int, limit: int) -> RecordPage:
        """A record matches if each word of the search is in one of its values."""
        words, total, shown = search.casefold().split(), 0, []
        for view in views:
            text = " ".join(map(as_text, view.record.values())).casefold() if words else ""
            if all(word in text for word in words):
                shown += [view] * (offset <= total < offset + limit)
                total += 1
        fields = [column.name for column in columns_with_extras(self.columns, (view.record for view in shown))]
        return RecordPage(fields=fields, total=total, offset=offset, records=shown, at=self._last.verified_at)

    def changes(self, search: str, offset: int, limit: int) -> ChangePage:
        latest, counts = next(iter(self._earlier.sets()), None), Counter[str]()

        def views() -> Iterable[RecordView]:
            assert latest is not None
            earlier, by_page = partial(self._earlier.records, latest), self._is_one_per_page
            comparison = Comparison(self._key, earlier, self._last.__iter__, is_one_per_page=by_page)
            for kind, origin, record, before in comparison.changes(with_before=True):
                counts[kind] += 1
                previous = previous_values(before, record) if before else {}
                yield RecordView.model_construct(
                    record=record, id=self._id_of(TracedRecord(origin, record)), change=kind, previous=previous
                )

        page, good = (
            self.page_of(views() if latest else (), search, offset, limit),
            self._store.runs.last_verified(self._name),
        )
        page.at = datetime.fromisoformat(latest.replaced_at) if latest else None
        return ChangePage(
            **dict(page),
            run_id=latest.replaced_by if latest else None,
            in_last_run=bool(latest and good and good.run_id == latest.replaced_by),
            counts=counts,
            matched_by=[column.name for column in self._key],
        )

    def history(self, identifier: str) -> list[tuple[datetime, Record]]:
        """The record each time that its values changed, oldest first, and then as it was last verified."""
        sets, end = self._earlier.sets()[::-1], self._last.verified_at
        if end is None:
            return []
        times = [*(one.last_seen_at for one in sets[:1]), *(one.replaced_at for one in sets)]
        each: list[Iterable[TracedRecord]] = [*map(self._earlier.records, sets), self._last]
        points: list[tuple[datetime, Record]] = []
        for start, records in zip([*map(datetime.fromisoformat, times)] or [end], each, strict=True):
            record = next((one.record for one in records if self._id_of(one) == identifier), None)
            if record is not None and (not points or previous_values(points[-1][1], record)):
                points.append((start, record))
        if record is not None and (end - points[-1][0]).total_seconds() > 1:
            points.append((end, record))
        return points

    @cached_property
    def _is_one_per_page(self) -> bool:
        stored = self._store.plans.current(self._name)
        return stored is not None and all(template.records is None for template in stored.plan.templates)

    @cached_property
    def _key(self) -> list[Field]:
        """The target's `key`, or else the first column of texts that tells the records apart."""
        if self.target and (key := key_columns(self.target)):
            return key
        for column in () if self._is_one_per_page else self.columns:
            values = [column.of(one.record) for one in self._last]
            is_text = column.name not in UNCOMPARED and all(isinstance(value, str) for value in values)
            if is_text and len(set(values)) == len(values):
                return [column]
        return []

    def _id_of(self, one: TracedRecord) -> str | None:
        values = [column.of(one.record) for column in self._key] or [one.origin.address] * self._is_one_per_page
        return digest_of(values).hex() if any(value is not None for value in values) else None
