"""The plan: how to reach a target's data and read it. Data, never code.

Selectors are CSS, matched on the snapshot's flattened tree. One that starts with `>` begins at its scope's children.
A selector that a user gave may also be XPath, or use `:contains()`.
"""

from __future__ import annotations

import hashlib
import json
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field


class PlanPart(BaseModel):
    """The base of every part of a plan. Parts are immutable, and unknown keys are refused."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Locator(PlanPart):
    """A way to find elements anywhere in a snapshot."""

    selector: str
    source: Literal["page", "data"] = "page"
    """Where to search: `page` for the HTML, or `data` for its JSON (JSON-LD, embedded or fetched) as a tree."""
    within: tuple[str, ...] = ()
    """Selectors of the frames and shadow hosts that enclose the elements, outermost first."""
    text: str | None = None
    """Keeps only elements with this text or accessible name."""


YearSource = Literal["heading", "weekday", "past", "future", "near", "around"]
_ONLY_IF_SET = Field(exclude_if=lambda value: not value)
"""Profiles store rules with their defaults. This leaves a newer key out, so that an older profile stays as it was."""


class Notation(PlanPart):
    """How a site writes a field's numbers or dates."""

    decimal: Literal[".", ","] | None = None
    date_order: Literal["DMY", "MDY", "YMD"] | None = None
    language: str | None = None
    brackets: Literal["count", "loss"] | None = None
    """How to read `(1,204)`: `count` gives 1204, as beside a rating, and `loss` gives -1204, as in accounts."""
    cents: Annotated[bool, _ONLY_IF_SET] = False
    """Whether `19 99` is 19.99."""
    zones: Annotated[tuple[str, ...], _ONLY_IF_SET] = ()
    """The time zones that a clock may be in: IANA names, or `target` for the target's `timezone`. Default: UTC."""
    year: Annotated[YearSource | None, _ONLY_IF_SET] = None
    """How a date that has no year gets one: from a heading, from its weekday, or from its distance from today."""
    heading: Annotated[str, _ONLY_IF_SET] = ""
    """The words of that heading, without its date."""
    direction: Annotated[Literal["past", "future"] | None, _ONLY_IF_SET] = None
    """Whether `2d` is two days ago or in two days."""
    tentative: Annotated[bool, _ONLY_IF_SET] = False
    """Whether to read what only an example can settle, so that it can be ranked. Never set in a plan."""


class Cut(PlanPart):
    """The part of a text that holds the value."""

    separator: str | None = None
    """Splits the text. A single value is piece number `piece`; an array takes every piece."""
    piece: int = 0
    rest: bool = False
    """Takes everything from `piece` on or, if that is negative, everything before it."""
    prefix: str = ""
    """Removed from the start of the text, if it is there."""
    suffix: str = ""
    regex: Annotated[str | None, _ONLY_IF_SET] = None
    """Applied first. The value is the first group, or the whole match. An array takes every match."""
    map: Annotated[tuple[tuple[str, str], ...], _ONLY_IF_SET] = ()
    """Applied last: texts that stand for others, as "Free" does for "0". Case and spacing are ignored."""
    cents: Annotated[bool, _ONLY_IF_SET] = False
    """Whether a whole number counts hundredths, so that `1999` gives `19.99`."""
    around: Annotated[tuple[str, str] | None, _ONLY_IF_SET] = None
    """What is put before and after the text, as a script does to make a link of an id."""


class FieldRule(PlanPart):
    """How to read one field.

    `selector` searches inside a scope, which is the record unless `column`, `label`, `sibling` or `heading` moves it.
    """

    selector: str = ""
    """Relative to the scope. Empty means the scope itself."""
    source: Literal["page", "data"] = "page"
    within: tuple[str, ...] = ()
    """As in a locator. `source` and `within` apply only when the page is one record."""
    column: str | None = None
    """The table cell under this header."""
    label: str | None = None
    """Whatever follows this label."""
    sibling: int = 0
    """For a record that spans several sibling elements: which one to search, from 1. 0 means all of them."""
    heading: bool = False
    """Whether to take the nearest match before the record, such as the title of its group."""
    containing: str | None = None
    """Keeps only the matches with this in their text, or in one of their pieces: "review" finds "84 reviews"."""
    excluding: str | None = None
    """A text that is never the value, such as a "Details" link that takes the place of a missing value.

    If it ends in a colon it is a label, and excludes any text that starts with it.
    """
    index: int = 0
    """Which match holds a single value."""
    read: str = "text"
    """`text`, `own` (without child elements), `lines`, `image` (its real address), `exists` or `@attribute`.

    `direct` is Scrapy's `::text`: the element's own text if that is a whole value, and otherwise all of its text.
    """
    omit: str | None = None
    """Descendants whose text is left out."""
    hidden: bool = False
    """Whether hidden elements count."""
    struck: bool = False
    """Whether the value is the one that is struck through, such as a former price."""
    cut: Cut | None = None
    notation: Notation = Notation()
    otherwise: FieldRule | None = None
    """A fallback for records in which this rule finds nothing, such as a featured card or an item on sale."""
    items: Template | None = None
    """For an array of objects: a template applied inside the scope."""


class RecordRule(Locator):
    """Which elements are the records."""

    layout: Literal["elements", "runs", "columns"] = "elements"
    """How matches become records.

    `elements`: each match is a record. `runs`: each match starts a record that extends to the next match. `columns`:
    each match is a table with one record in each column.
    """
    hidden: bool = False
    """Whether hidden matches count."""
    skip: Annotated[tuple[str, ...], _ONLY_IF_SET] = ()
    """A match whose first text is one of these is not a record, such as the row "Total"."""


class Template(PlanPart):
    """How to read one kind of page."""

    records: RecordRule | None = None
    """None when the whole page is one record."""
    fields: dict[str, FieldRule]


StepPurpose = Literal["consent", "dismiss", "reveal", "load"]
"""Why a step is taken. A `consent` or `dismiss` step is optional, and does not rule plain HTTP out."""


class Step(PlanPart):
    """Something to do on a page before reading it."""

    action: Literal["click", "scroll", "wait", "fill", "select"]
    element: Locator | None = None
    text: str = ""
    """What to type or select. It must appear in the target file."""
    purpose: StepPurpose = "reveal"
    optional: bool = False
    """Whether the element may be missing, as a consent banner is once answered."""


class Paging(PlanPart):
    """One way to get more of a list.

    The control is identified by a feature such as its label, because pagers differ from page to page.
    """

    kind: Literal["link", "click", "more", "scroll", "cursor", "parameter"]
    """What to do to get more.

    `link` opens an address that the page gives, `click` presses a pager, `more` presses a button that adds rows, and
    `scroll` scrolls. `cursor` and `parameter` change the query string.
    """
    by: Literal["selector", "rel", "label", "number", "address", "class", "key", "header", "page", "offset"] | None = (
        None
    )
    """The feature that identifies the control or the value. For `parameter`: whether it counts pages or records."""
    name: str = ""
    """The control's label without its digits, or the path of the JSON key."""
    parameter: str = ""
    """The query parameter that takes the cursor or the count."""


class Alternate(PlanPart):
    """A page layout with steps of its own. It is tried when none of the plan's `templates` reads a page."""

    steps: tuple[Step, ...] = ()
    template: Template
    retired: bool = False
    """Whether a repair has replaced it. It is kept in case the site goes back to it."""


class Plan(PlanPart):
    """Everything needed to replay a target with no search."""

    format_version: Literal[1] = 1
    moved: dict[str, str] = {}
    """The new address for each address in the target that has moved."""
    steps: tuple[Step, ...] = ()
    templates: tuple[Template, ...]
    """One for each kind of page that `steps` lead to."""
    alternates: tuple[Alternate, ...] = ()
    """The kinds of page that need other steps, and the site's earlier layouts."""
    paging: tuple[Paging, ...] = ()
    """The paging methods that have worked on this list."""
    retired_paging: tuple[Paging, ...] = ()
    """Those that a repair has replaced. If the site goes back to one, that is no repair."""
    detail: Plan | None = None
    """How to read the page that each record links to."""

    @property
    def layouts(self) -> list[Alternate]:
        """Every template with its steps, in the order of their stored profiles."""
        return [*(Alternate(steps=self.steps, template=template) for template in self.templates), *self.alternates]

    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.as_json(), sort_keys=True).encode()).hexdigest()

    def as_json(self) -> dict[str, Any]:
        """The stored form: defaults are left out, so changing one needs a new format version."""
        return {"format_version": self.format_version, **self.model_dump(mode="json", exclude_defaults=True)}
