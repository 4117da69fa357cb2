"""Matching what controls and notices say, whatever their case, accents and punctuation."""

from __future__ import annotations

import re
import unicodedata

from scraper_agent.lazy_regex import lazy_regex
from scraper_agent.page.node import NON_CONTENT_TAGS, Node

NOISE = lazy_regex(r"[^\w×✕✖✗╳\u3099\u309a]+|_")
ACCENTS = lazy_regex("[\u0300-\u036f]")
UNDECOMPOSED = str.maketrans("łıøæ", "lioa")
ROLES = frozenset({"button", "link", "tab", "menuitem"})


def normalise_words(text: str) -> str:
    """Lower case words without accents, one space apart."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    return NOISE.sub(" ", text.casefold().translate(UNDECOMPOSED)).strip()


def phrases(*patterns: str, unspaced: str = "") -> re.Pattern[str]:
    """A regex for normalised text. It finds `patterns` as whole words, and `unspaced` (such as Chinese) anywhere."""
    return lazy_regex(rf"\b(?:{'|'.join(patterns)})\b" + (f"|{unspaced}" if unspaced else ""))


def is_control(node: Node) -> bool:
    if node.tag == "input":
        return node.attrs.get("type", "").lower() in ("button", "submit", "image")
    marked = node.tag in ("a", "button", "summary") or node.attrs.get("role") in ROLES or "onclick" in node.attrs
    return marked or (node.clickable and node.tag not in ("html", "body", "select", "textarea"))


def control_labels(node: Node) -> list[str]:
    """A control's labels, normalised: its visible text first, then `aria-label`, `title` and `alt`."""
    written = node.attrs.get("value", "") if node.tag == "input" else node.text
    icons = [] if written else [part for part in node.walk() if part is not node][:5]
    names = [part.attrs.get(name, "") for part in (node, *icons) for name in ("aria-label", "title", "alt")]
    return [label for text in (written, *names) if (label := normalise_words(text[:300]))]


def seen_text(node: Node, limit: int, omit: frozenset[str] = frozenset()) -> str:
    """The visible text below a node, frames included and `omit` tags not. It stops soon after `limit` characters."""
    pieces: list[str] = []
    size, unread = 0, (NON_CONTENT_TAGS - {"iframe", "frame"}) | omit
    stack: list[Node | str] = [node]
    while stack and size <= limit:
        part = stack.pop()
        if isinstance(part, str):
            if text := " ".join(part.split()):
                pieces.append(text)
                size += len(text) + 1
        elif not part.hidden and part.tag not in unread:
            stack.extend(reversed(part.content))
    return " ".join(pieces)
