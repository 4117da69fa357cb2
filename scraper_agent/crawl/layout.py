"""A layout during a run: one design of a page, with the steps and the template that read it."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from pydantic import ValidationError

from scraper_agent.fetch.http_proof.trust import HttpTrust
from scraper_agent.plan import Alternate, Step, Template
from scraper_agent.store import DamagedPlan, StoredPlan
from scraper_agent.verify.profile.model import Profile


@dataclass(eq=False)
class Layout:
    """One page layout: its steps, its template, its profile, and whether plain HTTP can read it."""

    template: Template
    profile: Profile | None
    """The profile that this run's pages are checked against."""
    steps: tuple[Step, ...] = ()
    retired: bool = False
    """Whether a repair has replaced it. It is then replayed only after a page of this run was recognised as its."""
    new_profile: Profile | None = None
    """The profile of the first page that the template read in this run. None until it has read one."""
    http_trust: HttpTrust = field(default_factory=HttpTrust)
    plain: Layout | None = None
    """The template and profile for plain pages, if this layout's own do not fit them."""
    comparing: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Each comparison with the browser builds on what the last one learned."""
    pages: int = 0
    """How many pages it has read in this run."""
    refinements: int = 0
    last_shown: object = None
    """The evidence that was last added to `new_profile`."""
    upgraded: Profile | None = None
    """A profile that had no evidence, with that of the last good snapshot. It holds only for the first address."""
    borrowing: Profile | None = None
    """That profile for the other addresses, which are compared loosely with the first."""

    @property
    def is_used(self) -> bool:
        return self.new_profile is not None

    @property
    def route(self) -> tuple[Step, ...]:
        return route_of(self.steps)

    def as_alternate(self) -> Alternate:
        return Alternate(steps=self.steps, template=self.template, retired=self.retired)


def route_of(steps: Iterable[Step]) -> tuple[Step, ...]:
    """The steps that decide what the page shows. Layouts with the same route are replayed on one visit."""
    return tuple(step for step in steps if step.purpose not in ("consent", "dismiss"))


def shared_steps(layouts: Sequence[Layout]) -> tuple[Step, ...]:
    """The steps for layouts of one route: the first one's, after any overlay that only the others answer."""
    own = layouts[0].steps
    return (*dict.fromkeys(step for layout in layouts for step in layout.steps if step not in own), *own)


def layouts_of(stored: StoredPlan, *, with_proofs: bool = True) -> list[Layout]:
    layouts = []
    for one, profile in zip(stored.plan.layouts, profiles_of(stored), strict=True):
        trust = HttpTrust(profile.http_proof if profile and with_proofs else None)
        plain = Layout(trust.stored.template, trust.stored.profile) if trust.stored.template else None
        layouts.append(Layout(one.template, profile, one.steps, one.retired, http_trust=trust, plain=plain))
    return layouts


def profiles_of(stored: StoredPlan) -> list[Profile | None]:
    """One for each of the plan's layouts."""
    count = len(stored.plan.layouts)
    try:
        return [Profile.model_validate(one) if one else None for one in [*stored.profiles, *[None] * count][:count]]
    except ValidationError:
        raise DamagedPlan from None
