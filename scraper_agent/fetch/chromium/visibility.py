"""What an element's computed style and box say about whether a reader sees it."""

from __future__ import annotations

import re
from enum import IntEnum
from typing import NamedTuple

from scraper_agent.page.node import Box

OFF_SCREEN_DISTANCE = 900
"""A positioned element this many pixels beyond the page's edge is hidden on purpose, not merely scrolled away."""
NO_AREA = re.compile(r"inset\((?:[5-9]\d|100)(?:\.\d+)?%\)|circle\(0(?:px|%)?[ )]|polygon\((?:0(?:px)?,? ?)+\)")
SCALED_AWAY = re.compile(r"matrix\((?:0, 0,|[^,]+, [^,]+, 0, 0,)")


class Style(NamedTuple):
    """The computed properties that are asked of the browser, in the order of `PROPERTIES`."""

    display: str = ""
    visibility: str = ""
    opacity: str = ""
    position: str = ""
    overflow_x: str = ""
    overflow_y: str = ""
    clip: str = ""
    clip_path: str = ""
    transform: str = ""
    content_visibility: str = ""
    cursor: str = ""
    font_size: str = ""
    decorations: str = ""

    @property
    def is_block(self) -> bool:
        # Flex and grid items compute to a block display, whatever they declare.
        return not self.display.startswith(("inline", "ruby", "math", "-webkit-inline"))

    @property
    def font_pixels(self) -> float:
        return float(self.font_size[:-2]) if self.font_size.endswith("px") else 0.0


PROPERTIES = [*(name.replace("_", "-") for name in Style._fields[:-1]), "-webkit-text-decorations-in-effect"]


class Concealment(IntEnum):
    """How much of an element's content is out of sight. Positioned descendants can escape the weaker kinds."""

    NOTHING = 0
    IN_FLOW = 1
    ALL_BUT_FIXED = 2
    EVERYTHING = 3


def inherited(parent: Concealment, style: Style) -> Concealment:
    """How much of the parent's concealment applies to an element with this style."""
    if parent in (Concealment.NOTHING, Concealment.EVERYTHING):
        return parent
    if style.position == "fixed" or (style.position == "absolute" and parent is Concealment.IN_FLOW):
        return Concealment.NOTHING
    return parent if style.position == "static" else Concealment.ALL_BUT_FIXED


def concealment(tag: str, style: Style, box: Box, view: Box) -> Concealment:
    """What the element's own style conceals. `box` and `view` are in its document's coordinates."""
    if style.opacity == "0" or _clipped_away(style):
        return Concealment.EVERYTHING
    if tag in ("html", "body"):  # their overflow applies to the window
        return Concealment.NOTHING
    if tag in ("iframe", "frame") and min(box.width, box.height) <= 5:
        return Concealment.EVERYTHING
    if _is_off_screen(style, box, view):
        return Concealment.ALL_BUT_FIXED
    if style.display != "inline" and (
        (box.width <= 1 and style.overflow_x != "visible") or (box.height <= 1 and style.overflow_y != "visible")
    ):
        # An image that was not loaded has no size, yet its reader would see it.
        unloaded = tag in ("img", "video", "svg", "canvas")
        clipping = Concealment.IN_FLOW if style.position == "static" else Concealment.ALL_BUT_FIXED
        return Concealment.NOTHING if unloaded else clipping
    return Concealment.NOTHING


def _clipped_away(style: Style) -> bool:
    if style.clip.startswith("rect") and style.position in ("absolute", "fixed"):
        edges = [float(edge) for edge in re.findall(r"(-?[\d.]+)px", style.clip)]
        if len(edges) == 4 and (edges[2] - edges[0] <= 1 or edges[1] - edges[3] <= 1):
            return True
    return bool(
        (style.clip_path != "none" and NO_AREA.match(style.clip_path))
        or (style.transform != "none" and SCALED_AWAY.match(style.transform))
    )


def _is_off_screen(style: Style, box: Box, view: Box) -> bool:
    right, bottom = box.x + box.width, box.y + box.height
    if style.position == "fixed" and box.width and box.height:
        return right <= view.x or bottom <= view.y or box.x >= view.x + view.width or box.y >= view.y + view.height
    # Carousels and scrolled containers also put content at negative coordinates, but in the flow and not so far.
    far = OFF_SCREEN_DISTANCE if style.position == "absolute" else 10 * OFF_SCREEN_DISTANCE
    moved = style.position in ("absolute", "relative")
    return moved and ((box.x <= -far and right <= 0) or (box.y <= -far and bottom <= 0))
