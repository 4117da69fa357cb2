"""Running XPath on a tree. Only a target with XPath imports this module, and lxml with it."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from lxml import etree

from scraper_agent.errors import InvalidTarget
from scraper_agent.page.matches import BadSelector, Match
from scraper_agent.page.node import Node
from scraper_agent.target.xpath import compiled_xpath, first_path

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class BadXPath(BadSelector, InvalidTarget):
    """An expression fails on a page. Learned plans have no XPath, so the mistake is the target's."""


class XPathMirror:
    """The same elements and texts in lxml. Built node by node, as its parser would rearrange what scripts built."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        self._elements: list[Any] = []
        self._absolute: dict[str, list[Match]] = {}
        parser = etree.HTMLParser()  # its documents allow names that XML does not, such as `o:p`
        for node in nodes:
            parent = self._elements[node.parent.index] if node.parent else None
            self._elements.append(_element(parser, parent, node))
        for node in nodes:
            self._add_texts(node)
        self._nodes = dict(zip(self._elements, nodes, strict=True))

    def matches(self, expression: str, scope: Node) -> list[Match]:
        """What the expression gives from `scope`, in document order. Raises BadXPath."""
        if not expression.startswith("/") or "|" in expression:
            return self._matches(expression, scope)
        if expression not in self._absolute:
            self._absolute[expression] = self._matches(expression, scope)
        return self._absolute[expression]

    def _matches(self, expression: str, scope: Node) -> list[Match]:
        try:
            result = compiled_xpath(expression)(self._elements[scope.index])
        except (etree.XPathError, ValueError, TypeError) as error:
            raise BadXPath(f"The XPath `{expression}` cannot be run: {error}") from None
        if isinstance(result, list):
            return [self._match(item) for item in result if not isinstance(item, tuple)]  # a tuple is a namespace
        if isinstance(result, bool):
            return [Match(scope, str(result).lower())]
        if isinstance(result, float):
            result = f"{result:.10f}".rstrip("0").rstrip(".") if math.isfinite(result) else ""
        source = scope if expression.startswith("count") else self._source(expression, scope)
        return [Match(source, str(result))] if result and source else []

    def _match(self, item: Any) -> Match:
        if not isinstance(item, str):
            return Match(self._nodes[item], None)
        text: Any = item  # lxml's strings know where they stand
        return Match(self._nodes[text.getparent().getparent() if text.is_tail else text.getparent()], str(text))

    def _source(self, expression: str, scope: Node) -> Node | None:
        """The element that a function's result is read from. None if it is missing, as `concat` gives text anyway."""
        if (path := first_path(expression)) is not None and path != expression:
            with suppress(BadXPath):
                return next((match.node for match in self.matches(path, scope)), None)
        return scope

    def _add_texts(self, node: Node) -> None:
        element, previous = self._elements[node.index], None
        for part in node.content:
            if not isinstance(part, str):
                previous = self._elements[part.index]
            elif previous is None:
                element.text = (element.text or "") + NOT_XML.sub(" ", part)
            else:
                previous.tail = (previous.tail or "") + NOT_XML.sub(" ", part)


def _element(parser: Any, parent: Any, node: Node) -> Any:
    """An element with the node's tag and attributes, less any name that lxml refuses."""
    tag = node.tag if re.fullmatch(r"[\w:.-]+", node.tag) else "unknown"
    element = parser.makeelement(tag) if parent is None else etree.SubElement(parent, tag)
    for name, value in node.attrs.items():
        with suppress(ValueError):
            element.set(name, NOT_XML.sub(" ", value))
    return element
