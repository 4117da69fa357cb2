"""A job's runs on saved snapshots: the product's own learning, review and repair, with no browser and no store.

A page that is given as HTML starts from the path for plain HTTP, as a real run does. If the proof does not cover it,
the same HTML stands for what the browser shows.
"""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from scraper_agent.crawl.plain_reader import PlainReader
from scraper_agent.fetch.connection import VIEWPORT
from scraper_agent.fetch.download import Download, Reply
from scraper_agent.fetch.errors import FetchError
from scraper_agent.fetch.http_proof.fingerprints import Fingerprints
from scraper_agent.fetch.http_proof.trust import HttpTrust
from scraper_agent.induce.profile_builder import build_profile
from scraper_agent.induce.search import learn, repair, second_opinion
from scraper_agent.page.markup import parse_html
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import Plan, Template
from scraper_agent.target.load import target_from
from scraper_agent.trial import Trial
from scraper_agent.verify.candidate import Candidate, Search
from scraper_agent.verify.checks.redirects import page_subject
from scraper_agent.verify.checks.totals import RunTotals
from scraper_agent.verify.gate import verify_replay, verify_search
from scraper_agent.verify.profile.model import HttpRecipe, Profile
from scraper_agent.verify.task import PageSubject, PageTask, TabHints


@dataclass
class Outcome:
    status: str
    """`learned`, `ok`, `healed` or `escalated`."""
    records: list[dict[str, Any]] = field(default_factory=list)
    replay: Candidate | None = None
    search: Search | None = None
    seconds: float = 0.0
    """Processor time of the search."""

    def why(self) -> str:
        best = self.search.best if self.search else None
        reasons = [finding.observation for one in (self.replay, best) if one for finding in one.verdict.findings]
        return "; ".join(
            [
                *reasons,
                *map(str, best.doubts if best else self.replay.doubts if self.replay else []),
                *(self.search.notes if self.search else []),
            ]
        )


class Job:
    def __init__(self, target: dict[str, Any]) -> None:
        self.target = target_from(target)
        self.template: Template | None = None
        self.profile: Profile | None = None
        self._subject: PageSubject | None = None
        self._trust = HttpTrust()

    def run(self, page: Snapshot | str) -> Outcome:
        if not isinstance(page, str):
            return self._run(page)
        if self.template and (plain := self.read_plain(page)) and self._trust.covers(plain[1]):
            return self._publish(plain[0].page, plain[0].reading, Outcome("ok", replay=plain[0].reading))
        outcome = self._run(Snapshot(self.target.urls[0], parse_html(page), styled=False))
        if outcome.status == "healed":
            self._trust = HttpTrust()
        if outcome.records and (plain := self.read_plain(page)):
            self._trust.confirm(plain[1], date.today())
        return outcome

    def read_plain(self, page: str, *, whole: bool = True) -> tuple[Trial, Fingerprints] | None:
        """None unless the page is healthy."""
        url, headers = self.target.urls[0], {"content-type": "text/html; charset=utf-8"}
        download = Download(Reply(url, 200, headers, page.encode(errors="replace"), True, None), VIEWPORT, False)
        reader = PlainReader(Plan(templates=(self.template,)), [self.profile], [HttpRecipe()], "")
        with suppress(FetchError):
            if reader.is_healthy(trial := reader.read(self._task(url), download, whole=whole)):
                return trial, reader.fingerprints(trial)
        return None

    def _task(self, url: str) -> PageTask:
        hints = TabHints(records=tuple(self.profile.records if self.profile else ()))
        return PageTask(self.target, url, url, self.template, self.profile, hints=hints, subject=self._subject)

    def _run(self, snapshot: Snapshot) -> Outcome:
        task = self._task(snapshot.url)
        replay = verify_replay(task, self.template, self.profile, snapshot, second_opinion) if self.template else None
        if replay and replay.accepted:
            return self._publish(snapshot, replay, Outcome("ok", replay=replay))
        if replay and replay.verdict.fails_as_empty:
            return Outcome("escalated", replay=replay)
        started = time.process_time()
        if self.template:
            search = repair(self.target, snapshot, self.template, self.profile)
        else:
            search = learn(self.target, snapshot)
        verify_search(task, search, snapshot)
        outcome = Outcome("healed" if replay else "learned", [], replay, search, time.process_time() - started)
        if search.best and search.best.accepted:
            return self._publish(snapshot, search.best, outcome)
        outcome.status = "escalated"
        return outcome

    def _publish(self, snapshot: Snapshot, reading: Candidate, outcome: Outcome) -> Outcome:
        rejected = {reject.position for reject in reading.verdict.rejects}
        records = [record for position, record in enumerate(reading.extraction.records) if position not in rejected]
        totals = RunTotals(self.target)
        for record in records:
            totals.add(record)
        if not totals.check(None).passed:
            outcome.status = "escalated"
            return outcome
        profile = build_profile(self.target, reading.template, snapshot, reading.extraction, self.profile)
        # Through JSON, as the store keeps them.
        self.profile = Profile.model_validate_json(profile.model_dump_json())
        self.template = Template.model_validate_json(reading.template.model_dump_json(exclude_defaults=True))
        self._subject = page_subject(self.target, snapshot.url, snapshot, self._subject)
        outcome.records = records
        return outcome
