"""Making a field optional, or dropping it, in the text of a target file. Pure."""

from __future__ import annotations

from collections.abc import Collection

from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import SequenceNode

from scraper_agent.errors import InvalidTarget
from scraper_agent.target.entry import KeyPath
from scraper_agent.target.model import Target
from scraper_agent.target.shape import Field
from scraper_agent.workbench.yaml_edits import node_at, with_key, without

UNEDITABLE = "The schema of this file cannot be changed from here. Edit the file itself."
LISTS_OF_FIELDS = (("selectors", "fields"), ("checks", "min_coverage"), ("detail", "fields"))


def with_fields_changed(
    text: str, target: Target, optional: Collection[str], dropped: Collection[str], *, is_list: bool
) -> str:
    """A schema that is inferred, inherited or in another file is first written out in this one.

    `key` and `watch` are left, so that loading the file names them: what they should be is for a person to say.
    """
    try:
        if _record_path(text) is None:
            record = target.shape.record_schema
            whole = {"type": "array", **(target.shape.list_schema or {}), "items": record} if is_list else record
            text = with_key(text, "schema", whole)
        for field in target.shape.fields:
            if field.name in (*optional, *dropped):
                text = without(text, [*_holder_path(text, field), "required"], field.path[-1])
            if field.name in dropped:
                text = _without_field(text, field)
    except YAMLError:
        raise InvalidTarget(UNEDITABLE) from None
    return text


def _record_path(text: str) -> KeyPath | None:
    paths = (("schema", "items"), ("schema",))
    return next((path for path in paths if node_at(text, [*path, "properties"]) is not None), None)


def _holder_path(text: str, field: Field) -> KeyPath:
    """Where the schema of the object that has this field is."""
    path = [*(_record_path(text) or ()), *(step for parent in field.path[:-1] for step in ("properties", parent))]
    if node_at(text, [*path, "properties", field.path[-1]]) is None:
        raise InvalidTarget(UNEDITABLE)
    return path


def _without_field(text: str, field: Field) -> str:
    text = without(text, [*_holder_path(text, field), "properties"], field.path[-1])
    examples = node_at(text, ["examples"])
    places: list[KeyPath] = (
        [[place] for place in range(len(examples.value))] if isinstance(examples, SequenceNode) else [[]]
    )
    for place in places:
        text = without(text, ["examples", *place, *field.path[:-1]], field.path[-1])
    for path in LISTS_OF_FIELDS:
        text = without(text, path, field.name)
    return text
