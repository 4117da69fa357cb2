"""Making a field optional, or dropping it, in the text of a target file. Comments stay. Pure."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator
from io import StringIO
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.util import load_yaml_guess_indent

from scraper_agent.errors import InvalidTarget
from scraper_agent.target.model import Target
from scraper_agent.target.shape import Field

UNEDITABLE = "The schema of this file cannot be changed from here. Edit the file itself."


def with_fields_changed(
    text: str, target: Target, optional: Collection[str], dropped: Collection[str], *, is_list: bool
) -> str:
    """A schema that is inferred, inherited or in another file is first written out in this one."""
    yaml, written = YAML(), StringIO()
    yaml.preserve_quotes, yaml.width = True, 4096
    try:
        document, indent, offset = load_yaml_guess_indent(text, yaml=yaml)
    except YAMLError:
        raise InvalidTarget(UNEDITABLE) from None
    if not isinstance(_record_schema(document.get("schema")).get("properties"), dict):
        record = json.loads(json.dumps(target.shape.record_schema))
        document["schema"] = (
            {"type": "array", **(target.shape.list_schema or {}), "items": record} if is_list else record
        )
    for field in target.shape.fields:
        if field.name in (*optional, *dropped):
            _loosen(_record_schema(document["schema"]), field, is_dropped=field.name in dropped)
        if field.name in dropped:
            _drop_mentions(document, field)
    yaml.indent(mapping=2, sequence=max(indent or 2, (offset or 0) + 2), offset=offset or 0)
    yaml.dump(document, written)
    return written.getvalue()


def _record_schema(schema: Any) -> dict[str, Any]:
    record = schema.get("items", schema) if isinstance(schema, dict) else None
    return record if isinstance(record, dict) else {}


def _loosen(record: dict[str, Any], field: Field, *, is_dropped: bool) -> None:
    *parents, last = field.path
    for parent in parents:
        record = record.get("properties", {}).get(parent, {})
    if last not in record.get("properties", {}):
        raise InvalidTarget(UNEDITABLE)
    if last in record.get("required", ()):
        record["required"].remove(last)
    if is_dropped:
        del record["properties"][last]


def _drop_mentions(document: dict[str, Any], field: Field) -> None:
    """`key` and `watch` are left, so that loading the file names them: what they should be is for a person to say."""
    examples = document.get("examples") or []
    for example in examples if isinstance(examples, list) else [examples]:
        holder = Field(field.path[:-1]).of(example)
        if isinstance(holder, dict) and field.path[-1] in holder:
            del holder[field.path[-1]]
    for names in _lists_of_fields(document):
        if field.name in names:
            names.remove(field.name) if isinstance(names, list) else names.pop(field.name)


def _lists_of_fields(document: dict[str, Any]) -> Iterator[Any]:
    for section, key in (("selectors", "fields"), ("checks", "min_coverage"), ("detail", "fields")):
        if isinstance(names := Field((section, key)).of(document), list | dict):
            yield names
