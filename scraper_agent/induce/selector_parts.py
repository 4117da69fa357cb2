"""The simple selectors that match an element. Each has a price, which is higher if a redesign is likely to break it."""

from __future__ import annotations

import re
from functools import lru_cache

from scraper_agent.page.node import Node
from scraper_agent.page.words import is_generated, is_state, is_utility

SelectorPart = tuple[float, str]
MEANING = 1.0
NAME = 1.5
ROLE = 2.5
TAG = 3.0
LOOK = 4.5
GENERATED = 6.0
POSITION = 7.0

ATTRIBUTES = {
    **dict.fromkeys(("itemprop", "property", "data-field", "col-id", "data-testid", "data-test", "data-qa"), MEANING),
    **dict.fromkeys(("name", "data-test-id", "data-cy", "data-label", "slot", "itemtype", "headers"), NAME),
    **dict.fromkeys(("role", "rel", "data-component", "data-role", "data-type", "data-component-type"), ROLE),
}
TELLING_TAGS = frozenset({"h1", "main", "article", "time", "title", "address"})
PLAIN_TAGS = frozenset({"div", "span"})
MODULE = re.compile(r"([A-Za-z][A-Za-z-]{2,}(?:_{1,2}[A-Za-z][A-Za-z-]{2,})?)(?:__|___|--|_|-)([\w-]{5,8})")


def selector_parts(node: Node) -> tuple[SelectorPart, ...]:
    """Cheapest first."""
    if node.tag == "item" and "key" in node.attrs:
        return _data_parts(node.attrs["key"], node.attrs.get("type", ""))
    if node.tag == "json" and "kind" in node.attrs:
        name = f"[name={quoted(node.attrs['name'])}]" if node.attrs.get("name") else ""
        return ((NAME, f"json[kind={quoted(node.attrs['kind'])}]{name}"),)
    named = tuple((name, value) for name, value in node.attrs.items() if name in ATTRIBUTES or name in ("class", "id"))
    attributes = tuple(name for name in node.attrs if name.startswith("data-") or name in ("colspan", "datetime"))
    return _element_parts(node.tag, named, attributes)


def position(node: Node) -> str:
    """The selector that tells a node from its siblings by counting."""
    same = [child for child in node.parent.children if child.tag == node.tag] if node.parent else [node]
    return escaped(node.tag) + (f":nth-of-type({same.index(node) + 1})" if len(same) > 1 else "")


def escaped(name: str) -> str:
    """A name as a CSS identifier."""
    safe = "".join(map(_escaped_character, name))
    return re.sub(r"^(-?)([0-9])", r"\1\\3\2 ", safe) if safe != "-" else "\\-"


def _escaped_character(character: str) -> str:
    if re.match(r"[A-Za-z0-9_-]", character) or (character.isalpha() and character > "¿"):
        return character
    return f"\\{character}" if character.isascii() and character.isprintable() else f"\\{ord(character):x} "


def quoted(text: str) -> str:
    """A text as a CSS string."""
    return '"' + re.sub(r'["\\\x00-\x1f]', lambda found: f"\\{ord(found[0]):x} ", text) + '"'


@lru_cache(maxsize=20_000)
def _data_parts(key: str, kind: str) -> tuple[SelectorPart, ...]:
    typed = [(MEANING, f"[type~={quoted(name)}]") for name in kind.split()[:1]]
    return (*typed, (GENERATED if is_generated(key) else NAME, f"[key={quoted(key)}]"), (LOOK, "item"))


@lru_cache(maxsize=20_000)
def _element_parts(
    tag: str, named: tuple[tuple[str, str], ...], attributes: tuple[str, ...]
) -> tuple[SelectorPart, ...]:
    telling = tag in TELLING_TAGS or "-" in tag
    found = [(NAME + 0.2 if telling else TAG + (tag in PLAIN_TAGS), escaped(tag))]
    for name, value in named:
        if name == "class" and tag not in ("html", "body"):
            found += [
                _class_part(part, place)
                for place, part in enumerate(re.findall(r"[^ \t\n\r\f]+", value)[:8])
                if not is_state(part)
            ]
        elif name == "id" and value:
            found += _id_parts(value)
        elif name in ATTRIBUTES and 0 < len(value) < 60:
            price = GENERATED if re.search(r"\d{2}|[-_]\d$", value) else ATTRIBUTES[name]
            found.append((price, f"{'meta' * (tag == 'meta')}[{name}={quoted(value)}]"))
    found += [(LOOK, f"{escaped(tag)}[{escaped(name)}]") for name in attributes[:3] if not is_generated(name)]
    return tuple(sorted(found))


def _class_part(name: str, place: int) -> SelectorPart:
    later = 0.05 * place
    module = MODULE.fullmatch(name)
    if module and is_generated(module[2]) and not is_generated(name[: module.start(2)]):
        return ROLE + later, f"[class*={quoted(name[: module.start(2)])}]"
    price = GENERATED if is_generated(name) else LOOK if is_utility(name) or len(name) < 3 else NAME
    return price + later, f".{escaped(name)}"


def _id_parts(value: str) -> list[SelectorPart]:
    if not re.search(r"\d", value):
        return [(GENERATED if is_generated(value) else NAME - 0.1, f"#{escaped(value)}")]
    # Frameworks number the rows in an id and keep its end, as in `grid_ctl02_lblPrice`.
    ending = re.search(r"\d([_$-][A-Za-z]{3,})$", value)
    return [(ROLE, f"[id$={quoted(ending[1])}]")] if ending else [(GENERATED, f"#{escaped(value)}")]
