"""Holds a run's records on disk until the run is verified, so that memory does not grow with the run."""

from __future__ import annotations

import json
import re
from array import array
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from io import BytesIO
from tempfile import SpooledTemporaryFile, gettempdir
from typing import Any, NamedTuple, Self

from scraper_agent.deliver.canonical import digest_of
from scraper_agent.deliver.columns import key_columns
from scraper_agent.errors import MachineError
from scraper_agent.printable import as_text, excerpt
from scraper_agent.target.model import Target
from scraper_agent.target.shape import Record
from scraper_agent.verify.verdict import Reject

MEMORY_BYTES = 1 << 20
BATCH = 200

_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False)
# JSON allows these raw, but terminals act on the first group and line readers split on the rest.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029]")


def json_line(value: Any) -> bytes:
    text = _ENCODER.encode(value)
    if not text.isascii() or "\x7f" in text:
        text = _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
    return text.encode(errors="backslashreplace") + b"\n"


@lru_cache(maxsize=1)
def _origin_line(address: str, link: str, secrets: tuple[str, ...]) -> bytes:
    """All the records of a page have the same."""
    return json_line([_redacted(address, secrets), _redacted(link, secrets)])


def _redacted(url: str, secrets: tuple[str, ...]) -> str:
    for secret in secrets:
        url = url.replace(secret, "***")
    return url


class Origin(NamedTuple):
    """Where a record comes from."""

    address: str
    """The one of the target's addresses that led to it."""
    link: str
    """Its detail page, or else the page on which it was read."""
    is_held: bool = False
    """Whether it is an earlier run's, kept because its page was held."""


class TracedRecord(NamedTuple):
    """A record with its origin."""

    origin: Origin
    record: Record


class Lines:
    """JSON Lines in an anonymous temporary file, which a killed process cannot leave behind.

    Several readers may be under way at once.
    """

    def __init__(self) -> None:
        self._unwritten: list[bytes] = []
        self._file = SpooledTemporaryFile(MEMORY_BYTES)  # noqa: SIM115 - closed by `close`
        self._offsets = array("Q", [0])

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __iter__(self) -> Iterator[bytes]:
        return self.between(0)

    def between(self, start: int, stop: int | None = None) -> Iterator[bytes]:
        for batch in self._batches(start, stop):
            yield from BytesIO(batch)

    def values(self, start: int = 0, stop: int | None = None) -> Iterator[Any]:
        """The decoded values from line `start` on. They are decoded in batches, which is several times quicker."""
        for batch in self._batches(start, stop):
            yield from json.loads(b"[%b]" % batch[:-1].replace(b"\n", b","))

    def append(self, value: Any) -> None:
        self.append_line(json_line(value))

    def append_line(self, line: bytes) -> None:
        self._unwritten.append(line)
        self._offsets.append(self._offsets[-1] + len(line))
        if len(self._unwritten) >= BATCH or len(line) > MEMORY_BYTES // BATCH:
            self._write()

    def _write(self) -> None:
        try:
            self._file.seek(0, 2)
            self._file.write(b"".join(self._unwritten))
        except OSError as error:
            raise _no_room(error) from None
        self._unwritten.clear()

    def truncate(self, count: int) -> None:
        """Drops all but the first `count` lines."""
        if count < len(self):
            self._write()
            del self._offsets[count + 1 :]
            self._file.truncate(self._offsets[-1])

    def _batches(self, start: int, stop: int | None) -> Iterator[bytes]:
        stop = len(self) if stop is None else stop
        for first in range(start, stop, BATCH):
            if self._unwritten:
                self._write()
            try:
                self._file.seek(self._offsets[first])
                batch = self._file.read(self._offsets[min(first + BATCH, stop)] - self._offsets[first])
            except OSError as error:
                raise _no_room(error) from None
            yield batch

    def close(self) -> None:
        with suppress(OSError):  # closing flushes, which may fail on a full disk; the data is no longer needed
            self._file.close()


class Spool:
    """A run's records, in the order added, and those that were set aside. Iterating gives the records."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.lines = Lines()
        self.rejects = Lines()
        self.is_one_per_page = False
        """Whether each of the target's addresses gives one record, which the address then identifies."""
        self.held_pages: set[str] = set()
        self.held_records: list[Record] = []
        """The rows of the list whose detail pages are held."""
        self._origins = Lines()
        self._key = key_columns(target)
        self._seen: dict[bytes, bytes] = {}
        """A digest of each key, and of the first record that had it."""
        self.key_clash: str | None = None
        """A warning, once a record has been dropped that differs from the first with its key."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        return len(self.lines)

    def __iter__(self) -> Iterator[Record]:
        return self.lines.values()

    def add(
        self, record: Record, url: str, scraped_at: datetime | None = None, address: str = "", link: str = ""
    ) -> bool:
        """Keeps a record, annotated as the target asks. False if an earlier one had the same `key`.

        `url` is where it was read, `address` is the target's address that led there, and `link` is its detail page.
        """
        record = self._with_variables(record, address)
        if self._key and self._is_repeat(record):
            return False
        if "url" in self.target.annotate:
            record = record | {"_url": _redacted(url, self.target.secrets)}
        if "scraped_at" in self.target.annotate:
            moment = (scraped_at or datetime.now(UTC)).astimezone(UTC)
            record = record | {"_scraped_at": f"{moment:%Y-%m-%dT%H:%M:%SZ}"}
        self.lines.append(record)
        self._origins.append_line(_origin_line(address or url, link or url, self.target.secrets))
        return True

    def hold(self, url: str, record: Record | None = None, address: str = "") -> None:
        """Notes a page that is held: one of the target's addresses, or the detail page of the `record` at `address`."""
        self.held_pages.add(_redacted(url, self.target.secrets))
        if record is not None:
            self.held_records.append(self._with_variables(record, address))

    def traced(self) -> Iterator[TracedRecord]:
        for origin, record in zip(self._origins.values(), self, strict=True):
            yield TracedRecord(Origin(*origin), record)

    def traced_lines(self) -> Iterator[bytes]:
        """The same as JSON Lines, without decoding them."""
        for origin, line in zip(self._origins, self.lines, strict=True):
            yield b"[%b,%b]\n" % (origin[:-1], line[:-1])

    def reject(self, reject: Reject, url: str) -> None:
        """Sets a record aside, for the rejects file."""
        entry = {"url": _redacted(url, self.target.secrets), "position": reject.position, "reasons": reject.reasons}
        self.rejects.append({"format_version": 1, **entry, "record": reject.record})

    def close(self) -> None:
        self.lines.close()
        self.rejects.close()
        self._origins.close()

    def _with_variables(self, record: Record, address: str) -> Record:
        values = self.target.variables.get(address)
        return record | {f"_{name}": value for name, value in values.items()} if values else record

    def _is_repeat(self, record: Record) -> bool:
        values = [field.of(record) for field in self._key]
        if all(value is None for value in values):  # records with no key are never repeats
            return False
        key, content = digest_of(values), digest_of(record)
        if key not in self._seen:
            self._seen[key] = content
            return False
        if self._seen[key] != content:
            self.key_clash = self.key_clash or key_clash_warning(self.target, record)
        return True


def key_clash_warning(target: Target, record: Record) -> str:
    key = ", ".join(as_text(field.of(record)) for field in target.shape.fields if field.name in target.key)
    return (
        f"Records with the `key` of an earlier record but other values were dropped, such as {excerpt(key)}. "
        "To keep them, add a field to `key` that tells them apart."
    )


def _no_room(error: OSError) -> MachineError:
    return MachineError(f"Cannot hold the records in {gettempdir()}: {error.strerror}. Free some room, or set TMPDIR.")
