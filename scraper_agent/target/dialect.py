"""Checks a user's JSON Schema and rewrites it so that every `$ref` is a pointer into the schema itself."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from decimal import Decimal
from typing import Any
from urllib.parse import quote, unquote

from scraper_agent.target.entry import KeyPath, suggestion
from scraper_agent.target.patterns import searcher

Schema = dict[str, Any]

LATEST = "https://json-schema.org/draft/2020-12/schema"
_DRAFTS = {
    "draft-04": "http://json-schema.org/draft-04/schema#",
    "draft-06": "http://json-schema.org/draft-06/schema#",
    "draft-07": "http://json-schema.org/draft-07/schema#",
    "2019-09": "https://json-schema.org/draft/2019-09/schema",
}
_TYPES = ("string", "number", "integer", "boolean", "array", "object", "null")
_MISNAMED_TYPES = {"float": "number", "decimal": "number", "text": "string", "list": "array", "dict": "object"}
_BOUNDS = {"minimum": "exclusiveMinimum", "maximum": "exclusiveMaximum"}
_LONG_EXPONENT = re.compile(r"-?[0-9]{1,30}(?:\.[0-9]{1,30})?[eE][-+]?[0-9]{3}")
_NAMED = {"properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies"}
_DIRECT = {
    *("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "propertyNames"),
    *("additionalProperties", "unevaluatedProperties", "allOf", "anyOf", "oneOf", "not", "if", "then", "else"),
}


class BadSchema(ValueError):
    """A mistake in the user's JSON Schema. `path` is its place inside the schema."""

    def __init__(self, path: KeyPath, message: str) -> None:
        super().__init__(message)
        self.path = tuple(path)


def normalised(original: Any, *, is_inferred: bool = False) -> Schema:
    """A valid copy with a known `$schema`, no `$id`, and OpenAPI's keywords spelled as JSON Schema."""
    if not isinstance(original, dict):
        raise BadSchema((), "must be a JSON Schema, or the path of a file that holds one")
    schema = deepcopy(original)
    declared = str(schema.get("$schema"))
    schema["$schema"] = next((uri for sign, uri in _DRAFTS.items() if sign in declared), LATEST)
    _localise(schema)
    for _, part in subschemas(schema):
        if isinstance(kinds := part.get("type"), list):
            part["type"] = ["null" if kind is None else kind for kind in kinds]  # YAML reads a bare null as None
        elif "type" in part and kinds is None:
            part["type"] = "null"
        elif part.get("nullable") is True and isinstance(kinds, str) and kinds != "null":
            part["type"] = [kinds, "null"]
        _restate_bounds(part, is_draft_4="draft-04" in schema["$schema"])
    _resolve_patterns(schema)
    if not is_inferred:
        _check(schema)
    _refuse_loops(schema)
    return schema


def subschemas(schema: Any, path: tuple[str | int, ...] = ()) -> Iterator[tuple[tuple[str | int, ...], Schema]]:
    """The schema and every schema inside it, with their paths."""
    if isinstance(schema, list):
        for index, item in enumerate(schema):
            yield from subschemas(item, (*path, index))
    elif isinstance(schema, dict):
        yield path, schema
        for keyword, value in schema.items():
            if keyword in _DIRECT:
                yield from subschemas(value, (*path, keyword))
            elif keyword in _NAMED and isinstance(value, dict):
                for name, item in value.items():
                    yield from subschemas(item, (*path, keyword, name))


def pointed_at(schema: Schema, pointer: str) -> Any:
    """The value at a JSON pointer. Raises LookupError, TypeError or ValueError if nothing is there."""
    value: Any = schema
    for step in unquote(pointer).split("/")[1:]:
        value = value[int(step) if isinstance(value, list) else step.replace("~1", "/").replace("~0", "~")]
    return value


def _restate_bounds(part: Schema, *, is_draft_4: bool) -> None:
    """Reads numbers that a target file takes for text, such as 1.8e+308, and OpenAPI 3.0's `exclusiveMinimum: true`."""
    for keyword in (*_BOUNDS, *_BOUNDS.values(), "multipleOf"):
        if isinstance(text := part.get(keyword), str) and _LONG_EXPONENT.fullmatch(text):
            part[keyword] = float(text) if math.isfinite(float(text)) else int(Decimal(text))
    for bound, exclusive in () if is_draft_4 else _BOUNDS.items():
        if isinstance(part.get(exclusive), bool) and part.pop(exclusive) and bound in part:
            part[exclusive] = part.pop(bound)


def _resolve_patterns(schema: Schema) -> None:
    """Checks each pattern, and replaces those of `patternProperties` by the names that they match.

    jsonschema would read them as Python's. A record has only the properties that the schema names.
    """
    parts = list(subschemas(schema))
    named = [part["properties"] for _, part in parts if isinstance(part.get("properties"), dict)]
    names = sorted({name for properties in named for name in properties})
    for path, part in parts:
        try:
            if isinstance(part.get(keyword := "pattern"), str):
                searcher(part[keyword])
            if isinstance(part.get(keyword := "patternProperties"), dict):
                part[keyword] = {
                    f"(?#{number})^(?:{'|'.join(map(re.escape, filter(searcher(pattern), names))) or '(?!)'})$": rule
                    for number, (pattern, rule) in enumerate(part[keyword].items())
                }
        except ValueError as error:
            raise BadSchema((*path, keyword), str(error)) from None


def _localise(schema: Schema) -> None:
    """Rewrites each `$ref` as a pointer from the root, and removes `$id` and `$anchor`."""
    parts = list(subschemas(schema))
    places = {}
    for path, part in parts:
        pointer = _pointer(path)
        if isinstance(identifier := part.pop("$id", None), str):
            places[identifier.rstrip("#")] = pointer
        if isinstance(anchor := part.pop("$anchor", None), str):
            places[f"#{anchor}"] = pointer
        if path:
            part.pop("$schema", None)
    known = {id(part) for _, part in parts}
    for path, part in parts:
        for keyword in {"$dynamicRef", "$recursiveRef"} & part.keys():
            raise BadSchema((*path, keyword), "is not supported. Use $ref")
        if "$ref" not in part:
            continue
        ref, where = str(part["$ref"]), (*path, "$ref")
        document, _, fragment = ref.partition("#")
        if document and document not in places:
            raise BadSchema(where, f"{ref!r} is outside this schema, and is never fetched. Copy it into $defs")
        # A record's schema is often pasted under `items`, with definitions that it takes to be at the root.
        bases = [places[document]] if document else ["#", *(_pointer(path[:end]) for end in range(len(path), 0, -1))]
        pointers = [places[ref]] if ref in places else [base + fragment for base in bases if fragment[:1] in "/"]
        found = next((candidate for candidate in pointers if _is_schema(schema, candidate, known)), None)
        if found is None:
            raise BadSchema(where, f"{ref!r} points at no schema. Define it under $defs, and write '#/$defs/Name'")
        part["$ref"] = found


def _pointer(path: KeyPath) -> str:
    return "#" + "".join("/" + quote(str(step).replace("~", "~0").replace("/", "~1"), "$") for step in path)


def _is_schema(schema: Schema, pointer: str, known: set[int]) -> bool:
    try:
        found = pointed_at(schema, pointer)
    except (LookupError, TypeError, ValueError):
        return False
    return id(found) in known or isinstance(found, bool)


def _check(schema: Schema) -> None:
    import jsonschema_rs

    with suppress(ValueError):  # a value that JSON lacks
        if schema["$schema"] == LATEST and jsonschema_rs.meta.is_valid(schema):
            return
    from jsonschema.exceptions import best_match
    from jsonschema.validators import validator_for

    dialect = validator_for(schema)
    checker = dialect(dialect.META_SCHEMA)
    # Draft 7 does not look inside $defs, although people use it there.
    roots = [(path, part) for path, part in subschemas(schema) if not path or "$defs" in path[-2:-1]]
    for root, part in roots if "draft-0" in schema["$schema"] else roots[:1]:
        if error := best_match(checker.iter_errors(part)):
            path = [*root, *error.absolute_path]
            raise BadSchema(path, _advice(path, error.instance) or error.message[:200])


def _advice(path: list[str | int], given: Any) -> str | None:
    if path[-2:-1] == ["properties"]:
        return "must be a schema, such as {type: string}"
    if path[-1:] == ["required"] and not isinstance(given, list):
        return "must be a list of names, beside `properties`"
    if "type" not in path[-2:] or not isinstance(given, str):
        return None
    hint = suggestion(_MISNAMED_TYPES.get(given, given), _TYPES)
    if given in ("date", "url", "uri"):
        hint = f"Write `type: string` with `format: {given.replace('url', 'uri')}`"
    return f"{given!r} is not a JSON Schema type. {hint}"


def _refuse_loops(schema: Schema) -> None:
    """Raises BadSchema if a schema applies itself to the same value, because validation would never finish."""
    cleared: set[int] = set()

    def visit(part: Any, path: KeyPath, trail: tuple[int, ...]) -> None:
        if not isinstance(part, dict) or id(part) in cleared:
            return
        if id(part) in trail or len(trail) > 50:
            raise BadSchema(path, "its $ref leads round in a circle, or on too far. Point it at a definition")
        inner = [item for key in ("allOf", "anyOf", "oneOf") for item in part.get(key, ())]
        inner += [part.get(key) for key in ("not", "if", "then", "else")]
        for item in [*inner, pointed_at(schema, part["$ref"]) if "$ref" in part else None]:
            visit(item, path, (*trail, id(part)))
        cleared.add(id(part))

    for path, part in subschemas(schema):
        visit(part, path, ())
