"""Reading a page with no browser where that is proven to give the browser's records, and proving it."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from loguru import logger

from scraper_agent.crawl.replay import Replay
from scraper_agent.crawl.working_plan import Draft
from scraper_agent.fetch.errors import Blocked, Gone, Transient, Trouble
from scraper_agent.fetch.http_proof.assets import Assets, is_bystander
from scraper_agent.fetch.http_proof.render_fingerprint import Dressing, marks_of
from scraper_agent.fetch.http_proof.trust import Standing
from scraper_agent.fetch.urls import host_of, same_site
from scraper_agent.page.node import Node
from scraper_agent.page.redaction import scrub, sensitive_nodes
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.target.model import Target
from scraper_agent.trial import Trial

SETS_COOKIE = re.compile(r"\.cookie\s*=[^=]|cookieStore")
BY_ADDRESS = ("link", "cursor", "parameter")

Pictured = Callable[[Trial], bool]


@dataclass(frozen=True)
class _Plain:
    """A page as plain HTTP gave it."""

    trial: Trial
    dressing: Dressing
    marks: set[int]


@dataclass(frozen=True)
class Shortcut:
    draft: Draft
    assets: Assets

    async def replay(self, replay: Replay, pictured: Pictured, *, last_try: bool) -> Trial:
        """As `replay.run`. The last of several tries is the browser's: a site may turn only plain clients away."""
        standings = [variant.standing for variant in self.draft.variants]
        if last_try or not self._applies(replay):
            return await replay.run(pictured)
        tried, plain = any(standing.is_proven for standing in standings), None
        if tried:
            try:
                plain = await self._fetch(replay, pictured)
            except (Blocked, Gone) as trouble:
                if trouble.kind == "robots" or (trouble.kind == "not_found" and any(s.hits for s in standings)):
                    raise
            standing = self._standing(plain.trial) if plain else None
            if plain and standing and _is_clean(plain.trial) and standing.covers(plain.marks):
                standing.hits += 1
                return plain.trial
            logger.debug("The page has changed or fails a check, so the browser reads it")
        trial = await replay.run(pictured)
        if trial.trusted and (standing := self._standing(trial)) is not None:
            standing.misses += tried
            if plain is not None:
                _compare(replay, standing, trial, plain)
            elif not tried:
                await self.prove(replay, trial)
        return trial

    async def prove(self, replay: Replay, trial: Trial) -> None:
        """Fetches a page that the browser has just verified, to see whether later ones need a browser at all."""
        standing = self._standing(trial)
        if standing is None or not standing.is_open or not self._applies(replay):
            return
        try:
            _compare(replay, standing, trial, await self._fetch(replay, lambda _: False))
        except Transient:
            standing.misses += 1
        except Trouble:
            standing.contradict(None)

    def _applies(self, replay: Replay) -> bool:
        target = replay.quest.target
        return (
            target.fetch == "auto"
            and not (target.login or replay.site.target.steps or target.browser)
            and all(step.purpose in ("consent", "dismiss") for step in replay.plan.steps)
            and all(way.kind in BY_ADDRESS for way in self.draft.paging)
        )

    def _standing(self, trial: Trial) -> Standing | None:
        variant = self.draft.variant_of(trial.best.template) if trial.best else None
        return variant.standing if variant else None

    async def _fetch(self, replay: Replay, pictured: Pictured) -> _Plain | None:
        """None when its styles and scripts cannot be had."""
        plan = replay.plan.model_copy(update={"steps": ()}) if replay.plan.steps else replay.plan
        trial = await replace(replay, site=replay.site.plain(), plan=plan, second_opinion=False).run(pictured)
        assert trial.snapshot is not None
        with suppress(Trouble):
            dressing = await self.assets.dressing(trial.snapshot)
            target = replay.quest.target
            url = scrub(trial.snapshot.url, target.secrets)
            return _Plain(trial, dressing, marks_of(trial.snapshot, dressing, _terms(target), url))
        return None


def _is_clean(trial: Trial) -> bool:
    """Even a warning is worth a look in the browser, but for the one that a list is honestly empty."""
    return trial.trusted and all(finding.kind == "no_records" for finding in trial.verdict.findings)


def _compare(replay: Replay, standing: Standing, seen: Trial, plain: _Plain | None) -> None:
    if plain is None or not _are_alike(replay, seen, plain):
        standing.contradict(plain.marks if plain else None)
    elif plain.trial.trusted:
        standing.confirm(plain.marks)


def _are_alike(replay: Replay, seen: Trial, plain: _Plain) -> bool:
    """The same records and pager today, and nothing unwatched that could part them tomorrow."""
    assert seen.snapshot is not None and plain.trial.snapshot is not None
    redact = replay.quest.target.redact
    if _has_other_documents(seen.snapshot) or _is_private_unmarked(seen.snapshot, plain.trial.snapshot, redact):
        return False
    unwatched = seen.snapshot.requested - plain.dressing.addresses
    if any(not is_bystander(url, seen.snapshot.url) for url in unwatched):
        return False  # a request that agrees with the markup today may overrule it tomorrow
    if replay.site.carries_cookies and any(map(SETS_COOKIE.search, plain.dressing.scripts)):
        return False
    paged = replay.quest.target.pages != 1 and replay.quest.target.shape.many
    return _gist(seen, paged) == _gist(plain.trial, paged)


def _has_other_documents(snapshot: Snapshot) -> bool:
    """Whether the page was loaded by an earlier one's script, or has a frame of its own site, which may write to it."""
    frames = (node.url for node in snapshot.page.nodes[1:] if node.url and node.url != snapshot.url)
    return any(hop.status == 0 for hop in snapshot.telemetry.redirects) or any(
        url.startswith("http") and same_site(host_of(url), host_of(snapshot.url)) for url in frames
    )


def _is_private_unmarked(seen: Snapshot, plain: Snapshot, redact: Sequence[str]) -> bool:
    """Whether the markup holds text that `redact` covers only once a script has run. The plain page is stored too."""
    private = _texts_in(sensitive_nodes(seen, redact)) - _texts_in(sensitive_nodes(plain, redact))
    return bool(private) and not private.isdisjoint(_texts_in([plain.page.root]))


def _texts_in(nodes: Sequence[Node]) -> set[str]:
    return {part.own_text for node in nodes for part in node.walk()} - {""}


def _gist(trial: Trial, paged: bool) -> object:
    assert trial.best is not None and trial.snapshot is not None
    read = [trial.snapshot.url.partition("#")[0], trial.best.template, trial.best.extraction.records]
    if not paged:
        return read
    from scraper_agent.crawl.pagers.detect import outlook_of

    outlook = outlook_of(trial.snapshot, trial.best.extraction.rows)
    return read, replace(outlook, ways=[replace(way, control=None) for way in outlook.ways])


def _terms(target: Target) -> str:
    """The settings under which a proof holds. It is stored, so no secret goes into it."""
    fields = [(field.name, field.kind, field.many) for field in target.shape.fields]
    cookies = [(name, "" if value in target.secrets else value) for name, value in target.cookies.items()]
    connection = (target.locale, target.timezone, target.viewport, bool(target.proxy), *target.headers, *cookies)
    return repr((fields, target.pages != 1, target.detail is not None, connection, target.redact))
