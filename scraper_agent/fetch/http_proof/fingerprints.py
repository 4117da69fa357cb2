"""Fingerprints of all that could make a browser show other values than plain HTTP reads. Pure."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from scraper_agent.fetch.http_proof.code import Script, StyleSheet, digest

STATE = re.compile(r"[1-9]|[^\W\d]+(?:[ -][^\W\d]+)?")
"""A value that may be one of a few, such as `sold-out` or a small count."""
NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?")
FEW_VALUES, MANY_VALUES = 2, 8
"""After a slot has had this many values with no effect on the records, it counts as varying. A state needs many."""
ALL_DIFFERENT = 4
"""A slot varies too if it occurs this often on one page, each time with another value."""
SIZES = (*range(1, 11), 12, 15, 16, 18, 20, 24, 25, 30, 36, 40, 48, 50, 60, 70, 80, 100, 120, 150, 200, 250, 500, 1000)
"""Where a style or a script may cut a list or a text short."""


class Slot(NamedTuple):
    """A place whose value may be content, as an id is, or may decide what is shown, as a status does."""

    values: set[int]
    limit: int
    """How many values must be seen until any will do."""


@dataclass
class Fingerprints:
    """Those of one page. It needs no browser if compared pages have shown all of them."""

    known: set[int] = field(default_factory=set)
    """Each of these must have been on some compared page."""
    lasting: set[int] = field(default_factory=set)
    """These must include all that were on every compared page."""
    slots: dict[int, Slot] = field(default_factory=dict)
    names: set[str] = field(default_factory=set)
    """The tags, classes, ids and attributes in and around the data."""
    sheets: list[str] = field(default_factory=list)
    scripts: list[str] = field(default_factory=list)
    """The addresses of the linked ones, which the caller adds once it has their text."""
    rows: int = 0
    is_drawn: bool = False
    """Whether a script draws the data. Every script then counts."""
    has_scripts: bool = False
    is_scripted: bool = False
    """Whether a script may change the data."""

    def add_values(self, place: object, values: Iterable[str], *, may_be_state: bool = True) -> None:
        """Each kind of value has a slot of its own, so that a first 0 or `false` is new even where numbers vary."""
        kinds: dict[str, list[str]] = {}
        for value in values:
            kinds.setdefault(_kind(value) if may_be_state else "", []).append(value)
        for kind, found in kinds.items():
            distinct = set(found)
            if len(distinct) == len(found) >= ALL_DIFFERENT:
                self.slots[digest(place, kind)] = Slot(set(map(digest, found[:ALL_DIFFERENT])), 0)
            else:
                limit = MANY_VALUES if kind == "state" else FEW_VALUES
                self.slots[digest(place, kind)] = Slot(set(map(digest, distinct)), limit)

    def add_size(self, place: object, size: int, *, least: int = 1) -> None:
        """A size is known if a compared page has had about as much, or more."""
        self.known.update(digest(place, limit) for limit in SIZES if least <= limit < size)

    def add_sheet(self, sheet: StyleSheet) -> None:
        for rule in sheet.rules_for(self.names):
            self.known.add(mark := digest(rule))
            self.lasting.add(mark)
            if ":nth-" in rule:
                self.add_size("rows", self.rows)

    def add_script(self, script: Script, *, is_inline: bool) -> None:
        self.has_scripts = True
        if self.is_drawn or script.may_change(self.names):
            self.is_scripted = True
            if is_inline:  # it may hold a token, or the page's own data
                self.slots.setdefault(script.vocabulary, Slot(set(), FEW_VALUES)).values.add(script.checksum)
            else:
                self.known.add(script.checksum)

    def add_what_scripts_see(self, address: str) -> None:
        """Call it last. A script may choose what to show by any part of the address, or by the number of rows."""
        rest, _, fragment = address.partition("#")
        self.add_values("fragment", [fragment])
        if self.is_scripted:
            self.add_size("rows", self.rows)
            path, _, query = rest.partition("?")
            for place, segment in enumerate(path.split("/")[2:]):
                self.add_values(("segment", place), [segment], may_be_state=False)
            for key, _, value in (pair.partition("=") for pair in query.split("&")):
                self.add_values(("query", key), [value], may_be_state=not value.isdigit())


def _kind(value: str) -> str:
    if NUMBER.fullmatch(value) and not STATE.fullmatch(value):
        return "negative" if value[0] == "-" else "number" if value.strip("0.,") else "zero"
    if value in ("", "true", "false"):
        return value
    return "state" if len(value) < 25 and STATE.fullmatch(value) else "text"
