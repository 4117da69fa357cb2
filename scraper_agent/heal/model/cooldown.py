"""When the model is asked at all: it rests on a page that it has failed on, and as a critic it sees each repair."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from scraper_agent.fetch.fetcher import NUMBER
from scraper_agent.heal.model.judge import Arbiter
from scraper_agent.heal.model.session import Counsel
from scraper_agent.heal.task import Quest
from scraper_agent.store.notes import Notes
from scraper_agent.trial import Trial

KIND = "stalemate"
REST = timedelta(days=7)
"""What lies behind an unchanged page may change too, so the model gets another try in the end."""


class Oversight:
    def __init__(self, counsel: Counsel, notes: Notes, critic: Arbiter | None) -> None:
        self._counsel, self._notes, self._critic = counsel, notes, critic
        self._objection: str | None = None

    @contextmanager
    def watching(self, quest: Quest, trials: Sequence[Trial]) -> Iterator[None]:
        """Around the repair of one page. The model rests if it has failed on this very page, for this very target."""
        counsel, name = self._counsel, quest.target.name
        key, state, replies = _digest(quest.url), self._state(quest, trials[0]), counsel.replies
        note = self._notes.get(KIND, name, key)
        known = note is not None and note.version == 1 and note.value["state"] == state
        if note is not None and known and datetime.now(UTC) - note.updated_at < REST:
            counsel.resting, self._objection = True, note.value["objection"]
        try:
            yield
        finally:
            rested, objection, counsel.resting, self._objection = counsel.resting, self._objection, False, None
        if trials[-1].trusted:
            self._notes.delete(KIND, name, key)
        elif rested:
            counsel.account.warn(f"The model was not asked again: {quest.url} is as it was when it last failed.")
        elif counsel.replies > replies and not counsel.is_down:
            self._notes.put(KIND, name, key, {"state": state, "objection": counsel.account.censor.value(objection)})

    async def criticise(self, quest: Quest, trial: Trial) -> None:
        """Adds the critic's doubt to a trusted trial. While the model rests, what it last objected still stands."""
        if self._critic is None or not trial.trusted or trial.snapshot is None:
            return
        if not (self._counsel.resting and self._objection):
            self._counsel.resting = False
            self._objection = await self._critic.objection(quest, trial.snapshot, trial.candidates[0])
        if self._objection:
            trial.candidates[0].doubts.append(self._objection)
            trial.conclusive = True

    def _state(self, quest: Quest, failed: Trial) -> str:
        target, nodes = quest.target, failed.snapshot.page.nodes if failed.snapshot else []
        shown = NUMBER.sub("9", "\n".join(f"{node.tag} {node.own_text}" for node in nodes if not node.hidden))
        asked = (target.goal, target.shape.record_schema, target.teaching, target.checks, target.limits, target.model)
        client = self._counsel.client
        return _digest(repr((shown, asked, target.allow_hosts, quest.template, client.name, client.base_url)))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]
