"""What a record looks like, as the rest of the product sees a JSON Schema."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

Record = dict[str, Any]
Kind = Literal["text", "number", "integer", "boolean", "date", "datetime", "link", "object"]


@dataclass(frozen=True)
class Field:
    """One value to read. A nested object's members are fields of their own, with longer paths."""

    path: tuple[str, ...]
    kind: Kind = "text"
    """The type of the value, or of each item if `many`. Only an array's items can be of kind "object"."""
    many: bool = False
    required: bool = True
    """Whether every record needs it: required at each level of its path, and not nullable."""
    nullable: bool = False
    description: str = ""
    """The schema's title and description."""
    choices: tuple[Any, ...] = ()
    """The schema's `enum` or `const`."""
    members: tuple[Field, ...] = ()
    """The fields of each item of an array of objects, with paths relative to the item."""
    timezone: str | None = None
    """The target's, for a date or a date-time."""
    markdown: bool = False
    """Whether the text is published as Markdown. It is learned and checked as plain text."""

    @property
    def is_prose(self) -> bool:
        """Whether it is one running text, of which an example may show only an excerpt."""
        return self.markdown and not self.many

    def in_zone(self, timezone: str | None) -> Field:
        members = tuple(member.in_zone(timezone) for member in self.members)
        return replace(self, members=members, timezone=timezone if self.kind in ("date", "datetime") else None)

    @cached_property
    def name(self) -> str:
        return ".".join(self.path)

    def of(self, record: Record) -> Any:
        """This field's value in a record, or None."""
        if len(self.path) == 1:
            return record.get(self.path[0])
        value: Any = record
        for key in self.path:
            value = value.get(key) if isinstance(value, dict) else None
        return value


@dataclass(frozen=True)
class Shape:
    """The records that a target wants from each page."""

    many: bool
    fields: tuple[Field, ...]
    record_schema: dict[str, Any]
    """A self-contained JSON Schema for one record, with the `$schema` and definitions of the user's."""
    list_schema: dict[str, Any] | None = None
    """What the user's schema asks of a page's list as a whole (`minItems` and the like), without `items`."""
    description: str = ""
