"""The types that describe the pager of a page or of a JSON reply."""

from __future__ import annotations

from dataclasses import dataclass, field

from scraper_agent.page.node import Node
from scraper_agent.plan import Paging
from scraper_agent.verify.list_length import StatedLength


@dataclass(frozen=True)
class NextPage:
    """A possible next page. It is reached by opening `address` or, if that is None, by a click or a scroll."""

    rule: Paging
    address: str | None = None
    control: Node | None = None
    sure: bool = False
    """Whether the page clearly offers it as the next page, so that the page it leads to is worth repairing."""
    guess: bool = False
    """Whether the page gives no sign of it."""


@dataclass(kw_only=True)
class PagerInfo(StatedLength):
    """What one page says about the rest of its list."""

    next_pages: list[NextPage] = field(default_factory=list)
    """The likeliest first."""
    partial: bool = False
    """Whether this page has more rows that are not rendered yet."""
