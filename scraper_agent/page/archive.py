"""A snapshot as bytes: gzipped JSON, with the nodes in one flat list so that depth does not matter."""

from __future__ import annotations

import gzip
import json
import zlib
from dataclasses import asdict
from datetime import datetime
from typing import Any

from scraper_agent.errors import ScraperError
from scraper_agent.page.node import Box, Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.telemetry import ConsoleLine, FailedRequest, JsonReply, PageError, Redirect, Telemetry
from scraper_agent.page.tree import Tree

FORMAT_VERSION = 1
TRAITS = ("attrs", "hidden", "struck", "block", "fixed", "clickable", "box", "font_size", "shadow", "url")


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
        document = json.loads(gzip.decompress(data))
        if document["format_version"] != FORMAT_VERSION:
            raise BadSnapshot(
                f"this snapshot has format {document['format_version']!r}, and this release reads format "
                f"{FORMAT_VERSION}: upgrade scraper-agent"
            )
        width, height = document["viewport"]
        return Snapshot(
            url=document["url"],
            page=_tree(document["nodes"]),
            telemetry=_telemetry(document["telemetry"]),
            taken_at=datetime.fromisoformat(document["taken_at"]),
            styled=document["styled"],
            viewport=(width, height),
        )
    except (OSError, EOFError, zlib.error, ValueError, LookupError, TypeError, RecursionError) as error:
        raise BadSnapshot(f"not a saved snapshot, or a damaged one ({error})") from error


def _entry(node: Node) -> dict[str, Any]:
    """A null in `content` stands for the next child element."""
    entry = {"tag": node.tag, "content": [part if isinstance(part, str) else None for part in node.content]}
    return entry | {trait: value for trait in TRAITS if (value := getattr(node, trait))}


def _tree(entries: list[dict[str, Any]]) -> Tree:
    # Read backwards, a node's children are complete and on top of the stack, first child uppermost.
    built: list[Node] = []
    for entry in reversed(entries):
        node = Node(entry["tag"], **{trait: entry[trait] for trait in TRAITS if trait in entry})
        node.box = Box(*node.box) if node.box else None
        node.content = [part if isinstance(part, str) else built.pop() for part in entry["content"]]
        built.append(node)
    (root,) = built
    return Tree(root)


def _telemetry(saved: dict[str, Any]) -> Telemetry:
    return Telemetry(
        status=saved["status"],
        headers=saved["headers"],
        redirects=[Redirect(**entry) for entry in saved["redirects"]],
        console=[ConsoleLine(**entry) for entry in saved["console"]],
        errors=[PageError(**entry) for entry in saved["errors"]],
        failed_requests=[FailedRequest(**entry) for entry in saved["failed_requests"]],
        json_replies=[JsonReply(**entry) for entry in saved["json_replies"]],
    )
