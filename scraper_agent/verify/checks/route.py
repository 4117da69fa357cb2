"""Whether a repair's steps lead to the data that the target means. A look-alike list would pass every other check."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from scraper_agent.page.controls import is_text_box, name_of
from scraper_agent.page.currencies import SIGNS
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import Step
from scraper_agent.target.shape import Record
from scraper_agent.verify.candidate import Candidate
from scraper_agent.verify.checks.link_wording import ListNames
from scraper_agent.verify.checks.same_list import check_same_list, recurrence
from scraper_agent.verify.checks.tabs import contradicts, terms
from scraper_agent.verify.task import PageTask
from scraper_agent.verify.verdict import Doubt

NEUTRAL = terms(
    """see view show browse explore open go continue confirm apply submit search find menu more our your the to list
    overview detail result full compare here now choose select get ok mehr anzeigen suchen weiter voir ver buscar"""
)
"""Words of a label that do not say which data it leads to."""
STEM = 4
ASIDE = re.compile(rf"\((?:[A-Z]{{3}}|[{SIGNS}]|\d+)\)")
"""A currency or a count in brackets, which a label may carry."""


@dataclass(frozen=True)
class TakenStep:
    """A step of a new plan, as it went in the trial."""

    step: Step
    node: Node
    advised: bool
    """Whether a model chose it."""
    left_page: bool


def check_route(
    task: PageTask,
    steps: Sequence[Step],
    taken: Sequence[TakenStep],
    candidate: Candidate,
    snapshot: Snapshot,
    names: ListNames,
    synonyms: Iterable[str],
) -> list[Doubt]:
    """Why a person must confirm these steps. Those that a model advised count only as far as the target backs them."""
    if task.template is None and task.target.examples:
        return []  # the examples were found where the steps lead
    reasons, records = list(_dropped_entries(task, steps)), candidate.extraction.records
    types_nothing = not any(step.text for step in steps)
    for one in taken:
        if one.left_page and one.step.purpose == "reveal" and _submits_a_query(one.node) and types_nothing:
            reasons.append(f'"{name_of(one.node)}" submits a form that nothing has filled in')
        elif one.advised and (reason := _why_unbacked(task, one, records, synonyms, last=one.step is steps[-1])):
            reasons.append(reason)
    doubts = [Doubt("route", reason) for reason in reasons]
    links = [name_of(one.node) for one in taken if _is_new_link(task, one, snapshot)]
    return doubts or (check_same_list(names, " > ".join(links), snapshot, candidate) if links else [])


def explains(task: PageTask, label: str, synonyms: Iterable[str]) -> bool:
    """Whether the target accounts for every word of a label. "Every plan" does not account for "Education plans".

    `synonyms` are other words for the target's fields.
    """
    known = terms(" ".join([task.hints.goal, task.target.goal, *task.hints.labels, *synonyms]))
    stems = {_stem(word) for word in known | task.hints.wording}
    said = terms(ASIDE.sub("", label))
    numbers = all(map(task.may_type, re.findall(r"\d+", ASIDE.sub("", label))))
    known_words = all(_stem(word) in stems for word in said - NEUTRAL)
    return bool(said) and numbers and known_words and not contradicts(label, task.hints)


def is_neutral(label: str) -> bool:
    return not terms(label) - NEUTRAL


def _why_unbacked(
    task: PageTask, taken: TakenStep, records: list[Record], synonyms: Iterable[str], *, last: bool
) -> str | None:
    step, node = taken.step, taken.node
    if step.action == "fill":
        return None if _is_a_query(task, step.text, records) else f'only the model says to type "{step.text}"'
    if step.action != "click":
        return None
    label = name_of(node)
    unfolds = node.tag == "summary" or "aria-expanded" in node.attrs or "aria-haspopup" in node.attrs
    if unfolds and not last and not taken.left_page:
        return None
    if not explains(task, label, synonyms):
        return f'only the model says that "{label}" leads to the wanted data. If it does, name it in `goal`'
    followed = taken.left_page and node.closest("a") is not None
    if followed and not recurrence(task, records).holds and (is_neutral(label) or not task.target.shape.many):
        return f'"{label}" opens another page, and nothing shows that its records are the wanted ones'
    return None


def _is_new_link(task: PageTask, taken: TakenStep, snapshot: Snapshot) -> bool:
    """Whether a click that the old plan did not have led from the page to another, other than by sending a query."""
    is_click = taken.step.action == "click" and taken.step.purpose == "reveal" and not _submits_a_query(taken.node)
    is_elsewhere = taken.left_page and urlsplit(snapshot.url).path != urlsplit(task.address).path
    return is_click and is_elsewhere and task.template is not None and name_of(taken.node) not in task.hints.labels


def _dropped_entries(task: PageTask, steps: Sequence[Step]) -> Iterator[str]:
    """Without the old plan's choice of region, say, the page still shows data: that of another region."""
    made = " ".join(f"{step.text} {step.element.text if step.element else ''}" for step in steps).casefold()
    for old in task.steps:
        if old.text and task.may_type(old.text) and old.text.casefold() not in made:
            yield f'the old plan entered "{old.text}", and the new one does not'


def _submits_a_query(control: Node) -> bool:
    form = control.closest("form") if control.tag in ("button", "input") else None
    return form is not None and any(
        not node.hidden and (is_text_box(node) or node.tag == "select") for node in form.walk()
    )


def _is_a_query(task: PageTask, text: str, records: list[Record]) -> bool:
    """Any word of the goal may be typed, but few are what it asks to search for."""
    marked = rf"""(?:["“'‘]|\b(?:for|in|near|code)\s+){re.escape(text.strip())}(?!\w)"""
    if (re.search(marked, task.target.goal, re.I) and terms(text) - NEUTRAL) or text.strip().isdigit():
        return True
    holding = sum(text.casefold() in " ".join(map(str, record.values())).casefold() for record in records)
    return bool(terms(text) - NEUTRAL) and holding == len(records) > 0


def _stem(word: str) -> str:
    stem = re.sub(r"(?:ing|e)$", "", word)
    return stem if len(stem) >= STEM else word
