"""An XML document, such as an RSS or Atom feed, as a tree of nodes. No entity is expanded and nothing is fetched.

The document's root element stands in an `html` and a `body`. Names are in lower case and keep their prefix.

In XML, an element's name says what it means, and any attribute may be data. So each element gets its name as a `key`,
as a member of JSON does, and a `data-` copy of each attribute, which is where HTML keeps data.
"""

from __future__ import annotations

import re
import sys
from dataclasses import dataclass
from html.entities import html5
from xml.parsers import expat

from scraper_agent.errors import ScraperError
from scraper_agent.page.markup import BLOCKS, TooLarge
from scraper_agent.page.node import Node
from scraper_agent.page.tree import Tree
from scraper_agent.page.urls import absolute_url
from scraper_agent.page.xml_text import content_of

ATOM = "http://www.w3.org/2005/Atom"
XHTML = "http://www.w3.org/1999/xhtml"
LINK_ATTRIBUTES = ("href", "src", "url")
NOT_DATA = ("href", "rel", "xml:base", "xml:space")
LINK_TAGS = ("link", "uri", "url", "icon", "logo")
AMPERSAND = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|&(?!#\d+;|#x[\da-fA-F]+;)(\w+;)?", re.S)
"""An `&` that starts no numeric reference. CDATA sections and comments match too, so that they can be skipped."""
ENTITY = re.compile(r"&([^\s&;<]+);")
LONGEST_BASE = 2000
"""A base is copied into every link below it."""
CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
ENDS_EARLY = frozenset(
    expat.errors.codes[message]
    for message in (
        expat.errors.XML_ERROR_NO_ELEMENTS,
        expat.errors.XML_ERROR_UNCLOSED_TOKEN,
        expat.errors.XML_ERROR_UNCLOSED_CDATA_SECTION,
    )
)


class BadXml(ScraperError):
    """A document cannot be read as XML. The message continues a sentence that starts with the document's name."""


class TruncatedXml(BadXml):
    """A document ends before its root element does."""


def parse_xml(text: str, url: str = "", *, most_nodes: int = sys.maxsize, most_levels: int = sys.maxsize) -> Tree:
    """Parses a whole document. Raises BadXml, or TooLarge past a limit.

    Slips that leave no doubt are accepted: space before the declaration, a bare `&`, HTML's names for characters,
    control characters and undeclared prefixes.
    """
    used = set(ENTITY.findall(text)) if "<!ENTITY" in text else set()

    def refuse_if_used(name: str, _is_parameter: bool, value: str | None, *_: object) -> None:
        if name in used and (value is None or value != html5.get(f"{name};")):
            raise BadXml(f"uses an entity of its own, &{name[:50]};, and entities are never expanded")

    builder, parser = _TreeBuilder(url, most_nodes, most_levels), expat.ParserCreate()
    parser.buffer_text = parser.specified_attributes = True
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.text, refuse_if_used
    try:
        parser.Parse(AMPERSAND.sub(_without_entity, CONTROL_CHARACTERS.sub(" ", text).lstrip()), True)
    except expat.ExpatError as error:
        if error.code in ENDS_EARLY:
            raise TruncatedXml("is cut off: its XML ends before the closing tag") from None
        raise BadXml(f"is not well-formed XML: {error}") from None
    return Tree(builder.root)


def _without_entity(match: re.Match[str]) -> str:
    """Rewrites an `&` as numeric references, so that the parser meets no entity."""
    if match[0][0] == "<":
        return match[0]
    name = match[1] or ""
    return "".join(f"&#{ord(character)};" for character in html5[name]) if name in html5 else f"&#38;{name}"


@dataclass
class _OpenElement:
    node: Node
    name: str
    """As written, without its prefix."""
    namespaces: dict[str, str]
    """By prefix. The default one has an empty prefix."""
    namespace: str = ""
    base: str = ""
    """The address that `xml:base` gives, here or above."""


class _TreeBuilder:
    """Receives the parser's events."""

    def __init__(self, url: str, most_nodes: int, most_levels: int) -> None:
        body = Node("body", block=True)
        self.root = Node("html", content=[body], block=True, xml=True)
        self._open = [_OpenElement(body, "body", {})]
        self._url, self._most_nodes, self._most_levels, self._count = url, most_nodes, most_levels, 0

    def start(self, name: str, attributes: dict[str, str]) -> None:
        parent = self._open[-1]
        declared = {key[6:]: value for key, value in attributes.items() if key.partition(":")[0] == "xmlns"}
        namespaces = parent.namespaces | declared if declared else parent.namespaces
        prefix, _, local = name.rpartition(":")
        namespace = namespaces.get(prefix, "")
        attrs = {key.lower(): value for key, value in attributes.items() if key.partition(":")[0] != "xmlns"}
        if namespace == XHTML:
            node = Node(local.lower(), attrs, block=local in BLOCKS, struck=local in ("s", "del", "strike"))
            node.struck |= parent.node.struck
        else:
            # RSS borrows Atom's link to name the next page, and pagers look for a `link`.
            node = Node("link" if (namespace, local) == (ATOM, "link") else name.lower(), attrs, block=True, xml=True)
        base = _join(parent.base or self._url, attrs["xml:base"]) if "xml:base" in attrs else parent.base
        if len(base) > LONGEST_BASE:
            raise TooLarge(f"the page has more than the limit of {LONGEST_BASE:,} characters in an xml:base")
        parent.node.content.append(node)
        self._open.append(_OpenElement(node, local, namespaces, namespace, base))
        self._count_nodes(1)

    def text(self, text: str) -> None:
        self._open[-1].node.content.append(text)

    def end(self, _name: str) -> None:
        element = self._open.pop()
        node = element.node
        children = [part for part in node.content if isinstance(part, Node)]
        text = "".join(part for part in node.content if isinstance(part, str))
        embedded: list[Node] = []
        if node.xml and text and not children:
            is_atom, levels = element.namespace == ATOM, self._most_levels - len(self._open)
            node.content = content_of(node, text, is_atom=is_atom, most_nodes=self._most_nodes, most_levels=levels)
            embedded = _descendants(node)
            self._count_nodes(len(embedded))
        elif node.xml and text.strip():
            for child in children:  # they are parts of a sentence
                child.block = child.tag in BLOCKS
        if element.base:
            for part in (node, *embedded):
                _resolve_links(part, element.base)
        if node.xml or node.tag == "item":
            node.attrs = {"key": element.name, **_as_data_attributes(node.attrs), **node.attrs}

    def _count_nodes(self, added: int) -> None:
        self._count += added
        if self._count > self._most_nodes:
            raise TooLarge(f"the page has more than the limit of {self._most_nodes:,} elements")
        if len(self._open) > self._most_levels:
            raise TooLarge(f"the page has more than the limit of {self._most_levels:,} levels of nesting")


def _as_data_attributes(attrs: dict[str, str]) -> dict[str, str]:
    return {f"data-{name.replace(':', '-')}": value for name, value in attrs.items() if name not in NOT_DATA}


def _descendants(node: Node) -> list[Node]:
    found = [node]
    for parent in found:  # the list grows as it is read
        found += (part for part in parent.content if isinstance(part, Node))
    return found[1:]


def _resolve_links(node: Node, base: str) -> None:
    node.attrs.update({name: _join(base, node.attrs[name]) for name in LINK_ATTRIBUTES if name in node.attrs})
    if node.tag in LINK_TAGS and len(node.content) == 1 and node.own_text:
        node.content = [_join(base, node.own_text)]


def _join(base: str, link: str) -> str:
    return absolute_url(link, base) or link
