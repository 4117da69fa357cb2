"""Reading a page over plain HTTP, without a browser, once that is proven to give the same records."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace

from loguru import logger

from scraper_agent.crawl.replay import Replay, WantsScreenshot, never
from scraper_agent.crawl.working_plan import WorkingPlan
from scraper_agent.extract.result import value_nodes
from scraper_agent.fetch.errors import Blocked, FetchError, Gone, Transient
from scraper_agent.fetch.http_proof.assets import AssetLoader
from scraper_agent.fetch.http_proof.blockers import needs_browser, scripts_read_attributes, scripts_read_inputs
from scraper_agent.fetch.http_proof.render_fingerprint import PageAssets, render_fingerprints
from scraper_agent.fetch.http_proof.trust import HttpTrust, proof_settings
from scraper_agent.page.redaction import scrub
from scraper_agent.trial import Trial

PAGING_BY_ADDRESS = ("link", "cursor", "parameter")


@dataclass(frozen=True)
class _HttpReading:
    """A page that was fetched over plain HTTP, with its styles, scripts and render fingerprints."""

    trial: Trial
    assets: PageAssets
    fingerprints: set[int]


@dataclass(frozen=True)
class HttpFastPath:
    """Chooses between plain HTTP and the browser for each replay, and keeps the proof up to date."""

    working_plan: WorkingPlan
    assets: AssetLoader

    async def replay(self, replay: Replay, wants_screenshot: WantsScreenshot, *, last_try: bool) -> Trial:
        """Like `replay.run`, but over plain HTTP where that is proven.

        The last of several tries always uses the browser, because a site may refuse only plain HTTP clients.
        """
        trusts = [layout.http_trust for layout in self.working_plan.replayed(replay.task.url)]
        if last_try or not self._applies(replay):
            return await replay.run(wants_screenshot)
        tried_http, by_http = any(http_trust.is_proven for http_trust in trusts), None
        if tried_http:
            try:
                by_http = await self._fetch(replay, wants_screenshot)
            except (Blocked, Gone) as error:
                if error.kind == "robots" or (error.kind == "not_found" and any(s.hits for s in trusts)):
                    raise
            http_trust = self._trust_for(by_http.trial) if by_http else None
            if by_http and http_trust and _is_clean(by_http.trial) and http_trust.covers(by_http.fingerprints):
                http_trust.hits += 1
                return by_http.trial
            logger.debug("The page has changed or fails a check, so the browser reads it")
        trial = await replay.run(wants_screenshot)
        if trial.accepted and (http_trust := self._trust_for(trial)) is not None:
            http_trust.misses += tried_http
            if by_http is not None:
                _compare(replay, http_trust, trial, by_http)
            elif not tried_http:
                await self.compare_with_http(replay, trial)
        return trial

    async def compare_with_http(self, replay: Replay, trial: Trial) -> None:
        """Fetches a page that the browser has just verified over plain HTTP, and records whether the two agree."""
        http_trust = self._trust_for(trial)
        if http_trust is None or not http_trust.is_open or not self._applies(replay):
            return
        whole = replace(replay.request, conditions=None)
        try:
            _compare(replay, http_trust, trial, await self._fetch(replace(replay, request=whole), never))
        except Transient:
            http_trust.misses += 1
        except FetchError:
            http_trust.contradict(None)

    def _applies(self, replay: Replay) -> bool:
        target = replay.task.target
        return (
            target.fetch == "auto"
            and not (target.login or replay.fetcher.target.steps or target.browser or replay.request.prepare)
            and not (replay.request.linked and "#" in replay.request.address)  # only a script can follow a hash route
            and all(step.purpose in ("consent", "dismiss") for step in replay.plan.steps)
            and all(rule.kind in PAGING_BY_ADDRESS for rule in self.working_plan.paging)
        )

    def _trust_for(self, trial: Trial) -> HttpTrust | None:
        layout = self.working_plan.layout_for(trial) if trial.best else None
        return layout.http_trust if layout else None

    async def _fetch(self, replay: Replay, wants_screenshot: WantsScreenshot) -> _HttpReading | None:
        """Replays the plan over plain HTTP. None if the page's styles and scripts cannot be fetched."""
        request = replace(replay.request, transport="http")
        plan = replay.plan.model_copy(update={"steps": ()}) if replay.plan.steps else replay.plan
        trial = await replace(replay, request=request, plan=plan, wants_second_opinion=False).run(wants_screenshot)
        assert trial.snapshot is not None
        with suppress(FetchError):
            assets = await self.assets.load(trial.snapshot)
            target = replay.task.target
            url = scrub(trial.snapshot.url, target.secrets)
            return _HttpReading(trial, assets, render_fingerprints(trial.snapshot, assets, proof_settings(target), url))
        return None


def _is_clean(trial: Trial) -> bool:
    """Whether the trial is accepted with no warning, other than that the page says its list is empty."""
    return trial.accepted and all(finding.kind == "no_records" for finding in trial.verdict.findings)


def _compare(replay: Replay, http_trust: HttpTrust, by_browser: Trial, by_http: _HttpReading | None) -> None:
    if by_http is None or not _http_matches_browser(replay, by_browser, by_http):
        http_trust.contradict(by_http.fingerprints if by_http else None)
    elif by_http.trial.accepted:
        http_trust.confirm(by_http.fingerprints)


def _http_matches_browser(replay: Replay, by_browser: Trial, by_http: _HttpReading) -> bool:
    """Whether both gave the same records and pager, and nothing on the page could make them differ unnoticed later."""
    target, carries_cookies = replay.task.target, replay.fetcher.carries_cookies
    if needs_browser(target, by_browser.page, by_http.trial.page, by_http.assets, carries_cookies=carries_cookies):
        return False
    scripts = by_http.assets.scripts
    if scripts_read_attributes(value_nodes(by_browser.page, by_browser.reading.extraction), scripts):
        return False
    if scripts and scripts_read_inputs(value_nodes(by_http.trial.page, by_http.trial.reading.extraction), scripts):
        return False
    paged = target.pages != 1 and target.shape.many
    return _what_was_read(by_browser, paged, target.next_selector) == _what_was_read(
        by_http.trial, paged, target.next_selector
    )


def _what_was_read(trial: Trial, paged: bool, next_selector: str | None) -> object:
    assert trial.best is not None and trial.snapshot is not None
    read = [trial.snapshot.url.partition("#")[0], trial.best.template, trial.best.extraction.records]
    read.append([row.markdown for row in trial.best.extraction.rows])
    if not paged:
        return read
    from scraper_agent.crawl.pagers.detect import detect_pager

    pager_info = detect_pager(trial.snapshot, trial.best.extraction.rows, selector=next_selector)
    return read, replace(
        pager_info, next_pages=[replace(next_page, control=None) for next_page in pager_info.next_pages]
    )
