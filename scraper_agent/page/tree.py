"""A tree of nodes that answers CSS selectors."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import cached_property

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from scraper_agent.errors import ScraperError
from scraper_agent.page.node import Node

SCOPE = "data-scraper-scope"


class BadSelector(ScraperError):
    """A selector is not valid CSS."""


class Tree:
    """Numbers the nodes below `root` in document order and links them to their parents."""

    def __init__(self, root: Node, twins: Mapping[Node, LexborNode] | None = None, styles: Sequence[str] = ()) -> None:
        """`twins` are the nodes as lexbor parsed them, where it holds the very same tree."""
        self.root, self._twins = root, twins
        self.styles = styles
        """The texts of a plain page's `style` elements. They are never saved."""
        self.nodes: list[Node] = []
        self._matches: dict[str, tuple[list[Node], list[int]]] = {}
        stack = [root]
        while stack:
            node = stack.pop()
            node.index = len(self.nodes)
            self.nodes.append(node)
            children = node.children = []
            for child in reversed(node.content):
                if not isinstance(child, str):
                    child.parent, child.depth = node, node.depth + 1
                    children.append(child)
            stack += children
            children.reverse()
        for node in reversed(self.nodes):
            node.end = node.children[-1].end if node.children else node.index + 1

    def select(self, selector: str, scope: Node | None = None) -> list[Node]:
        """Matches in document order, through frames and shadow roots; only below `scope`, if given."""
        if (known := self._matches.get(selector)) is None:
            if selector.startswith(">"):
                return self._select_from(scope or self.root, selector)
            found = self._run(self._mirror[0], selector)
            known = self._matches[selector] = found, [node.index for node in found]
        matches, indexes = known
        if scope is None:
            return matches
        return matches[bisect_left(indexes, scope.index + 1) : bisect_left(indexes, scope.end)]

    def _select_from(self, scope: Node, selector: str) -> list[Node]:
        # lexbor has no :scope, so the scope is marked for the length of one query.
        twin = self._mirror[scope.index]
        twin.attrs[SCOPE] = ""
        try:
            return self._run(twin, f"[{SCOPE}] {selector}")
        finally:
            del twin.attrs[SCOPE]

    def _run(self, start: LexborNode, selector: str) -> list[Node]:
        try:
            found = start.css(selector)
        except SelectolaxError as error:
            raise BadSelector(f"not a valid CSS selector: {selector!r}") from error
        indexes = {self._indexes.get(twin.mem_id) for twin in found}
        return [self.nodes[index] for index in sorted(index for index in indexes if index is not None)]

    @cached_property
    def _indexes(self) -> dict[int, int]:
        return {twin.mem_id: index for index, twin in enumerate(self._mirror)}

    @cached_property
    def _mirror(self) -> list[LexborNode]:
        """The same elements in lexbor. Built node by node, as an HTML parser would rearrange what scripts built."""
        if self._twins is not None:
            return [self._twins[node] for node in self.nodes]
        document = LexborHTMLParser("<!doctype html>")
        assert document.root is not None
        twins: list[LexborNode] = []
        blanks: dict[str, LexborNode] = {}
        for node in self.nodes:
            if node.parent is None:
                twin = document.root
                for child in list(twin.iter()):
                    child.decompose()
            else:
                if node.tag not in blanks:
                    blanks[node.tag] = document.create_node(node.tag)
                parent = twins[node.parent.index]
                parent.insert_child(blanks[node.tag])
                assert parent.last_child is not None
                twin = parent.last_child
            for name, value in node.attrs.items():
                twin.attrs[name] = value
            if not node.children and node.content:
                twin.insert_child(" ")  # so that :empty means what it does in a browser
            twins.append(twin)
        return twins
