"""Following each record's link, and reading the rest of its fields there."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import replace

from scraper_agent.crawl.checkpoint import Checkpoint, CrawledRow
from scraper_agent.crawl.escalation import Escalation
from scraper_agent.crawl.missing_pages import DeadLinks, is_blank, withdrawal_reason
from scraper_agent.crawl.page_scraper import PageScraper
from scraper_agent.crawl.prefetch import outcome_of, prefetched
from scraper_agent.extract.result import Extraction
from scraper_agent.fetch.urls import resolved
from scraper_agent.target.model import Target
from scraper_agent.target.parts import pick_fields
from scraper_agent.target.shape import Record
from scraper_agent.trial import Trial
from scraper_agent.verify.checks.examples import unmatched
from scraper_agent.verify.checks.redirects import is_about


class DetailCrawler:
    """Scrapes the detail page of each record in the checkpoint."""

    def __init__(
        self, target: Target, scraper: PageScraper, checkpoint: Checkpoint, keep: Callable[[int, Trial], None]
    ) -> None:
        """`keep` is called with each verified page, and the index of its record in the checkpoint."""
        assert target.detail is not None
        self._target, self._scraper, self._checkpoint, self._keep = target, scraper, checkpoint, keep
        self._link = next(field for field in target.shape.fields if field.name == target.detail.link)
        self._fields = scraper.target.shape.fields
        self._has_required_field = any(field.required for field in self._fields)
        self._blank: Trial | None = None
        self._linked: set[int] = set()
        """Hashes of the addresses that the records link to."""

    async def crawl(self, first: Trial) -> None:
        """Adds one entry to the checkpoint's details for each record. `first` is the list's first page."""
        scraper, checkpoint = self._scraper, self._checkpoint
        if scraper.working_plan.plan is None:
            await self._learn(first)
        links = sum(self._address(entry) is not None for entry in checkpoint.entries())
        self._linked = {hash(_without_fragment(url)) for entry in checkpoint.entries() if (url := self._address(entry))}
        dead = DeadLinks(self._target.checks, scraper.stats, links, checkpoint.position.dead_details)
        rest = ((entry.record, self._address(entry)) for entry in checkpoint.entries(len(checkpoint.details)))
        pages = prefetched(scraper, ((pair, pair[1]) for pair in rest), self._target.politeness.concurrency)
        async with aclosing(pages):
            async for (record, url), replaying in pages:
                entry = (
                    await self._entry(record, url, replaying, dead)
                    if url
                    else self._without_details("", "it has no link")
                )
                checkpoint.details.append(entry)
                checkpoint.position.dead_details = dead.count
        if self._blank is not None and not any(entry.record for entry in checkpoint.detail_entries()):
            message = f"None of the {links} detail pages has any of: {', '.join(f.name for f in self._fields)}."
            raise Escalation("no_correction", message, self._blank.url, [self._blank])

    async def _entry(
        self, record: Record, url: str, replaying: asyncio.Task[Trial] | None, dead: DeadLinks
    ) -> CrawledRow:
        replayed = await outcome_of(replaying)
        why, trials = withdrawal_reason(replayed, redirects=True), [replayed] if replayed else []
        why = why or self._why_other_record(record, url, replayed)
        if why is None and not self._has_required_field and await is_blank(self._scraper, replayed):
            self._blank = replayed
            return CrawledRow({}, url, "")
        if why is None:
            try:
                trial = await self._scraper.scrape(url, replaying)
            except Escalation as escalation:
                if escalation.kind != "gone":
                    raise
                why, trials = escalation.message, escalation.trials
            else:
                self._keep(len(self._checkpoint.details), trial)
                return CrawledRow(trial.reading.extraction.records[0], url, "")
        dead.note(url, why, trials)
        return self._without_details(url, why)

    def _why_other_record(self, record: Record, url: str, trial: Trial | None) -> str | None:
        """A reason if the link redirects to another record's page, or else None.

        A shop may redirect a withdrawn item to its successor, whose details are not this record's.
        """
        snapshot = trial.snapshot if trial else None
        if (
            snapshot is None
            or _without_fragment(snapshot.url) == _without_fragment(url)
            or hash(_without_fragment(snapshot.url)) not in self._linked
        ):
            return None
        if is_about(record, snapshot):  # the same item is listed twice
            return None
        return f"{url} now leads to {snapshot.url}, which is another record's page"

    def _without_details(self, url: str, why: str) -> CrawledRow:
        """The entry for a detail page that cannot be read. It rejects the record if a detail field is required."""
        return CrawledRow(
            {},
            url,
            "",
            reasons=[f"Its detail page cannot be read: {why}"] if self._has_required_field and url else None,
        )

    def _address(self, entry: CrawledRow) -> str | None:
        link = self._link.of(entry.record)
        return resolved(entry.url, link) if isinstance(link, str) and link and entry.reasons is None else None

    async def _learn(self, first: Trial) -> None:
        """Learns the detail plan on the detail page of an example's record, where the example's values are."""
        taught = [(example, pick_fields(self._fields, example)) for example in self._target.examples]
        for example, part in sorted(taught, key=lambda pair: -len(pair[1])):
            if part and (url := self._address_of(example, first)):
                target = self._scraper.target.model_copy(update={"examples": [part]})
                await replace(self._scraper, target=target).scrape(url)
                return

    def _address_of(self, example: Record, first: Trial) -> str | None:
        """The detail link of the row on the first page that matches the example."""
        listed = [field for field in self._target.shape.fields if field not in self._fields]
        for row in first.reading.extraction.rows if pick_fields(listed, example) else ():
            if not unmatched(first.page, listed, [example], Extraction([row])):
                return self._address(CrawledRow(row.record, first.page.url, ""))
        return None


def _without_fragment(url: str) -> str:
    return url.partition("#")[0]
