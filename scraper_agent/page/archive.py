"""A snapshot as bytes: gzipped JSON, with the nodes in one flat list so that depth does not matter."""

from __future__ import annotations

import codecs
import gzip
import json
import zlib
from dataclasses import asdict
from datetime import datetime
from io import BytesIO
from typing import Any

from pydantic import TypeAdapter

from scraper_agent.errors import ScraperError
from scraper_agent.page.node import Box, Node, encodable
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.telemetry import Telemetry
from scraper_agent.page.tree import Tree

FORMAT_VERSION = 1
MAX_BYTES = 1 << 30
"""The limit after decompression. Even a page at all of the fetch limits stays below it."""
SAVED_FIELDS = (
    "attrs",
    "hidden",
    "struck",
    "block",
    "fixed",
    "clickable",
    "box",
    "font_size",
    "shadow",
    "url",
    "xml",
    "encoding",
)


class BadSnapshot(ScraperError):
    """The bytes are not a snapshot that this release can read."""


def dump_snapshot(snapshot: Snapshot) -> bytes:
    """The same snapshot always gives the same bytes."""
    document = {
        "format_version": FORMAT_VERSION,
        "url": snapshot.url,
        "taken_at": snapshot.taken_at.isoformat(),
        "styled": snapshot.styled,
        "viewport": snapshot.viewport,
        "telemetry": asdict(snapshot.telemetry),
        "nodes": [_entry(node) for node in snapshot.page.nodes],
    }
    return gzip.compress(json.dumps(document, separators=(",", ":")).encode(), compresslevel=5, mtime=0)


def load_snapshot(data: bytes) -> Snapshot:
    """The snapshot that was dumped, with every node at the same index."""
    try:
        with gzip.open(BytesIO(data)) as file:
            document = json.loads(file.read(MAX_BYTES))
        if document["format_version"] != FORMAT_VERSION:
            raise BadSnapshot(
                f"this snapshot has format {document['format_version']!r}, and this release reads format "
                f"{FORMAT_VERSION}: upgrade scraper-agent"
            )
        return Snapshot(
            url=_checked(str, document["url"]),
            page=_tree(document["nodes"]),
            telemetry=_checked(Telemetry, document["telemetry"]),
            taken_at=datetime.fromisoformat(document["taken_at"]),
            styled=_checked(bool, document["styled"]),
            viewport=_checked(tuple[int, int], document["viewport"]),
        )
    except (OSError, EOFError, zlib.error, ValueError, LookupError, TypeError, RecursionError) as error:
        cause = str(error).partition("\n")[0]
        raise BadSnapshot(f"not a saved snapshot, or a damaged one ({cause})") from error


def _entry(node: Node) -> dict[str, Any]:
    """A node as JSON. A null in `content` stands for the next child element."""
    entry = {"tag": node.tag, "content": [part if isinstance(part, str) else None for part in node.content]}
    return entry | {name: value for name in SAVED_FIELDS if (value := getattr(node, name))}


def _tree(entries: list[dict[str, Any]]) -> Tree:
    # Read backwards, a node's children are complete and on top of the stack, first child uppermost.
    built: list[Node] = []
    for entry in reversed(entries):
        node = Node(entry["tag"], **{name: entry[name] for name in SAVED_FIELDS if name in entry})
        node.box = Box(*map(float, node.box)) if node.box else None
        texts = (node.tag, node.url or "", *dict.values(node.attrs), *node.attrs)
        if not node.tag or "" in node.attrs or not all(map(_is_text, texts)):
            raise ValueError("an element's tag, address or attribute is not text")
        node.encoding = node.encoding and codecs.lookup(node.encoding).name
        if not all(isinstance(measure, int | float) for measure in (node.hidden, node.struck, node.font_size)):
            raise ValueError("an element's looks are unreadable")
        node.content = [part if isinstance(part, str) else built.pop() for part in entry["content"]]
        built.append(node)
    (root,) = built
    return Tree(root)


def _is_text(saved: object) -> bool:
    return isinstance(saved, str) and encodable(saved) == saved


def _checked(kind: Any, saved: Any) -> Any:
    return TypeAdapter(kind).validate_python(saved)
