"""The plan as it stands during a run. It is stored only if the whole run verifies."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from pydantic import ValidationError

from scraper_agent.errors import MachineError
from scraper_agent.extract.records import extract
from scraper_agent.fetch.http_proof.trust import HttpTrust
from scraper_agent.induce.profile_builder import (
    build_profile,
    page_evidence,
    refine_profile,
    refresh_profile,
    with_evidence,
)
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import Paging, Plan, Step, Template
from scraper_agent.redactor import Redactor
from scraper_agent.store import StoredPlan
from scraper_agent.target.model import Target
from scraper_agent.trial import Trial
from scraper_agent.verify.profile.model import Borrowed, Profile

MAX_REFINEMENTS = 10
"""How many further pages of a run test a profile's agreeing rules."""


@dataclass
class Layout:
    """One page layout: its template, its profile, and whether plain HTTP can read it."""

    template: Template
    profile: Profile | None
    """The profile that this run's pages are checked against."""
    new_profile: Profile | None = None
    """The profile of the first page that the template read in this run. None until it has read one."""
    http_trust: HttpTrust = field(default_factory=HttpTrust)
    refinements: int = 0
    upgraded: Profile | None = None
    """A profile that had no evidence, with that of the last good snapshot. It holds only for the first address."""
    borrowing: Profile | None = None
    """That profile for the other addresses, which are compared loosely with the first."""


class WorkingPlan:
    """The stored plan with this run's repairs, and the profiles that the run builds."""

    def __init__(
        self, target: Target, stored: StoredPlan | None, redactor: Redactor, detail_target: Target | None = None
    ) -> None:
        """`detail_target` is the part of the target that detail pages must satisfy."""
        self._target, self._redactor, self._detail_target, self._stored = target, redactor, detail_target, stored
        self._stored_page_plan = stored.plan.model_copy(update={"paging": (), "detail": None}) if stored else None
        self.paging: tuple[Paging, ...] = stored.plan.paging if stored else ()
        self.used_paging: list[Paging] = []
        self.read_every_page = False
        """Whether this run has read every page, so that unused parts of the plan can be dropped."""
        self.steps: tuple[Step, ...] = stored.plan.steps if stored else ()
        self.moved = dict(stored.plan.moved) if stored else {}
        pairs = zip(stored.plan.templates, profiles_of(stored), strict=True) if stored else ()
        self.layouts = [
            Layout(template, profile, http_trust=HttpTrust(profile.http_proof if profile else None))
            for template, profile in pairs
        ]

    @cached_property
    def detail(self) -> WorkingPlan:
        """The plan for the pages that records link to. Its profiles are stored after the list's."""
        kept, inner = self._stored, None
        if kept is not None and kept.plan.detail is not None:
            inner = replace(kept, plan=kept.plan.detail, profiles=kept.profiles[len(kept.plan.templates) :])
        return WorkingPlan(self._detail_target or self._target, inner, self._redactor)

    @property
    def plan(self) -> Plan | None:
        """How to read one page, without the paging and the details."""
        templates = tuple(layout.template for layout in self.layouts)
        return Plan(moved=self.moved, steps=self.steps, templates=templates) if templates else None

    def profile_for(self, layout: Layout, url: str) -> Profile | None:
        return (
            layout.upgraded if layout.upgraded and url == self._target.urls[0] else layout.borrowing or layout.profile
        )

    def upgrade(self, last_good: Callable[[], Snapshot | None], last_records: list[dict[str, Any]]) -> None:
        """Gives evidence to the profiles of version 0.1.0. The other pages add theirs as this run verifies them."""
        old = [layout for layout in self.layouts if layout.profile and layout.profile.evidence is None]
        snapshot = last_good() if old else None
        for layout in old:
            if layout.profile and snapshot and (read := extract(self._target.shape, layout.template, snapshot)).rows:
                seen = page_evidence(self._target, layout.template, snapshot, read)
                layout.upgraded = with_evidence(layout.profile, seen, is_first_page=True)
                layout.borrowing = layout.profile.model_copy(update={"borrowed": Borrowed(seen, last_records)})

    @property
    def changed(self) -> bool:
        return (
            self.plan != self._stored_page_plan
            or self._paging_changed
            or (self._detail_target is not None and self.detail.changed)
        )

    @property
    def _paging_changed(self) -> bool:
        return self.paging != (self._stored.plan.paging if self._stored else ())

    def address_of(self, url: str) -> str:
        """Where to open one of the target's addresses, which may have moved."""
        return self.moved.get(url, url)

    def use_paging(self, rule: Paging) -> None:
        if rule not in self.used_paging:
            self.used_paging.append(rule)
        if rule not in self.paging:
            self.paging += (rule,)

    def layout_of(self, template: Template) -> Layout | None:
        return next((layout for layout in self.layouts if layout.template == template), None)

    def adopt(self, trial: Trial, repaired: Layout | None) -> None:
        """Adds a trial's template and steps. The old template stays for the pages that it still reads."""
        assert trial.plan is not None and trial.best is not None
        others_read = any(layout.new_profile for layout in self.layouts)
        self.steps = _merged_steps(self.steps, trial.plan.steps) if others_read else trial.plan.steps
        if self.layout_of(trial.best.template) is None:
            layout = Layout(trial.best.template, repaired.upgraded or repaired.profile if repaired else None)
            self.layouts.insert(0, layout)
            self.profile_page(trial)
            layout.profile = layout.new_profile
        self.profile_page(trial)

    def profile_page(self, trial: Trial) -> None:
        """Builds a profile from the first verified page of its kind in this run, and refines it on the next few."""
        best, snapshot = trial.reading, trial.page
        layout = self.layout_of(best.template)
        if layout is None:
            return
        is_first_page = layout.new_profile is None
        if layout.new_profile is None:
            self._redactor.note_redacted_text(snapshot)
            page, known = (self._target, best.template, snapshot, best.extraction), layout.upgraded or layout.profile
            by_fast_path = not snapshot.styled and self._target.fetch == "auto"
            layout.new_profile = (
                refresh_profile(*page, known) if known and by_fast_path else build_profile(*page, known)
            )
        elif layout.refinements < MAX_REFINEMENTS:
            layout.refinements += 1
            layout.new_profile = refine_profile(self._target, snapshot, best.extraction, layout.new_profile)
        layout.new_profile = with_evidence(layout.new_profile, best.seen, is_first_page=is_first_page)

    def final(self, *, whole: bool = True) -> tuple[Plan, list[Any]]:
        """The plan and profiles to store.

        A changed plan drops the parts that no page used, but only if every page was read and `whole` is true.
        """
        is_unpaged = self._detail_target is not None and self._target.pages == 1 and self._target.detail is None
        whole = whole and (self.read_every_page or (is_unpaged and len(self._target.urls) == 1))
        prune = whole and self.plan != self._stored_page_plan
        kept = [layout for layout in self.layouts if layout.new_profile or not prune]
        moved = {url: to for url, to in self.moved.items() if url in self._target.urls or not prune}
        paging = tuple(self.used_paging) if whole and self._paging_changed else self.paging
        detail: Plan | None = None
        detail_profiles: list[Any] = []
        if self._detail_target is not None and self.detail.plan is not None:
            self.detail.read_every_page = whole
            detail, detail_profiles = self.detail.final()
        templates = tuple(layout.template for layout in kept)
        plan = Plan(moved=moved, steps=self.steps, templates=templates, paging=paging, detail=detail)
        return plan, [*map(self._storable, kept), *detail_profiles]

    def _storable(self, layout: Layout) -> Any:
        profile = layout.new_profile or layout.profile
        if profile is None:
            return None
        proof = layout.http_trust.proof()
        return self._redactor.value(profile).model_copy(update={"http_proof": proof}).model_dump(mode="json")


def profiles_of(stored: StoredPlan) -> list[Profile | None]:
    """One for each template."""
    saved = [*stored.profiles, *[None] * len(stored.plan.templates)][: len(stored.plan.templates)]
    try:
        return [Profile.model_validate(profile) if profile else None for profile in saved]
    except ValidationError:
        raise MachineError(f"The profile of plan {stored.version} is damaged, or from a newer scraper-agent.") from None


def _merged_steps(old: Sequence[Step], new: Sequence[Step]) -> tuple[Step, ...]:
    """The steps for two kinds of page together. A click that only one of them needs becomes optional."""
    return tuple(
        dict.fromkeys(
            step
            if (step in old and step in new) or step.action != "click"
            else step.model_copy(update={"optional": True})
            for step in [*old, *new]
        )
    )
