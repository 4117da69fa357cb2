"""Reducing the actor's actions to the few steps that a plan needs. Pure."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from scraper_agent.extract.locate import find
from scraper_agent.extract.records import extract
from scraper_agent.heal.policy import Observation
from scraper_agent.page.controls import name_of
from scraper_agent.plan import Step
from scraper_agent.target.shape import Shape
from scraper_agent.verify.candidate import Candidate
from scraper_agent.verify.checks.route import TakenStep
from scraper_agent.verify.checks.tabs import tabs_around


def steps_to(
    shape: Shape, observations: Sequence[Observation], candidate: Candidate, *, keep_later_steps: bool = False
) -> tuple[Step, ...]:
    """The steps up to the first observation that showed the candidate's records, or all with `keep_later_steps`."""
    wanted = candidate.extraction.records
    shows = (extract(shape, candidate.template, observation.snapshot).records == wanted for observation in observations)
    end = (
        len(observations) - 1
        if keep_later_steps or not wanted
        else next((i for i, same in enumerate(shows) if same), len(observations) - 1)
    )
    labels = {name_of(tab) for tab in tabs_around(observations[-1].snapshot, candidate.extraction)}
    tab_presses = [index for index in range(1, end + 1) if _pressed_name(observations, index) in labels]
    return steps_of([observations[index] for index in range(1, end + 1) if index not in tab_presses[:-1]])


def steps_of(observations: Sequence[Observation]) -> tuple[Step, ...]:
    """The steps that repeat the actions behind these observations."""
    taken = [step for step in map(_step, observations) if step]
    # One wait step lengthens every wait of a replay, so only the last is kept.
    return tuple(step for i, step in enumerate(taken) if step.action != "wait" or step not in taken[i + 1 :])


def _pressed_name(observations: Sequence[Observation], index: int) -> str | None:
    action = observations[index].action
    if not observations[index].pressed or action is None or action.element is None:
        return None
    return next((name_of(node) for node in find(observations[index - 1].snapshot, action.element)), None)


def _step(observation: Observation) -> Step | None:
    action = observation.action
    if action is None or not observation.worked:
        return None
    if action.verb == "click":
        return Step(action="click", element=action.element, purpose=action.purpose, optional=action.purpose != "reveal")
    if action.verb == "fill" or action.verb == "select":
        return Step(action=action.verb, element=action.element, text=action.text)
    if action.verb in ("scroll", "enter"):
        return Step(action="scroll", element=action.element, purpose="load")
    return Step(action="wait", purpose="load") if action.verb == "wait" else None


def taken_steps(observations: Sequence[Observation], steps: Sequence[Step]) -> list[TakenStep]:
    """How each of a plan's steps went in the trial that found it."""
    taken = []
    for before, after in pairwise(observations):
        action = after.action
        step = next((step for step in steps if action and step.element == action.element), None)
        if action and step and step.element and (nodes := find(before.snapshot, step.element)):
            taken.append(TakenStep(step, nodes[0], action.advised, before.snapshot.url != after.snapshot.url))
    return taken
