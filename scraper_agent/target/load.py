"""From a file or a mapping to a checked target."""

from __future__ import annotations

import hashlib
import json
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from scraper_agent.errors import InvalidTarget
from scraper_agent.target.address_list import AddressList, address_list
from scraper_agent.target.assembly import assembled, path_in, read_named, unreadable_message
from scraper_agent.target.credentials import credentials_of
from scraper_agent.target.cron import with_random_values_drawn
from scraper_agent.target.destinations import SQLITE, Destination, default_table
from scraper_agent.target.dialect import BadSchema, subschemas
from scraper_agent.target.document import parse_document, read_document
from scraper_agent.target.entry import Entry, KeyPath, error_at, suggestion
from scraper_agent.target.examples import example_addresses, fitted_examples
from scraper_agent.target.inference import inferred_schema
from scraper_agent.target.mistakes import describe_errors
from scraper_agent.target.model import Settings, Target, TargetFile
from scraper_agent.target.old_scraper import Selectors, check_selectors_given, with_fitted_maps
from scraper_agent.target.schema import shape_of
from scraper_agent.target.shape import Record, Shape
from scraper_agent.target.watch import fitted_rules


def load_target(path: str | Path) -> Target:
    """Raises InvalidTarget, with a line for each mistake: file, line, key and the likely fix."""
    path = Path(path)
    try:
        root = read_document(path)
    except OSError as error:
        raise InvalidTarget(error_at(None, 0, unreadable_message(path, error))) from None
    return _target(root, path.parent, path.stem)


def target_in(content: bytes, path: Path) -> Target:
    """As `load_target`, for content that has not been written to `path`."""
    return _target(parse_document(content, path), path.parent, path.stem)


def target_from(mapping: Mapping[str, Any], folder: Path | None = None, name: str = "target") -> Target:
    """As `load_target`, for a target file's keys. Paths are relative to `folder`, or to the working directory."""
    return _target(Entry.of(mapping), folder or Path(), name)


def _target(written: Entry, folder: Path, default_name: str) -> Target:
    root, secrets = assembled(written, folder)
    try:
        return _checked(_cleaned(root), folder, default_name, secrets)
    except InvalidTarget as error:
        message = str(error)
        for secret in sorted(secrets, key=len, reverse=True):
            message = message.replace(secret, "***")
        raise InvalidTarget(message) from None


def _cleaned(root: Entry) -> Entry:
    """Drops known keys that have no value, and keeps text settings as text even if they look like numbers."""
    entries = {key: entry for key, entry in root.value.items() if entry.value is not None or not _is_key(key)}
    for key in {"name", "goal", "login", "headers", "cookies", "steps", "for_each"} & entries.keys():
        entries[key] = _as_typed(entries[key])
    if "version" in entries and entries["version"].value == "1":
        del entries["version"]
    return replace(root, value=entries)


def _as_typed(entry: Entry) -> Entry:
    if isinstance(entry.value, dict):
        return replace(entry, value={k: item if k == "wait" else _as_typed(item) for k, item in entry.value.items()})
    if isinstance(entry.value, list):
        return replace(entry, value=[_as_typed(item) for item in entry.value])
    return replace(entry, value=entry.spelling or entry.value)


def _is_key(key: str) -> bool:
    return key == "schema" or key in TargetFile.model_fields


def _checked(root: Entry, folder: Path, default_name: str, secrets: set[str]) -> Target:
    try:
        file = TargetFile.model_validate(root.plain())
    except ValidationError as error:
        raise InvalidTarget(describe_errors(error, root)) from None
    if file.selectors:
        check_selectors_given(file.selectors, root)
    addresses = address_list(file, root, folder)
    page_keys = _page_keys(file, addresses)
    pages = example_addresses(root, file.examples, addresses, page_keys)
    on_one_page = max(Counter(pages).values(), default=0)
    shape = _shape(file, root, folder, page_keys, on_one_page)
    shape = replace(shape, fields=tuple(field.in_zone(file.timezone) for field in shape.fields))
    _check_field_names(file, root, shape, addresses.names)
    examples = fitted_examples(root, shape, page_keys)
    names_pages = any(page_keys & example.keys() for example in file.examples)
    example_pages = _example_pages(file, root, pages, examples) if names_pages else {}
    selectors = with_fitted_maps(file.selectors, root, shape) if file.selectors else None
    secrets = secrets | credentials_of(file, [*addresses.urls, *pages])
    name = file.name or default_name
    settings = {key: getattr(file, key) for key in Settings.model_fields}
    settings.update(examples=examples, destinations=_destinations(file, root, folder, name))
    settings.update(selectors=selectors if selectors and selectors.fields else None)
    settings.update(key=tuple(name for name in file.key if name not in addresses.names))
    settings.update(_completed(file, root, folder, name), watch=fitted_rules(file.watch, root, shape))
    may_be_single = file.json_schema is None and settings["selectors"] is None and on_one_page == 1
    if shape.many and not may_be_single and not file.key:
        _refuse_comparisons(file, root)
    unsent = root.error_at(["watch"], "has nobody to tell. Add `notify`") if file.watch and not file.notify else None
    return Target.model_construct(
        **settings,
        name=name,
        name_is_default=file.name is None,
        urls=addresses.urls,
        variables=addresses.variables,
        key_variables=tuple(name for name in file.key if name in addresses.names),
        example_pages=example_pages,
        warnings=(*addresses.warnings, *filter(None, [unsent]), *_misspelt_markdown(root, shape)),
        shape=shape,
        may_be_single=may_be_single,
        path=root.file.absolute() if root.file else None,
        secrets=tuple(sorted(secrets, key=lambda secret: (-len(secret), secret))),
        next_selector=selectors.next if selectors else None,
        teaching=_learning_digest(examples, selectors, pages if names_pages else []),
    )


def _completed(file: TargetFile, root: Entry, folder: Path, name: str) -> dict[str, Any]:
    """The settings that depend on another key, or on where the file is."""
    completed: dict[str, Any] = {}
    if file.model and file.model.max_cost is not None and not file.model.prices:
        message = "needs `prices`, for a million tokens. Add `prices: {input: 0.15, output: 0.6}`, with your own"
        raise InvalidTarget(root.error_at(["model", "max_cost"], message))
    for key in ("login", "steps", "browser") if file.fetch == "http" else ():
        if getattr(file, key):
            message = f"`http` starts no browser, and `{key}` needs one. Remove `fetch`, or `{key}`"
            raise InvalidTarget(root.error_at(["fetch"], message))
    if file.selectors and file.selectors.next and "pages" not in file.model_fields_set:
        completed["pages"] = "all"
    if file.sitemap and file.sitemap.refresh == "changed" and completed.get("pages", file.pages) != 1:
        message = "`changed` cannot tell whether a list's later pages have changed. Remove it, or `pages`"
        raise InvalidTarget(root.error_at(["sitemap", "refresh"], message))
    if schedule := file.schedule:
        zone = schedule.timezone if "timezone" in schedule.model_fields_set else file.timezone or schedule.timezone
        cron = schedule.cron and with_random_values_drawn(schedule.cron, name)
        completed["schedule"] = schedule.model_copy(update={"timezone": zone, "cron": cron})
    if file.login and file.login.storage_state:
        path = path_in(root.at(["login", "storage_state"]), file.login.storage_state, folder)
        completed["login"] = file.login.model_copy(update={"storage_state": str(path.absolute())})
    return completed


def _destinations(file: TargetFile, root: Entry, folder: Path, name: str) -> tuple[Destination, ...]:
    def absolute(path: str) -> str:
        return str(path_in(root.at(["output"]), path, folder).absolute())

    places = []
    for index, place in enumerate(file.output):
        filled = {"path": place.path and absolute(place.path)}
        if place.database:
            if not file.key:
                message = "a table is updated by `key`. Add `key: [FIELD]`, with the fields that identify a record"
                raise InvalidTarget(root.error_at(["output", index], message))
            filled["table"] = place.table or default_table(name)
            if place.database.startswith(SQLITE):
                filled["database"] = SQLITE + absolute(place.database.removeprefix(SQLITE))
        places.append(place.model_copy(update=filled))
    return tuple(dict.fromkeys(places))


def _refuse_comparisons(file: TargetFile, root: Entry) -> None:
    """Raises InvalidTarget if the target compares each record of a list with its earlier self, which takes a key."""
    paths: list[KeyPath] = [["watch"]] if file.watch else []
    paths += [["output", index, "with_previous"] for index, place in enumerate(file.output) if place.with_previous]
    if paths:
        raise InvalidTarget(root.error_at(paths[0], "needs `key: [FIELD]`, with the fields that identify a record"))


def _misspelt_markdown(root: Entry, shape: Shape) -> list[str]:
    """JSON Schema ignores a format or a media type that it does not know, so the field would be plain text."""
    parts = (part for _, part in subschemas(shape.record_schema))
    given = ((key, str(part.get(key))) for part in parts for key in ("format", "contentMediaType"))
    near = [
        f"{key}: {value}" for key, value in given if re.fullmatch(r"(?:text/x-)?markdown|(?:text/)?md", value, re.I)
    ]
    return [
        root.error_at(["schema"], f"`{one}` has no effect. Write `contentMediaType: text/markdown`") for one in near[:1]
    ]


def _page_keys(file: TargetFile, addresses: AddressList) -> set[str]:
    """The keys with which examples name their pages. A `_url` that names none, on a lone page, is a field."""
    names_url = any("://" in str(example.get("_url")) for example in file.examples)
    is_many = len(addresses.urls) > 1 or file.sitemap is not None
    return {*addresses.names, *["_url"] * (names_url or is_many)}


def _example_pages(file: TargetFile, root: Entry, pages: list[str], examples: list[Record]) -> dict[str, list[Record]]:
    if file.sitemap and file.sitemap.url in pages:
        message = "needs `_url`, the address of the page that shows it, as a sitemap's first page may change"
        raise InvalidTarget(root.error_at(["examples", pages.index(file.sitemap.url)], message))
    by_page: dict[str, list[Record]] = {}
    for page, example in zip(pages, examples, strict=True):
        by_page.setdefault(page, []).append(example)
    return by_page


def _shape(file: TargetFile, root: Entry, folder: Path, page_keys: set[str], on_one_page: int) -> Shape:
    schema, source = file.json_schema, root
    prefix: KeyPath = ["schema"]
    if schema is None:
        selectors = file.selectors if file.selectors and file.selectors.fields else None
        if not file.examples and not selectors:
            message = "nothing says what to collect. Add `examples` (records from the page), `schema` or `selectors`"
            raise InvalidTarget(root.error_at([], message))
        examples = [{name: value for name, value in one.items() if name not in page_keys} for one in file.examples]
        schema = inferred_schema(examples, selectors, on_one_page)
    elif isinstance(schema, str):
        source, prefix = read_named(root, "schema", schema, folder), []
        schema = source.plain()
    try:
        return shape_of(schema, is_inferred=file.json_schema is None)
    except BadSchema as error:
        if file.json_schema is None:
            message = "each must map field names to text, numbers, lists of those, or further mappings"
            raise InvalidTarget(root.error_at(["examples"], message)) from None
        raise InvalidTarget(source.error_at([*prefix, *error.path], str(error))) from None


def _check_field_names(file: TargetFile, root: Entry, shape: Shape, variables: list[str]) -> None:
    known = [field.name for field in shape.fields]
    if taken := next((name for name in variables if name in known), None):
        raise InvalidTarget(root.error_at(["for_each"], f"records already have a field {taken!r}. Rename the variable"))
    used: list[tuple[KeyPath, str]] = [(("key", at), name) for at, name in enumerate(file.key) if name not in variables]
    used += [(("checks", "min_coverage", name), name) for name in file.checks.min_coverage]
    used += [(("selectors", "fields", name), name) for name in (file.selectors.fields if file.selectors else ())]
    if file.detail:
        used += [(("detail", "link"), file.detail.link)]
        used += [(("detail", "fields", index), name) for index, name in enumerate(file.detail.fields)]
        if file.detail.link in file.detail.fields:
            message = f"{file.detail.link!r} leads to the detail page, so it cannot be read there. Remove it"
            raise InvalidTarget(root.error_at(["detail", "fields"], message))
    errors = []
    for path, name in used:
        if name not in known:
            hint = suggestion(name, [*known, *variables] if path[0] == "key" else known)
            errors.append(root.error_at(path, f"{name!r} is not a field of the records. {hint}"))
    if errors:
        raise InvalidTarget("\n".join(errors))


def _learning_digest(examples: list[Record], selectors: Selectors | None, pages: list[str]) -> str:
    """A digest of the examples and selectors, which the plan is learned from."""
    inputs = [examples, selectors and selectors.as_json(), *pages]
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()[:32]
