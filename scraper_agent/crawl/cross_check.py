"""Reading by plain HTTP a page that the browser has verified, and learning from the two."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, replace

from loguru import logger

from scraper_agent.crawl.layout import Layout
from scraper_agent.crawl.pagers.detect import detect_pager
from scraper_agent.crawl.pagers.info import PagerInfo
from scraper_agent.crawl.plain_reader import PlainReader, is_clean
from scraper_agent.crawl.replay import Replay
from scraper_agent.extract.records import extract
from scraper_agent.extract.result import Extraction, replies_read
from scraper_agent.fetch.download import Download, NoData
from scraper_agent.fetch.errors import FetchError, Transient
from scraper_agent.fetch.http_proof.assets import AssetLoader
from scraper_agent.fetch.http_proof.blockers import needs_browser
from scraper_agent.fetch.http_proof.code import inline_script
from scraper_agent.fetch.http_proof.fingerprints import Fingerprints
from scraper_agent.fetch.http_proof.markup import data_boxes, names_in
from scraper_agent.fetch.http_proof.recipe import (
    containers_of,
    data_requests,
    learn_requests,
    loaded_code,
)
from scraper_agent.fetch.http_proof.trust import proof_settings, today
from scraper_agent.fetch.urls import host_of
from scraper_agent.induce.json_template import headline_path, json_template
from scraper_agent.induce.profile_builder import build_profile
from scraper_agent.page.markup import is_code
from scraper_agent.page.regions import headline_text
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import Plan, Template
from scraper_agent.redactor import Redactor
from scraper_agent.trial import Trial
from scraper_agent.verify.profile.model import HttpRecipe, Profile


@dataclass
class CrossCheck:
    """One page of one layout, read both ways."""

    replay: Replay
    layout: Layout
    shown: Trial
    """The browser's accepted trial."""
    assets: AssetLoader
    redactor: Redactor
    download: Download | None = None
    """The page, with the data that the layout's recipe asks for, if plain HTTP has just brought it."""

    async def run(self) -> None:
        """Brings the layout's proof up to date."""
        trust, before = self.layout.http_trust, None
        try:
            if self.download is not None:
                _, before = await self._read(self.download, self.layout.plain or self.layout, trust.recipe)
            if self.shown.reading.extraction.rows or trust.is_proven:
                await self._learn()
        except Transient:
            trust.misses += 1
        except (FetchError, NoData) as error:
            logger.debug("Plain HTTP cannot read this page: {}", self.redactor.text(str(error)))
            trust.contradict(before)

    async def _learn(self) -> None:
        """Confirms the page, if need be with another template or other requests. Raises NoData or FetchError."""
        layout, trust, target, rendered = self.layout, self.layout.http_trust, self.replay.task.target, self.shown.page
        download = self.download or await self._fetch(HttpRecipe())
        replies = tuple(reply for reply in rendered.telemetry.json_replies if reply.url != rendered.url)
        page = replace(download, data=replies).snapshot()
        if needs_browser(target, rendered, page, self.replay.fetcher.script_cookies):
            raise NoData("a frame, a reload, a cookie or `redact` depends on its scripts")
        plain = layout.plain or layout
        template, extraction = await asyncio.to_thread(self._template, page)
        recipe, is_same = await self._recipe(download, page, template, extraction)
        if recipe.requests and not (is_same and self.download):
            download = await self._fetch(recipe)
        elif not recipe.requests:
            download = replace(download, data=())
        is_same = is_same and template == plain.template
        if template != plain.template:
            plain = layout if template == layout.template else Layout(template, None)
        trial, fingerprints = await self._read(download, plain, recipe)
        if not self._agrees(trial):
            raise NoData("it gives other records, or another pager")
        # What a style hides is in sight here, and may need a profile of its own.
        is_misjudged = is_clean(self.shown) and not is_clean(trial)
        if extraction.rows and (is_misjudged or not (plain is layout or plain.is_used)):
            page_read = (target, template, trial.page, trial.reading.extraction)
            profile = await asyncio.to_thread(build_profile, *page_read, None if plain is layout else plain.profile)
            plain = Layout(template, profile, new_profile=profile, pages=plain.pages)
            trial, fingerprints = await self._read(download, plain, recipe)
        if trial.accepted:
            if not is_same:
                trust.start_afresh()
            layout.plain, trust.recipe = None if plain is layout else plain, recipe
            trust.confirm(fingerprints, today(target))

    def _template(self, page: Snapshot) -> tuple[Template, Extraction]:
        """A template that gives the browser's records from the plain page and the browser's replies."""
        layout, target, shown = self.layout, self.replay.task.target, self.shown.reading.extraction
        known = (layout.plain or layout).template
        if (extraction := extract(target.shape, known, page)).records == shown.records:
            return known, extraction
        found = extract(target.shape, layout.template, page).rows
        is_drawn = not found or not shown.rows or found[0].sources.keys() != shown.rows[0].sources.keys()
        template = None
        if shown.rows and not target.redact and (layout.http_trust.recipe.is_drawn or self._shows_its_pager()):
            template = json_template(
                target.shape.fields, shown.records, page, layout.template, known, is_drawn=is_drawn
            )
        if template is None:
            raise NoData("neither its markup nor its JSON gives the browser's records")
        return template, extract(target.shape, template, page)

    async def _recipe(
        self, download: Download, page: Snapshot, template: Template, extraction: Extraction
    ) -> tuple[HttpRecipe, bool]:
        """The recipe from now on, and whether it asks for the same as before."""
        rendered, shown, old = self.shown.page, self.shown.reading.extraction, self.layout.http_trust.recipe
        code, read = loaded_code(rendered), replies_read(page, extraction)
        is_drawn = bool(read) or template != self.layout.template
        scripts = [inline_script(node.own_text) for node in page.page.select("script") if is_code(node)]
        scripts += await self.assets.scripts([sent.url for sent in code if sent.resource == "script"], page.url)
        needed = data_requests(rendered, shown, read, scripts, is_drawn=is_drawn)
        permissions = self.replay.fetcher.tabs.access.permissions
        requests, is_same = learn_requests(old.requests, needed, rendered, download.reply, permissions)
        hosts = {*old.asset_hosts, *(host_of(sent.url) for sent in code)} - {host_of(page.url)}
        recipe = old if is_drawn == old.is_drawn else HttpRecipe()
        if is_drawn and not old.is_drawn:
            names = tuple(sorted(names_in(data_boxes(rendered, shown))))
            recipe = HttpRecipe(is_drawn=True, containers=containers_of(rendered, shown, page), drawn_names=names)
        update = {"requests": requests, "asset_hosts": tuple(sorted(hosts)), "headline": self._headline(page, recipe)}
        recipe = recipe.model_copy(update=update)
        if self.redactor.value(recipe) != recipe or ((requests or is_drawn) and self.replay.task.target.redact):
            raise NoData("its request for data may have a secret or redacted text")
        return recipe, is_same

    def _headline(self, page: Snapshot, recipe: HttpRecipe) -> str | None:
        shown, known = headline_text(self.shown.page), recipe.headline
        if not recipe.is_drawn or known is None or headline_text(replace(page, headline_source=known)) == shown:
            return known
        return headline_path(page, shown)

    async def _fetch(self, recipe: HttpRecipe) -> Download:
        return await self.replay.fetcher.download_again(self.replay.request, recipe.requests)

    async def _read(self, download: Download, plain: Layout, recipe: HttpRecipe) -> tuple[Trial, Fingerprints]:
        task = self.replay.task
        profile = plain.profile if plain is not self.layout else self._own_profile
        reader = PlainReader(Plan(templates=(plain.template,)), [profile], [recipe], proof_settings(task.target))
        fingerprints = reader.fingerprints(trial := reader.read(task, download, whole=True))
        await self.assets.complete(fingerprints, trial.page.url, recipe.asset_hosts)
        return trial, fingerprints

    @property
    def _own_profile(self) -> Profile | None:
        pairs = zip(self.replay.plan.templates, self.replay.profiles, strict=True)
        return next((profile for template, profile in pairs if template == self.layout.template), self.layout.profile)

    def _agrees(self, trial: Trial) -> bool:
        def read(one: Trial) -> object:
            rows = one.reading.extraction.rows
            return one.page.url.partition("#")[0], [(row.record, row.markdown) for row in rows], self._pager(one)

        return read(trial) == read(self.shown)

    def _shows_its_pager(self) -> bool:
        """Only a page with a next one shows whether a script draws the pager too."""
        return (pager := self._pager(self.shown)) is None or bool(pager.next_pages)

    def _pager(self, trial: Trial) -> PagerInfo | None:
        target = self.replay.task.target
        if target.pages == 1 or not target.shape.many:
            return None
        pager = detect_pager(trial.page, trial.reading.extraction.rows, selector=target.next_selector)
        return replace(pager, next_pages=[replace(next_page, control=None) for next_page in pager.next_pages])
