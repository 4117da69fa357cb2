"""An element as Markdown: CommonMark, with GitHub's tables. It has the words of `Node.text`, and their structure."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from scraper_agent.extract.markdown_text import (
    LINE_BREAK,
    InlineRun,
    escaped_text,
    fence_for,
    joined,
    link_to,
    paragraphs,
)
from scraper_agent.extract.values.links import image_address, read_link
from scraper_agent.extract.values.text import Unreadable
from scraper_agent.page.markup import BLOCKS
from scraper_agent.page.node import NON_CONTENT_TAGS, Node, squeeze
from scraper_agent.page.regions import HEADINGS
from scraper_agent.page.urls import link_in

MAX_DEPTH = 60
"""Elements that lie deeper in the text give only their words."""
LINK_SCHEMES = ("http:", "https:", "mailto:", "tel:", "ftp:")
BOLD, ITALIC, CODE = ("b", "strong"), ("i", "em"), ("code", "kbd", "samp", "tt")


def markdown_of(node: Node, base_url: str, omitted: Collection[Node] = ()) -> str:
    return "\n\n".join(_Converter(node, base_url, omitted).blocks([node]))


@dataclass(frozen=True)
class _Converter:
    root: Node
    base_url: str
    omitted: Collection[Node]

    def blocks(self, parts: Iterable[Node | str]) -> list[str]:
        found: list[str] = []
        for is_block, run in groupby(parts, self._is_block):
            if is_block:
                found += (block for part in run if isinstance(part, Node) for block in self._block(part) if block)
            else:
                found += paragraphs(joined(self._runs(run)))
        return found

    def _content(self, node: Node) -> list[Node | str]:
        if node.depth - self.root.depth >= MAX_DEPTH:
            return [node.render(omit=self.omitted.__contains__)]
        shown = (part if isinstance(part, str) or self._is_shown(part) else " " * part.block for part in node.content)
        return list(shown)

    def _children(self, node: Node) -> list[Node]:
        return [part for part in self._content(node) if isinstance(part, Node)]

    def _is_shown(self, node: Node) -> bool:
        is_unseen = node.hidden > self.root.hidden or node.struck > self.root.struck
        return not (is_unseen or node.tag in NON_CONTENT_TAGS or node in self.omitted)

    def _is_block(self, part: Node | str) -> bool:
        """It goes by tags and not by styles, so that the browser and plain HTTP give the same Markdown."""
        if isinstance(part, str) or (part.tag == "a" and "href" in part.attrs):
            return False
        return any(node.tag in BLOCKS and node.tag != "button" for node in part.walk())

    def _block(self, node: Node) -> list[str]:
        if node.tag in HEADINGS:
            title = re.sub(r"(?<!\S)#+$", r"\\\g<0>", self._line(node))
            return [f"{'#' * int(node.tag[1])} {title}"] if title else []
        if node.tag == "pre":
            code = node.render("\n", self.omitted.__contains__).strip("\n").rstrip()
            return [f"{fence_for(code, 3)}\n{code}\n{fence_for(code, 3)}"] if code else []
        if node.tag == "hr":
            return ["***"]
        if node.tag in ("ul", "ol"):
            return [self._list(node)]
        if node.tag == "table" and (table := self._table(node)):
            return table
        inner = self.blocks(self._content(node))
        return [_indented("\n\n".join(inner), "> ", "> ")] if node.tag == "blockquote" and inner else inner

    def _list(self, node: Node) -> str:
        items: list[list[str]] = []
        for part in self._content(node):
            if blocks := self.blocks([part]):
                is_nested = isinstance(part, Node) and part.tag in ("ul", "ol") and items
                items[-1].extend(blocks) if is_nested else items.append(blocks)
        start, lines = node.attrs.get("start", ""), []
        for number, blocks in enumerate(items, int(start) if re.fullmatch("[0-9]{1,6}", start) else 1):
            marker = f"{number}. " if node.tag == "ol" else "- "
            text = blocks[0] + "".join(("\n" if one.startswith(("- ", "1. ")) else "\n\n") + one for one in blocks[1:])
            lines.append(_indented(text, marker, " " * len(marker)))
        return "\n".join(lines)

    def _table(self, node: Node) -> list[str]:
        """Nothing for a table that lays out a page, or whose cells Markdown cannot hold."""
        if any(part.tag in ("table", "pre", "ul", "ol", *HEADINGS) for part in node.walk() if part is not node):
            return []
        children = self._children(node)
        rows = [row for part in children for row in ([part] if part.tag == "tr" else self._children(part))]
        cells = [cells for row in rows if row.tag == "tr" and (cells := list(self._cells(row)))]
        if (width := max(map(len, cells), default=0)) < 2:
            return []
        cells[:1] = [cells[0] + [""] * (width - len(cells[0])), ["---"] * width]
        captions = self.blocks(part for part in children if part.tag == "caption")
        return [*captions, "\n".join(f"| {' | '.join(row)} |" for row in cells)]

    def _cells(self, row: Node) -> Iterator[str]:
        for cell in self._children(row):
            span = cell.attrs.get("colspan", "")
            yield self._line(cell).replace("|", r"\|")
            yield from [""] * (int(span) - 1 if re.fullmatch("[0-9]{1,2}", span) else 0)

    def _line(self, node: Node, inside: str = "") -> str:
        return squeeze(joined(self._runs(self._content(node), inside)).replace(LINE_BREAK, " "))

    def _runs(self, parts: Iterable[Node | str], inside: str = "") -> Iterator[InlineRun]:
        """`inside` has `*` within emphasis and `[` within a link, as neither is nested."""
        for part in parts:
            if isinstance(part, str):
                yield InlineRun("text", part.replace(LINE_BREAK, ""))
            elif part.tag == "br":
                yield InlineRun("text", LINE_BREAK)
            elif part.tag == "img":
                if address := self._address(part, image_address(part.attrs)):
                    yield InlineRun("link", "!" + link_to(address, escaped_text(squeeze(part.attrs.get("alt", "")))))
            elif (run := self._marked(part, inside)) is not None:
                text = part.render(omit=self.omitted.__contains__)
                before, after = (" " * (part.block or edge.isspace()) for edge in (text[:1], text[-1:]))
                yield from (InlineRun("text", before), run, InlineRun("text", after))
            else:
                gap = InlineRun("text", " " * part.block)
                yield from (gap, *self._runs(self._content(part), inside), gap)

    def _marked(self, node: Node, inside: str) -> InlineRun | None:
        if node.tag in CODE and not any(part.tag == "a" for part in node.walk()):
            return InlineRun("code", squeeze(node.render(omit=self.omitted.__contains__)))
        if node.tag in (*BOLD, *ITALIC) and "*" not in inside:
            text = joined(self._runs(self._content(node), inside + "*")).strip()
            return InlineRun("**" if node.tag in BOLD else "*", text)
        if node.tag == "a" and "[" not in inside and (address := self._address(node, node.attrs.get("href"))):
            label = self._line(node, inside + "[")
            is_permalink = "#" in address and label in ("¶", "#", "§")
            return InlineRun("link", link_to(address, label) if label and not is_permalink else "")
        return None

    def _address(self, node: Node, written: str | None) -> str | None:
        try:
            address = read_link(link_in(node, written or ""), self.base_url)
        except Unreadable:
            return None
        return address if address.startswith(LINK_SCHEMES) else None


def _indented(text: str, first: str, others: str) -> str:
    head, *rest = text.split("\n")
    return "\n".join([first + head, *(others + line if line else others.rstrip() for line in rest)])
