"""Not asking the model again about an unchanged page on which it has failed."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from scraper_agent.clock import is_recent
from scraper_agent.fetch.waiting import NUMBER
from scraper_agent.heal.model.critic import Critic
from scraper_agent.heal.model.session import ModelSession
from scraper_agent.heal.task import RepairTask
from scraper_agent.store.notes import Notes
from scraper_agent.trial import Trial
from scraper_agent.verify.checks.picks import critic_doubt

KIND = "stalemate"
COOLDOWN = timedelta(days=7)
"""How long the model is not asked. It is tried again later, because what a page's controls lead to may change."""


class ModelCooldown:
    """Remembers the pages that the model could not repair, so that a scheduled job does not pay for them every run."""

    def __init__(self, session: ModelSession, notes: Notes, critic: Critic | None) -> None:
        self._session, self._notes, self._critic = session, notes, critic

    @contextmanager
    def around_repair(self, task: RepairTask, trials: Sequence[Trial]) -> Iterator[None]:
        """Turns the model off for this repair if it recently failed on the same page with the same target."""
        session, name = self._session, task.target.name
        key, state, replies = _digest(task.url), self._state(task, trials[0]), session.replies
        note = self._notes.get(KIND, name, key)
        known = note is not None and note.version == 1 and note.value["state"] == state
        if note is not None and known and is_recent(note.updated_at, COOLDOWN):
            session.cooling_down = True
            if self._critic and note.value["objection"]:
                self._critic.doubt = critic_doubt(note.value["objection"])
        try:
            yield
        finally:
            was_cooling_down, session.cooling_down, objection = session.cooling_down, False, self._take_objection()
        if trials[-1].accepted:
            self._notes.delete(KIND, name, key)
        elif was_cooling_down:
            session.stats.warn(f"The model was not asked again: {task.url} is as it was when it last failed.")
        elif session.replies > replies and not session.is_down:
            self._notes.put(KIND, name, key, {"state": state, "objection": session.stats.redactor.value(objection)})

    def _take_objection(self) -> str | None:
        if self._critic is None or self._critic.doubt is None:
            return None
        objection, self._critic.doubt = self._critic.doubt.message, None
        return objection

    def _state(self, task: RepairTask, failed: Trial) -> str:
        """A digest of the page's text without its numbers, the target's settings, the template and the model."""
        target, nodes = task.target, failed.snapshot.page.nodes if failed.snapshot else []
        shown = NUMBER.sub("9", "\n".join(f"{node.tag} {node.own_text}" for node in nodes if not node.hidden))
        asked = (target.goal, target.shape.record_schema, target.teaching, target.checks, target.limits, target.model)
        client = self._session.client
        return _digest(repr((shown, asked, target.allow_hosts, task.template, client.name, client.base_url)))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]
