"""Recognising a repair that a person has rejected, or has undone with a rollback."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property

from scraper_agent.extract.records import extract
from scraper_agent.plan import Alternate, Paging, Plan
from scraper_agent.store import Store
from scraper_agent.target.shape import Shape
from scraper_agent.trial import Trial

REJECTED_BEFORE = "A person has rejected this repair before, so it waits for `scrape approve`"


class Rejections:
    """The parts of a target's rejected plans that the plan in force lacks. Only a repair reads them."""

    def __init__(self, store: Store, name: str, in_force: Plan | None) -> None:
        self._store, self._name, self._in_force = store, name, in_force

    def covers(self, shape: Shape, trial: Trial, moved: Mapping[str, str]) -> bool:
        """Whether a rejected plan has the same new address, or reads the trial's records however it spells that."""
        new_moves = moved.items() - (self._in_force.moved.items() if self._in_force else ())
        if any(new_moves & plan.moved.items() for plan in self._plans):
            return True
        known, names = list(_layouts(self._in_force)), {field.name for field in shape.fields}
        templates = (one.template for plan in self._plans for one in _layouts(plan) if one not in known)
        return any(
            extract(shape, template, trial.page).records == trial.reading.extraction.records
            for template in templates
            if names.issuperset(template.fields)
        )

    def covers_paging(self, rule: Paging) -> bool:
        return any(rule in plan.paging for plan in self._plans)

    @cached_property
    def _plans(self) -> list[Plan]:
        return self._store.decisions.rejected(self._name) if self._in_force else []


def _layouts(plan: Plan | None) -> Iterator[Alternate]:
    if plan is not None:
        yield from (layout.model_copy(update={"retired": False}) for layout in plan.layouts)
        yield from _layouts(plan.detail)
