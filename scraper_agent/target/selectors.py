"""Selectors as users write them: CSS, with Scrapy's `::text` and `::attr(name)` endings."""

from __future__ import annotations

import re

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

MAX_LENGTH = 4_000

_ENDING = re.compile(r"""::(?:text|attr\(\s*["']?(?P<attribute>[^\s"'()]+)["']?\s*\))\s*$""")


def split_selector(selector: str) -> tuple[str, str]:
    """The CSS and what to read: `a::attr(href)` gives `("a", "@href")`, `h3` and `h3::text` give `("h3", "text")`.

    Empty CSS means the record's own element.
    """
    ending = _ENDING.search(selector)
    if not ending:
        return selector.strip(), "text"
    attribute = ending["attribute"]
    return selector[: ending.start()].strip(), f"@{attribute.lower()}" if attribute else "text"


def checked_css(selector: str) -> str:
    """The selector, if it is CSS that a snapshot can be searched with. Raises ValueError with the fix."""
    selector = selector.strip()
    if len(selector) > MAX_LENGTH:
        raise ValueError(f"the selector is longer than the limit of {MAX_LENGTH:,} characters")
    if selector.startswith(("/", "./", "(/", "xpath=")):
        raise ValueError(f"{selector!r} is XPath. Write CSS, or give `examples` and let the selectors be learned")
    if "::" in re.sub(r"\[[^\]]*\]", "", selector):
        raise ValueError(f"{selector!r} has a `::` part. Only a field may end with one: ::text or ::attr(name)")
    try:
        if selector and _is_balanced(selector):
            LexborHTMLParser("<p>").css(selector)
            return selector
    except SelectolaxError:
        pass
    raise ValueError(f"{selector!r} is not a valid CSS selector. Check its brackets, quotes and pseudo-classes")


def checked_field_selector(selector: str) -> str:
    """As `checked_css`, for a field: it may start with `>` and end with `::text` or `::attr(name)`."""
    css, _ = split_selector(selector)
    if css or not selector.strip():
        checked_css(css.removeprefix(">"))
    return selector.strip()


def _is_balanced(selector: str) -> bool:
    # CSS parsers close open brackets at the end of input, which would hide a selector that was cut short.
    bare = re.sub(r"""\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", "", selector)
    return bare.count("[") == bare.count("]") and bare.count("(") == bare.count(")")
