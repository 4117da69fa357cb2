"""Fingerprints of everything in a page's HTML that could affect how a browser displays it, but not of its content.

Plain HTTP cannot see that a class hides a row. But if all of a page's fingerprints were also on pages that were
compared with the browser, it has no markup that could behave differently. Each fingerprint covers one element, its
ancestors, its previous sibling, and the page's style sheets and scripts.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from zlib import crc32

from scraper_agent.fetch.http_proof.asset_analysis import (
    CONTENT_ATTRIBUTES,
    NUMBER,
    PROSE_TAGS,
    WORD,
    AssetAnalysis,
    analyse_assets,
    normalise_name,
)
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot

STYLE_CONTENT = re.compile(r"url\([^)]*\)?|(?<=width:) ?[1-9][\d.]*(?=%)")
"""The parts of an inline style that are content: an image's URL, or the width of a bar such as a rating."""
NONZERO_NUMBER = re.compile(r"0*[1-9]\d*")
STATE_ATTRIBUTES = frozenset({"class", "media", "rel", "type", "role", "aria-hidden", "http-equiv", "lang"})
"""Attributes whose values count even if no style sheet or script mentions them."""
URL_ATTRIBUTES = frozenset({"src", "srcset", "lazysrc", "original", "href", "url"})
"""The `data-` attributes that hold a URL. A script reads them only to load or follow it."""
AUTOMATIC_HANDLERS = frozenset({"onload", "onerror", "ontoggle", "onfocus", "onanimationstart"})
"""Event handlers that run without any action by the user."""
CELLS = frozenset({"td", "th"})
MIN_ARTICLE_CHILDREN = 6
"""An element with this many children may be an article, whose paragraphs and headings come in any order."""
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
    """The URLs of those that are not inline."""


def render_fingerprints(snapshot: Snapshot, assets: PageAssets, terms: str, url: str) -> set[int]:
    """The page's fingerprints: one for its URL, one for each element, and one for the end of each list of children.

    `terms` describes the settings that the proof depends on. `url` is the page's address, with no secret in it.
    """
    if snapshot.page.root.xml:  # the browser does not display XML, so no markup in it can behave differently
        return {_hash(f"{terms}\0xml", 0)}
    analysis, nodes = analyse_assets(assets.styles, assets.scripts), snapshot.page.nodes
    headers = snapshot.telemetry.headers
    guessed_text = snapshot.page.root.text if snapshot.guessed_charset else ""
    context = [terms, guessed_text, *(headers.get(name, "") for name in ("content-type", "refresh"))]
    # For each element, a hash of it and its ancestors.
    path_hashes = [_hash("\0".join([*context, _describe(nodes[0], analysis)]), analysis.checksum)] * len(nodes)
    fingerprints = {_hash(_relevant_url_parts(url, analysis), path_hashes[0])}
    descriptions: dict[tuple[object, ...], str] = {}
    places: dict[tuple[int, str, str, int], int] = {}
    for node in nodes:
        if not node.children:
            continue
        parent_hash, previous = path_hashes[node.index], ""
        may_be_article = node.tag == "p" or len(node.children) >= MIN_ARTICLE_CHILDREN
        is_running_text = may_be_article and not analysis.depends_on_prose_order
        in_prose = is_running_text
        for position, child in enumerate(node.children):
            key = (child.tag, _text_kind(child), not child.children, *child.attrs.items())
            description = descriptions.get(key) or descriptions.setdefault(key, _describe(child, analysis))
            if is_running_text:  # within running text, it does not matter which prose element came before
                after_prose, in_prose = in_prose, child.tag in PROSE_TAGS and "class" not in child.attrs
                previous = "prose" if after_prose and in_prose else previous
            place = (
                parent_hash,
                description,
                previous,
                position if analysis.depends_on_position or child.tag in CELLS else -1,
            )
            if place not in places:
                places[place] = _hash(description, parent_hash)
                fingerprints.add(_hash(f"{previous} {place[3]}", places[place]))
            path_hashes[child.index], previous = places[place], description
        previous = "prose" if in_prose else previous
        fingerprints.add(
            _hash(f"{previous} end {len(node.children) if analysis.depends_on_position else ''}", parent_hash)
        )
    return fingerprints


def _hash(text: str, checksum: int) -> int:
    return crc32(text.encode("utf-8", "replace"), checksum)


def _text_kind(node: Node) -> str:
    """What stands directly in the element: "text", "spaces" or nothing.

    Spaces count: without them, words that only a style puts on separate lines would run together.
    """
    kind = ""
    for part in node.content:
        if isinstance(part, str):
            if not part.isspace():
                return "text"
            kind = "spaces"
    return kind


def _relevant_url_parts(url: str, analysis: AssetAnalysis) -> str:
    """The parts of a URL that a script, or `:target`, could use to choose what to show."""
    url, _, fragment = url.partition("#")
    if not (words := analysis.url_words):
        return fragment
    query = [pair.partition("=") for pair in url.partition("?")[2].split("&")]
    named = [
        word for word in WORD.findall(url.split("/", 3)[-1]) if normalise_name(word) in words and not word.isdigit()
    ]
    return repr((fragment, named, [(name, value if normalise_name(name) in words else "") for name, _, value in query]))


def _describe(node: Node, analysis: AssetAnalysis) -> str:
    """A text that is equal for elements which the style sheets and scripts cannot tell apart."""
    parts = [node.tag, _text_kind(node), "parent" * bool(node.children)]
    for name, value in sorted(node.attrs.items()):
        parts.append(f"{name}={_relevant_value(node, name, value, analysis)}")
        if name in analysis.attribute_tests:
            parts += (
                f"{operator}{operand}{operand in value}"
                for operator, operand in _matching_tests(value, analysis.attribute_tests[name])
            )
    return "\0".join(parts)


def _relevant_value(node: Node, name: str, value: str, analysis: AssetAnalysis) -> str:
    """The part of an attribute's value that could change how the page is displayed."""
    if name in CONTENT_ATTRIBUTES:
        inline = value.startswith("data:") and node.tag == "link"
        return value if inline or (name == "content" and "http-equiv" in node.attrs) else ""
    if name in AUTOMATIC_HANDLERS:
        return value
    if name == "style":
        return STYLE_CONTENT.sub("", value)
    if name in STATE_ATTRIBUTES:
        return " ".join(
            word if _is_used_by_assets(word, analysis) else NONZERO_NUMBER.sub("9", word) for word in value.split()
        )
    bare = normalise_name(name.removeprefix("data-"))
    if bare in analysis.read_attributes and name != "id" and bare not in URL_ATTRIBUTES:
        return " ".join(_generalise_read_word(word, analysis, analysis.read_attributes[bare]) for word in value.split())
    if name == "id" or bare in analysis.script_words or normalise_name(name) in analysis.script_words:
        return _generalise_value(value, analysis)
    return ""


def _generalise_read_word(word: str, analysis: AssetAnalysis, numbers: list[float]) -> str:
    """One word of an attribute that a script reads. A number is replaced by its rank among the script's `numbers`.

    With `stock < 5` in the script, 7 and 9 give the same result, but 3 gives another.
    """
    if NUMBER.fullmatch(word):
        return f"{bisect_left(numbers, float(word))}:{bisect_right(numbers, float(word))}"
    return word if _is_used_by_assets(word, analysis) else NONZERO_NUMBER.sub("9", word)


def _generalise_value(value: str, analysis: AssetAnalysis) -> str:
    """The value if it is empty, "0", or used by a style sheet or script. Otherwise "?".

    A prefix that is used is kept: `row-17` gives `row-?` if a script mentions `row`.
    """
    if value == "0" or not value or _is_used_by_assets(value, analysis):
        return value
    prefix, hyphen, _ = value.partition("-")
    return f"{prefix}-?" if hyphen and _is_used_by_assets(prefix, analysis) else "?"


def _matching_tests(value: str, attribute_tests: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """The attribute selectors that the value satisfies, ignoring case."""
    value = value.lower()
    return [(operator, operand) for operator, operand in attribute_tests if OPERATORS[operator](value, operand.lower())]


def _is_used_by_assets(word: str, analysis: AssetAnalysis) -> bool:
    """Whether a style sheet or script uses this exact word. If none does, `post-17` is treated like `post-18`."""
    return word in analysis.selector_words or (not word.isdigit() and normalise_name(word) in analysis.script_words)
