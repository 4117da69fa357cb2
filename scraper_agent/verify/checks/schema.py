"""Checking records against the user's JSON Schema, and values against their sources on the page."""

from __future__ import annotations

import json
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

import jsonschema_rs

from scraper_agent.extract.describe import describe_rule
from scraper_agent.extract.result import Extraction, Row, Source
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import Template
from scraper_agent.target.model import Target
from scraper_agent.target.shape import Field, Record
from scraper_agent.verify.checks.schema_formats import FORMATS
from scraper_agent.verify.verdict import Finding, FindingKind, Reject, Verdict

if TYPE_CHECKING:
    from jsonschema import ValidationError

Fault = tuple[FindingKind, str | None, str]


def check_records(target: Target, template: Template, extraction: Extraction) -> Verdict:
    """Sets invalid records aside, and fails when there are more than `checks.max_invalid` allows."""
    validator = _validator(json.dumps(target.shape.record_schema))
    faults: dict[tuple[FindingKind, str | None], list[str]] = defaultdict(list)
    rejects = []
    for position, row in enumerate(extraction.rows):
        if found := _faults(target.shape.fields, row, validator):
            rejects.append(Reject(position, row.record, tuple(message for _, _, message in found)))
            for kind, name, message in found:
                faults[kind, name].append(f"record {position + 1}: {message}")
    total = len(extraction.rows)
    fatal = len(rejects) > target.checks.max_invalid * total
    findings = [_finding(template, *about, evidence, total, fatal) for about, evidence in faults.items()]
    findings += _empty_arrays(target, template, extraction)
    if target.shape.list_schema and total:
        kept = [row.record for row in extraction.rows]
        errors = _validator(json.dumps(target.shape.list_schema)).errors(kept)
        findings += [
            Finding("schema", f"The list of {total} breaks `{e.validator}: {e.validator_value}`") for e in errors
        ]
    return Verdict(findings, rejects)


def faults_in_record(target: Target, record: Record) -> list[str]:
    """Why one whole record breaks the schema. Empty if it is valid."""
    validator = _validator(json.dumps(target.shape.record_schema))
    return [message for _, _, message in _faults(target.shape.fields, Row(record, {}), validator)]


def check_grounding(target: Target, snapshot: Snapshot, extraction: Extraction) -> list[Finding]:
    """Every value must have a source in this very snapshot. Only "not there" needs none."""
    for position, row in enumerate(extraction.rows):
        for field in target.shape.fields:
            if _are_here(row.sources.get(field.name, []), snapshot):
                continue
            if (value := field.of(row.record)) is not None and value is not False and value != []:
                return [Finding("ungrounded", f"{field.name} of record {position + 1} has no source here", field.name)]
    return []


def _are_here(sources: list[Source], snapshot: Snapshot) -> bool:
    for source in sources:
        if source.url != snapshot.url or source.node >= len(snapshot.tree(source.tree).nodes):
            return False
    return bool(sources)


def _faults(fields: tuple[Field, ...], row: Row, validator: _Validator) -> list[Fault]:
    faults: list[Fault] = [("unreadable_value", name, f"{name}: {why}") for name, why in row.problems.items()]
    missing = [field.name for field in fields if field.required and field.of(row.record) is None]
    faults += [("missing_field", name, f"{name} was not found") for name in missing if name not in row.problems]
    for error in validator.errors(row.record):
        if not (error.validator == "required" and missing):
            name = ".".join(step for step in error.absolute_path if isinstance(step, str))
            faults.append(("schema", name or None, f"{name or 'the record'}: {error.message[:200]}"))
    return faults


def _finding(
    template: Template, kind: FindingKind, name: str | None, evidence: list[str], total: int, fatal: bool
) -> Finding:
    what = {"missing_field": "is missing from", "unreadable_value": "cannot be read in"}.get(
        kind, "breaks the schema in"
    )
    where = "the record" if total == 1 else f"{len(evidence)} of {total} records"
    rule = [f"{name} is read from {describe_rule(template.fields[name])}"] if name in template.fields and name else []
    detail = "" if kind == "missing_field" else f" ({evidence[0].split(': ', 2)[-1]})"
    return Finding(kind, f"{name or 'A value'} {what} {where}{detail}", name, (*rule, *evidence[:3]), fatal)


def _empty_arrays(target: Target, template: Template, extraction: Extraction) -> list[Finding]:
    arrays = [field for field in target.shape.fields if field.many and field.required and template.records]
    return [
        Finding("missing_field", f"{field.name} is empty in every record", field.name)
        for field in arrays
        if extraction.rows and not any(field.of(row.record) for row in extraction.rows)
    ]


class _Validator:
    """jsonschema-rs passes what is valid, a hundred times as quickly. jsonschema judges and explains all else."""

    def __init__(self, schema_text: str) -> None:
        self._text, self._quick = schema_text, None
        if '"pattern' not in schema_text and '"multipleOf"' not in schema_text:  # it reads these in its own way
            with suppress(ValueError):
                self._quick = jsonschema_rs.validator_for(json.loads(schema_text), FORMATS, validate_formats=True)

    def errors(self, value: object) -> list[ValidationError]:
        try:
            if self._quick is not None and self._quick.is_valid(value):
                return []
        except ValueError:  # half a surrogate pair
            pass
        from scraper_agent.verify.checks.schema_errors import errors_in

        return errors_in(value, self._text)


_validator = lru_cache(maxsize=256)(_Validator)
