"""Whether a route leads to the data that the target means. A look-alike list would pass every check. Pure."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from scraper_agent.extract.locate import find, name_of
from scraper_agent.heal.controls import is_box
from scraper_agent.heal.policy import Look
from scraper_agent.heal.task import Quest
from scraper_agent.induce.search_spec import brief_for
from scraper_agent.page.node import Node
from scraper_agent.plan import Step
from scraper_agent.target.shape import Record
from scraper_agent.verify.checks.tabs import contradicts, terms

NEUTRAL = terms(
    """see view show browse explore open go continue confirm apply submit search find menu more our your the to list
    overview detail result full compare here now choose select get ok mehr anzeigen suchen weiter voir ver buscar"""
)
"""Words of a label that do not say which data it leads to."""
STEM = 4
CURRENCY = re.compile(r"\((?:[A-Z]{3}|[$€£¥₹]|\d+)\)")


def is_neutral(label: str) -> bool:
    return not terms(label) - NEUTRAL


def explains(quest: Quest, label: str) -> bool:
    """Whether the target accounts for every word of a label. "Every plan" does not account for "Education plans"."""
    synonyms = (word for wanted in brief_for(quest.target).wanted for word in wanted.synonyms)
    known = terms(" ".join([quest.hints.goal, quest.target.goal, *quest.hints.labels, *synonyms]))
    stems = {_stem(word) for word in known | quest.hints.wording}
    said = terms(CURRENCY.sub("", label))
    numbers = all(map(quest.may_type, re.findall(r"\d+", CURRENCY.sub("", label))))
    return (
        bool(said)
        and numbers
        and all(_stem(w) in stems for w in said - NEUTRAL)
        and not contradicts(label, quest.hints)
    )


def route_doubts(quest: Quest, looks: Sequence[Look], steps: Sequence[Step], records: list[Record]) -> list[str]:
    """Why a person must confirm these steps. Those that a model advised count only as far as the target backs them."""
    if quest.template is None and quest.target.examples:
        return []  # the examples were found where the steps lead
    doubts = list(_dropped(quest, steps))
    # That the last run's records are there proves nothing: an archive is where they go.
    for previous, look in pairwise(looks):
        action = look.action
        step = next((step for step in steps if action and step.element == action.element), None)
        if not (action and step and step.element and (nodes := find(previous.snapshot, step.element))):
            continue
        left = previous.snapshot.url != look.snapshot.url
        if left and step.purpose == "reveal" and _submits_a_query(nodes[0]) and not any(one.text for one in steps):
            doubts.append(f'"{name_of(nodes[0])}" submits a form that nothing has filled in')
        elif action.advised:
            doubts += filter(None, [_doubt(quest, step, nodes[0], records, last=step is steps[-1], left=left)])
    return doubts


def _doubt(quest: Quest, step: Step, node: Node, records: list[Record], *, last: bool, left: bool) -> str | None:
    if step.action == "fill":
        return None if _is_a_query(quest, step.text, records) else f'only the model says to type "{step.text}"'
    if step.action != "click":
        return None
    label = name_of(node)
    unfolds = node.tag == "summary" or "aria-expanded" in node.attrs or "aria-haspopup" in node.attrs
    if unfolds and not last and not left:
        return None
    if not explains(quest, label):
        return f'only the model says that "{label}" leads to the wanted data. If it does, name it in `goal`'
    followed = left and node.closest("a") is not None
    if followed and not _names_recur(quest, records) and (is_neutral(label) or not quest.target.shape.many):
        return f'"{label}" opens another page, and nothing shows that its records are the wanted ones'
    return None


def _submits_a_query(control: Node) -> bool:
    form = control.closest("form") if control.tag in ("button", "input") else None
    return form is not None and any(not node.hidden and (is_box(node) or node.tag == "select") for node in form.walk())


def _is_a_query(quest: Quest, text: str, records: list[Record]) -> bool:
    """Any word of the goal may be typed, but few are what it asks to search for."""
    marked = rf"""(?:["“'‘]|\b(?:for|in|near|code)\s+){re.escape(text.strip())}(?!\w)"""
    if (re.search(marked, quest.target.goal, re.I) and terms(text) - NEUTRAL) or text.strip().isdigit():
        return True
    holding = sum(text.casefold() in " ".join(map(str, record.values())).casefold() for record in records)
    return bool(terms(text) - NEUTRAL) and holding == len(records) > 0


def _names_recur(quest: Quest, records: list[Record]) -> bool:
    field = next((field for field in quest.target.shape.fields if field.kind == "text" and not field.many), None)
    if field is None or quest.profile is None or not quest.profile.records:
        return False
    now = {field.of(record) for record in records} - {None}
    return 2 * sum(field.of(record) in now for record in quest.profile.records) >= len(quest.profile.records)


def _dropped(quest: Quest, steps: Sequence[Step]) -> Iterator[str]:
    """Without the old plan's choice of region, say, the page still shows data: that of another region."""
    made = " ".join(f"{step.text} {step.element.text if step.element else ''}" for step in steps).casefold()
    for old in quest.steps:
        if old.text and quest.may_type(old.text) and old.text.casefold() not in made:
            yield f'the old plan entered "{old.text}", and the new one does not'


def _stem(word: str) -> str:
    stem = re.sub(r"(?:ing|e)$", "", word)
    return stem if len(stem) >= STEM else word
