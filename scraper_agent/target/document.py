"""Reads a YAML or JSON file, as people save them, into entries.

The tree is built from ruamel's events, so that limits apply before anything is expanded and no tag is ever run.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from scraper_agent.errors import InvalidTarget
from scraper_agent.target.entry import MAX_DEPTH, Entry, error_at

MAX_BYTES = 4 * 1024 * 1024
MAX_VALUES = 200_000

_NOT_WESTERN = re.compile(rb"[\x80-\xff]{3}|[\xc2\xc3][\x80-\xbf]|[\x81\x8d\x8f\x90\x9d]")
"""Bytes that suggest an encoding other than Windows-1252, which would decode them wrongly without an error."""
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
# Leading zeros, 0x1F, 12:30 and dates all stay text: they are postcodes, part numbers and times.
_NUMBER = re.compile(r"-?(?:(?:0|[1-9][0-9]{0,99})(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?")
_QUOTED_TEXT = re.compile(r"(?:(?<=character)|(?<=handle)|(?<=but found)|(?<=codec)|(?<=:)) ['\"].*['\"]")
_FIXES = {
    "mapping values are not allowed": "Put quotes around a value that holds ': ', and check the indentation",
    "cannot start any token": "Put quotes around a value that starts with this character",
    "end of stream": "A quote or bracket is not closed",
    "expected ','": "Close the bracket, or put quotes around a value that holds [ ] { } or ${NAME}",
    "escape": "Use single quotes around text with backslashes",
    "could not find expected ':'": "Write `key: value`, with a space after the colon",
}
# Text that often comes with pasting. The parser fails a line or two later, with a misleading message.
_PASTE_MISTAKES = {
    r"^```": "remove the ``` lines around the text",
    r"^ *(?://|/\*)": "comments start with #",
    r"^[ -]*\xa0|^[ \w-]+:\xa0": "replace the no-break space here with a plain space",
}


def read_document(path: Path) -> Entry:
    """Raises OSError if the file cannot be read, and InvalidTarget for what is in it."""
    with path.open("rb") as file:
        return parse_document(file.read(MAX_BYTES + 1), path)


def parse_document(data: bytes, path: Path) -> Entry:
    """The entries that a file with this content would have. Raises InvalidTarget."""
    if len(data) > MAX_BYTES:
        raise InvalidTarget(error_at(path, 0, f"the file is larger than the limit of {MAX_BYTES >> 20} MiB"))
    text = _json_as_yaml(re.sub(r"\r\n?", "\n", decoded(data, path)))
    try:
        return _Builder(path, YAML(typ="safe", pure=True).parse(text)).document()
    except MarkedYAMLError as error:
        raise InvalidTarget(_syntax_error(error, text, path)) from None
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InvalidTarget(error_at(path, line, f"remove the control character U+{error.character:04X}")) from None
    except (ValueError, OverflowError, AssertionError):  # ruamel on \UFFFFFFFF or on %YAML 1.9
        raise InvalidTarget(error_at(path, 0, "not valid YAML: an escape or a directive is out of range")) from None


def decoded(data: bytes, path: Path) -> str:
    """Decodes Unicode text. It falls back to Windows-1252, which has no signature to detect."""
    encoding = json.detect_encoding(data)
    try:
        return data.decode(encoding).rstrip("\x1a")
    except UnicodeDecodeError as error:
        if encoding.startswith("utf-8") and not _NOT_WESTERN.search(data):
            return data.decode("cp1252")
        line = data.count(b"\n", 0, error.start) + 1
    raise InvalidTarget(error_at(path, line, "the text is in an unknown encoding. Save the file as UTF-8"))


def _json_as_yaml(text: str) -> str:
    """Makes JSON readable by a YAML parser, which refuses tabs between values and some raw characters in strings."""
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return text
    return re.sub("[\x7f-\x9f\u2028\u2029\ufffe\uffff]", lambda m: f"\\u{ord(m[0]):04x}", text.replace("\t", " "))


def _syntax_error(error: MarkedYAMLError, text: str, path: Path) -> str:
    problem = str(error.problem)
    unclosed = error.context_mark and ("end of stream" in problem or problem.startswith(("expected ','", "could not")))
    mark = error.context_mark if unclosed else error.problem_mark
    lines = text.split("\n")
    for index, line in enumerate(lines[: error.problem_mark.line + 1]):
        if fix := next((fix for pattern, fix in _PASTE_MISTAKES.items() if re.match(pattern, line)), None):
            return error_at(path, index + 1, fix)
    if "'\\t'" in problem or re.match(r" *\t", lines[min(mark.line, len(lines) - 1)]):
        return error_at(path, mark.line + 1, "YAML does not allow a tab here. Use spaces")
    fix = next((fix for sign, fix in _FIXES.items() if sign in problem), "Check the indentation and the quotes")
    unquoted = _QUOTED_TEXT.sub("", problem)  # it may be part of a password
    return error_at(path, mark.line + 1, f"not valid YAML: {unquoted}. {fix}")


class _Builder:
    """Builds entries from the parser's events, within the limits on depth and size."""

    def __init__(self, path: Path, stream: Iterator[Any]) -> None:
        self._path = path
        self._stream = stream
        self._anchors: dict[str, tuple[Entry, int, int]] = {}
        self._values = 0
        self._deepest = 0

    def document(self) -> Entry:
        found = Entry(None, self._path, 1)
        for event in self._stream:
            if isinstance(event, events.NodeEvent):
                entry = self._entry(event, 0)
                if found.value is not None and entry.value is not None:
                    raise self._error(event, "a second document starts here. Keep one in each file")
                found = found if entry.value is None else entry
        return found

    def _entry(self, event: Any, depth: int) -> Entry:
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._error(
                    event, "a value that starts with * refers to no earlier anchor. If it is text, quote it"
                )
            entry, size, height = self._anchors[event.anchor]
            self._count_values(event, size, depth + height)
            return entry
        values, deepest, self._deepest = self._values, self._deepest, depth
        self._count_values(event, 1 + len(getattr(event, "value", "")) // 100, depth)
        if event.tag and not re.fullmatch(r"tag:yaml.org,2002:(str|int|float|bool|null|map|seq)", str(event.tag)):
            raise self._error(
                event, "a value that starts with ! is a tag, which is not supported. If it is text, quote it"
            )
        if isinstance(event, events.ScalarEvent):
            entry = self._scalar(event)
        else:
            items = self._mapping(depth) if isinstance(event, events.MappingStartEvent) else self._sequence(depth)
            entry = Entry(items, self._path, event.start_mark.line + 1)
        if event.anchor:
            self._anchors[event.anchor] = entry, self._values - values, self._deepest - depth
        self._deepest = max(deepest, self._deepest)
        return entry

    def _scalar(self, event: Any) -> Entry:
        # JSON writers spell an emoji as two escapes, which ruamel leaves apart.
        text = event.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        line = event.start_mark.line + 1
        if event.style or str(event.tag).endswith(":str"):
            return Entry(text, self._path, line)
        if text.lower() in _WORDS:
            return Entry(_WORDS[text.lower()], self._path, line, text)
        if _NUMBER.fullmatch(text):
            return Entry(int(text) if text.lstrip("-").isdigit() else float(text), self._path, line, text)
        return Entry(text, self._path, line)

    def _sequence(self, depth: int) -> list[Entry]:
        items = []
        while not isinstance(event := next(self._stream), events.SequenceEndEvent):
            items.append(self._entry(event, depth + 1))
        return items

    def _mapping(self, depth: int) -> dict[str, Entry]:
        items: dict[str, Entry] = {}
        while not isinstance(event := next(self._stream), events.MappingEndEvent):
            key = self._entry(event, depth + 1)
            if isinstance(key.value, list | dict):
                raise self._error(event, "a key must be text. Put quotes around a value that starts with { or [")
            name = key.value if key.spelling is None else key.spelling
            if name in items:
                duplicate = f"duplicate key, first set on line {items[name].line}. Keep one"
                raise self._error(event, f"{name}: {duplicate}" if items[name].value is not None else duplicate)
            items[name] = replace(self._entry(next(self._stream), depth + 1), line=key.line)
        if merge := items.pop("<<", None):
            for shared in merge.value if isinstance(merge.value, list) else [merge]:
                if not isinstance(shared.value, dict):
                    raise InvalidTarget(error_at(self._path, merge.line, "<< needs a mapping, such as *defaults"))
                items = shared.value | items
        return items

    def _count_values(self, event: Any, values: int, depth: int) -> None:
        self._values += values
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise self._error(event, f"nested deeper than the limit of {MAX_DEPTH} levels")
        if self._values > MAX_VALUES:
            raise self._error(event, f"more than the limit of {MAX_VALUES:,} values, with aliases expanded")

    def _error(self, event: Any, message: str) -> InvalidTarget:
        return InvalidTarget(error_at(self._path, event.start_mark.line + 1, message))
