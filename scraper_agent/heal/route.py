"""From what the actor did to the few steps that a plan needs. Pure."""

from __future__ import annotations

from collections.abc import Sequence

from scraper_agent.extract.locate import find, name_of
from scraper_agent.extract.records import extract
from scraper_agent.heal.policy import Look
from scraper_agent.plan import Step
from scraper_agent.target.shape import Shape
from scraper_agent.verify.candidate import Candidate
from scraper_agent.verify.checks.tabs import tabs_around


def steps_to(shape: Shape, looks: Sequence[Look], candidate: Candidate, *, pinned: bool = False) -> tuple[Step, ...]:
    """The steps up to the first look that showed the candidate's records. `pinned` keeps the later ones too."""
    wanted = candidate.extraction.records
    shows = (extract(shape, candidate.template, look.snapshot).records == wanted for look in looks)
    end = len(looks) - 1 if pinned or not wanted else next((i for i, same in enumerate(shows) if same), len(looks) - 1)
    labels = {name_of(tab) for tab in tabs_around(looks[-1].snapshot, candidate.extraction)}
    tab_presses = [index for index in range(1, end + 1) if _pressed_name(looks, index) in labels]
    steps = (_step(looks[index]) for index in range(1, end + 1) if index not in tab_presses[:-1])
    taken = [step for step in steps if step]
    # One wait lengthens every wait of a replay.
    return tuple(step for i, step in enumerate(taken) if step.action != "wait" or step not in taken[i + 1 :])


def merged(old: Sequence[Step], new: Sequence[Step]) -> tuple[Step, ...]:
    """Steps that serve two kinds of page: those that only one of them takes become optional."""
    return tuple(
        dict.fromkeys(
            step
            if (step in old and step in new) or step.action != "click"
            else step.model_copy(update={"optional": True})
            for step in [*old, *new]
        )
    )


def _pressed_name(looks: Sequence[Look], index: int) -> str | None:
    action = looks[index].action
    if not looks[index].pressed or action is None or action.element is None:
        return None
    return next((name_of(node) for node in find(looks[index - 1].snapshot, action.element)), None)


def _step(look: Look) -> Step | None:
    action = look.action
    if action is None or not look.worked:
        return None
    if action.verb == "click":
        return Step(action="click", element=action.element, purpose=action.purpose, optional=action.purpose != "reveal")
    if action.verb == "fill" or action.verb == "select":
        return Step(action=action.verb, element=action.element, text=action.text)
    if action.verb == "scroll":
        return Step(action="scroll", element=action.element, purpose="load")
    return Step(action="wait", purpose="load") if action.verb == "wait" else None
