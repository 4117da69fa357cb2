"""The plan as it stands during a run. It is stored only if the whole run verifies."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from pydantic import ValidationError

from scraper_agent.errors import MachineError
from scraper_agent.fetch.http_proof.trust import Standing
from scraper_agent.heal.route import merged
from scraper_agent.induce.profile_builder import refreshed, remember
from scraper_agent.plan import Paging, Plan, Step, Template
from scraper_agent.redactor import Censor
from scraper_agent.store import StoredPlan
from scraper_agent.target.model import Target
from scraper_agent.trial import Trial
from scraper_agent.verify.profile.model import Profile


@dataclass
class Variant:
    """One kind of page."""

    template: Template
    profile: Profile | None
    """What this run's pages are judged against."""
    fresh: Profile | None = None
    """Drawn from the first page that it read in this run. None while it has read none."""
    standing: Standing = field(default_factory=Standing)


class Draft:
    def __init__(self, target: Target, stored: StoredPlan | None, censor: Censor, linked: Target | None = None) -> None:
        """`linked` is the target as the detail pages see it."""
        self._target, self._censor, self._linked, self._kept = target, censor, linked, stored
        self._stored = stored.plan.model_copy(update={"paging": (), "detail": None}) if stored else None
        self.paging: tuple[Paging, ...] = stored.plan.paging if stored else ()
        self.used_paging: list[Paging] = []
        self.is_whole = False
        """Whether this run has read every page, so that what it did not use is of no use."""
        self.steps: tuple[Step, ...] = stored.plan.steps if stored else ()
        self.moved = dict(stored.plan.moved) if stored else {}
        pairs = zip(stored.plan.templates, profiles_of(stored), strict=True) if stored else ()
        self.variants = [
            Variant(template, profile, standing=Standing(profile.plain if profile else None))
            for template, profile in pairs
        ]

    @cached_property
    def detail(self) -> Draft:
        """The plan for the pages that records link to. Its profiles are stored after the list's."""
        kept, inner = self._kept, None
        if kept is not None and kept.plan.detail is not None:
            inner = replace(kept, plan=kept.plan.detail, profiles=kept.profiles[len(kept.plan.templates) :])
        return Draft(self._linked or self._target, inner, self._censor)

    @property
    def plan(self) -> Plan | None:
        """How to read one page, without the paging and the details."""
        templates = tuple(variant.template for variant in self.variants)
        return Plan(moved=self.moved, steps=self.steps, templates=templates) if templates else None

    @property
    def profiles(self) -> list[Profile | None]:
        return [variant.profile for variant in self.variants]

    @property
    def changed(self) -> bool:
        return self.plan != self._stored or self._is_repaged or (self._linked is not None and self.detail.changed)

    @property
    def _is_repaged(self) -> bool:
        return self.paging != (self._kept.plan.paging if self._kept else ())

    def use_paging(self, way: Paging) -> None:
        if way not in self.used_paging:
            self.used_paging.append(way)
        if way not in self.paging:
            self.paging += (way,)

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
            page, known = (self._target, best.template, snapshot, best.extraction), variant.profile
            by_shortcut = not snapshot.styled and self._target.fetch == "auto"
            variant.fresh = refreshed(*page, known) if known and by_shortcut else remember(*page, known)

    def final(self, *, whole: bool = True) -> tuple[Plan, list[Any]]:
        """The plan and profiles to store. A changed plan sheds what no page used, once the `whole` run is known."""
        lone = self._linked is not None and self._target.pages == 1 and self._target.detail is None
        whole = whole and (self.is_whole or (lone and len(self._target.urls) == 1))
        shed = whole and self.plan != self._stored
        kept = [variant for variant in self.variants if variant.fresh or not shed]
        moved = {url: to for url, to in self.moved.items() if url in self._target.urls or not shed}
        paging = tuple(self.used_paging) if whole and self._is_repaged else self.paging
        detail: Plan | None = None
        its_profiles: list[Any] = []
        if self._linked is not None and self.detail.plan is not None:
            self.detail.is_whole = whole
            detail, its_profiles = self.detail.final()
        templates = tuple(variant.template for variant in kept)
        plan = Plan(moved=moved, steps=self.steps, templates=templates, paging=paging, detail=detail)
        return plan, [*map(self._storable, kept), *its_profiles]

    def _storable(self, variant: Variant) -> Any:
        profile = variant.fresh or variant.profile
        if profile is None:
            return None
        proof = variant.standing.proof()
        return self._censor.value(profile).model_copy(update={"plain": proof}).model_dump(mode="json")


def profiles_of(stored: StoredPlan) -> list[Profile | None]:
    """One for each template."""
    saved = [*stored.profiles, *[None] * len(stored.plan.templates)][: len(stored.plan.templates)]
    try:
        return [Profile.model_validate(profile) if profile else None for profile in saved]
    except ValidationError:
        raise MachineError(f"The profile of plan {stored.version} is damaged, or from a newer scraper-agent.") from None
