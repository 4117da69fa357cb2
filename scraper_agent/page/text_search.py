"""Finding the elements that hold a text, for `:contains()`."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left

from scraper_agent.page.node import Node


class TextIndex:
    """All the text of a tree, hidden or not, and the span that each element covers in it."""

    def __init__(self, root: Node) -> None:
        pieces: list[str] = []
        self._starts: dict[Node, int] = {}
        self._ends: dict[Node, int] = {}
        length = 0
        stack: list[Node | str] = [root]
        while stack:
            part = stack.pop()
            if isinstance(part, str):
                pieces.append(unicodedata.normalize("NFC", part))
                length += len(pieces[-1])
            elif part in self._starts:
                self._ends[part] = length
            else:
                self._starts[part] = length
                stack += [part, *reversed(part.content)]
        self._text = "".join(pieces)

    def containing(self, text: str) -> list[Node]:
        """The elements with this text anywhere inside. Case counts, and any run of spaces matches any other."""
        pattern = r"\s+".join(map(re.escape, re.split(r"\s+", unicodedata.normalize("NFC", text))))
        spans = [match.span(1) for match in re.finditer(f"(?=({pattern}))", self._text)]

        def holds(node: Node, start: int) -> bool:
            first = bisect_left(spans, (start, 0))
            return first < len(spans) and spans[first][1] <= self._ends[node]

        return [node for node, start in self._starts.items() if holds(node, start)]
