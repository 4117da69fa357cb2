"""Finding the style rules and scripts that name the data's elements. All others may change freely. Pure.

Their text is searched with regular expressions. It is neither parsed nor run.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Set
from functools import cached_property, lru_cache
from itertools import pairwise
from zlib import crc32

from scraper_agent.fetch.urls import resolved

HIDING_STYLE = re.compile(
    r"display|visibility|opacity|line-through|clip|scale|(?:height|width|font-size)\s*:\s*0(?!\.)|:\s*-\d{3}", re.I
)
"""Matches the declarations that may hide, show or strike through an element."""
IMPORT = re.compile(r"""@import\s*(?:url\(\s*)?["']?([^"')\s;]+)""")
NAME = re.compile(r"(?:\\.|[\w-])+")
NOT_REQUIRED = re.compile(r"\([^()]*\)|(?<!\\)::?[\w-]+|[~|^$*]=[^\]]*|\s[is](?=\])")
"""The parts of a selector whose words an element need not have: `:not(.a)`, `:hover`, and the `x` of `[a^=x]`."""
FIRST_ARGUMENT = re.compile(r"""\(\s*(?:"([^"\n]{1,200})"|'([^'\n]{1,200})'|`([^`\n]{1,200})`)""")
LEAVES_PAGE = re.compile(r"location(?:\.href)?\s*=[^=]|location\.(?:replace|assign)\(")
STRING_OR_COMMENT = re.compile(
    r""" //.* | /\*[^*]*\*/ | (?<!\\)"[^"\\\n]*(?:\\.[^"\\\n]*)*" | (?<!\\)'[^'\\\n]*(?:\\.[^'\\\n]*)*' """, re.X
)
IDENTIFIER = re.compile(r"(?<![\w$])[a-zA-Z_$]++(?!\d)")
"""One with a digit may have been made up for the page."""
QUOTED_ADDRESS = re.compile(r"""["'`]((?:https?:)?/?[\w.:-]*/[\w./-]+)""")
EVERYWHERE = frozenset(
    "html body div span a p i b ul li img svg input button form script class id href src style type name value".split()  # noqa: SIM905
)
"""Tags and attributes that most scripts mention, whatever they are about."""
NEARBY_CHARACTERS = 400


def digest(*parts: object) -> int:
    return crc32(repr(parts).encode("utf-8", "replace"))


class StyleSheet:
    """The rules of a style sheet that may hide, show or strike through an element."""

    def __init__(self, text: str) -> None:
        self._rules: dict[frozenset[str], list[str]] = defaultdict(list)
        for before, after in pairwise(re.sub(r"/\*.*?(?:\*/|\Z)", "", text, flags=re.S).split("{")):
            if HIDING_STYLE.search(declarations := after.partition("}")[0]):
                selectors = before.rpartition("}")[2].rpartition(";")[2].strip()
                for names in () if selectors.startswith("@") else _required_names(selectors):
                    self._rules[names].append(f"{selectors}{{{declarations}}}")
        self._names, self._imports = frozenset().union(*self._rules), IMPORT.findall(text)
        self._rules_for = lru_cache(maxsize=64)(self._find)

    def imports(self, own_address: str) -> list[str]:
        return [address for link in self._imports if (address := resolved(own_address, link))]

    def rules_for(self, names: Set[str]) -> tuple[str, ...]:
        """Those that could match elements with these tags, classes, ids and attributes."""
        return self._rules_for(self._names.intersection(names))

    def _find(self, names: frozenset[str]) -> tuple[str, ...]:
        return tuple(rule for required, rules in self._rules.items() if required <= names for rule in rules)


class Script:
    """A script, and the elements that it looks up."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._places: dict[frozenset[str], list[int]] = defaultdict(list)
        for call in FIRST_ARGUMENT.finditer(text):
            for names in _required_names(call[1] or call[2] or call[3]):
                if not names <= EVERYWHERE:
                    self._places[names].append(call.start())
        self._names = frozenset().union(*self._places)
        self._leaves_page = LEAVES_PAGE.search(text) is not None
        self._lookups = lru_cache(maxsize=64)(self._find)

    def may_change(self, names: Set[str]) -> bool:
        """Whether it looks up elements with these tags, classes, ids and attributes, or may load another page."""
        return self._leaves_page or bool(self._lookups(self._names.intersection(names)))

    def addresses_near(self, names: Set[str]) -> set[str]:
        """The addresses that it writes close to where it looks up such elements."""
        places = self._lookups(self._names.intersection(names))
        nearby = (self._text[max(0, place - NEARBY_CHARACTERS) : place + NEARBY_CHARACTERS] for place in places)
        return {address for code in nearby for address in QUOTED_ADDRESS.findall(code)}

    @cached_property
    def checksum(self) -> int:
        return crc32(self._text.encode("utf-8", "replace"))

    @cached_property
    def vocabulary(self) -> int:
        """A digest of its identifiers, which stays the same when only the data in it changes."""
        names = set(IDENTIFIER.findall(STRING_OR_COMMENT.sub(" ", self._text))) - {"true", "false", "null"}
        return digest(sorted(names))

    def _find(self, names: frozenset[str]) -> list[int]:
        return [place for required, places in self._places.items() if required <= names for place in places]


inline_sheet = lru_cache(maxsize=32)(StyleSheet)
inline_script = lru_cache(maxsize=64)(Script)


@lru_cache(maxsize=4096)
def _required_names(selectors: str) -> tuple[frozenset[str], ...]:
    return tuple(_each_required(NOT_REQUIRED.sub("", NOT_REQUIRED.sub("", selectors))))


def _each_required(selectors: str) -> Iterator[frozenset[str]]:
    """For each selector of a list, the names that its match and that element's ancestors must have."""
    for selector in selectors.split(","):
        yield frozenset(name.replace("\\", "") for name in NAME.findall(re.split("[+~]", selector)[-1]))
