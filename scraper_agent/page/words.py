"""The words in an element's classes and attributes, and which class names are worth relying on."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from scraper_agent.page.node import Node

NAMING_ATTRIBUTES = (
    *("id", "itemprop", "property", "name", "key", "type", "rel", "role", "slot", "headers", "col-id"),
    *("data-testid", "data-test", "data-test-id", "data-qa", "data-cy", "data-field", "data-component", "data-role"),
)
STATE = re.compile(
    r"(?:^|[-_])(?:odd|even|alt|first|last|active|selected|current|open|hover|focus|loaded|visible|expanded)(?:$|[-_])"
    r"|^(?:is|has|ng)-|altrow|alternat",
    re.I,
)
UTILITY = re.compile(
    r"[:\[/!]|^-?(?:[mp][trblxyse]?|[whz]|gap|col|span|grid|flex|d|u|text|font|bg|border|rounded|shadow|items|justify"
    r"|align|float|pull|leading|tracking|space|order|max|min|overflow|fs|fw|lh|small|medium|large|top|left|right)-"
    r"|^(?:flex|grid|block|inline|relative|absolute|clearfix|clear|cf|container|left|right|border|bold|col|f\d)$"
)
FILLER = frozenset(
    """the and for with that this from are was its any each one who which only not all of in on to at is as it or an
    our your per der die das und de la le""".split()  # noqa: SIM905
)
STYLING = frozenset(
    """div span col row container wrapper wrap inner outer block flex grid text font css jsx style styled module
    component element item left right top bottom center small medium large bold none full auto default base root box
    mobile desktop print hover focus dark light gray grey black white inline relative js sm md lg xl xs lbl ctl cell
    value field""".split()  # noqa: SIM905
)
NOTE_NAMES = frozenset({"badge", "flag", "ribbon", "sticker", "tag", "pill", "chip", "stock", "availability", "status"})
"""What markup calls a remark about a whole item. Markup is in English on pages in any language."""
NOT_ALPHANUMERIC = bytes(code for code in range(128) if not chr(code).isalnum())
PIECES = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]+")


@lru_cache(maxsize=20_000)
def plain(text: str) -> str:
    """Letters and digits alone, for comparing texts whatever their case, spacing and punctuation."""
    if text.isascii():
        return text.encode().translate(None, NOT_ALPHANUMERIC).lower().decode()
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


@lru_cache(maxsize=50_000)
def words(text: str) -> frozenset[str]:
    """The meaningful words in a name or a sentence, in lower case and singular."""
    parts = [part for part in re.split(r"[\s_\-:.]+", text) if not _is_hash(part)]
    found = (piece.casefold() for part in parts for piece in (PIECES.findall(part) if part.isascii() else [part]))
    return frozenset(_singular(word) for word in found if len(word) > 1 and word not in FILLER)


def node_words(node: Node) -> frozenset[str]:
    """The meaningful words in an element's classes, id and other naming attributes."""
    if node.words is None:
        names = [value for name, value in node.attrs.items() if name in NAMING_ATTRIBUTES]
        node.words = _element_words(node.tag, node.attrs.get("class", ""), *names)
    return node.words


def is_marked_as_note(node: Node) -> bool:
    return any(not NOTE_NAMES.isdisjoint(node_words(part)) for part in (node, *node.children[:2]))


@lru_cache(maxsize=10_000)
def _element_words(tag: str, classes: str, *names: str) -> frozenset[str]:
    meaningful = [name for name in classes.split() if not is_utility(name)]
    return words(" ".join([*names, *meaningful, *[tag] * ("-" in tag)])) - STYLING


@lru_cache(maxsize=50_000)
def is_generated(name: str) -> bool:
    """Whether a class or id looks as if a build tool or a database made it up, and so will not last."""
    made_up = re.match(r"(?:css|sc|jsx|jss|svelte|emotion)-", name) or re.search(r"\d{3}|(?:-[a-z]+){6}", name)
    return bool(made_up) or any(map(_is_hash, re.split(r"[_\-]+", name)))


@lru_cache(maxsize=50_000)
def is_utility(name: str) -> bool:
    """Whether a class says how something looks, rather than what it is."""
    return bool(UTILITY.search(name))


@lru_cache(maxsize=50_000)
def is_state(name: str) -> bool:
    """Whether a class comes and goes with an element's position or state."""
    return bool(STATE.search(name))


def signature(node: Node) -> str:
    """An element's tag with its stable classes. It is equal for elements made by one piece of a site's template."""
    return node.tag + _stable_classes(node.attrs.get("class", "")) + node.attrs.get("key", "")


@lru_cache(maxsize=50_000)
def _stable_classes(classes: str) -> str:
    return "".join(sorted({"." + re.sub(r"\d+", "0", name) for name in classes.split() if not is_state(name)}))


def _is_hash(part: str) -> bool:
    if len(part) < 4 or not part.isascii():
        return False
    mixed = re.search(r"\d[a-zA-Z]", part) and re.search(r"[a-zA-Z]", part) and not re.fullmatch(r"\d+[a-z]+", part)
    pieces = PIECES.findall(part)
    return bool(mixed) or (len(pieces) > 1 and sum(map(len, pieces)) < 2.6 * len(pieces))


def _singular(word: str) -> str:
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-1] if word.endswith("s") and len(word) > 3 and not word.endswith(("ss", "us")) else word
