"""The plan as it stands during a run. It is stored only if the whole run verifies."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

from scraper_agent.crawl.known_units import has_lost_units, with_known_units, with_new_units, with_recurring_units
from scraper_agent.crawl.layout import Layout, layouts_of, route_of, shared_steps
from scraper_agent.extract.records import extract
from scraper_agent.induce.profile_builder import (
    build_profile,
    page_evidence,
    refine_profile,
    refresh_profile,
    with_evidence,
    with_records_of,
)
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import Paging, Plan, Step, Template
from scraper_agent.redactor import Redactor
from scraper_agent.store import StoredPlan
from scraper_agent.target.model import Target
from scraper_agent.target.variables import labelled, split_label
from scraper_agent.trial import Trial
from scraper_agent.verify.profile.model import Borrowed, EvidenceProfile, Profile

MAX_REFINEMENTS = 10
"""How many further pages of a run test a profile's agreeing rules."""
MOST_RETIRED = 4
"""How many replaced layouts a plan keeps, and how many replaced paging rules."""


class WorkingPlan:
    """The stored plan with this run's repairs, and the profiles that the run builds."""

    def __init__(
        self, target: Target, stored: StoredPlan | None, redactor: Redactor, detail_target: Target | None = None
    ) -> None:
        """`detail_target` is the part of the target that detail pages must satisfy."""
        self._target, self._redactor, self._detail_target, self._stored = target, redactor, detail_target, stored
        self.paging: tuple[Paging, ...] = stored.plan.paging if stored else ()
        self.retired_paging: tuple[Paging, ...] = stored.plan.retired_paging if stored else ()
        self._known_paging = {*self.paging, *self.retired_paging}
        self.used_paging: list[Paging] = []
        self.read_every_page = False
        """Whether this run has read every page, so that unused parts of the plan can be retired."""
        self.moved = dict(stored.plan.moved) if stored else {}
        self.layouts = layouts_of(stored, with_proofs=target.fetch == "auto") if stored else []
        self.trusts_http, self._is_repaired = True, False
        self._routes: dict[str, tuple[Step, ...]] = {}
        """The route of each page that this run has read, once the layouts have more than one."""

    @cached_property
    def detail(self) -> WorkingPlan:
        """The plan for the pages that records link to. Its profiles are stored after the list's."""
        kept, inner = self._stored, None
        if kept is not None and kept.plan.detail is not None:
            inner = replace(kept, plan=kept.plan.detail, profiles=kept.profiles[len(kept.plan.layouts) :])
        return WorkingPlan(self._detail_target or self._target, inner, self._redactor)

    @property
    def plan(self) -> Plan | None:
        """How to read most pages, without the paging and the details."""
        return self.plan_of(self.replayed()) if self.layouts else None

    def plan_of(self, layouts: list[Layout]) -> Plan:
        """How to read one page with these layouts, which share a route."""
        return Plan(moved=self.moved, steps=shared_steps(layouts), templates=tuple(one.template for one in layouts))

    def replayed(self, url: str | None = None) -> list[Layout]:
        """The layouts to replay on a page. Those that have read most pages go first, and decide the steps."""
        live = _most_used_first([layout for layout in self.layouts if layout.is_used or not layout.retired])
        route = self._routes.get(url or "", live[0].route) if live else ()
        return [layout for layout in live if layout.route == route] or live[:1]

    def waiting(self, url: str) -> list[Layout]:
        """The other layouts, which are tried one by one if the replay fails."""
        replayed = self.replayed(url)
        return _most_used_first([layout for layout in self.layouts if layout not in replayed])

    def is_current(self, replay: Trial) -> bool:
        """False for a page that was prefetched before the run changed its address, its steps or its templates."""
        now, then = self.plan_of(self.replayed(replay.url)), replay.plan
        if then is None or (then.moved, then.steps) != (now.moved, now.steps):
            return False
        return all(template in then.templates for template in now.templates)

    def profile_for(self, layout: Layout, url: str) -> Profile | None:
        return (
            layout.upgraded if layout.upgraded and url == self._target.urls[0] else layout.borrowing or layout.profile
        )

    def upgrade(self, last_good: Callable[[], Snapshot | None], last_records: list[dict[str, Any]]) -> None:
        """Gives evidence to the profiles of version 0.1.0. The other pages add theirs as this run verifies them."""
        old = [one for one in self.layouts if one.profile and one.profile.evidence is None and not one.retired]
        snapshot = last_good() if old else None
        for layout in old:
            if layout.profile and snapshot and (read := extract(self._target.shape, layout.template, snapshot)).rows:
                seen = page_evidence(self._target, layout.template, snapshot, read)
                layout.upgraded = with_evidence(layout.profile, seen, is_first_page=True)
                layout.borrowing = layout.profile.model_copy(update={"borrowed": Borrowed(seen, last_records)})

    @property
    def changed(self) -> bool:
        return self._pages_changed or self._paging_changed or (self._detail_target is not None and self.detail.changed)

    @property
    def _pages_changed(self) -> bool:
        return self._is_repaired or self.moved != (self._stored.plan.moved if self._stored else {})

    @property
    def _paging_changed(self) -> bool:
        return not self._known_paging.issuperset(self.paging)

    def address_of(self, url: str) -> str:
        """Where to open one of the target's addresses, which may have moved."""
        return labelled(self.moved[url], split_label(url)[1]) if url in self.moved else url

    def use_paging(self, rule: Paging) -> None:
        if rule not in self.used_paging:
            self.used_paging.append(rule)
        if rule not in self.paging:
            self.paging += (rule,)

    def layout_of(self, template: Template, steps: tuple[Step, ...] | None = None) -> Layout | None:
        """The layout with this template and, if they are given, the route of these steps."""
        same = [layout for layout in self.layouts if template in (layout.template, (layout.plain or layout).template)]
        if steps is not None:
            return next((layout for layout in same if layout.route == route_of(steps)), None)
        return next((layout for layout in self.replayed() if layout in same), next(iter(same), None))

    def layout_for(self, trial: Trial) -> Layout | None:
        """The layout that gave a trial's reading."""
        return self.layout_of(trial.reading.template, trial.plan.steps if trial.plan else None)

    def adopt(self, trial: Trial, repaired: Layout | None) -> None:
        """Adds a trial's template and steps as a layout. The others stay as they are, for the pages that they read."""
        assert trial.plan is not None
        steps, layout = trial.plan.steps, self.layout_for(trial)
        if layout is None or (layout.retired and not layout.is_used):
            new = Layout(trial.reading.template, repaired.upgraded or repaired.profile if repaired else None, steps)
            self.layouts = [new, *(other for other in self.layouts if other is not layout)]
            self.profile_page(trial)
            new.profile, self._is_repaired = new.new_profile, True
        elif not set(steps) <= set(layout.steps):
            serves_others = layout.is_used or len(self._target.urls) > 1
            layout.steps = shared_steps([replace(layout, steps=steps), layout]) if serves_others else steps
            self._is_repaired = True
        self.profile_page(trial)
        if (adopted := self.layout_for(trial)) and adopted.new_profile and not trial.accepted:
            adopted.new_profile = with_new_units(adopted.new_profile, self._target.shape, trial)

    def restore_point(self) -> Callable[[], None]:
        """A function that undoes what has happened to the plan since, so that a held page teaches it nothing."""
        layouts = {layout: dict(vars(layout)) for layout in self.layouts}
        moved, used_paging, paging, is_repaired = (
            dict(self.moved),
            list(self.used_paging),
            self.paging,
            self._is_repaired,
        )

        def restore() -> None:
            self.layouts, self.moved, self.used_paging = list(layouts), moved, used_paging
            self.paging, self._is_repaired = paging, is_repaired
            for layout, state in layouts.items():
                vars(layout).update(state)

        return restore

    def count_page(self, trial: Trial) -> None:
        """Call it once for each verified page."""
        self.profile_page(trial)
        if (layout := self.layout_for(trial)) is not None:
            layout.pages += 1

    def count_checked(self, layout: Layout, seen: EvidenceProfile | None) -> None:
        """Like `count_page`, for a page that another process has verified."""
        layout.pages += 1
        _add_evidence(layout.plain or layout, seen, is_first_page=False)

    def needs_whole_pages(self, layouts: list[Layout]) -> bool:
        """Whether the run still needs all of each plain page: to redact it, to turn it, or to build a profile."""
        target = self._target
        if target.redact or (target.shape.many and target.pages != 1):
            return True
        for layout in layouts:
            reading = layout.plain or layout
            is_untested = self._is_repaired and layout.template.records is None and layout.pages <= MAX_REFINEMENTS
            if not layout.pages or is_untested or not reading.new_profile:
                return True
            if has_lost_units(reading.new_profile, reading.profile):
                return True
        return False

    def distrust_http(self) -> None:
        """No page of this run is read by plain HTTP, nor of the next ones until the proof would have expired."""
        self.trusts_http = self.detail.trusts_http = False

    def profile_page(self, trial: Trial) -> None:
        """Builds a profile from the first verified page of its kind in this run, and refines it on the next few."""
        if (layout := self.layout_for(trial)) is None:
            return
        if any(other.route != layout.route for other in self.layouts):
            self._routes[trial.url] = layout.route
        if layout.plain is None or trial.page.styled or layout.plain.template != trial.reading.template:
            self._profile(layout, trial)
            return
        self._profile(layout.plain, trial)
        if not layout.is_used and (known := layout.upgraded or layout.profile) and layout.plain.new_profile:
            layout.new_profile = with_records_of(known, layout.plain.new_profile)

    def _profile(self, layout: Layout, trial: Trial) -> None:
        best, snapshot, is_first_page = trial.reading, trial.page, layout.new_profile is None
        if layout.new_profile is None:
            self._redactor.note_redacted_text(snapshot)
            page, known = (self._target, best.template, snapshot, best.extraction), layout.upgraded or layout.profile
            by_fast_path = not snapshot.styled and self._target.fetch == "auto"
            layout.new_profile = (
                refresh_profile(*page, known) if known and by_fast_path else build_profile(*page, known)
            )
        elif layout.refinements < MAX_REFINEMENTS and snapshot.page.focus is None:
            layout.refinements += 1
            layout.new_profile = refine_profile(self._target, snapshot, best.extraction, layout.new_profile)
        if not is_first_page:
            layout.new_profile = with_recurring_units(layout.new_profile, layout.profile, self._target.shape, trial)
        _add_evidence(layout, best.seen, is_first_page=is_first_page)

    def final(self, *, whole: bool = True) -> tuple[Plan, list[Any]]:
        """The plan and profiles to store.

        A changed plan retires the parts that no page used, but only if every page was read and `whole` is true.
        """
        is_unpaged = self._detail_target is not None and self._target.pages == 1 and self._target.detail is None
        whole = whole and (self.read_every_page or (is_unpaged and len(self._target.urls) == 1))
        if self._stored is None or self._pages_changed:
            plan, layouts = self._rearranged(whole)
        else:
            plan, layouts = self._stored.plan, self.layouts
        paging = (self._stored.plan.paging, self.retired_paging) if self._stored else ((), ())
        if self._paging_changed:
            used = tuple(self.used_paging) if whole else self.paging
            unused = dict.fromkeys(rule for rule in (*self.paging, *self.retired_paging) if rule not in used)
            paging = used, tuple(unused)[:MOST_RETIRED]
        detail: Plan | None = None
        detail_profiles: list[Any] = []
        if self._detail_target is not None and self.detail.plan is not None:
            self.detail.read_every_page = whole
            detail, detail_profiles = self.detail.final()
        plan = plan.model_copy(update={"paging": paging[0], "retired_paging": paging[1], "detail": detail})
        return plan, [*(self._storable(layout, whole) for layout in layouts), *detail_profiles]

    def _rearranged(self, whole: bool) -> tuple[Plan, list[Layout]]:
        """The changed plan for one page, and its layouts in order."""
        ranked = _most_used_first(self.layouts)
        in_use = [layout for layout in ranked if layout.is_used or not (whole or layout.retired)] or ranked[:1]
        main = [layout for layout in in_use if layout.route == in_use[0].route]
        others = [replace(layout, retired=False) for layout in in_use if layout not in main]
        others += [replace(layout, retired=True) for layout in ranked if layout not in in_use][:MOST_RETIRED]
        addresses = set(self._target.urls)
        moved = {url: to for url, to in self.moved.items() if not whole or url in addresses}
        update = {"moved": moved, "alternates": tuple(layout.as_alternate() for layout in others)}
        return self.plan_of(main).model_copy(update=update), [*main, *others]

    def _storable(self, layout: Layout, whole: bool) -> Any:
        # A retired layout cannot be upgraded later, as the last good snapshot will show another design.
        profile = layout.new_profile or (layout.upgraded if layout.retired else None) or layout.profile
        if profile is None:
            return None
        profile = profile if whole else with_known_units(profile, layout.profile)
        if not self.trusts_http:
            layout.http_trust.refute()
        proof, plain = layout.http_trust.proof(), layout.plain
        if proof and plain and not proof.refuted:
            own = {"template": plain.template, "profile": self._redactor.value(plain.new_profile or plain.profile)}
            proof = proof.model_copy(update=own)
        return self._redactor.value(profile).model_copy(update={"http_proof": proof}).model_dump(mode="json")


def _add_evidence(layout: Layout, seen: EvidenceProfile | None, *, is_first_page: bool) -> None:
    """Most pages show just what the one before did."""
    shown = seen and vars(seen) | {"subject": 0}
    if layout.new_profile is not None and (is_first_page or shown != layout.last_shown):
        layout.new_profile, layout.last_shown = (
            with_evidence(layout.new_profile, seen, is_first_page=is_first_page),
            shown,
        )


def _most_used_first(layouts: list[Layout]) -> list[Layout]:
    return sorted(layouts, key=lambda layout: (-layout.pages, not layout.is_used))
