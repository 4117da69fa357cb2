"""The `selectors` key of a target file: what an existing scraper knows about the page."""

from __future__ import annotations

import math
import re
import unicodedata
from datetime import date, datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from scraper_agent.errors import InvalidTarget
from scraper_agent.target.entry import Entry
from scraper_agent.target.regexes import checked_regex
from scraper_agent.target.sections import Section, Text
from scraper_agent.target.selectors import checked_element_selector, checked_field_selector
from scraper_agent.target.shape import Field as ShapeField
from scraper_agent.target.shape import Shape

ValueSelector = Annotated[str, AfterValidator(checked_field_selector)]

_EXPECTED = {
    "text": "text",
    "link": "an address",
    "number": "a number",
    "integer": "a whole number",
    "boolean": "true or false",
    "date": "a date, such as 2030-01-31",
    "datetime": "a date and time, such as 2030-01-31T09:00:00Z",
}


def _single_value(value: Any) -> Any:
    if isinstance(value, list | dict) or (isinstance(value, float) and not math.isfinite(value)):
        raise ValueError("must be a single value: text, a number, true, false or null")
    return value


class FieldSelector(Section):
    """A field's selector, with what to do to the text that it finds."""

    select: ValueSelector
    """CSS or XPath, inside the record."""
    regex: Annotated[Text, AfterValidator(checked_regex)] | None = None
    """Keeps the first group of this regular expression, or its whole match if it has no group."""
    map: dict[str, Annotated[bool | int | float | str | None, BeforeValidator(_single_value)]] = Field(default={})
    """The value that each text stands for, such as {One: 1, Two: 2}. Null means no value."""


def _field_selector(value: Any) -> str | FieldSelector:
    """Checks whichever form is given, so that a mistake is reported once. A lone `select` is the same as its text."""
    if isinstance(value, dict | FieldSelector):
        full = FieldSelector.model_validate(value)
        return full if full.regex or full.map else full.select
    if value is None:
        raise ValueError("has no value. Put quotes around a value that starts with #, which otherwise begins a comment")
    if not isinstance(value, str):
        raise ValueError("must be a selector, or a mapping with `select`. Put quotes around one that starts with [")
    return checked_field_selector(value)


class Selectors(Section):
    """An existing scraper's selectors, in CSS or XPath, tried as the first plan."""

    record: Annotated[str, AfterValidator(checked_element_selector)] | None = None
    """Matches each record. Leave it out when the page is one record."""
    fields: dict[str, Annotated[str | FieldSelector, BeforeValidator(_field_selector)]] = Field(default={})
    """For each field: a selector inside the record, or {select, regex, map}. `::attr(name)` reads an attribute."""
    next: ValueSelector | None = None
    """Matches the link or button that leads to the next page. With it, `pages` defaults to `all`."""

    def of(self, name: str) -> FieldSelector:
        """A field's selector in its long form."""
        given = self.fields[name]
        return FieldSelector.model_construct(select=given) if isinstance(given, str) else given

    def as_json(self) -> dict[str, Any]:
        """What the plan is learned from. Keys that are not used are left out, so a new key changes no old digest."""
        fields = {name: one if isinstance(one, str) else one.model_dump() for name, one in self.fields.items()}
        return {"record": self.record, "fields": fields} | ({"next": self.next} if self.next else {})


def check_selectors_given(selectors: Selectors, root: Entry) -> None:
    """Refuses keys with no value. YAML reads `record: #main .card` as a comment, which would mean one record."""
    for key, otherwise in (("record", "the page is one record"), ("next", "the list has one page")):
        entry = root.at(["selectors"]).value.get(key)
        if entry and entry.file and entry.value is None and not entry.spelling:
            fix = f"Put quotes around a value that starts with #, or leave the key out if {otherwise}"
            raise InvalidTarget(root.error_at(["selectors", key], f"has no value. {fix}"))
    if not selectors.fields and (selectors.record or not selectors.next):
        raise InvalidTarget(root.error_at(["selectors", "fields"], "is missing. Add a selector for each field"))


def with_fitted_maps(selectors: Selectors, root: Entry, shape: Shape) -> Selectors:
    """The selectors with each `map` value in its field's type. Raises InvalidTarget for one that does not fit."""
    fields = dict(selectors.fields)
    for field in shape.fields:
        if isinstance(given := fields.get(field.name), FieldSelector):
            fitted = {text: _fitted(root, field, text) for text in given.map}
            _check_distinct(root, field, fitted)
            fields[field.name] = given.model_copy(update={"map": fitted})
    return selectors.model_copy(update={"fields": fields})


def map_key(text: str) -> str:
    """The form in which `map` compares texts: case and spacing are ignored."""
    return "".join(unicodedata.normalize("NFC", text).casefold().split())


def _fitted(root: Entry, field: ShapeField, text: str) -> Any:
    path = ["selectors", "fields", field.name, "map", text]
    entry = root.at(path)
    if entry.value is None:
        return None
    value = _as_kind(field.kind, entry.value, entry.spelling or str(entry.value))
    if value is None:
        expected = _EXPECTED.get(field.kind, "a list of records")
        message = f"{entry.value!r} does not fit: {field.name} is {expected}. Change the value, or the field's type"
        raise InvalidTarget(root.error_at(path, message))
    if field.choices and value not in field.choices:
        message = f"{value!r} is not in the schema's `enum`. Choose from: {', '.join(map(str, field.choices))}"
        raise InvalidTarget(root.error_at(path, message))
    return value


def _as_kind(kind: str, value: Any, spelling: str) -> Any:
    """The value as a field of this kind holds it, or None if it cannot."""
    if kind == "boolean":
        return {"true": True, "yes": True, "false": False, "no": False}.get(spelling.lower())
    if isinstance(value, bool) or kind == "object":
        return None
    if kind in ("number", "integer"):
        if isinstance(value, str):
            value = float(value) if re.fullmatch(r"-?[0-9]{1,15}(?:\.[0-9]{1,2})?", value) else None
        return None if value is None else int(value) if value == int(value) else value if kind == "number" else None
    if kind in ("date", "datetime"):
        try:
            return (date if kind == "date" else datetime).fromisoformat(value).isoformat()
        except (TypeError, ValueError):
            return None
    return spelling if kind == "text" or isinstance(value, str) else None


def _check_distinct(root: Entry, field: ShapeField, meanings: dict[str, Any]) -> None:
    first: dict[str, str] = {}
    for text, meaning in meanings.items():
        if meanings[other := first.setdefault(map_key(text), text)] != meaning:
            message = f"is the same text as {other!r}, since case and spacing are ignored. Keep one of them"
            raise InvalidTarget(root.error_at(["selectors", "fields", field.name, "map", text], message))
