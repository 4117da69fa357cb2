"""Selectors as users write them: XPath, or CSS with `:contains()` and Scrapy's `::text` and `::attr(name)` endings."""

from __future__ import annotations

import re
from collections.abc import Callable

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from scraper_agent.target.xpath import checked_xpath, is_xpath, outline

MAX_LENGTH = 4_000

_QUOTED = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
_ENDING = re.compile(r"""::(?:text|attr\(\s*["']?(?P<attribute>[^\s"'()]+)["']?\s*\))\s*$""")
_CONTAINS = re.compile(rf"""\\.|{_QUOTED}|:(?:-soup-)?contains\(\s*(?P<text>{_QUOTED}|[^"'()\s][^"'()]*)\s*\)""")
_RELATIVE_XPATH = re.compile(
    r"@|\.\.?\s*(?:$|\[)|text\(\)|[\w*-]+\s*/(?!\*.*\*/)"
    r"|(?:(?:following|preceding)(?:-sibling)?|(?:ancestor|descendant)(?:-or-self)?|parent|child|self|attribute)::"
)
_LAST_ATTRIBUTE = re.compile(r"(?:@|attribute::)([\w:.-]+)[\s)]*$")


def split_selector(selector: str) -> tuple[str, str]:
    """What to search for and what to read: `a::attr(href)` gives `("a", "@href")`, and `h3::text` `("h3", "text")`.

    Empty CSS means the record's own element. XPath stays whole.
    """
    if is_xpath(selector):
        attribute = _LAST_ATTRIBUTE.search(outline(selector))
        return selector, f"@{attribute[1]}" if attribute else "text"
    ending = _ENDING.search(selector)
    if not ending:
        return selector.strip(), "text"
    name = ending["attribute"]
    return selector[: ending.start()].strip(), f"@{name.lower()}" if name else "text"


def alternatives(selector: str) -> list[str]:
    """The parts of a list such as `img::attr(src), img::attr(data-src)`. Each ending closes a part."""
    if is_xpath(selector):
        return [selector]
    bare = re.sub(rf"\\.|{_QUOTED}", lambda quoted: "_" * len(quoted[0]), selector)
    commas = [match.end() for match in re.finditer(r"::(?:text|attr\([^()]*\))\s*,", bare)]
    bounds = zip([0, *commas], [*commas, len(selector) + 1], strict=True)
    return [selector[start : end - 1].strip() for start, end in bounds]


def replace_contains(css: str, replacement: Callable[[str], str]) -> str:
    """The CSS with each `:contains(text)` replaced by `replacement(text)`."""

    def replaced(match: re.Match[str]) -> str:
        if (text := match["text"]) is None:
            return match[0]
        return replacement(re.sub(r"\\(.)", r"\1", text[1:-1]) if text[0] in "\"'" else text.strip())

    return _CONTAINS.sub(replaced, css) if "contains(" in css else css


def checked_css(selector: str) -> str:
    """The selector, if it is CSS that a browser could search with. Raises ValueError with the fix."""
    selector = _trimmed(selector)
    if is_xpath(selector):
        raise ValueError(f"{selector!r} is XPath. Write CSS here")
    _check_css(selector, selector)
    return selector


def checked_element_selector(selector: str) -> str:
    """As `checked_css`, but it may also be XPath that gives elements, or use `:contains()`."""
    selector = _trimmed(selector)
    if is_xpath(selector):
        return checked_xpath(selector, elements=True)
    _check_css(replace_contains(selector, lambda _: "[text]"), selector)
    return selector


def checked_field_selector(selector: str) -> str:
    """As `checked_element_selector`, for a value: CSS may start with `>` and have an ending. XPath may give text."""
    selector = _trimmed(selector)
    if is_xpath(selector):
        return checked_xpath(selector)
    for part in alternatives(selector):
        css, _ = split_selector(part)
        if css or not part:
            _check_css(replace_contains(css.removeprefix(">").strip(), lambda _: "[text]"), selector)
    return selector


def _trimmed(selector: str) -> str:
    """The selector without spaces around it. XPath that could not be CSS, such as `td[2]/a`, gets its `./`."""
    selector = selector.strip()
    if len(selector) > MAX_LENGTH:
        raise ValueError(f"the selector is longer than the limit of {MAX_LENGTH:,} characters")
    if selector.startswith("xpath="):
        selector = selector.removeprefix("xpath=").strip()
    elif not _RELATIVE_XPATH.match(outline(selector)):
        return selector
    return selector if is_xpath(selector) else f"./{selector}"


def _check_css(css: str, written: str) -> None:
    if "::" in re.sub(r"\[[^\]]*\]", "", css):
        raise ValueError(f"{written!r} has a `::` part. Only a field may end with one: ::text or ::attr(name)")
    try:
        if css and _is_balanced(css):
            LexborHTMLParser("<p>").css(css)
            return
    except SelectolaxError:
        pass
    fix = "XPath starts with / or ./" if re.search(r"\[[@\d]", css) else "Check its brackets, quotes and pseudo-classes"
    fix = "Replace its no-break spaces with plain ones" if "\xa0" in css else fix
    raise ValueError(f"{written!r} is not a valid CSS selector. {fix}")


def _is_balanced(selector: str) -> bool:
    # CSS parsers close open brackets at the end of input, which would hide a selector that was cut short.
    bare = re.sub(rf"\\.|{_QUOTED}", "", selector)
    return bare.count("[") == bare.count("]") and bare.count("(") == bare.count(")")
