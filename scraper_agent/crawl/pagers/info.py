"""The terms in which a page's pager, or a JSON reply's, is described."""

from __future__ import annotations

from dataclasses import dataclass, field

from scraper_agent.page.node import Node
from scraper_agent.plan import Paging


@dataclass(frozen=True)
class Way:
    """Something that may lead to more of the list. It has an address to open, or is done in a tab."""

    rule: Paging
    address: str | None = None
    control: Node | None = None
    sure: bool = False
    """Whether the page plainly offers it as the next page, so that what it leads to is worth a repair."""
    guess: bool = False
    """Whether the page gives no sign of it."""


@dataclass(frozen=True)
class Total:
    """A figure that the page gives as the length of its list."""

    count: int
    wording: str
    firm: bool
    """False when it may count something else."""


@dataclass
class Outlook:
    ways: list[Way] = field(default_factory=list)
    """The likeliest first."""
    totals: list[Total] = field(default_factory=list)
    """The likeliest first."""
    number: int | None = None
    """Which page this says it is."""
    ahead: int = 0
    """How many more pages it promises."""
    last: bool = False
    """Whether it says that there are no more, as by a disabled Next."""
    partial: bool = False
    """Whether this very page has rows that are not drawn yet."""
