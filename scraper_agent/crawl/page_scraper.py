"""One page, from replay to a trusted reading: triage first, then healing as far as the target allows."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Literal

from scraper_agent.crawl.escalation import Escalation, fails_checks_only, from_trials, from_trouble, observed
from scraper_agent.crawl.fast_path import Pictured, Shortcut
from scraper_agent.crawl.last_run import Precedent
from scraper_agent.crawl.replay import Replay
from scraper_agent.crawl.working_plan import Draft, Variant
from scraper_agent.deliver.stats import Ledger
from scraper_agent.fetch.errors import Blocked, Gone, Trouble
from scraper_agent.fetch.fetcher import Site
from scraper_agent.fetch.http_proof.assets import Assets
from scraper_agent.heal.healer import Healer
from scraper_agent.heal.task import Quest
from scraper_agent.trial import Trial
from scraper_agent.verify.checks.redirects import fell_back, has_moved
from scraper_agent.verify.verdict import Finding


def _never(_: Trial) -> bool:
    return False


@dataclass
class Reader:
    site: Site
    healer: Healer
    draft: Draft
    precedent: Precedent
    ledger: Ledger
    announce: Callable[[Literal["healing"], str], None]
    learning: bool
    assets: Assets
    trials: list[Trial] = field(default_factory=list)
    """Those of the page being read."""
    _excused: bool = False
    records_moves: bool = True
    """False for pages that the target does not name, whose addresses a plan does not keep."""

    async def read(self, url: str, replaying: Awaitable[Trial] | None = None, pictured: Pictured = _never) -> Trial:
        """A trusted reading, its plan taken into the draft. Raises Escalation or Transient."""
        self.trials = []
        try:
            if self.draft.plan is None:
                trial = await self._learn(url)
            else:
                self.trials = [trial := await self._replay_in_turn(url, replaying, pictured)]
                if trial.trusted:
                    return self._settled(trial)
                trial = await self._repair(trial)
            await Shortcut(self.draft, self.assets).prove(self._replay(url), trial)
            return trial
        except (Blocked, Gone) as trouble:
            raise from_trouble(trouble, url, self.trials, self.site.picture_of(trouble)) from None
        finally:
            self.ledger.count(self.trials)

    async def replay(self, url: str, pictured: Pictured = _never, *, lean: bool = True) -> Trial:
        """Trial 0, under the draft as it is now. It changes nothing, so pages can be replayed ahead of their turn."""
        replay, attempts = self._replay(url), self.precedent.target.retry.attempts
        replay = replace(replay, site=self.site.lean()) if lean else replay
        quest, tries, shortcut = replay.quest, count(1), Shortcut(self.draft, self.assets)

        def needs_picture(trial: Trial) -> bool:
            if trial.trusted:
                trial.verdict.findings += filter(
                    None, [self.precedent.other_tab(quest, trial), self._move(quest, trial)]
                )
            return not trial.trusted or pictured(trial)

        return await self.site.persist(
            lambda: shortcut.replay(replay, needs_picture, last_try=1 < next(tries) == attempts)
        )

    def _replay(self, url: str) -> Replay:
        plan = self.draft.plan
        assert plan is not None
        return Replay(self.site, self._quest(url), plan, self.draft.profiles)

    async def _replay_in_turn(self, url: str, replaying: Awaitable[Trial] | None, pictured: Pictured) -> Trial:
        try:
            trial = await (replaying or self.replay(url, pictured))
        except Trouble as trouble:
            if isinstance(trouble, Gone) and url in self.draft.moved:
                del self.draft.moved[url]
            elif not await self._excuse(url, trouble):
                raise
            return await self.replay(url, pictured)
        if not trial.trusted and trial.plan != self.draft.plan:  # it was read ahead of a repair
            trial = await self.replay(url, pictured)
        if not trial.trusted and url in self.draft.moved:
            return await self._ask_again(url, pictured) or trial
        return trial

    async def _ask_again(self, url: str, pictured: Pictured) -> Trial | None:
        """The target's own address may lead somewhere else by now."""
        recorded = self.draft.moved.pop(url)
        with suppress(Gone):
            return await self.replay(url, pictured)
        self.draft.moved[url] = recorded
        return None

    async def _excuse(self, url: str, trouble: Trouble) -> bool:
        """A side request that never works must not hide a redesign for ever: not if the data is there without it."""
        if trouble.request is None or trouble.snapshot is None or self._excused:
            return False
        best = (await asyncio.to_thread(self._quest(url).search, trouble.snapshot)).best
        self._excused = best is not None and best.trusted and bool(best.extraction.rows)
        return self._excused

    async def _learn(self, url: str) -> Trial:
        quest = self._quest(url)
        self.trials = [first := await self.healer.at(self.site).first_look(quest)]
        return self._adopted(first if first.trusted else await self._heal(quest, None), None)

    async def _repair(self, failed: Trial) -> Trial:
        heal, url = self.precedent.target.heal, failed.url
        if any(finding.kind == "no_records" for finding in failed.verdict.warnings) and fails_checks_only(failed):
            raise from_trials(self.precedent.target, self.trials, learning=False)  # honestly empty: nothing to repair
        if heal == "off" and not self.learning:
            message = f"The plan fails on {url}, and `heal` is off. {observed(failed)}"
            raise Escalation("heal_off", message, url, self.trials)
        variant = self.draft.variant_of(failed.candidates[0].template)
        trial = self._adopted(await self._heal(self._quest(url, variant), variant), variant)
        if heal == "approve" and not self.learning and self.draft.changed:
            message = f"A verified repair of {url} waits for `scrape approve`. {observed(failed)}"
            raise Escalation("approval", message, url, self.trials, trial)
        return trial

    async def _heal(self, quest: Quest, variant: Variant | None) -> Trial:
        limit, started = quest.target.limits.seconds, time.monotonic()
        try:
            async with asyncio.timeout(limit - self.healer.account.seconds):
                if trusted := await self.healer.at(self.site).heal(quest, self.trials, self._begun):
                    return trusted
        except TimeoutError:
            self.trials[-1].verdict.findings.append(Finding("no_records", "The time for repair ran out"))
            if not any(trial.plausible for trial in self.trials[1:]):
                message = f"Repairing {quest.url} used up limits.seconds ({limit:g} s). {observed(self.trials[0])}"
                raise Escalation("budget", message, quest.url, self.trials) from None
        finally:
            self.healer.account.seconds += time.monotonic() - started
        escalation = from_trials(quest.target, self.trials, learning=quest.template is None)
        if escalation.kind in ("trial_cap", "no_correction") and (spent := self.healer.account.exhausted):
            escalation.kind, escalation.message = "budget", f"The model used up {spent}. {escalation.message}"
        if escalation.proposal is not None:
            self._adopted(escalation.proposal, variant, wherever=True)
        raise escalation

    def _begun(self, trial: Trial) -> None:
        assert trial.reflection is not None
        for earlier in self.trials:
            self.ledger.censor.study(earlier.snapshot)
        reflection = trial.reflection
        self.announce("healing", f"(trial {trial.number}) {reflection.cause} {reflection.correction}")

    def _adopted(self, trial: Trial, variant: Variant | None, *, wherever: bool = False) -> Trial:
        """`wherever` is for a person's approval, which also covers a redirect that we would not follow unasked."""
        assert trial.snapshot is not None
        self.draft.adopt(trial, variant)
        if self._may_record(trial) or (wherever and fell_back(trial.url, trial.snapshot) and self._is_public(trial)):
            self.draft.moved[trial.url] = trial.snapshot.url
        return trial

    def _settled(self, trial: Trial) -> Trial:
        """Once one page has been healed or learned, the others' new addresses need no trials of their own."""
        if self._may_record(trial) and trial.snapshot is not None:
            if self.learning or self.precedent.target.heal == "auto":
                self.draft.moved[trial.url] = trial.snapshot.url
            else:
                self.ledger.warn(f"{trial.url} has moved for good to {trial.snapshot.url}. Update the target.")
        return trial

    def _move(self, quest: Quest, trial: Trial) -> Finding | None:
        mending = quest.target.heal == "auto" and quest.target.limits.trials and not self.draft.changed
        if not mending or not self._may_record(trial) or trial.snapshot is None:
            return None
        return Finding("discontinuity", f"{quest.address} redirects permanently to {trial.snapshot.url}")

    def _may_record(self, trial: Trial) -> bool:
        address = self.draft.moved.get(trial.url, trial.url)
        moved = self.records_moves and trial.snapshot is not None and has_moved(address, trial.snapshot)
        return moved and self._is_public(trial)

    def _is_public(self, trial: Trial) -> bool:
        """A plan is stored as it is, so it can hold no address with a secret in it."""
        addresses = [trial.url, trial.snapshot.url if trial.snapshot else ""]
        return all(self.ledger.censor.text(address) == address for address in addresses)

    def _quest(self, url: str, variant: Variant | None = None) -> Quest:
        variant = variant or next(iter(self.draft.variants), None)
        quest = self.precedent.quest(url, self.draft.moved.get(url, url), variant, self.draft.steps)
        return replace(quest, excuse_requests=self._excused)
