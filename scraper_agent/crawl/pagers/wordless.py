"""Which of the controls with no words leads to the next page, going by its look, its address and its place."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import islice

from scraper_agent.crawl.pagers.addresses import page_number, same_list, step_between
from scraper_agent.crawl.pagers.arrows import Arrow, arrow_of, is_mirrored
from scraper_agent.crawl.pagers.elements import destination_of, is_disabled
from scraper_agent.crawl.pagers.statements import stated_page
from scraper_agent.crawl.pagers.surroundings import Surroundings
from scraper_agent.page.node import Node
from scraper_agent.page.routes import unfolded

COUNTER = re.compile(r"(?<![\d.,:/])\d{1,6}(?: ?[/|–-] ?| [^\W\d]{1,8} | )\d{1,6}(?![.,:/]?\d)")
"""Two figures that count pages or rows, in any language: "2 / 9", "Strana 2 z 9", "1 2 3"."""
LONGEST_PAGER_TEXT = 80


@dataclass(frozen=True)
class ForwardArrow:
    """A control with no words that may lead to the next page."""

    node: Node
    name: str
    """Its glyph. An icon goes by the glyph that it stands for."""
    is_double: bool
    is_sure: bool
    """Whether it stands in a pager, or its address counts on by one."""


def forward_arrows(around: Surroundings, controls: list[Node]) -> tuple[list[ForwardArrow], bool]:
    """The arrows among the controls that may lead one page on, and whether another jumps further ahead."""
    arrows = {node: arrow for node in controls if (arrow := arrow_of(node)) and _stays_on_site(around, node)}
    rows: dict[Node, dict[Node, Arrow]] = {}
    for node, arrow in arrows.items():
        rows.setdefault(_row_of(around, node), {})[node] = arrow
    found, jumps = [], False
    for holder, members in rows.items():
        row = _Row(around, holder, dict(sorted(members.items(), key=lambda member: member[0].index)))
        found += row.nearest()
        jumps |= row.is_pager and any(map(row.jumps, row.forward))
    return found, jumps


class _Row:
    """The wordless controls that stand together, in the order of the page."""

    def __init__(self, around: Surroundings, holder: Node, arrows: dict[Node, Arrow]) -> None:
        self.around, self.holder, self.arrows = around, holder, arrows
        self.here = unfolded(around.snapshot.url)
        self.links = {node: link for node in arrows if (link := destination_of(around, node))}
        self.steps = {node: step_between(self.here, link) for node, link in self.links.items()}
        is_small = len(holder.text) <= LONGEST_PAGER_TEXT and not around.holds_rows(holder)
        self.counter = COUNTER.search(holder.text if is_small else holder.own_text)
        self.is_pager = self.counter is not None or around.in_pager(next(iter(arrows)))
        self.forward = [node for node in arrows if self._points_forward(node)] or self._by_place()

    def nearest(self) -> list[ForwardArrow]:
        """The forward arrow that goes least far: `»` counts only if there is no `›` beside it, even a disabled one.

        After it comes an arrow that points back but counts on, as on blogs where older posts lie to the left.
        """
        kept = [node for node in self.forward if self.arrows[node].reach != "end" and not self.jumps(node)]
        kept = [node for node in kept if self.arrows[node].reach == "single"] or kept
        least = min((step for node in kept if (step := self.steps.get(node)) and step > 0), default=None)
        kept = [node for node in kept if least is None or (self.steps.get(node) or 0) <= least]
        turned = [node for node in self.arrows if self.steps.get(node) == 1 and node not in self.forward]
        turned = [node for node in turned if self.arrows[node].side and self.arrows[node].reach != "end"]
        return [self._offer(node) for node in (*kept[:1], *turned[:1]) if self._is_plausible(node)]

    def jumps(self, node: Node) -> bool:
        """Whether the control's address is known to skip pages."""
        step = self.steps.get(node)
        if step is None or step <= 1 or step in (self.around.count, self.around.count - 1):
            return False
        stated = stated_page(self.around)
        return step == stated[1] - stated[0] if stated else page_number(self.links[node]) is not None

    def _points_forward(self, node: Node) -> bool:
        side = self.arrows[node].side
        if side is None:
            return False
        rtl = next((p.attrs["dir"].lower() for p in (node, *node.ancestors()) if "dir" in p.attrs), "") == "rtl"
        if not rtl or is_mirrored(node.text):
            return side == "right"
        # Some right-to-left sites turn their icons round with a style, so only the order of a pair tells.
        sides = [arrow.side for arrow in self.arrows.values() if arrow.side]
        return side == (sides[-1] if len(set(sides)) > 1 else "left")

    def _by_place(self) -> list[Node]:
        """For icons with no name: those of a pager whose address counts up, or else those on its forward side."""
        icons = [node for node, arrow in self.arrows.items() if arrow.side is None]
        if not self.is_pager or len(icons) < len(self.arrows):
            return []
        if any(self.steps.values()):
            return [node for node in icons if (self.steps.get(node) or 0) > 0]
        figures = [part for part in self.holder.walk() if not part.hidden and re.search(r"\d", part.own_text)]
        after = [node for node in icons if figures and node.index > figures[-1].index]
        if 0 < len(after) < len(icons):
            return after
        if not self.around.in_pager(icons[0]):
            return []  # a toolbar may also show a count
        if len(icons) == 4 or (len(icons) == 2 and (is_disabled(icons[0]) or self._is_past_first_page())):
            return icons[len(icons) // 2 :]
        return after if len(icons) <= 2 else []  # on a first page: next, then last

    def _is_past_first_page(self) -> bool:
        first = re.search(r"\d+", self.counter[0]) if self.counter else None
        return first is not None and int(first[0]) > 1

    def _is_plausible(self, node: Node) -> bool:
        """A glyph is enough. Icons also open menus and other sections, so one needs a further sign."""
        if self.is_pager or _is_glyph(node):
            return True
        has_partner = len({arrow.side for arrow in self.arrows.values() if arrow.side}) > 1
        link = self.links.get(node)
        return has_partner or (link is not None and (self.steps[node] == 1 or same_list(self.here, link)))

    def _offer(self, node: Node) -> ForwardArrow:
        is_double = self.arrows[node].reach == "double"
        name = node.text if _is_glyph(node) else "‹" if node not in self.forward else "»" if is_double else "›"
        is_known = self.arrows[node].side is not None or self.steps.get(node) is not None
        return ForwardArrow(node, name, is_double, is_known and (self.is_pager or self.steps.get(node) == 1))


def _is_glyph(node: Node) -> bool:
    return any(char.isprintable() and not char.isalpha() and char not in "_ " for char in node.text)


def _row_of(around: Surroundings, node: Node) -> Node:
    """The largest element around a control that holds little text and no records, or else its parent."""
    row = node
    for above in islice(node.ancestors(), 4):
        if around.holds_rows(above) or len(above.text) > LONGEST_PAGER_TEXT or above.tag == "body":
            return above if row is node else row
        row = above
    return row


def _stays_on_site(around: Surroundings, node: Node) -> bool:
    link = destination_of(around, node)
    return link is None or _is_glyph(node) or link.split("/")[2:3] == around.snapshot.url.split("/")[2:3]
