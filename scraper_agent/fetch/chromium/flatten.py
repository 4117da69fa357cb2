"""Chromium's `DOMSnapshot.captureSnapshot` reply as one tree of nodes.

The reply already follows the flat tree: a host's children are its shadow root's, and a slot's are those assigned.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from scraper_agent.fetch.chromium.visibility import Concealment, Style, concealment, inherited
from scraper_agent.page.markup import BLOCKS, UNRENDERED
from scraper_agent.page.node import Box, Node, encodable
from scraper_agent.page.tree import Tree
from scraper_agent.page.urls import query_encoding

ELEMENT, TEXT, CDATA = 1, 3, 4
CONTROLS = frozenset({"button", "summary", "select", "input", "textarea"})
NEVER_LAID_OUT = frozenset({"option", "optgroup", "source", "track", "area", "wbr"})


@dataclass
class Capture:
    """The browser's raw description of a page. Elements are identified by their backend node id."""

    reply: dict[str, Any]
    viewport: tuple[int, int]
    skipped_frames: Collection[str] = ()
    hosts: dict[int, Literal["open", "closed"]] = field(default_factory=dict)
    """The mode of each shadow host."""
    insets: dict[int, tuple[float, float]] = field(default_factory=dict)
    """How far each frame's border and padding push its document in."""

    @cached_property
    def strings(self) -> list[str]:
        """The reply's table of strings. Index -1 means no string."""
        return [*map(encodable, self.reply["strings"]), ""]


@dataclass
class Handles:
    """The browser's ids for a snapshot's nodes."""

    of: dict[Node, int] = field(default_factory=dict)
    owners: dict[int, Node] = field(default_factory=dict)
    """The node for each id. A pseudo-element's id gives the element that it decorates."""

    def node_at(self, handle: int | None) -> Node | None:
        return None if handle is None else self.owners.get(handle)


@dataclass(slots=True)
class _Element:
    node: Node
    parent: _Element | None
    style: Style | None = None
    concealed: Concealment = Concealment.NOTHING
    collapsed: bool = False
    """Whether it is visible but its content is not, like a closed `details`."""
    text_hidden: bool = False
    """Whether its own text is invisible, though a descendant may be visible."""
    skipped: bool = False
    """Whether the browser has put off laying it out until it is scrolled to."""


def flatten(capture: Capture) -> tuple[Tree, Handles]:
    """The tree, and each node's backend id."""
    handles = Handles()
    top = Node("html")
    waiting: list[tuple[int, Node | None]] = [(0, None)]
    while waiting:
        number, frame = waiting.pop()
        document = _Document(capture, number, frame, handles)
        if document.strings[document.document["frameId"]] in capture.skipped_frames:
            continue
        if (root := document.build()) is None:
            continue
        if frame is None:
            top = root
        else:
            frame.content = [root]
        waiting.extend(document.frames)
    return Tree(top), handles


class _Document:
    """Converts one document of the capture: the top one, or that of `frame`."""

    def __init__(self, capture: Capture, number: int, frame: Node | None, handles: Handles) -> None:
        self.capture, self.frame, self.handles = capture, frame, handles
        self.strings = capture.strings
        self.document = document = capture.reply["documents"][number]
        self.nodes, self.layout = document["nodes"], document["layout"]
        self.laid_out = {index: place for place, index in reversed(list(enumerate(self.layout["nodeIndex"])))}
        self.clickable = set(self.nodes.get("isClickable", {}).get("index", ()))
        self.frames: list[tuple[int, Node | None]] = []
        self.styles: dict[tuple[int, ...], Style] = {}
        scroll = document.get("scrollOffsetX", 0), document.get("scrollOffsetY", 0)
        self.view, self.origin = Box(*scroll, *capture.viewport), (0.0, 0.0)
        if frame is not None and frame.box is not None:
            left, top = capture.insets.get(handles.of[frame], (0, 0))
            self.view = Box(*scroll, frame.box.width, frame.box.height)
            self.origin = frame.box.x + left - scroll[0], frame.box.y + top - scroll[1]

    def build(self) -> Node | None:
        pseudo = set(self.nodes.get("pseudoType", {}).get("index", ()))
        elements: dict[int, _Element] = {}
        for index, (kind, above) in enumerate(zip(self.nodes["nodeType"], self.nodes["parentIndex"], strict=True)):
            parent = elements.get(above)
            if parent is not None and (parent.node.is_frame or parent.node.tag in ("style", "noscript")):
                continue
            if kind == ELEMENT and index not in pseudo and (parent is not None or not elements):
                elements[index] = self._element(index, parent)
            elif index in pseudo and parent is not None:
                self.handles.owners[self.nodes["backendNodeId"][index]] = parent.node
            elif kind in (TEXT, CDATA) and parent is not None:
                self._text(index, parent)
        for element in reversed(elements.values()):
            _propagate_visibility(element)
        inner = self.nodes.get("contentDocumentIndex", {"index": [], "value": []})
        for index, number in zip(inner["index"], inner["value"], strict=True):
            if index in elements:
                self.frames.append((number, elements[index].node))
        root = next((element.node for element in elements.values()), None)
        if root is not None:
            root.url = self.strings[self.document["documentURL"]]
            root.encoding = query_encoding(self.strings[self.document["encodingName"]])
        return root

    def _style(self, index: int) -> Style | None:
        place = self.laid_out.get(index)
        if place is None or not (key := tuple(self.layout["styles"][place])):
            return None
        if key not in self.styles:
            self.styles[key] = Style(*(self.strings[value] for value in key))
        return self.styles[key]

    def _element(self, index: int, parent: _Element | None) -> _Element:
        pairs = [self.strings[value] for value in self.nodes["attributes"][index]]
        tag = self.strings[self.nodes["nodeName"][index]].lower()
        node = Node(tag, dict(zip(pairs[::2], pairs[1::2], strict=True)), block=tag in BLOCKS)
        if tag == "input" and node.attrs.get("type", "").lower() == "password":
            node.attrs.pop("value", None)  # some frameworks copy what is typed into the attribute
        self.handles.of[node] = handle = self.nodes["backendNodeId"][index]
        self.handles.owners[handle] = node
        node.shadow = self.capture.hosts.get(handle)
        node.clickable = index in self.clickable or tag in CONTROLS or (tag == "a" and "href" in node.attrs)
        element = _Element(node, parent, self._style(index), collapsed=tag == "details" and "open" not in node.attrs)
        if parent is not None:
            parent.node.content.append(node)
            in_collapsed = parent.collapsed and (tag, parent.node.tag) != ("summary", "details")
            element.concealed = Concealment.EVERYTHING if in_collapsed else parent.concealed
        elif self.frame is not None and self.frame.hidden:
            element.concealed = Concealment.EVERYTHING
        if element.style is None:
            _infer_visibility(element)
        else:
            self._measure(element, element.style, Box(*map(float, self.layout["bounds"][self.laid_out[index]])))
        return element

    def _measure(self, element: _Element, style: Style, box: Box) -> None:
        node, parent_style = element.node, element.parent.style if element.parent else None
        own = concealment(node.tag, style, box, self.view)
        element.concealed = max(own, inherited(element.concealed, style))
        element.skipped = style.content_visibility == "auto"
        if element.skipped and element.concealed is own is not Concealment.EVERYTHING:
            element.concealed = Concealment.NOTHING  # it has no size until it is scrolled to
        element.collapsed |= style.content_visibility == "hidden"
        node.font_size = style.font_pixels
        node.hidden = bool(element.concealed) or style.visibility != "visible"
        element.text_hidden = node.hidden or element.collapsed or not node.font_size
        node.struck = "line-through" in style.decorations or _struck_by_markup(element)
        node.block, node.fixed = style.is_block, style.position == "fixed"
        node.clickable |= style.cursor == "pointer" and (parent_style is None or parent_style.cursor != "pointer")
        x, y = box.x + self.origin[0], box.y + self.origin[1]
        node.box = Box(round(x, 1), round(y, 1), round(box.width, 1), round(box.height, 1))

    def _text(self, index: int, parent: _Element) -> None:
        parent.node.content.append(self.strings[self.nodes["nodeValue"][index]])
        # An element with `display: contents` has no style of its own to report, but its text has.
        if parent.style is None and (style := self._style(index)):
            parent.node.hidden = parent.text_hidden = bool(parent.concealed) or style.visibility != "visible"
            parent.node.struck |= "line-through" in style.decorations
            parent.node.font_size = style.font_pixels


def _struck_by_markup(element: _Element) -> bool:
    """Whether it is, or lies in, a struck-through element, whatever its computed style.

    Shops draw the line through a `del` in many ways, and an inline block inside one is still an old value.
    """
    return element.node.tag in ("del", "s", "strike") or (element.parent is not None and element.parent.node.struck)


def _infer_visibility(element: _Element) -> None:
    """Sets the visibility of an element with no box. It is hidden, unless a descendant turns out to be visible."""
    node, parent = element.node, element.parent
    node.struck = _struck_by_markup(element)
    element.skipped = parent is not None and parent.skipped and node.tag not in UNRENDERED
    needs_no_box = element.skipped or node.tag in NEVER_LAID_OUT
    shown = needs_no_box and parent is not None and not parent.node.hidden and not element.concealed
    node.hidden = not shown or "hidden" in node.attrs


def _propagate_visibility(element: _Element) -> None:
    """Makes a visible element's parent visible, and hides its own text if that is invisible. Call it children first."""
    node = element.node
    if node.hidden:
        return
    if element.parent is not None:
        element.parent.node.hidden = False
    if element.text_hidden:
        node.content = [
            Node("span", content=[part], hidden=True) if isinstance(part, str) and part.strip() else part
            for part in node.content
        ]
