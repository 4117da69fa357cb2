"""A guess at a page's records, in the form that a target file needs: a schema and examples."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, Literal

from scraper_agent.page.words import plain
from scraper_agent.target.shape import Kind, Record

FORMATS = {"date": "date", "datetime": "date-time", "link": "uri"}
MOST_EXAMPLES = 4
FieldRole = Literal["column", "heading", "linked", "money", "image"]


@dataclass(frozen=True)
class FieldGuess:
    """One field, with its value in each record, or None."""

    name: str
    kind: Kind
    values: tuple[Any, ...]
    origin: str = ""
    """The field's header or label on the page. It becomes the description in the schema."""
    role: FieldRole | None = None
    """What it is in a card, as its place and its values show."""

    def shows(self, text: str) -> bool:
        return any(plain(text) in plain(str(value)) for value in self.values if value)

    @property
    def many(self) -> bool:
        return any(isinstance(value, list) for value in self.values)

    @property
    def in_every_record(self) -> bool:
        return None not in self.values

    def schema(self) -> dict[str, Any]:
        one: dict[str, str] = {"type": self.kind if self.kind in ("number", "integer", "boolean") else "string"}
        one |= {"format": FORMATS[self.kind]} if self.kind in FORMATS else {}
        whole: dict[str, Any] = {"type": "array", "items": one} if self.many else one
        return whole | ({"description": self.origin} if self.origin and plain(self.origin) != plain(self.name) else {})


@dataclass(frozen=True)
class RecordGuess:
    """A guess at a page's records, field by field. `many` is true for a list, and a higher `score` is likelier."""

    many: bool
    fields: tuple[FieldGuess, ...]
    score: float = 0.0

    @property
    def records(self) -> list[Record]:
        rows = zip(*(field.values for field in self.fields), strict=True)
        names = [field.name for field in self.fields]
        return [{name: value for name, value in zip(names, row, strict=True) if value is not None} for row in rows]

    def schema(self) -> dict[str, Any]:
        """The JSON Schema for the records. It requires only the fields that every record has."""
        record = {
            "type": "object",
            "required": [field.name for field in self.fields if field.in_every_record],
            "properties": {field.name: field.schema() for field in self.fields},
        }
        return {"type": "array", "items": record} if self.many else record

    def examples(self) -> list[Record]:
        """The first two records, and as few others as are needed to show every field, up to `MOST_EXAMPLES`."""
        records = self.records
        chosen = records[:2]
        while len(chosen) < MOST_EXAMPLES:
            shown = {name for record in chosen for name in record}
            fullest = max(records, key=lambda record: len(record.keys() - shown))
            if not fullest.keys() - shown:
                break
            chosen.append(fullest)
        return chosen

    def shows(self, text: str) -> bool:
        return any(field.shows(text) for field in self.fields)

    def without(self, names: Collection[str]) -> RecordGuess:
        return replace(self, fields=tuple(field for field in self.fields if field.name not in names))
