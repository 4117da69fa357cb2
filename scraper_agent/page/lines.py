"""A page as the lines of text that a person reads."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from scraper_agent.page.node import NON_CONTENT_TAGS, Node, squeeze
from scraper_agent.page.snapshot import Snapshot, per_snapshot

LONGEST_ROW = 400
"""A table row with more text lays out a page, and is not one line."""
BETWEEN_CELLS = " | "


@dataclass(eq=False)
class Line:
    """Runs of text, each with the element that it stands in. An image is a run with no text."""

    runs: list[tuple[Node, str]]

    @cached_property
    def text(self) -> str:
        return squeeze("".join(text for _, text in self.runs))

    @cached_property
    def nodes(self) -> list[Node]:
        return list(dict.fromkeys(node for node, text in self.runs if text.strip() or (node.tag != "tr" and not text)))

    @cached_property
    def element(self) -> Node:
        """The smallest element that holds all of it."""
        return common_ancestor(self.nodes)

    def touches(self, node: Node) -> bool:
        """Whether some of it is in the element."""
        return any(map(node.contains, self.nodes))


@per_snapshot
def lines_of(snapshot: Snapshot) -> list[Line]:
    """The visible lines in document order, with those of frames. The cells of a table row are one line."""
    lines = [Line([])]
    stack: list[tuple[Node | str | None, Node, bool]] = [(snapshot.page.root, snapshot.page.root, False)]
    while stack:
        part, parent, in_row = stack.pop()
        if part is None:
            lines[-1].runs.append((parent, " ")) if in_row else lines.append(Line([]))
        elif isinstance(part, str):
            lines[-1].runs += [(parent, part)] if part else []
        elif part.tag == "img" and not part.hidden:
            lines[-1].runs.append((part, ""))
        elif not part.hidden and (part.is_frame or part.tag not in NON_CONTENT_TAGS):
            if in_row and part.tag in ("td", "th") and part is not parent.children[0]:
                lines[-1].runs.append((parent, BETWEEN_CELLS))
            is_row = in_row or (part.tag == "tr" and len(part.text) <= LONGEST_ROW)
            edge = [(None, parent, in_row)] if part.block or part.tag == "br" or part.is_frame else []
            stack += [*edge, *((inner, part, is_row) for inner in reversed(part.content)), *edge]
    return [line for line in lines if line.nodes]


def common_ancestor(nodes: list[Node]) -> Node:
    return next(above for above in (nodes[0], *nodes[0].ancestors()) if all(map(above.contains, nodes)))
