"""Splits a target into one for its list pages and one for its detail pages, each with its own fields."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from scraper_agent.target.model import Target
from scraper_agent.target.shape import Field, Record

KEPT_KEYWORDS = ("$schema", "$id", "$defs", "definitions")


def list_page_target(target: Target) -> Target:
    """The target that each page of the list is checked against."""
    part = _narrowed(target, [f for f in target.shape.fields if not _is_detail(target, f)]) if target.detail else target
    if target.pages == 1:
        return part
    # These checks apply to the whole run, not to one page of it.
    checks: dict[str, Any] = {"min_records": min(1, target.checks.min_records), "max_drop": None, "min_coverage": {}}
    return part.model_copy(update={"checks": target.checks.model_copy(update=checks)})


def later_page_target(listed: Target) -> Target:
    """The list target for pages after the first. It has no `minItems` or the like, as the last page may be short."""
    return listed.model_copy(update={"shape": replace(listed.shape, list_schema=None)})


def detail_page_target(target: Target) -> Target:
    """The target that each detail page is checked against. It has no examples until they are matched to URLs."""
    part = _narrowed(target, [field for field in target.shape.fields if _is_detail(target, field)])
    checks: dict[str, Any] = {"min_records": 1, "max_invalid": 0, "max_drop": None, "min_coverage": {}}
    return part.model_copy(
        update={
            "shape": replace(part.shape, many=False, list_schema=None),
            "may_be_single": False,
            "selectors": part.selectors and part.selectors.model_copy(update={"record": None}),
            "checks": target.checks.model_copy(update=checks),
            "steps": (),
            "examples": [],
            "example_pages": {},
        }
    )


def pick_fields(fields: Sequence[Field], *records: Record) -> Record:
    """A record with these fields, in order. Each value comes from the first of `records` that has it."""
    result: Record = {}
    for field in fields:
        holders = (_holder(record, field) for record in records)
        if (holder := next((found for found in holders if field.path[-1] in found), None)) is not None:
            place = result
            for key in field.path[:-1]:
                place = place.setdefault(key, {})
            place[field.path[-1]] = holder[field.path[-1]]
    return result


def _holder(record: Record, field: Field) -> Record:
    for key in field.path[:-1]:
        record = inner if isinstance(inner := record.get(key), dict) else {}
    return record


def _is_detail(target: Target, field: Field) -> bool:
    names = target.detail.fields if target.detail else ()
    return any(field.name == name or field.name.startswith(f"{name}.") for name in names)


def _parts(fields: list[Field], examples: list[Record]) -> list[Record]:
    return [part for example in examples if (part := pick_fields(fields, example))]


def _narrowed(target: Target, fields: list[Field]) -> Target:
    """The target with only these fields. Schema rules that span fields are checked later, on the whole record."""
    whole, names = target.shape.record_schema, {field.name for field in fields}
    shared = {field.path[0] for field in target.shape.fields if field.name not in names}
    properties: dict[str, Any] = {
        name: {} if name in shared else rule for name, rule in whole.get("properties", {}).items()
    }
    schema: dict[str, Any] = {key: whole[key] for key in KEPT_KEYWORDS if key in whole}
    schema |= {"type": "object", "properties": properties}
    if "'#/properties" in repr(properties) or "'#/items" in repr(properties):  # references into what was left out
        schema = {"type": "object"}
    given = {name: one for name, one in target.selectors.fields.items() if name in names} if target.selectors else {}
    return target.model_copy(
        update={
            "shape": replace(target.shape, fields=tuple(fields), record_schema=schema),
            "examples": _parts(fields, target.examples),
            "example_pages": {url: _parts(fields, examples) for url, examples in target.example_pages.items()},
            "selectors": target.selectors.model_copy(update={"fields": given}) if target.selectors and given else None,
            "key": target.key if names.issuperset(target.key) else (),
        }
    )
