"""Field names that a person might have chosen."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection
from itertools import count

from scraper_agent.page.node import Node
from scraper_agent.page.words import PIECES, STYLING, is_generated, is_state, is_utility, words

NAMING_ATTRIBUTES = ("itemprop", "data-field", "data-label", "col-id", "data-testid", "data-test", "data-qa")
PRESENTATION_WORDS = STYLING | frozenset(
    """btn button muted primary secondary strong big tiny icon info meta content body main list card views view entry
    post tile teaser result link lead subtle heading header footer wp odd even sr only td th txt label data display
    color colour pod offscreen normal""".split()  # noqa: SIM905
)
"""Words in class names that describe style or layout, and so make poor field names."""
SIGNS = {"#": "number", "%": "percent", "№": "number"}
MOST_WORDS = 4


def snake(text: str) -> str:
    """A header or label as a name: "Price (€)" is `price`, and "Größe" is `größe`."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", unicodedata.normalize("NFKC", text))
    parts = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in spaced).lower().split()
    return "_".join(parts[:MOST_WORDS])[:40] or SIGNS.get(text.strip(), "")


def name_in_markup(node: Node, record: Node | None = None) -> str:
    """A field name from an element's attributes, without the record's name: `product-name` in `product` is `name`."""
    around = words(record.attrs.get("class", "")) if record else frozenset()
    stated = [node.attrs[name] for name in NAMING_ATTRIBUTES if name in node.attrs]
    classes = [name for name in reversed(node.classes) if not is_utility(name) and not is_state(name)]
    for name in (*stated, *sorted(classes, key=lambda name: "--" in name)):
        parts = [part for part in re.split(r"[\s_-]+", name.split("--")[0]) if not is_generated(part)]
        pieces = [piece.lower() for part in parts if not re.search(r"\d", part) for piece in PIECES.findall(part)]
        meaningful = [piece for piece in pieces if _is_word(piece) and piece not in PRESENTATION_WORDS]
        if own := [piece for piece in meaningful if not words(piece) & around]:
            return "_".join(own[-2:])
    return ""


def unique(name: str, taken: Collection[str]) -> str:
    numbered = (f"{name}_{number}" for number in count(2))
    return name if name not in taken else next(other for other in numbered if other not in taken)


def _is_word(piece: str) -> bool:
    return piece == "id" or (len(piece) > 2 and (not piece.isascii() or bool(re.search("[aeiouy]", piece))))
