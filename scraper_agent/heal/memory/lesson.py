"""A lesson: a correction that worked, where it may apply, and how it has fared. Pure."""

from __future__ import annotations

import hashlib
from datetime import UTC, datetime, timedelta
from typing import Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict

from scraper_agent.fetch.urls import host_of, same_site
from scraper_agent.plan import Step
from scraper_agent.reflection import CorrectionKind, correction_for_step

LessonScope = Literal["target", "site", "general"]
LessonState = Literal["hypothesis", "validated", "retired", "quarantined"]

LIFETIMES: dict[LessonState, timedelta] = {
    "hypothesis": timedelta(days=7),
    "validated": timedelta(days=90),
    "retired": timedelta(days=30),
    "quarantined": timedelta(days=90),
}
ADVICE_WITHOUT_STEPS: dict[str, str] = {
    "enter": "Look for the data inside a frame or a shadow root.",
    "follow": "The data is at another address: follow the redirect, or the link that names it.",
}
"""The advice for corrections that need no steps."""


class LessonSource(BaseModel):
    """A run that taught a lesson, or confirmed it."""

    model_config = ConfigDict(frozen=True)

    target: str
    site: str
    run_id: str
    at: datetime


class Lesson(BaseModel):
    """A stored record of a repair, which later repairs can reuse."""

    format_version: Literal[1] = 1
    scope: LessonScope
    subject: str
    """What the scope applies to: the target's name, the site's host, or "" for a general lesson."""
    state: LessonState = "hypothesis"
    kind: CorrectionKind
    route: tuple[Step, ...] = ()
    """The steps that led to the data."""
    advised: bool = False
    """Whether a model found the route. If so, each target checks it as strictly as a model's own choice."""
    particular: tuple[str, ...] = ()
    """Words in both the route's labels and the goal that taught it. A target's goal must have them all to use it."""
    moves: dict[str, str] = {}
    """The selectors that changed, as `{"field: old selector": "new selector"}`."""
    symptoms: tuple[str, ...] = ()
    """The kinds of finding and obstacle that the failed page showed."""
    sources: tuple[LessonSource, ...] = ()
    """The run that taught it, then the latest runs that confirmed it."""
    successes: int = 0
    missed_by: tuple[str, ...] = ()
    """The targets that it has failed since it last helped one."""
    updated_at: datetime

    @property
    def id(self) -> str:
        """A digest of the scope, subject, kind and route. Lessons with the same id are merged."""
        steps = [(s.action, s.text, s.element and (s.element.text or s.element.selector)) for s in self.route]
        identity = repr((self.scope, self.subject, self.kind, steps)).casefold()
        return hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:10]

    @property
    def expires_at(self) -> datetime:
        return self.updated_at + LIFETIMES[self.state]

    @property
    def is_expired(self) -> bool:
        return self.expires_at < datetime.now(UTC)

    @property
    def advice(self) -> str:
        steps = " ".join(correction_for_step(step).instruction for step in self.route)
        return steps or ADVICE_WITHOUT_STEPS.get(
            self.kind, "The markup changed: search the page, and write new selectors."
        )

    def concerns(self, name: str, url: str) -> bool:
        """Whether its scope covers this target."""
        if self.scope == "site":
            mine, theirs = f"//{self.subject}", f"//{site_of(url)}"
            return same_site(host_of(mine), host_of(theirs)) and urlsplit(mine).port == urlsplit(theirs).port
        return self.scope == "general" or self.subject == name


def site_of(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2].lower().removeprefix("www.")
