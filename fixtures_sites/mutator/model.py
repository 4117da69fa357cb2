"""What a page is made from: a data set, its records, and a design."""

from __future__ import annotations

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any, Literal

from fixtures_sites.site import Record

Kind = Literal["title", "text", "money", "rate", "count", "date", "flag", "link", "image"]

# Keys that a draft's record may have beside its values.
EDIT = "_edit"
NOTE = "_note"
"""HTML at the end of the record, outside every value's element."""
HEADING = "_heading"
"""HTML before the record, in the same list."""
UNWANTED = "_unwanted"
"""The record is shown, and is no part of the truth."""

CUT = "\0"
"""A page ends where this character stands."""


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    labels: tuple[str, ...]
    """Synonyms. Class names are made from them too."""
    labelled: bool = False
    """Whether a reader needs the label to tell this value from another."""
    optional: bool = False
    unit: str = ""
    property: str = ""
    """Its name at schema.org."""


@dataclass(frozen=True)
class Dataset:
    name: str
    goal: str
    headings: tuple[str, ...]
    """The page's own, then a side list's."""
    nouns: tuple[str, ...]
    """Synonyms for one record."""
    columns: tuple[Column, ...]
    """The first is the title, which identifies a record."""
    lookalike: Column
    """A value that the target does not want, and that resembles one that it does."""
    titles: tuple[str, ...]
    make: Callable[[Random], Record]
    """A record's other values."""
    size: tuple[int, int] = (1, 1)
    language: str = "en-US"
    group: str | None = None
    """A column whose value several records share."""
    pair: tuple[str, str] | None = None
    """Two columns that a site might put in one cell."""
    schema_type: str = ""

    @property
    def many(self) -> bool:
        return self.size[1] > 1

    def column(self, kind: Kind) -> Column | None:
        return next((column for column in self.columns if column.kind == kind), None)


@dataclass(frozen=True)
class Design:
    layout: str
    order: tuple[str, ...]
    """The columns shown, by name."""
    naming: str = "plain"
    names: int = 0
    """Which synonyms, or which hashes, the classes get."""
    wording: int = 0
    """Which synonyms the labels get."""
    labels: bool = False
    """Whether values that need no label have one."""
    record_tag: str = "div"
    title_tag: str = "h3"
    value_tag: str = "div"
    wrappers: int = 0
    enclosures: tuple[str, ...] = ()
    """Frames and shadow roots around the data, innermost first."""
    shadow_records: bool = False
    grouped: bool = False
    merged: bool = False
    link_apart: bool = False
    date_style: int = 0
    money_style: int = 0
    lazy_images: bool = False
    structured: str = ""
    struck: bool = False
    featured: bool = False
    adverts: bool = False
    furniture: int = 0
    banner: int = 0

    def class_of(self, words: tuple[str, ...], block: tuple[str, ...] = ()) -> str:
        """The class attribute, with its leading space, of an element for which `words` are synonyms."""
        word = slug(words[self.names % len(words)])
        digest = zlib.crc32(f"{self.names}{words}".encode())
        name = {
            "plain": word,
            "bem": f"{slug(block[self.names % len(block)])}__{word}" if block else f"c-{word}",
            "modules": f"styles_{word.replace('-', '_')}__{digest % 16**5:05x}",
            "hashed": f"css-{digest:08x}",
            "utility": f"{('mt', 'px', 'py')[digest % 3]}-{digest // 3 % 3 + 1} text-{('sm', 'base')[digest // 9 % 2]}",
            "none": "",
        }[self.naming]
        return f' class="{name}"' if name else ""


@dataclass(frozen=True)
class Edit:
    """What one record shows in the place of one value."""

    column: Column
    html: str
    truth: Any = None
    """The record's right value, or None if the page no longer gives it."""
    label: str = ""
    keeps_unit: bool = True
    before: str = ""
    after: str = ""
    """Beside the value's element; in a plain table cell, inside it."""
    first: str = ""
    """The content of an element like the value's own, which precedes it."""
    tooltip: str = ""


@dataclass(frozen=True)
class Copy:
    """Records as one design shows them."""

    design: Design
    records: tuple[Record, ...]


@dataclass(frozen=True)
class Draft:
    """All that is on a page."""

    dataset: Dataset
    design: Design
    records: tuple[Record, ...]
    side_list: Copy | None = None
    stale_copy: Copy | None = None
    notice: str = ""
    """HTML just above the records."""


def slug(text: str) -> str:
    return "-".join("".join(letter if letter.isalnum() else " " for letter in text.lower()).split())
