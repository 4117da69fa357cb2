"""What a list's pages say about its length, and how much was really read."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel, ConfigDict

Stop = Literal[
    "limit",  # `pages` were read
    "end",  # the page offers no next page
    "total",  # the stated total was reached, and the next page is outside the list
    "loop",  # the next page has already been read
    "empty",  # it leads to a page with no records
    "gone",  # it leads to no page
    "stalled",  # the control was pressed, and nothing came
    "dropped_filter",  # it leads to a wider list than the one asked for
]


@dataclass(frozen=True)
class StatedTotal:
    """A number that the page gives as the length of its list."""

    count: int
    wording: str
    firm: bool
    """False when it may count something else."""


@dataclass
class StatedLength:
    """What one page says about the length of its list."""

    totals: list[StatedTotal] = field(default_factory=list)
    """The likeliest first."""
    number: int | None = None
    """Which page this says it is."""
    ahead: int = 0
    """How many more pages it promises."""
    last: bool = False
    """Whether it says that there are no more, as by a disabled Next."""


@dataclass
class Tally:
    """The running count of one list's pages and records, and the total that the site states."""

    pages: int = 0
    records: int = 0
    """The records read, without repeats by `key`."""
    rows: int = 0
    """The rows read, including repeats."""
    page_size: int = 0
    """The number of rows on the first page."""
    last_size: int = 0
    """The number of new rows on the latest page."""
    number: int | None = None
    """The latest page's number, if it states one."""
    ahead: int = 0
    """How many more pages the latest page says there are."""
    said_last: bool = False
    total: int | None = None
    """The lowest total that any page stated, because rows that are added while we read may be missed."""
    wording: str = ""
    """The page's text for `total`."""
    firm: bool = False
    """False if `total` may count something else."""
    figures: list[int] = field(default_factory=list)
    """Every total that the latest page stated, likeliest first."""
    shrank: bool = False
    """Whether the total fell while we read, so that rows moved up to pages already read."""
    echoes: bool = False
    """Whether the stated number turned out to count only the visible rows, as in "Showing 20 results"."""
    first: int | None = None
    """The identity of the list's first row."""
    last: list[int] = field(default_factory=list)
    """The identities of the rows that were visible last."""

    def update(self, stated: StatedLength, identities: list[int]) -> None:
        """Records the visible rows, and what their page says about the list."""
        earlier, in_sight = self.figures, len(identities)
        if earlier[:1] == [len(self.last)] and identities != self.last and not self.echoes:
            self.echoes, self.total, self.firm = True, None, False
        totals = [total for total in stated.totals if not (self.echoes and total.count == in_sight)]
        self.number, self.ahead, self.said_last = stated.number, stated.ahead, stated.last
        self.figures, self.last = [total.count for total in totals], identities
        if not totals or (best := totals[0]).firm < self.firm:
            return
        self.shrank |= self.firm and bool(earlier) and in_sight < best.count < earlier[0]
        if self.total is None or best.firm > self.firm or in_sight < best.count < self.total:
            self.total, self.wording, self.firm = best.count, best.wording, best.firm

    @property
    def is_confirmed(self) -> bool:
        """Whether a stated total confirms the number of records read. A number that is only the page size does not."""
        if self.records <= self.page_size:
            return self.figures[:1] == [self.records]
        return self.records in self.figures or (self.total is not None and self.page_size < self.total <= self.records)

    @property
    def is_short(self) -> bool:
        return self.total is not None and self.records < self.total and not self.is_confirmed

    @property
    def ends_full(self) -> bool:
        """Whether the last page is full. That is suspicious, because a list seldom ends exactly where a page does."""
        return self.last_size >= self.page_size

    def widens(self, stated: StatedLength) -> bool:
        """Whether a page that comes after the stated total was reached states a much larger total."""
        if not self.firm or self.total is None or self.records < self.total or not stated.totals:
            return False
        return stated.totals[0].count > max(self.total + 2, 1.1 * self.total) and self.total not in (
            total.count for total in stated.totals
        )


class PagingSummary(BaseModel):
    """How far a paged list was read."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    url: str
    pages: int
    records: int
    """The number of records read, including rejected ones."""
    page_size: int
    """The number of records on the first page."""
    stopped: Stop
    stated_total: int | None = None
    """How many records the site said there are."""
