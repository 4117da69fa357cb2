"""Reading and verifying a page that plain HTTP has brought. It is pure, so another process can do it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from scraper_agent.crawl.page_notes import PageNotes, notes_on
from scraper_agent.extract.result import Source
from scraper_agent.fetch.download import Download
from scraper_agent.fetch.errors import FetchError
from scraper_agent.fetch.http_proof.code import digest
from scraper_agent.fetch.http_proof.fingerprints import Fingerprints
from scraper_agent.fetch.http_proof.markup import page_fingerprints
from scraper_agent.page.excerpt import Focus
from scraper_agent.plan import Plan
from scraper_agent.target.shape import Record
from scraper_agent.trial import Trial
from scraper_agent.verify.checks.page import template_fingerprint
from scraper_agent.verify.focus import focus_of, is_enough
from scraper_agent.verify.gate import verify_arrival, verify_templates
from scraper_agent.verify.profile.model import EvidenceProfile, HttpRecipe, Profile
from scraper_agent.verify.profile.skeleton import new_markup
from scraper_agent.verify.task import PageTask


class CheckedPage(NamedTuple):
    """All that a run needs of a healthy page, without its snapshot."""

    url: str
    taken_at: str
    position: int
    """Which of the reader's templates read it."""
    records: list[Record]
    markdown: list[dict[str, Any]]
    sources: list[dict[str, list[Source]]]
    """Empty unless they were asked for."""
    seen: EvidenceProfile | None
    notes: PageNotes
    fingerprints: Fingerprints | None


@dataclass(frozen=True, eq=False)
class PlainReader:
    """A plan's templates for plain pages, each with its profile and its recipe."""

    plan: Plan
    profiles: Sequence[Profile | None]
    recipes: Sequence[HttpRecipe]
    settings: str | None
    """Those under which the proof holds. None under `fetch: http`, which needs no proof."""

    def read(self, task: PageTask, download: Download, *, whole: bool) -> Trial:
        """Trial 0, with no second opinion. Unless `whole`, a healthy page may be only an excerpt. Raises FetchError."""
        if not whole and self._focus is not None:
            with suppress(FetchError):
                trial = self._read(task, download, self._focus)
                if trial.page.page.focus is None:
                    return trial
                if self.is_healthy(trial) and is_enough(trial.page, trial.reading.template, trial.reading.extraction):
                    return trial
        return self._read(task, download, None)

    def is_healthy(self, trial: Trial) -> bool:
        """Whether neither the browser nor a search need look at it, if the proof covers it."""
        reading, profile = trial.reading, self.profiles[self.position_of(trial)]
        if not is_clean(trial) or (trial.page.is_shell and not reading.extraction.rows):
            return False
        if self.settings is not None:
            return True
        return (
            profile is not None
            and not trial.verdict.findings
            and not new_markup(trial.page, reading.extraction, profile)
        )

    def position_of(self, trial: Trial) -> int:
        return next(place for place, one in enumerate(self.plan.templates) if one is trial.reading.template)

    def fingerprints(self, trial: Trial) -> Fingerprints:
        """They still lack the linked code."""
        place = self.position_of(trial)
        return page_fingerprints(trial.page, trial.reading.extraction, self.recipes[place], self._terms[place])

    def check(self, task: PageTask, download: Download, last: PageNotes, with_sources: bool) -> CheckedPage | None:
        """None unless the page is healthy and has records. Raises FetchError."""
        trial = self.read(task, download, whole=False)
        reading, snapshot, rows = trial.reading, trial.page, trial.reading.extraction.rows
        if not (rows and self.is_healthy(trial)) or verify_arrival(task, reading, snapshot, repair_moves=True):
            return None
        return CheckedPage(
            snapshot.url,
            snapshot.taken_at.isoformat(),
            self.position_of(trial),
            reading.extraction.records,
            [row.markdown for row in rows],
            [row.sources for row in rows] if with_sources else [],
            reading.seen,
            notes_on(task.target, trial, last),
            None if self.settings is None else self.fingerprints(trial),
        )

    def _read(self, task: PageTask, download: Download, focus: Focus | None) -> Trial:
        snapshot, recipe = download.snapshot(focus), self.recipes[0]
        if recipe.is_drawn:
            snapshot = replace(snapshot, is_shell=True, headline_source=recipe.headline)
        found = verify_templates(task, self.plan.templates, self.profiles, snapshot, None)
        return Trial(0, task.url, verdict=found[0].verdict, plan=self.plan, candidates=found, snapshot=snapshot)

    @cached_property
    def _focus(self) -> Focus | None:
        return None if self.recipes[0].is_drawn else focus_of(self.plan.templates, self.profiles)

    @cached_property
    def _terms(self) -> list[int]:
        return [digest(self.settings, template_fingerprint(template)) for template in self.plan.templates]


def is_clean(trial: Trial) -> bool:
    """Whether the trial is accepted with no warning, other than that the page says its list is empty."""
    return trial.accepted and all(finding.kind == "no_records" for finding in trial.verdict.findings)
