"""Finding the classes, attributes and URL parts that a page's style sheets and scripts could react to.

The analysis searches their text with regular expressions. It neither parses nor runs them.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

HIDING_STYLE = re.compile(r"display|visibility|opacity|line-through|clip|overflow|position|transform|font-size", re.I)
"""Matches a CSS rule that may hide or strike through an element."""
WORD = re.compile(r"[\w-]+")
NUMBER = re.compile(r"\d+(?:\.\d+)?")
ATTRIBUTE_SELECTOR = re.compile(
    r"""\[\s*([\w-]+)\s*([~|^$*]?)=\s*(?:"([^"]{0,200})"|'([^']{0,200})'|([^\]\s]{0,200}))"""
)
"""An attribute selector, such as `[data-state^="sold"]`."""
# Each pattern begins with literal text, which makes searching a large script quick. Hence "ttr" and "earchParams".
READS_ATTRIBUTE = tuple(
    map(re.compile, (r"""data(?:-|set\??\.|set\[["'`]|\(["'`])([\w-]+)""", r"""ttr(?:ibute)?\(["'`]([\w-]+)"""))
)
READS_ANY_DATA = re.compile(r"dataset(?!\??\.|\[[\"'`])")
"""A use of `dataset` that names no key, and so could read any `data-` attribute."""
READS_URL = tuple(map(re.compile, (r"location\.(?:search|pathname|href|hash)", r"earchParams")))
PROSE_TAGS = frozenset("p h2 h3 h4 h5 h6 ul ol blockquote pre hr br a em strong b i code sup sub".split())  # noqa: SIM905
"""The tags of an article's running text."""
_PROSE_SELECTOR = rf"(?:(?<![\w.#-])(?:{'|'.join(sorted(PROSE_TAGS))})(?![\w.#-])|\*(?!=))"
ORDER_SELECTOR = re.compile(
    rf"{_PROSE_SELECTOR}\s*[+~]|[+~]\s*{_PROSE_SELECTOR}|(?:{_PROSE_SELECTOR}|[\s>(]):(?:first|last|only)-|:has\("
)
"""A selector that depends on the order of prose elements, such as `h2 + p` or `p:first-child`."""
ORDER_CHARACTERS = frozenset("+~:")
NEARBY_CHARACTERS = 500
"""A script is assumed to use a value within this many characters of where it reads it."""
CONTENT_ATTRIBUTES = frozenset(
    {"href", "src", "srcset", "alt", "title", "content", "datetime", "value", "name", "nonce"}
)
"""Attributes that hold content rather than state. Most scripts mention them, so a mention means nothing."""


@dataclass(frozen=True)
class AssetAnalysis:
    """What a page's style sheets and scripts refer to."""

    checksum: int
    """A checksum of all their text, so that any change to them changes every fingerprint."""
    selector_words: frozenset[str]
    """The words in CSS selectors."""
    attribute_tests: dict[str, list[tuple[str, str]]]
    """For each attribute, the operator and operand of each selector that tests its value."""
    script_words: frozenset[str]
    """The words in scripts, normalised by `normalise_name`."""
    read_attributes: dict[str, list[float]]
    """For each attribute that a script reads, the numbers written nearby, in order.

    The keys are normalised by `normalise_name`, and have no `data-` prefix.
    """
    url_words: frozenset[str]
    """The words near where a script reads the page's URL, normalised by `normalise_name`."""
    depends_on_position: bool
    """Whether a rule that may hide or strike through an element uses an `:nth-` selector."""
    depends_on_prose_order: bool
    """Whether such a rule may depend on the order of `PROSE_TAGS` elements that have no class."""


def normalise_name(name: str) -> str:
    """A name without case or hyphens, so that `in-stock` and `inStock` are equal."""
    return name.lower().replace("-", "")


@lru_cache(maxsize=8)
def analyse_assets(styles: tuple[str, ...], scripts: tuple[str, ...]) -> AssetAnalysis:
    rules = [
        (before.rpartition("}")[2].rpartition(";")[2], after.partition("}"))
        for style in styles
        for before, after in pairwise(style.split("{"))
    ]
    all_selectors = " ".join(selector for selector, _ in rules).replace("\\", "")
    # A rule that is not closed before the next opens holds nested rules, which may hide something.
    hiding_selectors = " ".join(
        selector for selector, (body, closed, _) in rules if not closed or HIDING_STYLE.search(body)
    )
    code = "\n".join(scripts)
    style_tests = {test for test in _attribute_tests(all_selectors) if test[0] not in CONTENT_ATTRIBUTES}
    attribute_tests: dict[str, list[tuple[str, str]]] = {}
    for name, operator, operand in sorted(
        style_tests | _attribute_tests(f"{hiding_selectors}\n{code}".replace("\\", ""))
    ):
        attribute_tests.setdefault(name, []).append((operator, operand))
    return AssetAnalysis(
        checksum=crc32("\0".join([*styles, "", *scripts]).encode("utf-8", "replace")),
        selector_words=frozenset(WORD.findall(all_selectors)),
        attribute_tests=attribute_tests,
        script_words=_words([code]),
        read_attributes=_attributes_read(code),
        url_words=_words(_nearby_code(found) for pattern in READS_URL for found in pattern.finditer(code)),
        depends_on_position=":nth-" in hiding_selectors,
        depends_on_prose_order=any(
            ORDER_SELECTOR.search(selector)
            for selector in hiding_selectors.split(",")
            if not ORDER_CHARACTERS.isdisjoint(selector)
        ),
    )


def _attribute_tests(text: str) -> set[tuple[str, str, str]]:
    return {(name.lower(), operator, "".join(operand)) for name, operator, *operand in ATTRIBUTE_SELECTOR.findall(text)}


def _words(texts: Iterable[str]) -> frozenset[str]:
    return frozenset(word for text in texts for word in WORD.findall(normalise_name(text)))


def _nearby_code(found: re.Match[str]) -> str:
    return found.string[max(0, found.start() - NEARBY_CHARACTERS) : found.end() + NEARBY_CHARACTERS]


def _attributes_read(code: str) -> dict[str, list[float]]:
    places = [
        ([normalise_name(found[1].removeprefix("data-"))], found)
        for read in READS_ATTRIBUTE
        for found in read.finditer(code)
    ]
    places += [(list(_words([_nearby_code(found)])), found) for found in READS_ANY_DATA.finditer(code)]
    numbers: dict[str, set[float]] = {}
    for names, found in places:
        nearby = set(map(float, NUMBER.findall(_nearby_code(found))))
        for name in names:
            numbers.setdefault(name, {0.0}).update(nearby)
    return {name: sorted(found) for name, found in numbers.items()}
