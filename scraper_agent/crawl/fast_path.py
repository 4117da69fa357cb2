"""Reading a page over plain HTTP, without a browser, once that is proven to give the same records."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple

from loguru import logger

from scraper_agent.crawl.layout import Layout
from scraper_agent.crawl.plain_reader import CheckedPage, PlainReader
from scraper_agent.crawl.replay import Replay, WantsScreenshot
from scraper_agent.crawl.working_plan import WorkingPlan
from scraper_agent.fetch.download import Download, NoData
from scraper_agent.fetch.errors import Blocked, FetchError, Gone
from scraper_agent.fetch.fetcher import Fetcher
from scraper_agent.fetch.http_proof.assets import AssetLoader
from scraper_agent.fetch.http_proof.trust import HttpMisled, proof_settings, today
from scraper_agent.plan import Plan
from scraper_agent.redactor import Redactor
from scraper_agent.target.shape import Record
from scraper_agent.trial import Trial
from scraper_agent.verify.profile.model import DataRequest
from scraper_agent.verify.task import PageTask

PAGING_BY_ADDRESS = ("link", "cursor", "parameter")

Delegate = Callable[[PlainReader, PageTask, Download], Awaitable[CheckedPage | None]]
"""Has another process check a page. None if the page is not healthy, or that process is busy."""


class _Attempt(NamedTuple):
    """How far plain HTTP got with a page."""

    layouts: list[Layout]
    """Those that it was tried with."""
    requests: tuple[DataRequest, ...] = ()
    download: Download | None = None
    page: Trial | CheckedPage | None = None
    """Set if the page needs no browser."""
    sample: list[Record] | None = None
    """Set if the proof covers the page, but it is due for a comparison: the records that it gave."""

    def download_for(self, requests: tuple[DataRequest, ...]) -> Download | None:
        return self.download if requests == self.requests else None


class HttpFastPath:
    """Chooses between plain HTTP and the browser for each replay of one run, and keeps the proof up to date."""

    def __init__(self, fetcher: Fetcher, redactor: Redactor) -> None:
        self._assets, self._redactor = AssetLoader(fetcher.tabs.access), redactor
        self._browser_slots = asyncio.Semaphore(fetcher.target.politeness.concurrency)
        self._readers: dict[tuple[int, ...], PlainReader] = {}
        self._comparisons = 0

    async def replay(
        self,
        plan: WorkingPlan,
        replay: Replay,
        wants_screenshot: WantsScreenshot,
        *,
        last_try: bool,
        delegate: Delegate | None = None,
    ) -> Trial | CheckedPage:
        """Like `replay.run`, but over plain HTTP where that is proven. Only `delegate` gives a CheckedPage.

        The last of several tries always uses the browser, because a site may refuse only plain HTTP clients.
        """
        if replay.task.target.fetch == "http":
            return await self._without_browser(plan, replay, delegate)
        if last_try or not _applies(plan, replay):
            async with self._browser_slots:
                return await replay.run(wants_screenshot)
        attempt, comparisons = await self._attempt(plan, replay, delegate, None), self._comparisons
        if attempt.page is not None:
            return attempt.page
        async with self._browser_slots:
            if comparisons != self._comparisons:  # while it waited, another page may have shown what is new in this one
                attempt = await self._attempt(plan, replay, delegate, attempt)
            if attempt.page is not None:
                return attempt.page
            trial = await replay.run(wants_screenshot)
            attempt = await self._check_sample(plan, replay, attempt, trial)
            if trial.accepted:
                await self.compare(plan, replay, trial, attempt)
        return trial

    async def compare(self, plan: WorkingPlan, replay: Replay, trial: Trial, attempt: _Attempt | None = None) -> None:
        """Reads by plain HTTP a page that the browser has just verified, and records whether the two agree."""
        layout = plan.layout_for(trial) if trial.best else None
        if layout is None or not layout.http_trust.is_open or not _applies(plan, replay):
            return
        from scraper_agent.crawl.cross_check import CrossCheck  # most runs compare nothing

        async with layout.comparing:
            layout.http_trust.misses += bool(attempt and attempt.layouts)
            download = attempt.download_for(layout.http_trust.recipe.requests) if attempt else None
            await CrossCheck(replay, layout, trial, self._assets, self._redactor, download).run()
            self._comparisons += 1

    async def _check_sample(self, plan: WorkingPlan, replay: Replay, attempt: _Attempt, shown: Trial) -> _Attempt:
        """Raises HttpMisled if a covered page differs, and the run has relied on the proof.

        The site may have changed between the two requests, so the page is fetched once more first.
        """
        records = shown.reading.extraction.records
        if attempt.sample is None or attempt.sample == records:
            return attempt
        with suppress(FetchError, NoData):
            attempt = attempt._replace(download=await replay.fetcher.download_again(replay.request, attempt.requests))
            assert attempt.download is not None
            again = self._reader(plan, replay, attempt.layouts).read(replay.task, attempt.download, whole=True)
            if again.reading.extraction.records == records:
                return attempt
        if any(layout.http_trust.hits for layout in attempt.layouts):
            raise HttpMisled(f"{shown.url} shows other records in the browser than plain HTTP reads")
        return attempt

    async def _attempt(
        self, plan: WorkingPlan, replay: Replay, delegate: Delegate | None, earlier: _Attempt | None
    ) -> _Attempt:
        if not (layouts := _read_together(plan.replayed(replay.task.url))):
            return _Attempt(layouts)
        requests = layouts[0].http_trust.recipe.requests
        try:
            download = (earlier and earlier.download_for(requests)) or await replay.fetcher.download(
                replay.request, requests
            )
            return await self._read(plan, replay, _Attempt(layouts, requests, download), delegate)
        except (Blocked, Gone) as error:
            if error.kind == "robots" or (error.kind == "not_found" and any(one.http_trust.hits for one in layouts)):
                raise
        except NoData as error:
            logger.debug("The browser reads the page, as {}", self._redactor.text(str(error)))
        return _Attempt(layouts)

    async def _read(self, plan: WorkingPlan, replay: Replay, attempt: _Attempt, delegate: Delegate | None) -> _Attempt:
        """Reads the attempt's download."""
        layouts, download, task = attempt.layouts, attempt.download, replay.task
        assert download is not None
        reader, whole = self._reader(plan, replay, layouts), plan.needs_whole_pages(layouts)
        page: Trial | CheckedPage
        if delegate and not (whole or download.reply.redirects) and (checked := await delegate(reader, task, download)):
            page, records, fingerprints, layout = (
                checked,
                checked.records,
                checked.fingerprints,
                layouts[checked.position],
            )
        elif reader.is_healthy(page := replay.conclude(reader.read(task, download, whole=whole))):
            records, fingerprints, layout = (
                page.reading.extraction.records,
                reader.fingerprints(page) if reader.settings else None,
                layouts[reader.position_of(page)],
            )
        else:
            return attempt
        if fingerprints is not None:
            trust = layout.http_trust
            await self._assets.complete(fingerprints, download.reply.url, trust.recipe.asset_hosts)
            if trust.recipe.requests != attempt.requests or not trust.covers(fingerprints):
                return attempt
            if not trust.admit(fingerprints, today(task.target)):
                return attempt._replace(sample=records)
        if isinstance(page, CheckedPage):
            plan.count_checked(layout, page.seen)
        return attempt._replace(page=page)

    async def _without_browser(
        self, plan: WorkingPlan, replay: Replay, delegate: Delegate | None
    ) -> Trial | CheckedPage:
        """Under `fetch: http`. A page that has changed gets the second opinion that the browser's would."""
        layouts = plan.replayed(replay.task.url)
        if replay.task.target.login or replay.request.prepare or replay.plan.steps or plan.needs_whole_pages(layouts):
            return await replay.run()
        download = await replay.fetcher.download(replay.request)
        attempt = await self._read(plan, replay, _Attempt(layouts, (), download), delegate)
        return attempt.page or replay.conclude(await replay.verify(download.snapshot()))

    def _reader(self, plan: WorkingPlan, replay: Replay, layouts: list[Layout]) -> PlainReader:
        """It is made once, as it prepares much that holds for all pages."""
        target, is_proved = replay.task.target, replay.task.target.fetch == "auto"
        templates = tuple((one.plain or one).template for one in layouts)
        profiles = [one.plain.profile if one.plain else plan.profile_for(one, replay.task.url) for one in layouts]
        recipes = [one.http_trust.recipe for one in layouts]
        key = tuple(map(id, (*templates, *profiles, *recipes)))  # the reader keeps them alive
        if key not in self._readers:
            settings = proof_settings(target) if is_proved else None
            self._readers[key] = PlainReader(Plan(templates=templates), profiles, recipes, settings)
        return self._readers[key]


def _applies(plan: WorkingPlan, replay: Replay) -> bool:
    target = replay.task.target
    return (
        target.fetch == "auto"
        and plan.trusts_http
        and not (target.login or replay.fetcher.target.steps or target.browser or replay.request.prepare)
        and not (replay.request.linked and "#" in replay.request.address)  # only a script can follow a hash route
        and all(step.purpose in ("consent", "dismiss") for step in replay.plan.steps)
        and all(rule.kind in PAGING_BY_ADDRESS for rule in plan.paging)
    )


def _read_together(layouts: list[Layout]) -> list[Layout]:
    """The proven layouts that one plain page is tried with. One that needs more than the page is tried alone."""
    proven = [layout for layout in layouts if layout.http_trust.is_proven]
    simple = [one for one in proven if not (one.http_trust.recipe.requests or one.http_trust.recipe.is_drawn)]
    return simple if simple[:1] == proven[:1] else proven[:1]
