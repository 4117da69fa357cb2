"""Whether a list ended where it really ends. Pure."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from scraper_agent.extract.describe import describe_paging
from scraper_agent.plan import Paging
from scraper_agent.printable import counted
from scraper_agent.target.model import Target
from scraper_agent.verify.list_length import PagingSummary, Stop, Tally
from scraper_agent.verify.verdict import Finding

STOP_REASONS: dict[Stop, str] = {
    "limit": "that is what `pages` asks for",
    "end": "the page offers no way on",
    "total": "the stated total was reached",
    "loop": "the next page is one already read",
    "empty": "the next page has no records",
    "gone": "the next page is not there",
    "stalled": "the control for more brought nothing",
    "dropped_filter": "the next page drops the list's filter",
}


@dataclass(frozen=True)
class PagingCheck:
    """Checks that a list was read to its end, given the target and how the list ended in the last verified run."""

    target: Target
    before: PagingSummary | None

    def has_shrunk(self, tally: Tally) -> bool:
        """Whether the list is shorter than before, with no stated total to confirm it and no `max_drop` to allow it."""
        before = self.before
        if before is None or tally.is_confirmed or self.target.checks.max_drop is not None:
            return False
        return tally.pages < before.pages and tally.records < before.records

    def wants_more(self, tally: Tally) -> bool:
        return bool(tally.ahead) or tally.is_short or (self.has_shrunk(tally) and tally.ends_full)

    def check(self, tally: Tally, stop: Stop, *, promised: bool, redesigned: bool) -> Finding | None:
        """A finding if the list seems cut short.

        `promised` means that the next page that failed was expected to work.
        """
        if stop == "limit":
            return None
        doubt, fatal = self._doubt(tally, stop, promised, redesigned)
        if not doubt:
            return None
        binding = self.target.pages == "all" or (self.before is not None and tally.pages < self.before.pages)
        read = f"{counted(tally.records, 'record')} on {counted(tally.pages, 'page')}"
        return Finding(
            "incomplete", f"Paging stopped after {read}, as {STOP_REASONS[stop]}; {doubt}", fatal=fatal and binding
        )

    def _doubt(self, tally: Tally, stop: Stop, promised: bool, redesigned: bool) -> tuple[str, bool]:
        before = self.before
        if tally.is_short and tally.total is not None:
            if tally.rows >= tally.total:
                return f'the site says "{tally.wording}", but shows some of them twice', False
            was_right = before is not None and before.stated_total == before.records
            if tally.firm or was_right:
                return f'but the site says "{tally.wording}"', True
        if tally.is_confirmed and (tally.records > tally.page_size or not tally.ahead or stop == "total"):
            return "", False
        if tally.ahead > (stop == "empty") and stop != "dropped_filter":  # some pagers count one empty page too many
            return "but the last page read says that there are more", True
        usual = before is not None and before.stopped == stop and before.pages <= tally.pages
        if stop == "gone" and promised and tally.ends_full and not usual:
            return "but the last page read is full, and links to it", True
        if before is not None and self.has_shrunk(tally):
            lone = tally.pages == 1 and not tally.said_last and (redesigned or tally.records >= before.page_size)
            abrupt = tally.ends_full and stop not in ("end", before.stopped) and tally.records >= before.page_size
            if lone or abrupt:
                return f"but the last verified run read {before.records} on {before.pages} pages", True
        if tally.is_short:
            return f'the site says "{tally.wording}", which may count something else', False
        odd = stop == "dropped_filter" or (stop == "stalled" and promised and tally.pages == 1)
        odd |= stop == "empty" and promised and tally.ends_full
        return ("check that the list is whole" if odd and not usual else ""), False


def check_single_page(rows: int, last_count: int | None, offers_more: Callable[[], bool]) -> list[Finding]:
    """Warns when a list that is read as one page has shrunk because the site has begun to page it."""
    if not 0 < rows < (last_count or 0) or not offers_more():
        return []
    shown = f"The page shows {counted(rows, 'record')} where the last run read {last_count}, and offers more"
    return [Finding("incomplete", f"{shown}. Set `pages: all` to read them.", fatal=False)]


def outdated_paging(page: int, known: Sequence[Paging]) -> Finding:
    """The finding for a plan whose paging rules no longer lead from this page to the next."""
    old = " or ".join(map(describe_paging, known))
    return Finding(
        "incomplete", f"Page {page} of the list " + (f"does not go on if we {old}" if old else "was its last")
    )
