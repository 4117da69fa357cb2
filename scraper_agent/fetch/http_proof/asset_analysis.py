"""What a page's styles and scripts could react to, as far as their text tells."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

CONCEALING = re.compile(r"display|visibility|opacity|line-through|clip|overflow|position|transform|font-size", re.I)
WORD = re.compile(r"[\w-]+")
NUMBER = re.compile(r"\d+(?:\.\d+)?")
TEST = re.compile(r"""\[\s*([\w-]+)\s*([~|^$*]?)=\s*(?:"([^"]{0,200})"|'([^']{0,200})'|([^\]\s]{0,200}))""")
# Each begins with plain text, which makes searching a large script quick.
READS = tuple(
    map(re.compile, (r"""data(?:-|set\??\.|set\[["'`]|\(["'`])([\w-]+)""", r"""ttr(?:ibute)?\(["'`]([\w-]+)"""))
)
READS_ANY = re.compile(r"dataset(?!\??\.|\[[\"'`])")
READS_ADDRESS = tuple(map(re.compile, (r"location\.(?:search|pathname|href|hash)", r"earchParams")))
PROSE = frozenset("p h2 h3 h4 h5 h6 ul ol blockquote pre hr br a em strong b i code sup sub".split())  # noqa: SIM905
_BARE = rf"(?:(?<![\w.#-])(?:{'|'.join(sorted(PROSE))})(?![\w.#-])|\*(?!=))"
ORDER = re.compile(rf"{_BARE}\s*[+~]|[+~]\s*{_BARE}|(?:{_BARE}|[\s>(]):(?:first|last|only)-|:has\(")
ORDERING = frozenset("+~:")
NEAR = 500
"""Characters of a script, on either side of where it reads something, in which it may compare that."""
CONTENT = frozenset({"href", "src", "srcset", "alt", "title", "content", "datetime", "value", "name", "nonce"})
"""Attributes that most scripts mention for other reasons."""


@dataclass(frozen=True)
class AssetAnalysis:
    seed: int
    names: frozenset[str]
    """The words in selectors."""
    tests: dict[str, list[tuple[str, str]]]
    """By attribute: the operators and operands with which selectors test its value."""
    mentioned: frozenset[str]
    """The words in scripts, `folded`."""
    read: dict[str, list[float]]
    """The attributes that scripts plainly read, `folded` and without `data-`, each with the numbers written nearby."""
    about_address: frozenset[str]
    """The words near where scripts read the page's address, `folded`."""
    counts: bool
    """Whether a rule that may hide or strike something picks elements by their number among their siblings."""
    orders: bool
    """Whether such a rule may depend on the order of `PROSE` elements that have no class."""


def folded(name: str) -> str:
    """The same for `in-stock` and `inStock`."""
    return name.lower().replace("-", "")


@lru_cache(maxsize=8)
def analyse_assets(styles: tuple[str, ...], scripts: tuple[str, ...]) -> AssetAnalysis:
    rules = [
        (before.rpartition("}")[2].rpartition(";")[2], after.partition("}"))
        for style in styles
        for before, after in pairwise(style.split("{"))
    ]
    every = " ".join(selector for selector, _ in rules).replace("\\", "")
    # A rule that is not closed before the next opens holds nested ones, which may conceal.
    grave = " ".join(selector for selector, (body, closed, _) in rules if not closed or CONCEALING.search(body))
    code = "\n".join(scripts)
    harmless = {test for test in _tests(every) if test[0] not in CONTENT}
    tests: dict[str, list[tuple[str, str]]] = {}
    for name, operator, operand in sorted(harmless | _tests(f"{grave}\n{code}".replace("\\", ""))):
        tests.setdefault(name, []).append((operator, operand))
    return AssetAnalysis(
        seed=crc32("\0".join([*styles, "", *scripts]).encode("utf-8", "replace")),
        names=frozenset(WORD.findall(every)),
        tests=tests,
        mentioned=_words([code]),
        read=_read(code),
        about_address=_words(_around(found) for pattern in READS_ADDRESS for found in pattern.finditer(code)),
        counts=":nth-" in grave,
        orders=any(ORDER.search(selector) for selector in grave.split(",") if not ORDERING.isdisjoint(selector)),
    )


def _tests(text: str) -> set[tuple[str, str, str]]:
    return {(name.lower(), operator, "".join(operand)) for name, operator, *operand in TEST.findall(text)}


def _words(texts: Iterable[str]) -> frozenset[str]:
    return frozenset(word for text in texts for word in WORD.findall(folded(text)))


def _around(found: re.Match[str]) -> str:
    return found.string[max(0, found.start() - NEAR) : found.end() + NEAR]


def _read(code: str) -> dict[str, list[float]]:
    places = [([folded(found[1].removeprefix("data-"))], found) for read in READS for found in read.finditer(code)]
    places += [(list(_words([_around(found)])), found) for found in READS_ANY.finditer(code)]
    numbers: dict[str, set[float]] = {}
    for names, found in places:
        nearby = set(map(float, NUMBER.findall(_around(found))))
        for name in names:
            numbers.setdefault(name, {0.0}).update(nearby)
    return {name: sorted(found) for name, found in numbers.items()}
