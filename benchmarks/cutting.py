"""Real pages with their data cut out, on which the only right answer is to escalate."""

from __future__ import annotations

import json
from typing import Any

from scraper_agent.extract.values import same_value
from scraper_agent.page.node import Node
from scraper_agent.page.regions import regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.tree import Tree
from scraper_agent.page.words import plain
from scraper_agent.target.shape import Field


def without(snapshot: Snapshot, cuts: list[tuple[Field, Any]], records: list[Node]) -> Snapshot:
    """The page without those elements, and without any text, attribute or JSON member that gives one of the values."""
    items = [(field, item) for field, value in cuts for item in (value if isinstance(value, list) else [value])]
    texts = [plain(str(item)) for field, item in items if field.kind == "text" and plain(str(item))]
    typed = [(field, item) for field, item in items if field.kind != "text"]

    def tells(text: str) -> bool:
        bare = plain(text)
        if any(_shares(bare, value) for value in texts):
            return True
        where = {"language": snapshot.language, "base_url": snapshot.url, "now": snapshot.taken_at}
        return len(text) < 400 and any(same_value(text, item, field.kind, **where) for field, item in typed)

    def scrubbed(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: scrubbed(member) for key, member in value.items()}
        if isinstance(value, list):
            return [scrubbed(entry) for entry in value]
        return None if isinstance(value, str | int) and tells(str(value)) else value

    gone = set(records)
    prose = regions_of(snapshot).prose
    if any(tells(paragraph.text) for paragraph in prose[:3]) and any(len(text) > 40 for text in texts):
        # Without the first paragraph the second would be the first, so the running text goes as a whole.
        gone |= {
            node for paragraph in prose if paragraph.parent for node in paragraph.parent.children if node.tag == "p"
        }
    for node in reversed(snapshot.page.nodes):
        node.content = [part for part in node.content if not (isinstance(part, Node) and part in gone)]
        node.attrs = {name: value for name, value in node.attrs.items() if name == "class" or not tells(value)}
        node._text = None
        if node.tag == "script":
            try:
                node.content = [json.dumps(scrubbed(json.loads(node.own_text, strict=False)))]
            except ValueError:
                node.content = []
        elif node.parent and node.end - node.index < 40 and tells(node.text):
            gone.add(node)
    return Snapshot(snapshot.url, Tree(snapshot.page.root), snapshot.telemetry, snapshot.taken_at)


def _shares(text: str, value: str) -> bool:
    """Whether a text holds a value, or the first part of a long one."""
    return value[:50] in text if len(value) > 2 else value == text
