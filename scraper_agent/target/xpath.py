"""XPath 1.0 as Scrapy users write it, with `has-class()` and `re:test()`. lxml is imported only to compile one."""

from __future__ import annotations

import re
import threading
import time
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from scraper_agent.errors import InvalidTarget
from scraper_agent.lazy_regex import lazy_regex
from scraper_agent.target.entry import suggestion
from scraper_agent.target.regexes import checked_regex, find_all

FUNCTIONS = """boolean ceiling concat contains count false floor has-class id lang last local-name name namespace-uri
    normalize-space not number position re:test round starts-with string string-length substring substring-after
    substring-before sum translate true""".split()  # noqa: SIM905
XPATH_SECONDS = 10.0
REGEX_NAMESPACE = "http://exslt.org/regular-expressions"

_NOT_FUNCTIONS = ("text", "node", "comment", "processing-instruction", "and", "or", "div", "mod")
_START = lazy_regex(rf"\.{{0,2}}/(?!\*.*\*/\s*[.#])|\(|(?:{'|'.join(FUNCTIONS)})\s*\(")
_SEARCHING_STEP = lazy_regex(
    r"(?://\s*(?:[a-z-]+::)?|\b(?:following|preceding|descendant)[a-z-]*::)(?:\*|(?:node|text)\(\)|\w[\w.-]*+(?![(:]))"
    r"(?!\s*\[\s*\d+\s*\])"  # libxml2 ends such a search at that position
)
_LITERAL = lazy_regex(r""""[^"]*"|'[^']*'""")
_CALL = lazy_regex(r"(?<![\w-])((?:[A-Za-z]+:)?[A-Za-z][\w-]*)\s*\(")


def is_xpath(selector: str) -> bool:
    """Whether a selector starts as only XPath can: with `/`, `./`, `../`, a bracket or a function."""
    return _START.match(selector) is not None


@lru_cache(maxsize=1024)
def compiled_xpath(expression: str) -> Any:
    """A function from an lxml element to the expression's result. Raises lxml's XPathError or ValueError.

    The function raises InvalidTarget once it has run for XPATH_SECONDS.
    """
    from lxml import etree

    clock = threading.local()

    def is_in_time(_context: Any) -> bool:
        if time.monotonic() - clock.started > XPATH_SECONDS:
            raise InvalidTarget(
                f"The XPath `{expression}` took over {XPATH_SECONDS:g} s, and was stopped. "
                "Simplify it: a condition that searches the whole page, as with `//`, is the usual cause."
            )
        return True

    extensions = {(None, "has-class"): _has_class, (REGEX_NAMESPACE, "test"): _test, (None, "in-time"): is_in_time}
    xpath = etree.XPath(_timed(expression), namespaces={"re": REGEX_NAMESPACE}, extensions=extensions, regexp=False)

    def run(element: Any) -> Any:
        clock.started = time.monotonic()
        return xpath(element)

    return run


def _timed(expression: str) -> str:
    """The expression with a look at the clock on each step that searches from within a condition.

    libxml2 cannot be stopped in any other way. Only such steps multiply the time by the size of the page.
    """
    top_level = outline(expression)
    for step in reversed(list(_SEARCHING_STEP.finditer(_without_literals(expression)))):
        if top_level[step.start()] == " ":
            expression = f"{expression[: step.end()]}[in-time()]{expression[step.end() :]}"
    return expression


def checked_xpath(expression: str, *, elements: bool = False) -> str:
    """The expression, if it can be run, and if it gives `elements` where those are needed. Raises ValueError."""
    from lxml import etree

    bare = _LITERAL.sub("''", expression)
    if unknown := [name for name in _CALL.findall(bare) if name not in (*FUNCTIONS, *_NOT_FUNCTIONS)]:
        raise ValueError(f"XPath 1.0 has no function {unknown[0]}(). {suggestion(unknown[0], FUNCTIONS)}")
    if "$" in bare:
        raise ValueError(f"{expression!r} has a variable. Write its value in its place")
    if re.search(r"::(?:text\s*$|attr\()", bare):
        raise ValueError(f"{expression!r} is XPath with a CSS ending. End it with /text() or /@name")
    element = etree.Element("html")
    try:
        result = compiled_xpath(expression)(element)
        for condition in _conditions(expression):  # each is run only where its step matches something
            compiled_xpath(f"self::*{condition}")(element)
    except (etree.XPathError, ValueError, TypeError) as error:
        fix = "Check its brackets, quotes and arguments"
        raise ValueError(f"{expression!r} is not valid XPath ({str(error).rstrip('.')}). {fix}") from None
    if elements and (not isinstance(result, list) or re.search(r"(?:@[\w:*-]+|text\(\))[\s)]*$", outline(expression))):
        raise ValueError(f"{expression!r} gives text, and a record is an element. Read the text under `fields`")
    return expression


def outline(expression: str) -> str:
    """The expression with its strings and `[conditions]` blanked. What is left keeps its position."""
    depth, kept = 0, []
    for char in _without_literals(expression):
        depth += char == "["
        kept.append(" " if depth else char)
        depth -= char == "]" and depth > 0
    return "".join(kept)


def first_path(expression: str) -> str | None:
    """The first path that a function reads: `.//h3` for `normalize-space(substring-after(.//h3, ":"))`."""
    bare = outline(expression)
    operands = re.finditer(r"(?<![\w-])(?:[\w:-]+\s*\(|\d[\d.]*)|[\w@./*(]", bare)
    start = next((m.start() for m in operands if len(m[0]) == 1 or m[0] in ("text(", "node(")), None)
    if start is None or (bare[start].isdigit() and not bare[start + 1 :].strip(" )")):
        return None
    depth = 0
    for end in range(start, len(bare)):
        depth += (bare[end] == "(") - (bare[end] == ")")
        if depth < 0 or (depth == 0 and bare[end] == ","):
            return expression[start:end]
    return expression[start:]


def is_computed(selector: str) -> bool:
    """Whether a selector is an XPath function that does more than take a text."""
    return is_xpath(selector) and _unwrapped(selector)[:1].isalpha() and is_xpath(_unwrapped(selector))


def as_regex(expression: str) -> tuple[str, str] | None:
    """A path and a regex that together do what `substring-after` and `substring-before` do in the expression."""
    inner, marks = _unwrapped(expression), {}
    for name in ("before", "after"):
        if call := re.fullmatch(rf"substring-{name}\s*\((.+),\s*({_LITERAL.pattern})\s*\)", inner, re.S):
            inner, marks[name] = _unwrapped(call[1].strip()), re.escape(call[2][1:-1]).replace("\\ ", " ")
    if not marks or not all(marks.values()) or is_computed(inner):
        return None
    return inner, marks.get("after", "^") + (f"(.*?){marks['before']}" if "before" in marks else "(.*)")


def _unwrapped(expression: str) -> str:
    """The expression without any `string()` or `normalize-space()` around it."""
    while call := re.fullmatch(r"(?:string|normalize-space)\s*\((.*)\)", expression, re.S):
        if re.search(r"^[^(]*\)", outline(call[1])):  # the call ends before the expression does
            break
        expression = call[1].strip() or "."
    return expression


def _without_literals(expression: str) -> str:
    return _LITERAL.sub(lambda literal: " " * len(literal[0]), expression)


def _conditions(expression: str) -> Iterator[str]:
    starts = []
    for place, char in enumerate(_without_literals(expression)):
        if char == "[":
            starts.append(place)
        elif char == "]" and starts:
            yield expression[starts.pop() : place + 1]


def _has_class(context: Any, first: Any, *others: Any) -> bool:
    return {_string(name) for name in (first, *others)} <= set(context.context_node.get("class", "").split())


def _test(_context: Any, text: Any, pattern: Any, flags: Any = "") -> bool:
    written = ("(?i)" if "i" in _string(flags) else "") + _string(pattern)
    return bool(find_all(checked_regex(written), _string(text), 1))


def _string(argument: Any) -> str:
    """An argument as XPath's `string()` gives it."""
    first = next(iter(argument), "") if isinstance(argument, list) else argument
    return "".join(first.itertext()) if hasattr(first, "itertext") else str(first)
