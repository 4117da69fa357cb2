"""What a crawl needs from the healer. `heal.healer.PlanHealer` provides it.

A crawl cannot import `heal`. It is given a function that makes the healer, and calls it only when a page needs one.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from scraper_agent.plan import Paging
from scraper_agent.trial import Trial

if TYPE_CHECKING:
    from scraper_agent.crawl.page_scraper import PageScraper


class Healer(Protocol):
    """Learns and repairs plans. Whatever it finds goes into the scraper's working plan."""

    async def heal_page(self, scraper: PageScraper, url: str, trials: list[Trial]) -> Trial:
        """An accepted trial for a page. Raises Escalation or FetchError.

        `trials` holds the failed replay, or nothing if there is no plan yet. Each new trial is added to it.
        """

    def heal_paging(self, scraper: PageScraper, rule: Paging, number: int, last: Trial, following: Trial) -> None:
        """Adopts a new paging rule, which has just led from page `number` to the next. Raises Escalation."""

    def confirm(self) -> None:
        """Called once the whole run has verified."""
