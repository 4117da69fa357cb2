"""What a control with no words shows: an arrow in any glyph or icon, where it points, and how far."""

from __future__ import annotations

import re
import unicodedata
from itertools import islice
from typing import Literal, NamedTuple

from scraper_agent.page.node import Node

POINTED = re.compile(r"ARROW|ANGLE|POINT|CHEVRON|HARPOON|BRACKET ORNAMENT|-THAN")
"""In the Unicode name of a glyph that points somewhere."""
DOUBLED = re.compile(r"DOUBLE(?! ARROW)|MUCH|TWO[ -]HEADED|PAIRED|TRIPLE|THREE R|THREE L")
STOPPED = re.compile(r"TO BAR|VERTICAL (?:BAR|LINE)")
ICON_SHAPES = frozenset({"arrow", "arrows", "chevron", "chevrons", "angle", "angles", "caret", "triangle", "menu"})
ICON_ENDS = frozenset({"last", "first", "end", "bar", "pipe", "line", "skip", "step"})
NAMING_ATTRIBUTES = ("class", "href", "xlink:href", "src", "name", "icon", "alt")


class Arrow(NamedTuple):
    """The look of a control with no words."""

    side: Literal["left", "right"] | None
    """Where it points. None for an icon that has no name."""
    reach: Literal["single", "double", "end"] = "single"
    """A `double` arrow leads to the next page on some sites, and to the last on others. One with an `end` bar jumps."""


def arrow_of(node: Node) -> Arrow | None:
    """None if the control shows words, digits or some other sign."""
    glyphs = "".join(c for c in node.text if unicodedata.category(c) not in ("Zs", "Mn", "Cf", "Co"))
    is_icon_name = re.fullmatch(r"[a-z]+(?:_[a-z]+)+", glyphs)  # an icon font draws it as one glyph
    return _icon(node) if not glyphs or is_icon_name else _glyphs(glyphs)


def is_mirrored(text: str) -> bool:
    """Whether a browser turns these glyphs round in right-to-left text, as it does `>` and `›`."""
    return any(map(unicodedata.mirrored, text))


def _glyphs(text: str) -> Arrow | None:
    shafts, names = "-–—=─_", [unicodedata.name(char, "") for char in text]
    heads = [name for char, name in zip(text, names, strict=True) if char not in shafts and POINTED.search(name)]
    bars = [name for name in names if STOPPED.search(name) or "LIGHT VERTICAL" in name]
    others = [n for c, n in zip(text, names, strict=True) if c not in f"{shafts}[]()" and n not in (*heads, *bars)]
    sides = set(map(_side, heads))
    if others or len(sides) != 1 or (side := sides.pop()) is None:
        return None
    return Arrow(side, "end" if bars else "double" if len(heads) > 1 or DOUBLED.search(heads[0]) else "single")


def _side(name: str) -> Literal["left", "right"] | None:
    if re.search(r"\b(?:UP|DOWN|NORTH|SOUTH|UPPER|LOWER)", name) and "HARPOON" not in name:
        return None
    right, left = (bool(re.search(words, name)) for words in ("RIGHT|GREATER", "LEFT|LESS"))
    return None if right == left else "right" if right else "left"


def _icon(node: Node) -> Arrow | None:
    named = [_icon_words(part) for part in islice(node.walk(), 8)]
    pointing = [words for words in named if words & ICON_SHAPES or words & {"forward", "backward"}]
    words = frozenset().union(*pointing)
    if words & {"up", "down"}:
        return None
    right, left = bool(words & {"right", "forward"}), bool(words & {"left", "back", "backward"})
    side: Literal["left", "right"] | None = None if right == left else "right" if right else "left"
    if frozenset().union(*named) & {"last", "first"} or (side and words & ICON_ENDS - {"line"}):
        return Arrow(side, "end")
    siblings = [part for part in node.children if _icon_words(part) & ICON_SHAPES]
    is_double = len(siblings) > 1 or bool(words & {"double", "dbl", "fast", "chevrons", "angles", "arrows"})
    return Arrow(side, "double" if is_double else "single")


def _icon_words(part: Node) -> frozenset[str]:
    """The words in the names of an icon: its classes, its file or sprite, its tag, and its text in an icon font."""
    names = [part.tag, part.own_text]
    for name, value in part.attrs.items():
        is_named = name in NAMING_ATTRIBUTES or name.startswith("data-")
        if is_named and not (part.tag == "a" and name == "href") and not value.startswith("data:"):
            names.append(value.rpartition("/")[2])
    return frozenset(word.lower() for word in re.findall(r"[A-Z]?[a-z]+", " ".join(names)))
