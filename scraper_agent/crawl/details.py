"""Following each record's link, and reading the rest of its fields there."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import aclosing
from dataclasses import replace
from itertools import groupby
from urllib.parse import unquote

from scraper_agent.crawl.checkpoint import Checkpoint, CrawledRow
from scraper_agent.crawl.escalation import Escalation
from scraper_agent.crawl.held_pages import HeldPages
from scraper_agent.crawl.missing_pages import DeadLinks, is_blank, withdrawal_reason
from scraper_agent.crawl.overlap import digest
from scraper_agent.crawl.page_scraper import PageScraper
from scraper_agent.crawl.prefetch import outcome_of, prefetched
from scraper_agent.crawl.readings import PageVisit, Readings
from scraper_agent.crawl.sampler import Sampler
from scraper_agent.extract.result import Extraction
from scraper_agent.fetch.urls import resolved
from scraper_agent.page.routes import with_fragment_of, without_anchor
from scraper_agent.target.model import Target
from scraper_agent.target.parts import pick_fields
from scraper_agent.target.shape import Record
from scraper_agent.trial import Trial
from scraper_agent.verify.checks.anchors import check_own_section
from scraper_agent.verify.checks.examples import unmatched
from scraper_agent.verify.checks.redirects import is_about
from scraper_agent.verify.verdict import Verdict


class DetailCrawler:
    """Scrapes the detail page of each record in the checkpoint."""

    def __init__(
        self,
        target: Target,
        scraper: PageScraper,
        checkpoint: Checkpoint,
        readings: Readings,
        sampler: Sampler,
        on_page: Callable[[Trial], None],
        held: HeldPages,
    ) -> None:
        """`on_page` is called with each verified page."""
        assert target.detail is not None
        self._target, self._scraper, self._checkpoint, self._on_page = target, scraper, checkpoint, on_page
        self._held, self._readings, self._sampler = held, readings, sampler
        self._is_stored = target.detail.refresh == "changed"
        self._link = next(field for field in target.shape.fields if field.name == target.detail.link)
        self._fields = scraper.target.shape.fields
        self._has_required_field = any(field.required for field in self._fields)
        self._blank: Trial | None = None
        self._linked: set[int] = set()
        """Hashes of the addresses that the records link to."""
        self._shared: set[str] = set()
        """The pages that records link to with different fragments. There, any fragment may be a route."""
        self._places: set[str] = set()
        """The links to those pages, with their fragments."""

    async def crawl(self, first: Trial, revisit: Callable[[str], Awaitable[object]]) -> None:
        """Adds one entry to the checkpoint's details for each record. `first` is the page that has the examples.

        `revisit` opens one of the target's addresses again, so that its steps set the cookies for its detail pages.
        """
        scraper, checkpoint = self._scraper, self._checkpoint
        self._find_shared_pages(first)
        if scraper.working_plan.plan is None:
            if self._target.has_step_variables:
                await revisit(first.url)
            await self._learn(first)
        links = sum(self._address(entry) is not None for entry in checkpoint.entries())
        self._linked = {hash(url) for entry in checkpoint.entries() if (url := self._address(entry))}
        dead = DeadLinks(self._target.checks, scraper.stats, links, checkpoint.position.dead_details)
        self._readings.expect(filter(None, map(self._visit, checkpoint.entries(len(checkpoint.details)))))
        rest, by_address = checkpoint.entries(len(checkpoint.details)), self._target.has_step_variables
        for address, rows in groupby(rest, lambda row: row.address if by_address else None):
            if address:
                await revisit(address)
            await self._read_all(rows, dead)
        if self._blank is not None and not any(entry.record for entry in checkpoint.detail_entries()):
            message = f"None of the {links} detail pages has any of: {', '.join(f.name for f in self._fields)}."
            raise Escalation("no_correction", message, self._blank.url, [self._blank])

    async def _read_all(self, rows: Iterable[CrawledRow], dead: DeadLinks) -> None:
        checkpoint, pairs = self._checkpoint, ((row, self._visit(row)) for row in rows)
        pages = prefetched(
            self._scraper,
            ((pair, pair[1]) for pair in pairs),
            lambda visit: self._scraper.replay(visit.url, conditions=visit.conditions),
            self._target.politeness.concurrency,
        )
        async with aclosing(pages):
            async for (row, visit), replaying in pages:
                if visit is None:
                    entry = self._without_details("", "it has no link")
                elif (reading := await self._readings.unchanged(visit, replaying)) is not None:
                    entry = reading.rows[0]
                    self._sampler.add_carried_detail(len(checkpoint.details), reading)
                else:
                    entry = CrawledRow({}, visit.url, "", is_held=True)
                    with self._held.guard(visit.url, "detail pages", dead.links):
                        entry = await self._entry(row, visit, replaying, dead)
                checkpoint.details.append(entry)
                checkpoint.position.dead_details = dead.count
                checkpoint.save_if_due()

    def _visit(self, row: CrawledRow) -> PageVisit | None:
        if not (url := self._address(row)):
            return None
        # The steps for each value of `for_each` may set other cookies.
        context, stamp = row.address if self._target.has_step_variables else "", digest([row.record, row.markdown])
        return self._readings.visit(url, f"{stamp:x}", is_stored=self._is_stored, context=f"detail {context}")

    async def _entry(
        self, row: CrawledRow, visit: PageVisit, replaying: asyncio.Task[Trial] | None, dead: DeadLinks
    ) -> CrawledRow:
        url, replayed = visit.url, await outcome_of(replaying)
        why, trials = withdrawal_reason(replayed, redirects=True), [replayed] if replayed else []
        why = why or self._why_other_record(row.record, url, replayed)
        if why is None and replayed and not self._has_required_field and await is_blank(self._scraper, replayed):
            self._blank, entry = replayed, CrawledRow({}, url, row.taken_at)
            self._readings.keep(visit, replayed, [entry])
            return entry
        if why is None:
            try:
                trial = await self._scraper.scrape(url, replaying)
            except Escalation as escalation:
                if escalation.kind != "gone":
                    raise
                why, trials = escalation.message, escalation.trials
            else:
                self._check_section(url, trial)
                self._on_page(trial)
                self._sampler.add_detail(len(self._checkpoint.details), trial)
                read = trial.reading.extraction.rows[0]
                entry = CrawledRow(read.record, url, row.taken_at, markdown=read.markdown)
                self._readings.keep(visit, trial, [entry])
                return entry
        dead.note(url, why, trials)
        return self._without_details(url, why)

    def _why_other_record(self, record: Record, url: str, trial: Trial | None) -> str | None:
        """A reason if the link redirects to another record's page, or else None.

        A shop may redirect a withdrawn item to its successor, whose details are not this record's.
        """
        snapshot = trial.snapshot if trial else None
        if snapshot is None or (landed := self._page_at(snapshot.url)) == url or hash(landed) not in self._linked:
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
        link = self._link_of(entry)
        return link and self._page_at(link)

    def _link_of(self, entry: CrawledRow) -> str | None:
        link = self._link.of(entry.record)
        if not isinstance(link, str) or not link or entry.reasons is not None:
            return None
        return (address := resolved(entry.url, link)) and with_fragment_of(address, link)

    def _page_at(self, link: str) -> str:
        """The link without its fragment, unless that says which record to show."""
        return link if link.partition("#")[0] in self._shared else without_anchor(link)

    def _find_shared_pages(self, first: Trial) -> None:
        fragments = {first.page.url.partition("#")[0]: ""}
        links = [link for entry in self._checkpoint.entries() if (link := self._link_of(entry)) and "#" in link]
        for page, _, fragment in (link.partition("#") for link in links):
            if fragments.setdefault(page, fragment) != fragment:
                self._shared.add(page)
        self._places = {unquote(link) for link in links if link.partition("#")[0] in self._shared}

    def _check_section(self, url: str, trial: Trial) -> None:
        """Raises Escalation if the values belong to another record on the same page."""
        if findings := check_own_section(url, self._places, trial.page, trial.reading.extraction):
            message = f"{findings[0].observation}. Read that page as a list, in a target of its own."
            raise Escalation("no_correction", message, url, [replace(trial, verdict=Verdict(findings))])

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
