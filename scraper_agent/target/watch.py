"""The rules of `watch`: which changes of the data a person wants to hear of."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PlainValidator, model_validator

from scraper_agent.errors import InvalidTarget
from scraper_agent.target import shape
from scraper_agent.target.entry import Entry, KeyPath, suggestion
from scraper_agent.target.sections import Section, Text

EVENTS = ("added", "removed")
ORDERED = ("falls", "rises", "below", "above")


def _checked_by(value: Any) -> str:
    text = str(value).replace(" ", "")
    if not text.removesuffix("%").replace(".", "", 1).isdecimal():
        raise ValueError("must be an amount, such as 5, or a percentage, such as 10%")
    return text


class FieldWatch(Section):
    """A change of one field."""

    field: Text
    """The field to watch."""
    when: Literal["changes", "falls", "rises", "below", "above", "becomes"] = "changes"
    """`below`, `above` and `becomes` need `value`, and hold only in the run in which they come true."""
    by: Annotated[str, PlainValidator(_checked_by, json_schema_input_type=str | float)] | None = None
    """The least change since the last verified run: an amount, or a percentage of the old value."""
    value: Any = Field(None, json_schema_extra={"type": ["string", "number", "boolean", "null"]})
    """What `below`, `above` and `becomes` compare with."""

    @model_validator(mode="after")
    def _complete(self) -> FieldWatch:
        compares = self.when in ("below", "above", "becomes")
        if compares and "value" not in self.model_fields_set:
            raise ValueError(f"`when: {self.when}` needs `value`")
        if not compares and "value" in self.model_fields_set:
            raise ValueError("`value` needs `when: below`, `above` or `becomes`")
        if compares and self.by:
            raise ValueError("`by` needs `when: changes`, `falls` or `rises`")
        return self


def _checked_rule(given: Any) -> Any:
    if isinstance(given, dict):
        return FieldWatch.model_validate(given)
    if given not in EVENTS:
        raise ValueError(f"must be `added`, `removed`, or a rule such as `{{field: {given}, when: changes}}`")
    return given


RecordEvent = Literal["added", "removed"]
# A union would report each mistake once for each of its members.
WatchRule = Annotated[Any, BeforeValidator(_checked_rule, json_schema_input_type=RecordEvent | FieldWatch)]


def fitted_rules(
    rules: Sequence[RecordEvent | FieldWatch], root: Entry, record: shape.Shape
) -> tuple[RecordEvent | FieldWatch, ...]:
    """The rules, with each `value` in its field's type. Raises InvalidTarget for one that could never hold."""
    fields = {field.name: field for field in record.fields}
    fitted: list[RecordEvent | FieldWatch] = []
    for index, rule in enumerate(rules):
        if isinstance(rule, FieldWatch):
            if rule.field not in fields:
                message = f"{rule.field!r} is not a field of the records. {suggestion(rule.field, fields)}"
                raise InvalidTarget(root.error_at(("watch", index, "field"), message))
            rule = _fitted(rule, fields[rule.field], root, ("watch", index))
        fitted.append(rule)
    return tuple(fitted)


def _fitted(rule: FieldWatch, field: shape.Field, root: Entry, path: KeyPath) -> FieldWatch:
    is_number = field.kind in ("number", "integer") and not field.many
    if not is_number and (rule.by or (rule.when in ORDERED and (field.kind != "date" or field.many))):
        needs = "`by` needs a number" if rule.by else f"`{rule.when}` needs a number or a date"
        kind = "a list" if field.many else field.kind
        raise InvalidTarget(root.error_at(path, f"{needs}, but {field.name} is {kind}. Change its type in `schema`"))
    if "value" not in rule.model_fields_set or (rule.value is None and rule.when == "becomes"):
        return rule
    entry = root.at((*path, "value"))
    try:
        if field.many or isinstance(entry.value, list | dict | None):
            raise ValueError
        return rule.model_copy(update={"value": _typed(entry.spelling or str(entry.value), field)})
    except (ValueError, KeyError):
        wanted = {"boolean": "true or false", "date": "a date, such as 2026-03-04"}.get(field.kind, "a single value")
        message = f"must be {'a plain number' if is_number else wanted}, like {field.name}"
        message = f"cannot be compared with {field.name}, which is a list" if field.many else message
        raise InvalidTarget(root.error_at((*path, "value"), message)) from None


def _typed(text: str, field: shape.Field) -> Any:
    if field.kind in ("number", "integer"):
        return float(text)
    if field.kind == "boolean":
        return {"true": True, "yes": True, "false": False, "no": False}[text.lower()]
    return date.fromisoformat(text).isoformat() if field.kind == "date" else text
