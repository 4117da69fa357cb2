"""A plan in words, and what differs between two."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass

from scraper_agent.extract.describe import describe_locator, describe_paging, describe_rule
from scraper_agent.plan import Plan, PlanPart, Step, Template


@dataclass(frozen=True)
class Change:
    """One part of a plan that was added (no `before`), removed (no `after`) or altered."""

    part: str
    before: str | None
    after: str | None


def outline(plan: Plan) -> dict[str, str]:
    """Each part of the plan by name, such as `step 1` or `field price`, with what it does."""
    return {name: words for name, words, _ in _parts(plan)}


def diff_plans(old: Plan | None, new: Plan | None) -> list[Change]:
    """The parts that differ. It is empty exactly when the plans do the same. None counts as a plan with no parts."""
    before = {name: (words, exact) for name, words, exact in _parts(old)} if old else {}
    after = {name: (words, exact) for name, words, exact in _parts(new)} if new else {}
    changes = []
    for name in after | before:
        old_words, old_exact = before.get(name, (None, None))
        new_words, new_exact = after.get(name, (None, None))
        if old_exact == new_exact:
            continue
        # The words leave out details, such as a decimal mark; a change in those must still show.
        same_words = old_words == new_words
        changes.append(Change(name, old_exact, new_exact) if same_words else Change(name, old_words, new_words))
    return changes


def diff_lines(changes: list[Change]) -> list[str]:
    """The changes as the lines of a unified diff."""
    return [
        f"{sign} {change.part}: {words}"
        for change in changes
        for sign, words in (("-", change.before), ("+", change.after))
        if words is not None
    ]


def plan_id(plan: Plan) -> str:
    """A short hash of a plan, so that the same repair has the same id whichever run proposes it."""
    return plan.digest()[:12]


def _parts(plan: Plan) -> Iterator[tuple[str, str, str]]:
    """The name, description and exact form of each part."""
    for old, new in plan.moved.items():
        yield f"address {old}", f"go to {new}", new
    for number, step in enumerate(plan.steps, 1):
        yield f"step {number}", _describe_step(step), _exact(step)
    for number, template in enumerate(plan.templates, 1):
        yield from _template_parts(template, f"template {number} " if number > 1 else "")
    for number, alternate in enumerate(plan.alternates, 1):
        parts = [*map(_describe_step, alternate.steps)]
        parts += (f"{name}: {words}" for name, words, _ in _template_parts(alternate.template, ""))
        yield f"{'earlier' if alternate.retired else 'other'} layout {number}", "; ".join(parts), _exact(alternate)
    for number, paging in enumerate(plan.retired_paging, 1):
        yield f"earlier paging {number}", describe_paging(paging), _exact(paging)
    for number, paging in enumerate(plan.paging, 1):
        yield f"paging {number}" if number > 1 else "paging", describe_paging(paging), _exact(paging)
    for name, words, exact in _parts(plan.detail) if plan.detail else ():
        yield f"detail {name}", words, exact


def _template_parts(template: Template, prefix: str) -> Iterator[tuple[str, str, str]]:
    if template.records:
        yield f"{prefix}records", describe_locator(template.records), _exact(template.records)
    for name, rule in template.fields.items():
        yield f"{prefix}field {name}", describe_rule(rule), _exact(rule.model_copy(update={"items": None}))
        if rule.items:
            yield from _template_parts(rule.items, f"{prefix}field {name} / ")


def _describe_step(step: Step) -> str:
    action = f"{step.action} {describe_locator(step.element)}" if step.element else step.action
    action += f' with "{step.text}"' if step.text else ""
    return f"{action} ({step.purpose}{', if it is there' if step.optional else ''})"


def _exact(part: PlanPart) -> str:
    return json.dumps(part.model_dump(exclude_defaults=True))
