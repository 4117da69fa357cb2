"""Fingerprints of all that decides how a browser shows a plain page, without the page's content.

A page with no mark that is new is built of parts that a browser has been seen to show as their markup says. Each mark
stands for an element together with its ancestors, the sibling before it, and the page's styles and scripts.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot

CONCEALING = re.compile(r"display|visibility|opacity|line-through|clip|overflow|position|transform|font-size", re.I)
WORD = re.compile(r"[\w-]+")
TESTED = re.compile(r"\[\s*([\w-]+)\s*[~|^$*]?=")
ADDRESS = re.compile(r"url\([^)]*\)?")
FIGURE = re.compile(r"0*[1-9]\d*")
STATES = frozenset({"class", "id", "media", "rel", "type", "role", "aria-hidden", "http-equiv", "lang"})
"""Attributes whose values always count."""
CONTENT = frozenset({"href", "src", "srcset", "alt", "title", "content", "datetime", "value", "name", "nonce"})
"""Attributes that most scripts mention for other reasons."""
HANDLERS = frozenset({"onload", "onerror", "ontoggle", "onfocus", "onanimationstart"})
"""Those that run with nobody acting."""
CELLS = frozenset({"td", "th"})


@dataclass(frozen=True)
class Dressing:
    """The texts of a page's styles and scripts."""

    styles: tuple[str, ...]
    scripts: tuple[str, ...]
    addresses: frozenset[str]
    """Of those that are not in the page itself."""


@dataclass(frozen=True)
class _Senses:
    """What a page's styles and scripts could react to."""

    seed: int
    names: frozenset[str]
    """The words in selectors."""
    tested: frozenset[str]
    """The attributes whose values selectors test."""
    mentioned: frozenset[str]
    """The words in scripts, in lower case and without hyphens."""
    counts: bool
    """Whether a rule that may hide or strike something picks elements by their number among their siblings."""


def marks_of(snapshot: Snapshot, dressing: Dressing, terms: str) -> set[int]:
    """`terms` is whatever else the proof rests on."""
    senses, nodes = _senses(dressing.styles, dressing.scripts), snapshot.page.nodes
    headers = snapshot.telemetry.headers
    doubtful = snapshot.page.root.text if snapshot.guessed_charset else ""
    said = [terms, doubtful, *(headers.get(name, "") for name in ("content-type", "refresh"))]
    paths = [_mark("\0".join([*said, _look(nodes[0], senses)]), senses.seed)] * len(nodes)
    marks, looks = {paths[0]}, dict[tuple[object, ...], str]()
    places: dict[tuple[int, str, str, int], int] = {}
    for node in nodes:
        if not node.children:
            continue
        above, before = paths[node.index], ""
        for number, child in enumerate(node.children):
            key = (child.tag, _has_text(child), not child.children, *child.attrs.items())
            look = looks.get(key) or looks.setdefault(key, _look(child, senses))
            place = (above, look, before, number if senses.counts or child.tag in CELLS else -1)
            if place not in places:
                places[place] = _mark(look, above)
                marks.add(_mark(f"{before} {place[3]}", places[place]))
            paths[child.index], before = places[place], look
        marks.add(_mark(f"{before} end {len(node.children) if senses.counts else ''}", above))
    return marks


def _mark(text: str, within: int) -> int:
    return crc32(text.encode("utf-8", "replace"), within)


def _has_text(node: Node) -> bool:
    for part in node.content:  # noqa: SIM110 - a generator takes twice as long, for every node of every page
        if isinstance(part, str) and not part.isspace():
            return True
    return False


def _look(node: Node, senses: _Senses) -> str:
    parts = [node.tag, "text" * _has_text(node), "parent" * bool(node.children)]
    for name, value in sorted(node.attrs.items()):
        inline = value.startswith("data:") and node.tag == "link"
        if inline or name in senses.tested or name in HANDLERS or (name == "content" and "http-equiv" in node.attrs):
            parts.append(f"{name}={value}")
        elif name == "style":
            parts.append(f"{name}={ADDRESS.sub('', value)}")
        elif name in STATES or _is_read(name, senses):
            words = (word if _is_named(word, senses) else FIGURE.sub("9", word) for word in value.split())
            parts.append(f"{name}={' '.join(words)}")
        else:
            parts.append(name)
    return "\0".join(parts)


def _is_read(attribute: str, senses: _Senses) -> bool:
    spellings = (attribute.replace("-", ""), attribute.removeprefix("data-").replace("-", ""))
    return attribute not in CONTENT and not senses.mentioned.isdisjoint(spellings)


def _is_named(word: str, senses: _Senses) -> bool:
    """`post-17` is any post, unless a style or a script names that very one."""
    return word in senses.names or (not word.isdigit() and word.lower().replace("-", "") in senses.mentioned)


@lru_cache(maxsize=8)
def _senses(styles: tuple[str, ...], scripts: tuple[str, ...]) -> _Senses:
    rules = [
        (before.rpartition("}")[2].rpartition(";")[2], after.partition("}"))
        for style in styles
        for before, after in pairwise(style.split("{"))
    ]
    every = " ".join(selector for selector, _ in rules).replace("\\", "")
    # A rule that is not closed before the next opens holds nested ones, which may conceal.
    grave = " ".join(selector for selector, (body, closed, _) in rules if not closed or CONCEALING.search(body))
    tested = (set(TESTED.findall(every.lower())) - CONTENT) | set(TESTED.findall(grave.lower()))
    return _Senses(
        seed=_mark("\0".join([*styles, "", *scripts]), 0),
        names=frozenset(WORD.findall(every)),
        tested=frozenset(tested - {"class"}),
        mentioned=frozenset(word for script in scripts for word in WORD.findall(script.lower().replace("-", ""))),
        counts=":nth-" in grave,
    )
