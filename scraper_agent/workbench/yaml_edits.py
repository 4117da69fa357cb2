"""Removing and adding entries in YAML text. Every other character, comments included, stays as it is. Pure."""

from __future__ import annotations

import json
import re
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from scraper_agent.target.entry import KeyPath


def node_at(text: str, path: KeyPath) -> Node | None:
    node = YAML(typ="safe", pure=True).compose(text)
    for step in path:
        is_item = isinstance(node, SequenceNode) and isinstance(step, int)
        places: dict[Any, Node] = (
            dict(enumerate(node.value)) if is_item else {key.value: value for key, value in _pairs(node)}
        )
        node = places.get(step)
    return node if isinstance(node, Node) else None


def without(text: str, path: KeyPath, name: str) -> str:
    """The text without the key, or the list's item, of this name at `path`. It is unchanged if there is none."""
    holder = node_at(text, path)
    entries = [(item, item) for item in holder.value] if isinstance(holder, SequenceNode) else _pairs(holder)
    place = next((place for place, (key, _) in enumerate(entries) if key.value == name), None)
    if holder is None or place is None:
        return text
    start, end = entries[place][0].start_mark.index, _end(entries[place][1])
    following = entries[place + 1][0].start_mark.index if place + 1 < len(entries) else None
    line_start = text.rfind("\n", 0, start) + 1
    if isinstance(holder, MappingNode | SequenceNode) and holder.flow_style:
        comma = re.compile(r"\s*, ?").match(text, end)
        before = _end(entries[place - 1][1]) if place else start
        return text[:start] + text[comma.end() :] if comma else text[:before] + text[end:]
    if len(entries) == 1:
        opening, empty = holder.start_mark.index, "[]" if isinstance(holder, SequenceNode) else "{}"
        return f"{text[:opening]}  {empty}{text[end:]}"
    if isinstance(holder, MappingNode) and "-" in text[line_start:start]:  # the first key of a list's item
        return text[:start] + text[following:]
    rest_of_line = re.compile(r"(?<=\n)|[^\n]*\n?").match(text, end)
    return text[:line_start] + text[rest_of_line.end() if rest_of_line else end :]


def with_key(text: str, key: str, value: Any) -> str:
    """The text with this top-level key, on one line, in place of any that it had."""
    text, line = without(text, (), key), f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}"
    root = node_at(text, ())
    assert isinstance(root, MappingNode)
    start = root.value[0][0].start_mark
    return (
        text[: start.index] + line + ("," if root.flow_style else "") + f"\n{' ' * start.column}" + text[start.index :]
    )


def _pairs(node: Node | None) -> list[tuple[Node, Node]]:
    return [pair for pair in node.value if isinstance(pair[0], ScalarNode)] if isinstance(node, MappingNode) else []


def _end(node: Node) -> int:
    """Where its last value ends. A block's own end lies past the comments that follow it."""
    while isinstance(node, MappingNode | SequenceNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1]
    return int(node.end_mark.index)
