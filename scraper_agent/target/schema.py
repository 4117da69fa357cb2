"""Works out the shape of the records from a JSON Schema."""

from __future__ import annotations

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from scraper_agent.target.dialect import BadSchema, Schema, normalised, pointed_at, subschemas
from scraper_agent.target.entry import suggestion
from scraper_agent.target.shape import Field, Kind, Shape

MAX_PARTS = 20_000
MAX_NESTING = 16

_KINDS: dict[str | None, Kind] = {"number": "number", "integer": "integer", "boolean": "boolean"}
_FORMATS: dict[str, Kind] = {
    "date": "date",
    "date-time": "datetime",
    **dict.fromkeys(("uri", "uri-reference", "iri", "iri-reference", "url"), "link"),
}
_VALUE_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", type(None): "null"}
_LIST_KEYWORDS = ("minItems", "maxItems", "uniqueItems", "contains", "minContains", "maxContains")


def shape_of(original: Any, *, is_inferred: bool = False) -> Shape:
    """Raises BadSchema, with the path of the mistake inside the schema."""
    schema = normalised(original, is_inferred=is_inferred)
    reader = _Reader(schema)
    root = reader.view(schema)
    many = root.type == "array"
    record = reader.view(root.items) if many else root
    fields = tuple(reader.fields(record, (), True, ()))
    if not fields:
        raise BadSchema((), f"names no fields. List them under `{'items.' if many else ''}properties`")
    asked = {key: value for key, value in root.keywords.items() if key in _LIST_KEYWORDS}
    return Shape(
        many=many,
        fields=fields,
        record_schema=_standalone(root.items, schema) if many else schema,
        list_schema=_standalone({"type": "array", **asked}, schema) if many and asked else None,
        description=" ".join(dict.fromkeys(filter(None, (root.description, record.description)))),
    )


def _standalone(part: Schema, schema: Schema) -> Schema:
    """A part of the schema, with whatever its references need."""
    result: Schema = deepcopy({key: schema[key] for key in ("$schema", "$defs", "definitions") if key in schema})
    if {"$defs", "definitions"} & part.keys() & result.keys():
        part = {"allOf": [part]}
    result |= deepcopy(part)

    def outward() -> list[Schema]:
        referring = [inner for _, inner in subschemas(result) if "$ref" in inner]
        return [inner for inner in referring if not inner["$ref"].startswith(("#/$defs/", "#/definitions/"))]

    if outward():
        result.setdefault("$defs", {})["whole-schema"] = deepcopy(schema)
        for inner in outward():
            inner["$ref"] = "#/$defs/whole-schema" + inner["$ref"][1:]
    return result


@dataclass
class _View:
    """A schema with its references and combinators folded in: enough to read values, not to validate them."""

    types: list[str] = field(default_factory=list)
    keywords: Schema = field(default_factory=dict)
    properties: dict[str, Any] = field(default_factory=dict)
    required: set[str] = field(default_factory=set)
    choices: list[Any] = field(default_factory=list)
    items: Schema = field(default_factory=dict)

    @property
    def type(self) -> str | None:
        implied = "object" if self.properties else "array" if self.items else None
        stated = [kind for kind in self.types if kind != "null"]
        return "number" if stated[:1] == ["integer"] and "number" in stated else next(iter(stated), implied)

    @property
    def kind(self) -> Kind:
        return _KINDS.get(self.type) or _FORMATS.get(self.keywords.get("format", ""), "text")

    @property
    def is_markdown(self) -> bool:
        media_type = str(self.keywords.get("contentMediaType", "")).partition(";")[0].strip().lower()
        return self.kind == "text" and media_type == "text/markdown"

    @property
    def description(self) -> str:
        return ". ".join(filter(None, (self.keywords.get("title"), self.keywords.get("description"))))

    def merge(self, other: _View, joiner: str = "allOf") -> None:
        self.keywords = other.keywords | self.keywords
        for name, part in other.properties.items():
            self.properties[name] = {joiner: [self.properties[name], part]} if name in self.properties else part
        self.items = {joiner: [self.items, other.items]} if self.items and other.items else self.items or other.items
        self.required |= other.required
        self.choices = self.choices or other.choices
        self.types = [kind for kind in self.types if kind in other.types] or self.types or other.types


class _Reader:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._paths = {id(part): path for path, part in subschemas(schema)}
        self._parts = 0

    def view(self, part: Any) -> _View:
        self._parts += 1
        if self._parts > MAX_PARTS:
            raise BadSchema((), f"has more than the limit of {MAX_PARTS:,} parts, with references expanded")
        if not isinstance(part, dict):
            return _View()
        choices = [part["const"]] if "const" in part else part.get("enum", [])
        types = part.get("type") or [_VALUE_TYPES.get(type(choice), "string") for choice in choices]
        view = _View([types] if isinstance(types, str) else list(types), dict(part), dict(part.get("properties", {})))
        view.required, view.choices = set(part.get("required", ())), list(choices)
        view.items = part["items"] if isinstance(part.get("items"), dict) else {}
        if "$ref" in part:
            view.merge(self.view(pointed_at(self._schema, part["$ref"])))
        for inner in part.get("allOf", ()):
            view.merge(self.view(inner))
        for options in filter(None, (part.get("anyOf"), part.get("oneOf"))):
            view.merge(self._either([self.view(option) for option in options]))
        return view

    @staticmethod
    def _either(options: list[_View]) -> _View:
        view = _View()
        real = [option for option in options if option.types != ["null"]]
        for option in real:
            view.merge(option, "anyOf")
        view.types = [kind for option in options for kind in option.types]
        view.required = {name for name in view.required if all(name in option.required for option in real)}
        view.choices = [c for option in real for c in option.choices] if all(o.choices for o in real) else []
        return view

    def fields(self, parent: _View, path: tuple[str, ...], required: bool, trail: tuple[int, ...]) -> Iterator[Field]:
        for name in sorted(parent.required - parent.properties.keys()) if parent.properties else ():
            where = self._paths.get(id(next(iter(parent.properties.values()))), ())[:-2]
            hint = suggestion(name, parent.properties)
            raise BadSchema((*where, "required"), f"{name!r} is required, but is not among the properties. {hint}")
        for name, part in parent.properties.items():
            if part is False:
                continue
            view = self.view(part)
            nullable = "null" in view.types
            needed = required and name in parent.required and not nullable
            item = self.view(view.items) if view.type == "array" else view
            repeats = id(part) in trail or any(member is part for member in item.properties.values())
            if repeats or len(trail) >= MAX_NESTING or not _is_readable(item):
                if needed:
                    message = "is required, but cannot be read. Use a plain value, an array, or an object with "
                    raise BadSchema(self._paths.get(id(part), ()), message + "`properties` that do not repeat it")
            elif view.type == "object":
                yield from self.fields(view, (*path, name), needed, (*trail, id(part)))
            else:
                members = tuple(self.fields(item, (), True, (*trail, id(part)))) if item.type == "object" else ()
                yield Field(
                    path=(*path, name),
                    kind="object" if members else item.kind,
                    many=view.type == "array",
                    required=needed,
                    nullable=nullable,
                    description=view.description or item.description,
                    choices=tuple(choice for choice in item.choices if choice is not None),
                    members=members,
                    markdown=item.is_markdown and not members,
                )


def _is_readable(item: _View) -> bool:
    return item.type != "array" and (item.type != "object" or bool(item.properties))
