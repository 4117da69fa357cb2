"""Fingerprints of all that decides how a browser shows a plain page, without the page's content.

A page with no mark that is new is built of parts that a browser has been seen to show as their markup says. Each mark
stands for an element together with its ancestors, the sibling before it, and the page's styles and scripts.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from zlib import crc32

from scraper_agent.fetch.http_proof.asset_analysis import (
    CONTENT,
    NUMBER,
    PROSE,
    WORD,
    AssetAnalysis,
    analyse_assets,
    folded,
)
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot

ILLUSTRATION = re.compile(r"url\([^)]*\)?|(?<=width:) ?[1-9][\d.]*(?=%)")
"""In an inline style: a picture, or the length of a bar."""
FIGURE = re.compile(r"0*[1-9]\d*")
STATES = frozenset({"class", "media", "rel", "type", "role", "aria-hidden", "http-equiv", "lang"})
"""Attributes whose values always count."""
ADDRESSES = frozenset({"src", "srcset", "lazysrc", "original", "href", "url"})
"""The `data-` attributes that a script reads to load or follow them."""
HANDLERS = frozenset({"onload", "onerror", "ontoggle", "onfocus", "onanimationstart"})
"""Those that run with nobody acting."""
CELLS = frozenset({"td", "th"})
PASSAGE = 6
"""So many children may be an article's, whose paragraphs and headings come in any order."""
OPERATORS: dict[str, Callable[[str, str], bool]] = {
    "": str.__eq__,
    "*": str.__contains__,
    "^": str.startswith,
    "$": str.endswith,
    "~": lambda value, operand: operand in value.split(),
    "|": lambda value, operand: f"{value}-".startswith(f"{operand}-"),
}


@dataclass(frozen=True)
class PageAssets:
    """The texts of a page's styles and scripts."""

    styles: tuple[str, ...]
    scripts: tuple[str, ...]
    addresses: frozenset[str]
    """Of those that are not in the page itself."""


def render_fingerprints(snapshot: Snapshot, assets: PageAssets, terms: str, url: str) -> set[int]:
    """`terms` is whatever else the proof rests on. `url` is the page's address, with no secret in it."""
    analysis, nodes = analyse_assets(assets.styles, assets.scripts), snapshot.page.nodes
    headers = snapshot.telemetry.headers
    doubtful = snapshot.page.root.text if snapshot.guessed_charset else ""
    said = [terms, doubtful, *(headers.get(name, "") for name in ("content-type", "refresh"))]
    paths = [_mark("\0".join([*said, _look(nodes[0], analysis)]), analysis.seed)] * len(nodes)
    marks, looks = {_mark(_address(url, analysis), paths[0])}, dict[tuple[object, ...], str]()
    places: dict[tuple[int, str, str, int], int] = {}
    for node in nodes:
        if not node.children:
            continue
        above, before = paths[node.index], ""
        flowing = (node.tag == "p" or len(node.children) >= PASSAGE) and not analysis.orders
        in_prose = flowing
        for number, child in enumerate(node.children):
            key = (child.tag, _writing(child), not child.children, *child.attrs.items())
            look = looks.get(key) or looks.setdefault(key, _look(child, analysis))
            if flowing:
                after_prose, in_prose = in_prose, child.tag in PROSE and "class" not in child.attrs
                before = "prose" if after_prose and in_prose else before
            place = (above, look, before, number if analysis.counts or child.tag in CELLS else -1)
            if place not in places:
                places[place] = _mark(look, above)
                marks.add(_mark(f"{before} {place[3]}", places[place]))
            paths[child.index], before = places[place], look
        before = "prose" if in_prose else before
        marks.add(_mark(f"{before} end {len(node.children) if analysis.counts else ''}", above))
    return marks


def _mark(text: str, within: int) -> int:
    return crc32(text.encode("utf-8", "replace"), within)


def _writing(node: Node) -> str:
    """Spaces count: without them, words that only a style puts on separate lines would run together."""
    kind = ""
    for part in node.content:
        if isinstance(part, str):
            if not part.isspace():
                return "text"
            kind = "spaces"
    return kind


def _address(url: str, analysis: AssetAnalysis) -> str:
    """The parts of it by which a script, or `:target`, could choose what to show."""
    url, _, fragment = url.partition("#")
    if not (words := analysis.about_address):
        return fragment
    query = [pair.partition("=") for pair in url.partition("?")[2].split("&")]
    named = [word for word in WORD.findall(url.split("/", 3)[-1]) if folded(word) in words and not word.isdigit()]
    return repr((fragment, named, [(name, value if folded(name) in words else "") for name, _, value in query]))


def _look(node: Node, analysis: AssetAnalysis) -> str:
    parts = [node.tag, _writing(node), "parent" * bool(node.children)]
    for name, value in sorted(node.attrs.items()):
        parts.append(f"{name}={_telling(node, name, value, analysis)}")
        if name in analysis.tests:
            parts += (f"{how}{operand}{operand in value}" for how, operand in _passed(value, analysis.tests[name]))
    return "\0".join(parts)


def _telling(node: Node, name: str, value: str, analysis: AssetAnalysis) -> str:
    """As much of an attribute's value as could change how the page shows."""
    if name in CONTENT:
        inline = value.startswith("data:") and node.tag == "link"
        return value if inline or (name == "content" and "http-equiv" in node.attrs) else ""
    if name in HANDLERS:
        return value
    if name == "style":
        return ILLUSTRATION.sub("", value)
    if name in STATES:
        return " ".join(word if _is_named(word, analysis) else FIGURE.sub("9", word) for word in value.split())
    bare = folded(name.removeprefix("data-"))
    if bare in analysis.read and name != "id" and bare not in ADDRESSES:
        return " ".join(_as_read(word, analysis, analysis.read[bare]) for word in value.split())
    if name == "id" or bare in analysis.mentioned or folded(name) in analysis.mentioned:
        return _as_known(value, analysis)
    return ""


def _as_read(word: str, analysis: AssetAnalysis, numbers: list[float]) -> str:
    """Two numbers are alike if none of the script's own lies between them."""
    if NUMBER.fullmatch(word):
        return f"{bisect_left(numbers, float(word))}:{bisect_right(numbers, float(word))}"
    return word if _is_named(word, analysis) else FIGURE.sub("9", word)


def _as_known(value: str, analysis: AssetAnalysis) -> str:
    """Values that no style or script names are all alike, but for a prefix that one does."""
    if value == "0" or not value or _is_named(value, analysis):
        return value
    prefix, hyphen, _ = value.partition("-")
    return f"{prefix}-?" if hyphen and _is_named(prefix, analysis) else "?"


def _passed(value: str, tests: list[tuple[str, str]]) -> list[tuple[str, str]]:
    value = value.lower()
    return [(how, operand) for how, operand in tests if OPERATORS[how](value, operand.lower())]


def _is_named(word: str, analysis: AssetAnalysis) -> bool:
    """`post-17` is any post, unless a style or a script names that very one."""
    return word in analysis.names or (not word.isdigit() and folded(word) in analysis.mentioned)
