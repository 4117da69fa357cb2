"""Screenshots, and where each field was read on them."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from scraper_agent.extract.result import Source
from scraper_agent.page.node import Box, Node
from scraper_agent.page.snapshot import Snapshot

PNG = b"\x89PNG\r\n\x1a\n"
JPEG = b"\xff\xd8"
JPEG_FRAMES = (0xC0, 0xC1, 0xC2)
ASPECT = 0.625
MARGIN = 90
NARROWEST = 720


@dataclass(frozen=True)
class Mark:
    """Where a value was read, in the screenshot's pixels."""

    field: str
    record: int
    x: int
    y: int
    width: int
    height: int


@dataclass(frozen=True)
class Picture:
    """A screenshot's file name and size, and the values to highlight on it."""

    file: str
    width: int
    height: int
    marks: tuple[Mark, ...] = ()


class Screenshots:
    """Collects a report's screenshots by file name. Identical images are stored once."""

    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}

    def add(self, stem: str, image: bytes | None, marks: Iterable[Mark] = ()) -> Picture | None:
        """Stores a screenshot. Returns None if there is no image, or it is not a PNG or a JPEG."""
        if not image or not (size := image_size(image)):
            return None
        name = next((name for name, known in self.files.items() if known == image), None)
        name = name or f"{stem}.{'png' if image.startswith(PNG) else 'jpg'}"
        self.files[name] = image
        return Picture(name, *size, tuple(mark for mark in marks if mark.x < size[0] and mark.y < size[1]))


def marks_of(rows: Iterable[dict[str, list[Source]]], snapshot: Snapshot | None) -> Iterator[Mark]:
    """A mark for each value of these records that is visible on the snapshot's page."""
    for field, number, node in source_nodes(rows, snapshot) if snapshot else ():
        if box := visible_box(node):
            yield Mark(field, number, *(round(measure) for measure in box))


def source_nodes(rows: Iterable[dict[str, list[Source]]], snapshot: Snapshot) -> Iterator[tuple[str, int, Node]]:
    """The field, the record's number and the element of each value that was read on the snapshot's page."""
    nodes = snapshot.page.nodes
    urls = {snapshot.url, *(node.url for node in nodes if node.url)}
    for number, sources in enumerate(rows, 1):
        for field, places in sources.items():
            for place in places:
                if place.tree == "page" and place.url in urls and place.node < len(nodes):
                    yield field, number, nodes[place.node]


def visible_box(node: Node) -> Box | None:
    if node.hidden:
        return None
    # A slot, or anything else with `display: contents`, has no box of its own.
    boxes = (other.box for other in (node, *node.children[:1], *node.ancestors()))
    return next((box for box in boxes if box and box.width and box.height), None)


def window(picture: dict[str, Any], zoom: bool) -> tuple[int, int, int, int]:
    """The left, top, width and height of the part to show: the first screen, or the area around the marks."""
    marks, left, width = picture["marks"], 0, picture["width"]
    if marks and zoom:
        start, end = min(mark["x"] for mark in marks), max(mark["x"] + mark["width"] for mark in marks)
        width = min(width, max(NARROWEST, end - start + 2 * MARGIN))
        left = max(0, min((start + end - width) // 2, picture["width"] - width))
    first = min((mark["y"] for mark in marks), default=0)
    last = max((mark["y"] + mark["height"] for mark in marks), default=0)
    screen = round(width * ASPECT)
    top = max(0, min(first - screen // 3, picture["height"] - screen)) if zoom or first > screen * 0.6 else 0
    return left, top, width, min(picture["height"] - top, max(screen, min(last + MARGIN - top, 2 * screen)))


def image_size(image: bytes) -> tuple[int, int] | None:
    """Width and height, from the header of a PNG or a JPEG."""
    if image.startswith(PNG) and len(image) >= 24:
        width, height = struct.unpack_from(">II", image, 16)
        return width, height
    offset = len(JPEG)
    while image.startswith(JPEG) and offset + 9 <= len(image):
        marker, length, height, width = struct.unpack_from(">xBHxHH", image, offset)
        if marker in JPEG_FRAMES:
            return width, height
        offset += 2 + length
    return None
