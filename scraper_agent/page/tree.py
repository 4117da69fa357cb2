"""A tree of nodes that answers selectors: CSS, which may use `:contains()`, and XPath."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from scraper_agent.page.excerpt import Excerpt
from scraper_agent.page.matches import BadSelector, Match
from scraper_agent.page.node import Node
from scraper_agent.page.text_search import TextIndex
from scraper_agent.target.selectors import replace_contains
from scraper_agent.target.xpath import is_xpath

if TYPE_CHECKING:
    from scraper_agent.page.xpath import XPathMirror

SCOPE = "data-scraper-scope"


class Tree:
    """A page's nodes in document order. Building it sets each node's index, parent and children."""

    def __init__(
        self,
        root: Node,
        lexbor_nodes: Mapping[Node, LexborNode] | None = None,
        styles: Sequence[str] = (),
        excerpt: Excerpt | None = None,
    ) -> None:
        """`lexbor_nodes` gives each node's lexbor element, if lexbor already holds exactly the same tree."""
        self.root, self._lexbor_nodes = root, lexbor_nodes
        self.styles = styles
        """The texts of a plain page's `style` elements. They are never saved."""
        self.focus = excerpt.focus if excerpt else None
        """Set if this is only an excerpt of the page. An excerpt is never saved."""
        self._found, self._incomplete = (excerpt.matches, excerpt.incomplete) if excerpt else ({}, set())
        self.nodes: list[Node] = []
        self._matches: dict[str, tuple[list[Node], list[int]]] = {}
        self._marks: dict[str, str] = {}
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
        """Matches in document order, through frames and shadow roots; only below `scope`, if given.

        XPath starts at `scope` and may leave it. Where it gives texts, the matches are the elements that hold them.
        """
        if (known := self._matches.get(selector)) is None:
            if is_xpath(selector):
                return sorted({match.node for match in self.xpath(selector, scope)}, key=lambda node: node.index)
            if selector.startswith(">"):
                return self._select_from(scope or self.root, selector)
            found = self._run(self._mirror[0], selector)
            known = self._matches[selector] = found, [node.index for node in found]
        matches, indexes = known
        if scope is None:
            return matches
        return matches[bisect_left(indexes, scope.index + 1) : bisect_left(indexes, scope.end)]

    def is_complete(self, node: Node) -> bool:
        """False if an excerpt lacks anything in the node."""
        return self._incomplete.isdisjoint(node.walk())

    def tagged(self, tag: str) -> list[Node]:
        """The elements with this tag, in document order."""
        return self._by_tag.get(tag, [])

    def xpath(self, expression: str, scope: Node | None = None) -> list[Match]:
        """The elements or texts that the expression gives, in document order."""
        return self._xpath_mirror.matches(expression, scope or self.root)

    def _select_from(self, scope: Node, selector: str) -> list[Node]:
        # lexbor has no :scope, so the scope is marked for the length of one query.
        element = self._mirror[scope.index]
        element.attrs[SCOPE] = ""
        try:
            return self._run(element, f"[{SCOPE}] {selector}")
        finally:
            del element.attrs[SCOPE]

    def _run(self, start: LexborNode, selector: str) -> list[Node]:
        try:
            found = (
                self._found[selector]
                if selector in self._found
                else start.css(replace_contains(selector, self._marked))
            )
        except SelectolaxError as error:
            raise BadSelector(f"not a valid CSS selector: {selector!r}") from error
        indexes = {self._indexes.get(element.mem_id) for element in found}
        return [self.nodes[index] for index in sorted(index for index in indexes if index is not None)]

    def _marked(self, text: str) -> str:
        """CSS for the elements that contain a text. lexbor's copy has no texts, so they are given an attribute."""
        if text not in self._marks:
            mark = f"data-scraper-contains-{hash(text):x}"
            for node in self._text_index.containing(text):
                self._mirror[node.index].attrs[mark] = ""
            self._marks[text] = f"[{mark}]"
        return self._marks[text]

    @cached_property
    def _by_tag(self) -> dict[str, list[Node]]:
        found = defaultdict(list)
        for node in self.nodes:
            found[node.tag].append(node)
        return found

    @cached_property
    def _text_index(self) -> TextIndex:
        return TextIndex(self.root)

    @cached_property
    def _xpath_mirror(self) -> XPathMirror:
        from scraper_agent.page.xpath import XPathMirror

        return XPathMirror(self.nodes)

    @cached_property
    def _indexes(self) -> dict[int, int]:
        return {element.mem_id: index for index, element in enumerate(self._mirror)}

    @cached_property
    def _mirror(self) -> list[LexborNode]:
        """The same elements in lexbor. Built node by node, as an HTML parser would rearrange what scripts built."""
        if self._lexbor_nodes is not None:
            return [self._lexbor_nodes[node] for node in self.nodes]
        document = LexborHTMLParser("<!doctype html>")
        assert document.root is not None
        lexbor_nodes: list[LexborNode] = []
        empty_elements: dict[str, LexborNode] = {}
        for node in self.nodes:
            if node.parent is None:
                element = document.root
                for child in list(element.iter()):
                    child.decompose()
            else:
                if node.tag not in empty_elements:
                    empty_elements[node.tag] = document.create_node(node.tag)
                parent = lexbor_nodes[node.parent.index]
                parent.insert_child(empty_elements[node.tag])
                assert parent.last_child is not None
                element = parent.last_child
            for name, value in node.attrs.items():
                element.attrs[name] = value
            if not node.children and node.content:
                element.insert_child(" ")  # so that :empty means what it does in a browser
            lexbor_nodes.append(element)
        return lexbor_nodes
