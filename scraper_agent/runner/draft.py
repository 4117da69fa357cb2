"""The plan as it stands during a run. It is stored only if the whole run verifies."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from scraper_agent.agent.privacy import Censor
from scraper_agent.agent.route import merged
from scraper_agent.agent.trial import Trial
from scraper_agent.errors import MachineError
from scraper_agent.evaluate.profile import Profile
from scraper_agent.induce.remember import remember
from scraper_agent.plan import Plan, Step, Template
from scraper_agent.store import StoredPlan
from scraper_agent.target.model import Target


@dataclass
class Variant:
    """One kind of page."""

    template: Template
    profile: Profile | None
    """What this run's pages are judged against."""
    fresh: Profile | None = None
    """Drawn from the first page that it read in this run. None while it has read none."""


class Draft:
    def __init__(self, target: Target, stored: StoredPlan | None, censor: Censor) -> None:
        self._target, self._censor = target, censor
        self._stored = stored.plan if stored else None
        self.steps: tuple[Step, ...] = stored.plan.steps if stored else ()
        self.moved = dict(stored.plan.moved) if stored else {}
        pairs = zip(stored.plan.templates, profiles_of(stored), strict=True) if stored else ()
        self.variants = [Variant(template, profile) for template, profile in pairs]

    @property
    def plan(self) -> Plan | None:
        templates = tuple(variant.template for variant in self.variants)
        return Plan(moved=self.moved, steps=self.steps, templates=templates) if templates else None

    @property
    def profiles(self) -> list[Profile | None]:
        return [variant.profile for variant in self.variants]

    @property
    def changed(self) -> bool:
        return self.plan != self._stored

    def variant_of(self, template: Template) -> Variant | None:
        return next((variant for variant in self.variants if variant.template == template), None)

    def adopt(self, trial: Trial, repaired: Variant | None) -> None:
        """Takes in a trial's plan. The old template stays for the pages that it still reads."""
        assert trial.plan is not None and trial.best is not None
        others_read = any(variant.fresh for variant in self.variants)
        self.steps = merged(self.steps, trial.plan.steps) if others_read else trial.plan.steps
        if self.variant_of(trial.best.template) is None:
            variant = Variant(trial.best.template, repaired.profile if repaired else None)
            self.variants.insert(0, variant)
            self.note(trial)
            variant.profile = variant.fresh
        self.note(trial)

    def note(self, trial: Trial) -> None:
        """Remembers what a verified page looked like, if it is the first of its kind."""
        best, snapshot = trial.best, trial.snapshot
        assert best is not None and snapshot is not None
        variant = self.variant_of(best.template)
        if variant is not None and variant.fresh is None:
            self._censor.study(snapshot)
            variant.fresh = remember(self._target, best.template, snapshot, best.extraction, variant.profile)

    def final(self, *, whole: bool = True) -> tuple[Plan, list[Any]]:
        """The plan and profiles to store. A changed plan sheds what no page used, once the `whole` run is known."""
        shed = whole and self.changed
        kept = [variant for variant in self.variants if variant.fresh or not shed]
        moved = {url: to for url, to in self.moved.items() if url in self._target.urls or not shed}
        plan = Plan(moved=moved, steps=self.steps, templates=tuple(variant.template for variant in kept))
        return plan, [self._storable(variant) for variant in kept]

    def _storable(self, variant: Variant) -> Any:
        profile = variant.fresh or variant.profile
        if profile is None:
            return None
        return self._censor.value(profile).model_dump(mode="json")


def profiles_of(stored: StoredPlan) -> list[Profile | None]:
    """One for each template."""
    saved = [*stored.profiles, *[None] * len(stored.plan.templates)][: len(stored.plan.templates)]
    try:
        return [Profile.model_validate(profile) if profile else None for profile in saved]
    except ValidationError:
        raise MachineError(f"The profile of plan {stored.version} is damaged, or from a newer scraper-agent.") from None
