"""The plan: how to reach a target's data and read it. Data, never code.

Selectors are CSS, matched on the snapshot's flattened tree. One that starts with `>` begins at its scope's children.
"""

from __future__ import annotations

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict


class PlanPart(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Locator(PlanPart):
    """A way to find elements anywhere in a snapshot."""

    selector: str
    source: Literal["page", "data"] = "page"
    """The page's elements, or its JSON (JSON-LD, embedded and fetched) seen as elements."""
    within: tuple[str, ...] = ()
    """Selectors of the frames and shadow hosts that enclose the elements, outermost first."""
    text: str | None = None
    """Keeps only elements with this text or accessible name."""


class Notation(PlanPart):
    """How a site spells a field's numbers or dates."""

    decimal: Literal[".", ","] | None = None
    date_order: Literal["DMY", "MDY", "YMD"] | None = None
    language: str | None = None
    brackets: Literal["count", "loss"] | None = None
    """What `(1,204)` is: 1204, as beside a rating, or -1204, as in accounts."""


class Cut(PlanPart):
    """The part of a text that holds the value."""

    separator: str | None = None
    """Splits the text. A single value is piece number `piece`; an array takes every piece."""
    piece: int = 0
    rest: bool = False
    """Takes everything from `piece` on or, if that is negative, everything before it."""
    prefix: str = ""
    """Dropped from the start, where it stands there."""
    suffix: str = ""


class FieldRule(PlanPart):
    """How to read one field. `column`, `label`, `sibling` or `heading` moves the scope; `selector` looks inside."""

    selector: str = ""
    """Relative to the scope. Empty means the scope itself."""
    source: Literal["page", "data"] = "page"
    within: tuple[str, ...] = ()
    """As in a locator. `source` and `within` apply when the page is one record."""
    column: str | None = None
    """The table cell under this header."""
    label: str | None = None
    """Whatever follows this label."""
    sibling: int = 0
    """Which element, counting from 1, of a record that spans several siblings. 0 means any."""
    heading: bool = False
    """The nearest match before the record, such as the title of its group."""
    containing: str | None = None
    """Keeps only the matches with this in their text, or in one of their pieces: "review" finds "84 reviews"."""
    excluding: str | None = None
    """A text that is never the value: what moves up into the place of an absent one, such as a "Details" link.
    One that ends in a colon is a label, and stands for any text that starts with it."""
    index: int = 0
    """Which match holds a single value."""
    read: str = "text"
    """`text`, `own` (without child elements), `lines`, `image` (its real address), `exists` or `@attribute`."""
    omit: str | None = None
    """Descendants whose text is left out."""
    hidden: bool = False
    """Whether hidden elements count."""
    struck: bool = False
    """Whether the value is the one that is struck through, such as a former price."""
    cut: Cut | None = None
    notation: Notation = Notation()
    otherwise: FieldRule | None = None
    """For records in which this rule finds nothing, such as a featured card or an item on sale."""
    items: Template | None = None
    """For an array of objects: a template applied inside the scope."""


class RecordRule(Locator):
    """Which elements are the records."""

    layout: Literal["elements", "runs", "columns"] = "elements"
    """Each match is a record; or starts one that runs on to the next match; or is a table with one in each column."""
    hidden: bool = False
    """Whether hidden matches count."""


class Template(PlanPart):
    """How to read one kind of page."""

    records: RecordRule | None = None
    """None when the whole page is one record."""
    fields: dict[str, FieldRule]


class Step(PlanPart):
    """Something to do on a page before reading it."""

    action: Literal["click", "scroll", "wait", "fill", "select"]
    element: Locator | None = None
    text: str = ""
    """What to type or select. It must stand in the target."""
    purpose: Literal["consent", "dismiss", "reveal", "load"] = "reveal"
    optional: bool = False
    """Whether the element may be missing, as a consent banner is once answered."""


class Paging(PlanPart):
    """One way to get more of a list. It names a control by what marks it out, as pagers differ from page to page."""

    kind: Literal["link", "click", "more", "scroll", "cursor", "parameter"]
    """Open an address that the page gives; press a pager, or a button that adds rows; scroll; or change the query."""
    by: Literal["rel", "label", "number", "address", "class", "key", "header", "page", "offset"] | None = None
    """What marks the control or the value out. For `parameter`: whether it counts pages or records."""
    name: str = ""
    """The control's label without its figures, or the path of the JSON key."""
    parameter: str = ""
    """The query parameter that takes the cursor or the count."""


class Plan(PlanPart):
    """Everything needed to replay a target with no search."""

    format_version: Literal[1] = 1
    moved: dict[str, str] = {}
    """Addresses in the target that now lead elsewhere, and where."""
    steps: tuple[Step, ...] = ()
    templates: tuple[Template, ...]
    """One for each kind of page among the target's addresses."""
    paging: tuple[Paging, ...] = ()
    """The ways that have led on through the list."""
    detail: Plan | None = None
    """How to read the page that each record links to."""

    def as_json(self) -> dict[str, Any]:
        """The stored form: defaults are left out, so changing one needs a new format version."""
        return {"format_version": self.format_version, **self.model_dump(mode="json", exclude_defaults=True)}
