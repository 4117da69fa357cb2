"""Comparing a run's records with an earlier run's, and the packed form in which the state keeps records."""

from __future__ import annotations

import gzip
import json
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from io import BytesIO
from itertools import islice
from typing import Literal, NamedTuple

from scraper_agent.deliver.canonical import canonical, digest_of
from scraper_agent.deliver.columns import key_columns
from scraper_agent.deliver.spool import Origin, Spool, TracedRecord, json_line
from scraper_agent.errors import MachineError
from scraper_agent.target.shape import Field, Record

UNCOMPARED = ("_url", "_scraped_at")

Records = Callable[[], Iterable[TracedRecord]]


class RecordChange(NamedTuple):
    """One record that differs. A `held` one is missing only because its page could not be verified."""

    kind: Literal["added", "changed", "removed", "held"]
    origin: Origin
    record: Record
    before: Record | None = None
    """The whole earlier record, if it changed and that was asked for."""


class Comparison:
    """The differences between two runs' records. Both are streamed, and only their digests stay in memory."""

    def __init__(
        self,
        key: Sequence[Field],
        earlier: Records,
        now: Records,
        *,
        is_one_per_page: bool = False,
        held_pages: Collection[str] = (),
        held_records: Iterable[Record] = (),
    ) -> None:
        self._key, self._earlier, self._now = key, earlier, now
        self._is_one_per_page, self._held_pages = is_one_per_page, held_pages
        self._held_keys = {self._key_of(record) for record in held_records} - {None}

    @classmethod
    def of(cls, spool: Spool, earlier: Records, now: Records | None = None) -> Comparison:
        """The comparison of a run that is under way."""
        return cls(
            key_columns(spool.target),
            earlier,
            now or spool.traced,
            is_one_per_page=spool.is_one_per_page,
            held_pages=spool.held_pages,
            held_records=spool.held_records,
        )

    def changes(self, *, with_before: bool = False) -> Iterator[RecordChange]:
        """Added and changed records in page order, and then the missing ones.

        With `with_before`, a target that has no `key` and one record on each page knows its records by their address.
        """
        by_page = with_before and not self._key and self._is_one_per_page
        unmatched = Counter(self._digests(one, by_page) for one in self._earlier())
        known = {identity for identity, _ in unmatched}
        before = self._before_change(by_page) if with_before else {}
        changed = set()
        for one in self._now():
            identity, _ = digests = self._digests(one, by_page)
            if unmatched[digests]:
                unmatched[digests] -= 1
            elif identity is not None and identity in known:
                changed.add(identity)
                yield RecordChange("changed", *one, before.get(identity))
            else:
                yield RecordChange("added", *one)
        for one in self._earlier():
            identity, _ = digests = self._digests(one, by_page)
            if unmatched[digests] and identity not in changed:
                unmatched[digests] -= 1
                yield RecordChange("held" if self._is_held(one) else "removed", *one)

    def held_lines(self) -> Iterator[bytes]:
        """The earlier records that are held, to be kept for the next comparison."""
        for change in self.changes(with_before=not self._key) if self._held_pages else ():
            if change.kind == "held":
                yield json_line([change.origin._replace(is_held=True), change.record])

    def _before_change(self, by_page: bool) -> dict[bytes | None, Record]:
        now = dict(self._digests(one, by_page) for one in self._now())
        earlier = ((*self._digests(one, by_page), one.record) for one in self._earlier())
        return {key: record for key, content, record in earlier if key and now.get(key, content) != content}

    def _is_held(self, one: TracedRecord) -> bool:
        held = self._held_pages
        if not one.origin.address:  # kept by version 0.1.0, so it may be from any page
            return bool(held)
        return one.origin.address in held or one.origin.link in held or self._key_of(one.record) in self._held_keys

    def _key_of(self, record: Record) -> bytes | None:
        key = [column.of(record) for column in self._key]
        return digest_of(key) if any(value is not None for value in key) else None

    def _digests(self, one: TracedRecord, by_page: bool) -> tuple[bytes | None, bytes]:
        """Digests of what identifies the record (None if nothing does), and of its content."""
        content = digest_of({name: value for name, value in one.record.items() if name not in UNCOMPARED})
        return digest_of(one.origin.address) if by_page else self._key_of(one.record), content


def previous_values(before: Record, now: Record) -> Record:
    """The old values of the fields that changed. A field that was missing was null."""
    names = (name for name in before | now if name not in UNCOMPARED)
    return {name: before.get(name) for name in names if canonical(before.get(name)) != canonical(now.get(name))}


def packed(lines: Iterable[bytes]) -> bytes:
    """The same lines always give the same bytes."""
    buffer, waiting = BytesIO(), iter(lines)
    with gzip.GzipFile(fileobj=buffer, mode="wb", compresslevel=3, mtime=0) as file:
        while batch := b"".join(islice(waiting, 500)):  # each write has its cost
            file.write(batch)
    return buffer.getvalue()


def unpacked(content: bytes, if_damaged: MachineError) -> Iterator[TracedRecord]:
    """The records of `packed` lines. Version 0.1.0 kept bare records, with no origin."""
    try:
        with gzip.open(BytesIO(content)) as file:
            for one in map(json.loads, file):
                origin, record = (("", ""), one) if isinstance(one, dict) else one
                yield TracedRecord(Origin(*origin), record)
    except (OSError, EOFError, zlib.error, ValueError, TypeError):
        raise if_damaged from None
