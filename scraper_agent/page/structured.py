"""A page's JSON as a tree of elements, so that selectors, induction and repair treat it as they treat markup.

Each document is a `<json kind=ld|embedded|fetched name=…>`. Each member is an `<item key=…>`; an array becomes
one item for each of its entries, all with the array's key. An object's `@type` is its `type` attribute.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal, InvalidOperation
from typing import Any
from urllib.parse import urlsplit

from scraper_agent.page.excerpt import TYPED, JsonKeys
from scraper_agent.page.json_strings import JsonStrings
from scraper_agent.page.markup import TooLarge
from scraper_agent.page.node import Node, encodable
from scraper_agent.page.telemetry import JsonReply
from scraper_agent.page.tree import Tree

ASSIGNMENT = re.compile(r"\s*(?:var |let |const |window\.|self\.)([\w$]+)\s*=\s*(?=[{\[])")
WRAPPING = re.compile(r"^\s*+(?://|/\*)?\s*+(?:<!\[CDATA\[|<!--)\s*(?:\*/)?")
DECODER = json.JSONDecoder(strict=False, parse_float=Decimal)
CONTAINERS = frozenset({dict, list})
MAX_ITEMS = 1_000_000
"""For all of a page's JSON, with references expanded. Each 100 characters of text count as one more."""


def data_tree(page: Tree, replies: Sequence[JsonReply]) -> Tree:
    root, budget, keys = Node("html"), MAX_ITEMS, page.focus.json_keys if page.focus else None
    for kind, name, text in _documents(page, replies):
        try:
            if keys is not None and kind != "fetched" and not any(f'"{key}"' in text for _, key in keys):
                continue
            value, _ = DECODER.raw_decode(WRAPPING.sub("", text).lstrip())
            if keys is not None and kind != "fetched" and '"@id"' not in text:  # a reference may lead anywhere
                value = _only(keys, value, "")
        except (ValueError, RecursionError, InvalidOperation):
            continue  # one broken block must not cost us the others
        document = Node("json", {"kind": kind, "name": name}, block=True)
        if (used := _fill(document, value, _entities(value), budget)) is not None:
            root.content.append(document)
            budget -= used
    return Tree(root)


def _documents(page: Tree, replies: Sequence[JsonReply]) -> Iterator[tuple[str, str, str]]:
    for node in page.tagged("script"):
        text = "".join(part for part in node.content if isinstance(part, str))
        kind = node.attrs.get("type", "").lower()
        if "ld+json" in kind:
            yield "ld", "", text
        elif "json" in kind:
            yield "embedded", node.attrs.get("id", ""), text
        elif assigned := ASSIGNMENT.match(text):
            yield "embedded", assigned[1], text[assigned.end() :]
    for reply in replies:
        yield "fetched", urlsplit(reply.url).path, reply.body


def _only(keys: JsonKeys, value: Any, key: str) -> Any:
    """The objects that have one of the keys, and the way to them. None if there is none."""
    names = {name for parent, name in keys if parent in (None, key)}
    if isinstance(value, list):
        signs = {*names, TYPED}
        entries = (one for one in value if not (type(one) is dict and signs.isdisjoint(one) and _is_flat(one)))
        return [kept for one in entries if type(one) in CONTAINERS and (kept := _only(keys, one, key))] or None
    if not isinstance(value, dict):
        return None
    names |= {name for parent, name in keys if parent == TYPED and TYPED in value}
    kept, is_wanted = {}, not names.isdisjoint(value)
    for name, member in value.items():
        if type(member) not in CONTAINERS or name in names or name == TYPED:
            kept[name] = member
        elif (inner := _only(keys, member, name)) is not None:
            kept[name], is_wanted = inner, True
    return kept if is_wanted else None


def _is_flat(members: dict[str, Any]) -> bool:
    return CONTAINERS.isdisjoint(map(type, members.values()))


def _entities(value: Any) -> dict[str, dict[str, Any]]:
    """The scalar members of each entity in a JSON-LD graph, by the `@id` with which others refer to it."""
    graph = value.get("@graph") if isinstance(value, dict) else value
    return {
        entity["@id"]: {key: member for key, member in entity.items() if isinstance(member, str | int | Decimal)}
        for entity in (graph if isinstance(graph, list) else [])
        if isinstance(entity, dict) and isinstance(entity.get("@id"), str)
    }


def _fill(document: Node, top: Any, entities: dict[str, dict[str, Any]], budget: int) -> int | None:
    """Adds a JSON value to `document`, and returns the number of items used.

    Returns None if it needs more than `budget`, because part of a list would be mistaken for all of it.
    """
    stack: list[tuple[Node, str, Any]] = [(document, "", top)]
    strings, used = JsonStrings(top, in_page=document.attrs["kind"] != "fetched"), 0
    while stack:
        parent, key, value = stack.pop()
        used += 1 + (len(value) // 100 if isinstance(value, str) else 0)
        if used + (len(value) if isinstance(value, list) else 0) > budget:
            return None
        if isinstance(value, dict) and len(value) == 1 and isinstance(value.get("@id"), str):
            value = entities.get(value["@id"], value)
        if isinstance(value, list):
            stack.extend((parent, key, _as_entry(entry)) for entry in reversed(value))
        elif value is not None:
            node = Node("item", {"key": encodable(key)}, block=True)
            parent.content.append(node)
            if isinstance(value, dict):
                kinds = value.get("@type")
                if kinds and isinstance(kinds, str | list):
                    node.attrs["type"] = encodable(kinds if isinstance(kinds, str) else " ".join(map(str, kinds)))
                members = [(node, name, member) for name, member in value.items() if name not in ("@type", "@context")]
                stack.extend(reversed(members))
            else:
                try:
                    _write(node, value, strings)
                except TooLarge:
                    return None
    return used


def _as_entry(entry: Any) -> Any:
    """An array inside an array keeps its entries apart by using their positions as keys."""
    return {str(position): member for position, member in enumerate(entry)} if isinstance(entry, list) else entry


def _write(node: Node, value: Any, strings: JsonStrings) -> None:
    if isinstance(value, str):
        for number, line in enumerate(strings.lines(node.attrs["key"], encodable(value))):
            node.content.extend([Node("br"), line] if number else [line])
    elif isinstance(value, bool):
        node.content.append("true" if value else "false")
    else:
        node.attrs["number"] = ""
        node.content.append(str(value))
