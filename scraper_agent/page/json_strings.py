"""Telling the JSON strings that hold HTML from those that only look like it."""

from __future__ import annotations

import html
import re
from collections import defaultdict
from functools import cached_property
from html.entities import html5
from typing import Any

from scraper_agent.lazy_regex import lazy_regex
from scraper_agent.page.markup import fragment_lines

_INLINE, _BLOCKS = "b|i|u|em|strong|span|sup|sub|mark", "p|a|div|li|ul|ol|table|blockquote|h[1-6]"
_OPENING = lazy_regex(rf"<({_INLINE}|{_BLOCKS})(?:\s[^<>]*)?>", re.I)
_CLOSING = lazy_regex(rf"</({_INLINE}|{_BLOCKS})>", re.I)
_UNPAIRED = lazy_regex(r"<br\s?/?>|^\s*<(?:p|div|ul|li)>\S|<(?:p|div|span|a|img) [\w-]+=[\"']", re.I)
"""Markup that needs no closing tag, or that has lost it because the text was cut short."""
_ENTITY = lazy_regex(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")


class JsonStrings:
    """The text of each string in one JSON document.

    JSON in a page has often been through the page's template, so its entities are decoded. In JSON that is a reply of
    its own, a string stays as it is unless the strings under its key show that they are HTML.
    """

    def __init__(self, document: Any, *, in_page: bool) -> None:
        self._document, self._in_page = document, in_page
        self._is_html: dict[str, bool] = {}

    def lines(self, key: str, text: str) -> list[str]:
        """Raises TooLarge."""
        if ("&" in text or "<" in text) and (self._in_page or self._holds_html(key)):
            if not _has_markup(text) and not text.startswith(("http", "/")):
                text = _ENTITY.sub(_decoded, text)
                if not self._in_page:
                    return text.splitlines()
            if _has_markup(text):
                return fragment_lines(text)
        return text.splitlines()

    def _holds_html(self, key: str) -> bool:
        if key not in self._is_html:
            texts = self._by_key[key]
            marked = [text for text in texts if _has_markup(text)]
            laid_out = any(_UNPAIRED.search(text) or re.search(f"</(?:{_BLOCKS})>", text, re.I) for text in marked)
            escaped = any(re.search(r"&#\w+;", text) for text in texts) and not any(map(_has_bare_ampersand, texts))
            self._is_html[key] = laid_out or escaped or (bool(marked) and 2 * len(marked) >= len(texts))
        return self._is_html[key]

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        texts, stack = defaultdict(list), [("", self._document)]
        while stack:
            key, value = stack.pop()
            if isinstance(value, dict):
                stack.extend(value.items())
            elif isinstance(value, list):
                for entry in value:
                    stack.extend(
                        [(str(n), one) for n, one in enumerate(entry)] if isinstance(entry, list) else [(key, entry)]
                    )
            elif isinstance(value, str) and value:
                texts[key].append(value)
        return texts


def _has_markup(text: str) -> bool:
    """A tag that is never closed, as in "Use <b> for bold", is text."""
    if "<" not in text:
        return False
    opened, closed = ({tag.lower() for tag in pattern.findall(text)} for pattern in (_OPENING, _CLOSING))
    return bool(opened & closed or _UNPAIRED.search(text) or text.count("<p>") > 1)


def _has_bare_ampersand(text: str) -> bool:
    """A text that was escaped has none."""
    return "&" in _ENTITY.sub("", text)


def _decoded(entity: re.Match[str]) -> str:
    """Not `html.unescape` alone, which finds `&not` in `&notions;`."""
    return html.unescape(entity[0]) if entity[0][1] == "#" else html5.get(entity[0][1:], entity[0])
