"""The action that carries out each kind of correction."""

from __future__ import annotations

from scraper_agent.plan import StepPurpose
from scraper_agent.reflection import Correction
from scraper_agent.trial import Action, Verb

VERBS: dict[str, Verb] = {
    "relocate": "try_plan",
    "follow": "open",
    "enter": "enter",
    "decline": "click",
    "dismiss": "click",
    "reveal": "click",
    "wait": "wait",
    "scroll": "scroll",
    "fill": "fill",
    "select": "select",
}
PURPOSES: dict[str, StepPurpose] = {"decline": "consent", "dismiss": "dismiss"}


def action_for(correction: Correction) -> Action:
    text, purpose = correction.address or correction.text, PURPOSES.get(correction.kind, "reveal")
    return Action(VERBS[correction.kind], correction.element, text, purpose)
