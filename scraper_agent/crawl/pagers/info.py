"""The terms in which a page's pager, or a JSON reply's, is described."""

from __future__ import annotations

from dataclasses import dataclass, field

from scraper_agent.page.node import Node
from scraper_agent.plan import Paging
from scraper_agent.verify.list_length import StatedLength


@dataclass(frozen=True)
class NextPage:
    """Something that may lead to more of the list. It has an address to open, or is done in a tab."""

    rule: Paging
    address: str | None = None
    control: Node | None = None
    sure: bool = False
    """Whether the page plainly offers it as the next page, so that what it leads to is worth a repair."""
    guess: bool = False
    """Whether the page gives no sign of it."""


@dataclass(kw_only=True)
class PagerInfo(StatedLength):
    """What one page says about the rest of its list."""

    next_pages: list[NextPage] = field(default_factory=list)
    """The likeliest first."""
    partial: bool = False
    """Whether this very page has rows that are not drawn yet."""
