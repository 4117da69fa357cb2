"""One element of a flattened page."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

NON_CONTENT_TAGS = frozenset(
    {"script", "style", "noscript", "template", "head", "svg", "select", "iframe", "frame", "rt"}
)
"""Tags whose content is not part of the surrounding text."""
CENTS = re.compile(r"(?<![a-z])(?:cents?|fraction|decimals?)(?![a-z])", re.I)
INVISIBLE_MARKS = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")


class Box(NamedTuple):
    """A rectangle in CSS pixels, from the top left of the top document."""

    x: float
    y: float
    width: float
    height: float


def squeeze(text: str) -> str:
    """Text with single spaces, and without invisible characters such as soft hyphens."""
    return " ".join((text if text.isascii() else INVISIBLE_MARKS.sub("", text)).split())


def encodable(text: str) -> str:
    """Text with `?` for each half of a surrogate pair. JSON and scripts can make one, and no encoder accepts it."""
    return text if text.isascii() else text.encode(errors="replace").decode()


@dataclass(eq=False, repr=False, slots=True)
class Node:
    """An element as it is rendered.

    A frame's only child is its document's `html`. A shadow host's children are its shadow root's, and a slot's are
    what is assigned to it. `hidden` and `struck` already include what is inherited.
    """

    tag: str
    attrs: dict[str, str] = field(default_factory=dict)
    content: list[Node | str] = field(default_factory=list)
    hidden: bool = False
    struck: bool = False
    block: bool = False
    """Whether its text stands apart from its neighbours', as opposed to running on inline."""
    fixed: bool = False
    """Whether it floats above the page: `position: fixed`, or an open modal."""
    clickable: bool = False
    box: Box | None = None
    font_size: float = 0.0
    """In pixels; 0 when unknown."""
    shadow: Literal["open", "closed"] | None = None
    url: str | None = None
    """On an `html` element: its document's address."""
    encoding: str | None = None
    """On an `html` element: the codec for the queries of its document's links, unless that is UTF-8."""
    xml: bool = False
    """Whether it is an element of an XML document, or that document's root. Its tag then has no meaning from HTML."""

    # Set when the node joins a tree.
    parent: Node | None = None
    children: list[Node] = field(default_factory=list)
    index: int = 0
    """Its place in document order. Its descendants are the nodes from `index + 1` up to `end`."""
    end: int = 0
    depth: int = 0
    _text: str | None = None
    words: frozenset[str] | None = None
    """The cache of `words.node_words`, which is called often."""

    def __repr__(self) -> str:
        identifier = f"#{self.attrs['id']}" if self.attrs.get("id") else ""
        return f"<{self.tag}{identifier}{''.join('.' + name for name in self.classes[:3])}>"

    @property
    def classes(self) -> list[str]:
        return self.attrs.get("class", "").split()

    @property
    def is_frame(self) -> bool:
        return self.tag in ("iframe", "frame")

    @property
    def is_superscript(self) -> bool:
        """Whether it is styled like the cents of a price: as a superscript, clearly smaller, or by its class."""
        smaller = self.parent is not None and 0 < self.font_size < 0.8 * self.parent.font_size
        return self.tag == "sup" or smaller or bool(CENTS.search(self.attrs.get("class", "")))

    def copy(self, attrs: dict[str, str], content: list[Node | str], url: str | None) -> Node:
        """One that looks the same, and is in no tree yet."""
        looks = self.hidden, self.struck, self.block, self.fixed, self.clickable, self.box, self.font_size
        return Node(self.tag, attrs, content, *looks, self.shadow, url, self.encoding, self.xml)

    def contains(self, other: Node) -> bool:
        """Whether `other` is this node or lies below it."""
        return self.index <= other.index < self.end

    def ancestors(self) -> Iterator[Node]:
        """Nearest first."""
        node = self.parent
        while node is not None:
            yield node
            node = node.parent

    def closest(self, *tags: str) -> Node | None:
        return self if self.tag in tags else next((node for node in self.ancestors() if node.tag in tags), None)

    def walk(self) -> Iterator[Node]:
        """This node and its descendants, in document order."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack.extend(reversed(node.children))

    def boundaries(self) -> list[Node]:
        """The frames and shadow hosts that enclose this node, outermost first."""
        return [node for node in self.ancestors() if node.shadow or node.is_frame][::-1]

    @property
    def text(self) -> str:
        """The text that a reader sees. Hidden or struck-through parts are left out, unless this whole node is one."""
        if self._text is None:
            only = self.content[0] if len(self.content) == 1 else None
            self._text = squeeze(only if isinstance(only, str) else self.render())
        return self._text

    @property
    def own_text(self) -> str:
        """The text that stands directly in this element."""
        if len(self.content) == 1 and not self.children and isinstance(self.content[0], str):
            return self.text
        return squeeze(" ".join([part for part in self.content if isinstance(part, str)]))

    def lines(self) -> list[str]:
        """The text, split at block boundaries and line breaks."""
        return [line for line in map(squeeze, self.render(gap="\0").split("\0")) if line]

    def render(self, gap: str = " ", omit: Callable[[Node], bool] | None = None, raised: str = "") -> str:
        """The text with its original spacing, with `gap` around blocks and `raised` before superscripts."""
        pieces: list[str] = []
        stack = list(reversed(self.content))
        while stack:
            part = stack.pop()
            if isinstance(part, str):
                pieces.append(part)
            elif part.tag == "br":
                pieces.append(gap)
            elif (
                part.tag in NON_CONTENT_TAGS
                or part.hidden > self.hidden
                or part.struck > self.struck
                or (omit and omit(part))
            ):
                pieces.append(gap if part.block and not part.hidden else "")
            else:
                if part.block:
                    pieces.append(gap)
                    stack.append(gap)
                elif raised and part.is_superscript:
                    pieces.append(raised)
                stack.extend(reversed(part.content))
        return "".join(pieces)
