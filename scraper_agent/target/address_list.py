"""Works out which addresses a target reads, from `url`, `urls`, `for_each` and `sitemap`."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import product
from math import prod
from pathlib import Path
from typing import TypeVar

from scraper_agent.errors import InvalidTarget
from scraper_agent.target.addresses import checked_url
from scraper_agent.target.assembly import path_in, unreadable_message
from scraper_agent.target.entry import Entry, KeyPath, suggestion
from scraper_agent.target.model import TargetFile
from scraper_agent.target.sections import MOST_ADDRESSES
from scraper_agent.target.variables import NAME, RESERVED, Values, filled_url, labelled, names_in

T = TypeVar("T")


@dataclass(frozen=True)
class AddressList:
    """A target's addresses, without repeats. For a sitemap, that is its own address."""

    urls: tuple[str, ...]
    variables: dict[str, Values] = field(default_factory=dict)
    """The values of `for_each` for each address."""
    warnings: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        """The names under which records get the variables, such as `_term`."""
        return [f"_{name}" for name in next(iter(self.variables.values()), ())]


def address_list(file: TargetFile, root: Entry, folder: Path) -> AddressList:
    """Raises InvalidTarget."""
    if file.sitemap:
        for key in (key for key in ("url", "urls", "for_each") if getattr(file, key)):
            raise InvalidTarget(root.error_at([key], "cannot stand beside `sitemap`. Remove one of them"))
        return AddressList((file.sitemap.url,))
    urls = _written(file, root, folder)
    if file.for_each is not None:
        return _expanded(file, urls, root, folder)
    # Braces are legal in an address, and mean nothing without `for_each`.
    name = next(names_in(file.url), None)
    unfilled = f"nothing fills {{{name}}}, so it is sent as it is. Add `for_each: {{{name}: [...]}}`"
    return AddressList(tuple(urls), warnings=(root.error_at(["url"], unfilled),) if name else ())


def _written(file: TargetFile, root: Entry, folder: Path) -> dict[str, KeyPath]:
    """Each address as it is written, with the key that gives it."""
    if file.url and file.urls:
        raise InvalidTarget(root.error_at(["urls"], "cannot stand beside `url`. Move that address into this list"))
    if not file.url and not file.urls:
        raise InvalidTarget(root.error_at(["url"], "is missing. Add `url: https://...`, or a list as `urls`"))
    if file.url:
        return {file.url: ["url"]}
    urls: dict[str, KeyPath] = {}
    for index, given in enumerate(file.urls):
        if "://" in given:
            urls.setdefault(given, ["urls", index])
        else:
            from scraper_agent.target.tables import read_addresses

            urls |= dict.fromkeys(_read(root, "urls", given, folder, read_addresses), ("urls",))
    _check_count(len(urls), root, "urls")
    return urls


def _expanded(file: TargetFile, urls: dict[str, KeyPath], root: Entry, folder: Path) -> AddressList:
    in_urls = {name: path for url, path in urls.items() for name in names_in(url)}
    steps = (step.model_dump() for step in file.steps)
    in_steps: dict[str, KeyPath] = {name: ["steps", at] for at, step in enumerate(steps) for name in names_in(step)}
    rows = _rows(file, in_steps | in_urls, root, folder)
    _check_count(len(urls) * len(rows), root, "for_each")
    variables: dict[str, Values] = {}
    for (url, path), values in product(urls.items(), rows):
        try:
            address = checked_url(filled_url(url, values))
        except ValueError as error:
            raise InvalidTarget(root.error_at(path, f"with its variables filled in, it {error}")) from None
        if unused := in_urls.keys() - in_steps.keys() - set(names_in(url)):
            raise InvalidTarget(root.error_at(path, f"lacks {{{min(unused)}}}, which the other addresses have"))
        variables.setdefault(labelled(address, {name: values[name] for name in in_steps}), values)
    return AddressList(tuple(variables), variables)


def _rows(file: TargetFile, used: dict[str, KeyPath], root: Entry, folder: Path) -> list[Values]:
    """Each combination of values. `used` says where each variable is written."""
    given = file.for_each
    assert given is not None
    for name in (name for name in used if name in RESERVED):
        raise InvalidTarget(root.error_at(used[name], f"records already get `_{name}`. Give {{{name}}} another name"))
    if isinstance(given, str):
        from scraper_agent.target.tables import read_variables

        if not used:
            raise InvalidTarget(root.error_at(["for_each"], "fills nothing. Write a column's {name} in `url`"))
        rows = _read(root, "for_each", given, folder, lambda path: read_variables(path, used))
        kept = [name for name in rows[0] if name not in RESERVED and re.fullmatch(NAME, name)]
        return [{name: row[name] for name in kept} for row in rows]
    for name in (name for name in used if name not in given):
        raise InvalidTarget(
            root.error_at(used[name], f"`for_each` does not fill {{{name}}}. {suggestion(name, given)}")
        )
    for name in (name for name in given if name not in used):
        raise InvalidTarget(root.error_at(["for_each", name], f"is not used. Write {{{name}}} in `url` or in `steps`"))
    _check_count(prod(map(len, given.values())), root, "for_each")
    return [dict(zip(given, values, strict=True)) for values in product(*given.values())]


def _read(root: Entry, key: str, name: str, folder: Path, reader: Callable[[Path], T]) -> T:
    path = path_in(root.at([key]), name, folder)
    try:
        return reader(path)
    except OSError as error:
        raise InvalidTarget(root.error_at([key], unreadable_message(path, error))) from None


def _check_count(count: int, root: Entry, key: str) -> None:
    if count > MOST_ADDRESSES:
        message = f"gives {count:,} addresses, and the limit is {MOST_ADDRESSES:,}. Split the target"
        raise InvalidTarget(root.error_at([key], message))
