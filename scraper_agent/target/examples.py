"""Checks the user's examples against the schema's fields, and converts each value to its field's type."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import Any

from scraper_agent.errors import InvalidTarget
from scraper_agent.target.address_list import AddressList
from scraper_agent.target.addresses import checked_url
from scraper_agent.target.entry import Entry, KeyPath, suggestion
from scraper_agent.target.shape import Field, Record, Shape
from scraper_agent.target.variables import split_label

# Three decimals are left as text, because "1.040" is a thousand and forty on a German page.
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,18}(?:\.(?:[0-9]{1,2}|[0-9]{4,}))?")


def fitted_examples(root: Entry, shape: Shape, page_keys: Collection[str] = ()) -> list[Record]:
    """The examples as records. Text stays as typed, quoted numbers become numbers, and empty values are dropped.

    `page_keys` say which page shows an example, and are left out.
    """
    if "examples" not in root.value:
        return []
    given = root.value["examples"].value
    records = []
    for index in range(len(given) if isinstance(given, list) else 1):
        if not (record := _record(root, ("examples", index), shape.fields, 0, page_keys)):
            raise InvalidTarget(root.error_at(("examples", index), "has no values. Copy some from the page"))
        records.append(record)
    return records


def example_addresses(root: Entry, examples: list[Record], addresses: AddressList, keys: Collection[str]) -> list[str]:
    """The address that shows each example: the one that its `keys` name, or else the first."""
    pages = []
    for index, example in enumerate(examples):
        path = ("examples", index)
        given = {name: root.at((*path, name)) for name in keys if example.get(name) is not None}
        named = {name[1:]: entry.spelling or str(entry.value) for name, entry in given.items()}
        try:
            url = checked_url(named.pop("url")) if "url" in named else None
        except ValueError as error:
            raise InvalidTarget(root.error_at((*path, "_url"), str(error))) from None
        fitting = (
            address
            for address, values in addresses.variables.items()
            if named.items() <= values.items() and url in (None, split_label(address)[0])
        )
        if (page := next(fitting, None)) is None and named:
            raise InvalidTarget(root.error_at(path, f"`for_each` has no reading with {named}"))
        pages.append(page or url or addresses.urls[0])
    return pages


def _record(root: Entry, path: KeyPath, fields: Sequence[Field], depth: int, ignored: Collection[str] = ()) -> Record:
    if not isinstance(entries := root.at(path).value, dict):
        raise InvalidTarget(root.error_at(path, "must be a mapping of field names to values"))
    record = {}
    for name, entry in entries.items():
        if name in ignored:
            continue
        if entry.value is None and name[:1].isdecimal():  # `{fare: 1,249.50}` is a fare of 1, and a key
            raise InvalidTarget(root.error_at((*path, name), "has no value. Quote a value that holds a comma"))
        if entry.value in (None, "", [], {}):
            continue
        where = (*path, name)
        if not (matching := [field for field in fields if field.path[depth] == name]):
            hint = suggestion(name, [field.path[depth] for field in fields])
            raise InvalidTarget(root.error_at(where, f"the schema has no such field. {hint}"))
        field = matching[0]
        if len(field.path) > depth + 1:
            value: Any = _record(root, where, matching, depth + 1)
        elif field.many:
            items = entry.value if isinstance(entry.value, list) else [entry]
            value = [_value(root, (*where, i), field) for i, item in enumerate(items) if item.value is not None]
        else:
            value = _value(root, where, field)
        record[name] = value
    return record


def _value(root: Entry, path: KeyPath, field: Field) -> Any:
    entry = root.at(path)
    if field.kind == "object":
        return _record(root, path, field.members, 0)
    if isinstance(entry.value, list | dict):
        raise InvalidTarget(root.error_at(path, "must be a single value. If it is text with brackets, quote it"))
    if field.kind in ("number", "integer"):
        if isinstance(entry.value, str) and _PLAIN_NUMBER.fullmatch(entry.value.strip()):
            return float(entry.value) if "." in entry.value else int(entry.value)
        return entry.value
    if field.kind == "boolean":
        return {"true": True, "yes": True, "false": False, "no": False}.get(str(entry.value).lower(), entry.value)
    return entry.spelling or str(entry.value)
