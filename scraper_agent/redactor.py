"""Keeping secrets and `redact`ed parts of pages out of all that is stored, logged or sent."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar, cast

from pydantic import BaseModel

from scraper_agent.extract.result import Row
from scraper_agent.page.node import Node
from scraper_agent.page.redaction import redacted, scrub
from scraper_agent.page.snapshot import Snapshot, per_snapshot

T = TypeVar("T")

BLANK = "[redacted]"
SHORTEST_TEXT = 4
"""Shorter texts are not scrubbed, because they would match inside other words."""
EXCERPT_LENGTH = 40
"""Messages quote at least this many characters of a long text, so that prefix is scrubbed too."""

UNSCRUBBED_FIELDS = (
    "kind",
    "verb",
    "purpose",
    "scope",
    "source",
    "tree",
    "action",
    "layout",
    "read",
    "status",
    "run_id",
    "author",
)
"""Fields that hold this program's own fixed words and ids, and are never scrubbed."""


class Redactor:
    """Removes secrets, and the parts of pages that `redact` selects, from text, rows and snapshots.

    Findings and thoughts quote the live page. So `study` remembers the redacted parts' text, which is then scrubbed
    wherever it appears.
    """

    def __init__(self, selectors: Sequence[str] = (), secrets: Sequence[str] = ()) -> None:
        self._selectors, self.secrets = tuple(selectors), tuple(secrets)
        self._private: set[str] = set()

    def add_secrets(self, secrets: Iterable[str]) -> None:
        """Adds secrets that came to light during the run, such as session cookies."""
        self.secrets = tuple(dict.fromkeys([*self.secrets, *secrets]))

    @property
    def is_active(self) -> bool:
        """Whether `value` has anything to scrub."""
        return bool(self.secrets or self._private)

    def note_redacted_text(self, snapshot: Snapshot | None) -> None:
        """Remembers the texts that appear in the page's redacted parts and nowhere else on it."""
        covered = self._covered(snapshot)
        if snapshot is None or not covered:
            return
        public = {node.own_text for node in snapshot.page.nodes if node.index not in covered}
        nodes = [snapshot.page.nodes[index] for index in covered]
        texts = {text for node in nodes for text in (node.own_text, node.text) if len(text) >= SHORTEST_TEXT} - public
        self._private |= texts | {text[:EXCERPT_LENGTH] for text in texts}

    def note_markdown(self, rows: Iterable[Row]) -> None:
        """Markup can hide a private text from `text`, so Markdown that has one is private as a whole."""
        for row in rows if self.is_active else ():
            for name, value in row.markdown.items():
                if any(self.text(source.raw) != source.raw for source in row.sources[name]):
                    self._private.update(text for text in _strings(value) if len(text) >= SHORTEST_TEXT)

    def text(self, text: str) -> str:
        for private in sorted((private for private in self._private if private in text), key=len, reverse=True):
            text = text.replace(private, BLANK)
        return scrub(text, self.secrets)

    def public_words(self, words: Iterable[str]) -> list[str]:
        """The words that are not part of any secret or redacted text."""
        private = " ".join([*self._private, *self.secrets]).casefold()
        return [word for word in words if word not in private]

    def snapshot(self, snapshot: Snapshot) -> Snapshot:
        """A copy of the snapshot that may be stored."""
        return _redacted(snapshot, self._selectors, self.secrets)

    def row(self, row: Row, snapshot: Snapshot) -> Row:
        """A copy with no nodes, and no value that was read in a redacted part."""
        covered = self._covered(snapshot)
        copy: Row = self.value(dataclasses.replace(row, nodes=(), found={}, markdown={}))
        copy = dataclasses.replace(copy, record=dict(copy.record), sources=dict(copy.sources))
        for name, sources in row.sources.items():
            if any(source.tree == "page" and source.node in covered for source in sources):
                copy.record[name if name in copy.record else name.partition(".")[0]] = BLANK
                copy.sources[name] = [dataclasses.replace(source, raw=BLANK) for source in copy.sources[name]]
        return copy

    def value(self, value: T) -> T:
        """A copy of any nest of containers, dataclasses and models, with each string scrubbed."""
        return cast(T, self._walk(value)) if self.is_active else value

    def _walk(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, Snapshot | Node):
            return value
        if isinstance(value, dict):
            return {key: self._walk(item) for key, item in value.items()}
        if type(value) in (list, tuple, frozenset):
            return type(value)(map(self._walk, value))
        if isinstance(value, BaseModel):
            return value.model_copy(update=self._walk_fields(dict(value)))
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
            return dataclasses.replace(value, **self._walk_fields(fields))
        return value

    def _walk_fields(self, fields: dict[str, Any]) -> dict[str, Any]:
        """Scrubs all but `UNSCRUBBED_FIELDS`: a `kind` of "page" must survive a redacted menu that says "page"."""
        return {
            name: item if name in UNSCRUBBED_FIELDS and isinstance(item, str) else self._walk(item)
            for name, item in fields.items()
        }

    def _covered(self, snapshot: Snapshot | None) -> set[int]:
        return _covered(snapshot, self._selectors) if snapshot and self._selectors else set()


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


_redacted = per_snapshot(redacted)


@per_snapshot
def _covered(snapshot: Snapshot, selectors: tuple[str, ...]) -> set[int]:
    """The indexes of the nodes inside the selectors' matches."""
    nodes = (node for selector in selectors for node in snapshot.page.select(selector))
    return {index for node in nodes for index in range(node.index, node.end)}
