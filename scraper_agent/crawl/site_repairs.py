"""The repairs that other targets have made on the same site, restated for this target's fields."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlsplit

from scraper_agent.crawl.layout import Layout
from scraper_agent.errors import MachineError
from scraper_agent.extract.records import extract
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import Alternate, Plan, Step, Template
from scraper_agent.store import Store, StoredPlan
from scraper_agent.target.model import Target
from scraper_agent.target.shape import Shape

KIND = "site-repair"
"""The note that says which version of a target's plan has verified on a site. Its key is the site."""
MOST_TARGETS = 20
"""Only the plans of this many targets are looked at, the latest to be repaired first."""


@dataclass(frozen=True)
class SiteRepair:
    """The steps and the template that replaced, for the target `source`, rules that this target has too."""

    source: str
    steps: tuple[Step, ...]
    template: Template


class SiteRepairs:
    """Offers one target's verified repairs to the others on its site, and finds theirs."""

    def __init__(self, store: Store, target: Target, last_good: Callable[[], Snapshot | None]) -> None:
        self._store, self._name, self._load_last_good = store, target.name, last_good
        self._site = urlsplit(target.urls[0]).netloc.rpartition("@")[2].lower().removeprefix("www.")

    def offer(self, stored: StoredPlan) -> None:
        """Call it when a run has verified with this plan. A plan with one layout has nothing to offer."""
        if any(len(plan.layouts) > 1 for plan in _page_plans(stored.plan)):
            note = self._store.notes.get(KIND, self._name, self._site)
            if note is None or note.value != stored.version:
                self._store.notes.put(KIND, self._name, self._site, stored.version)

    def replacing(self, shape: Shape, broken: Layout) -> Iterator[SiteRepair]:
        """What other targets have in place of this layout. No template that this target has ever had is offered."""
        tried: set[tuple[tuple[Step, ...], str]] = set()
        for source, plan in self._plans:
            for old in plan.layouts:
                names = self._matching_fields(shape, broken.template, old.template)
                if not names or _choices(old.steps) != _choices(broken.steps):
                    continue
                # Which tab to open, or what to type, is for each target's own goal to decide.
                for new in (new for new in plan.layouts if new != old and _choices(new.steps) == _choices(old.steps)):
                    template = _restated(broken.template, new, names)
                    key = new.steps, template.model_dump_json()
                    if key not in tried and template not in self._own_templates:
                        tried.add(key)
                        yield SiteRepair(source, new.steps, template)

    def _matching_fields(self, shape: Shape, own: Template, theirs: Template) -> dict[str, str]:
        """Their name for each field that they read by the same rule, or under the same name with the same values."""
        names = {}
        if own.records == theirs.records:
            for name, rule in own.fields.items():
                if same := [other for other, their_rule in theirs.fields.items() if their_rule == rule]:
                    names[name] = name if name in same else same[0]
        if len(names) < len(own.fields) and (own.records is None) == (theirs.records is None) and self._last_good:
            mine, others = (extract(shape, template, self._last_good).records for template in (own, theirs))
            for field in shape.fields:
                values = list(map(field.of, mine))
                if any(value is not None for value in values) and values == list(map(field.of, others)):
                    names.setdefault(field.name, field.name)
        return names

    @cached_property
    def _plans(self) -> list[tuple[str, Plan]]:
        notes = [note for note in self._store.notes.list(KIND, key=self._site) if note.owner != self._name]
        plans: list[tuple[str, Plan]] = []
        for note in sorted(notes, key=lambda note: note.updated_at, reverse=True)[:MOST_TARGETS]:
            with suppress(MachineError):  # another target's damaged plan is no reason to fail this one
                if (stored := self._store.plans.current(note.owner)) and stored.version == note.value:
                    plans += [(note.owner, plan) for plan in _page_plans(stored.plan)]
        return plans

    @cached_property
    def _own_templates(self) -> list[Template]:
        """They include those that a person has rolled back, or replaced with new examples."""
        plans = (plan for stored in self._store.plans.history(self._name) for plan in _page_plans(stored.plan))
        return [layout.template for plan in plans for layout in plan.layouts]

    @cached_property
    def _last_good(self) -> Snapshot | None:
        return self._load_last_good()


def _page_plans(plan: Plan) -> list[Plan]:
    return [plan, plan.detail] if plan.detail else [plan]


def _choices(steps: tuple[Step, ...]) -> list[Step]:
    return [step for step in steps if step.purpose == "reveal"]


def _restated(own: Template, new: Alternate, names: dict[str, str]) -> Template:
    """Their new template under this target's field names. A field that they do not read keeps its rule."""
    rules = new.template.fields
    fields = {name: rules.get(names[name], rule) if name in names else rule for name, rule in own.fields.items()}
    return Template(records=new.template.records, fields=fields)
