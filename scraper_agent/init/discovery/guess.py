"""A guess at a page's records, in the form that a target file needs: a schema and examples."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from scraper_agent.page.words import plain
from scraper_agent.target.shape import Kind, Record

FORMATS = {"date": "date", "datetime": "date-time", "link": "uri"}
MOST_EXAMPLES = 4


@dataclass(frozen=True)
class FieldGuess:
    """One field, with its value in each record, or None."""

    name: str
    kind: Kind
    values: tuple[Any, ...]
    origin: str = ""
    """The header or label that it stands under, for people."""

    @property
    def many(self) -> bool:
        return any(isinstance(value, list) for value in self.values)

    @property
    def everywhere(self) -> bool:
        return None not in self.values

    def schema(self) -> dict[str, Any]:
        one: dict[str, str] = {"type": self.kind if self.kind in ("number", "integer", "boolean") else "string"}
        one |= {"format": FORMATS[self.kind]} if self.kind in FORMATS else {}
        whole: dict[str, Any] = {"type": "array", "items": one} if self.many else one
        return whole | ({"description": self.origin} if self.origin and plain(self.origin) != plain(self.name) else {})


@dataclass(frozen=True)
class RecordGuess:
    many: bool
    features: tuple[FieldGuess, ...]
    score: float = 0.0

    @property
    def records(self) -> list[Record]:
        rows = zip(*(feature.values for feature in self.features), strict=True)
        names = [feature.name for feature in self.features]
        return [{name: value for name, value in zip(names, row, strict=True) if value is not None} for row in rows]

    def schema(self) -> dict[str, Any]:
        """It requires only what every record has."""
        record = {
            "type": "object",
            "required": [feature.name for feature in self.features if feature.everywhere],
            "properties": {feature.name: feature.schema() for feature in self.features},
        }
        return {"type": "array", "items": record} if self.many else record

    def examples(self) -> list[Record]:
        """The first two records, and as few more as show every field."""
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
        return any(plain(text) in plain(str(value)) for feature in self.features for value in feature.values if value)

    def without(self, names: Collection[str]) -> RecordGuess:
        return replace(self, features=tuple(feature for feature in self.features if feature.name not in names))
