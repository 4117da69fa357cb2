"""The policy that needs no model: act on the correction, then deal with each obstacle met, until the data is read."""

from __future__ import annotations

import asyncio
from dataclasses import replace

from scraper_agent.extract.locate import find
from scraper_agent.heal.controls import successor, was_open
from scraper_agent.heal.diagnosis import Diagnosis, diagnoses, looks_busy
from scraper_agent.heal.policy import ActorState, Move
from scraper_agent.heal.tab_survey import next_tab_move
from scraper_agent.induce.selectors import locator_for
from scraper_agent.page.controls import is_on
from scraper_agent.printable import counted
from scraper_agent.reflection import Correction, correction_for_step
from scraper_agent.trial import Action, StepPurpose, Verb

VERBS: dict[str, Verb] = {
    "relocate": "inspect",
    "follow": "inspect",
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
OPENERS_IN_A_TRIAL = 5


class BuiltinPolicy:
    async def decide(self, state: ActorState) -> Move:
        return await asyncio.to_thread(_decide, state)


def _decide(state: ActorState) -> Move:
    if state.turns and state.turns[-1].action.verb == "try_plan":
        return Move("The plan has been judged, and the page offers no better one.", Action("finish"))
    return (
        _correct(state)
        or _retrace(state)
        or _let_it_finish(state)
        or _compare_tabs(state)
        or (_overcome(state) if state.steps_left > 1 else None)
        or _conclude(state)
    )


def _correct(state: ActorState) -> Move | None:
    """The trial's own correction comes first, as soon as the page allows it."""
    if not state.reflections or state.steps_left < 2:
        return None
    correction = state.reflections[-1].correction
    for part in (correction, *map(correction_for_step, correction.then)):
        action = replace(_action(part), advised=correction.advised)
        if _done(state, action):
            continue
        if part.element and not find(state.now.snapshot, part.element):
            return None
        if part.kind in ("reveal", "scroll", "fill", "select") and (clear := _overlay_move(state)):
            return clear
        return Move(f"The reflection says: {part.instruction}", action)
    return None


def _retrace(state: ActorState) -> Move | None:
    """What the old plan pressed may still decide which data shows, even if some data shows without it."""
    snapshot = state.now.snapshot
    for step in state.task.steps:
        entry = Action(step.action, step.element, step.text)
        due = state.task.may_type(step.text) and not _done(state, entry)
        if due and step.element and find(snapshot, step.element):
            return _overlay_move(state) or Move("The old plan entered this.", entry)
        if step.action != "click" or step.purpose != "reveal" or step.element is None:
            continue
        if any(was_open(observation.snapshot, step.element) for observation in state.observations):
            continue
        if (control := successor(snapshot, step.element)) is not None and not is_on(control):
            action = Action("click", locator_for(snapshot, control))
            if not _done(state, action):
                return _overlay_move(state) or Move("The old plan pressed this control, or one like it.", action)
    return None


def _let_it_finish(state: ActorState) -> Move | None:
    """What shows while a page is still loading may be a side list, or half of the right one."""
    waited = any(turn.action.verb == "wait" for turn in state.turns)
    if waited or not state.now.plausible or state.steps_left < 2 or not looks_busy(state.now.snapshot):
        return None
    return Move("Some records show, but the page says that it is still loading.", Action("wait", text="briefly"))


def _compare_tabs(state: ActorState) -> Move | None:
    move = next_tab_move(state)
    return (_overlay_move(state) or move) if move and move.action.verb == "click" else move


def _overlay_move(state: ActorState) -> Move | None:
    for found in diagnoses(state.now.snapshot, state.task):
        if found.correction.kind in PURPOSES and not _done(state, _action(found.correction)):
            return Move(found.cause, _action(found.correction))
    return None


def _overcome(state: ActorState) -> Move | None:
    """Takes on the next obstacle that the page gives a sign of. A blind guess needs a trial of its own."""
    if state.now.accepted:
        return None
    since = max(index for index, observation in enumerate(state.observations) if not index or observation.pressed)
    recent = {observation.action.verb for observation in state.observations[since:] if observation.action}
    if not state.reflections:
        patient = "wait" not in recent and not state.now.plausible
        return Move("The data is not here yet.", Action("wait", text="briefly")) if patient else None
    for found in diagnoses(state.now.snapshot, state.task):
        action = _action(found.correction)
        if action.verb == "wait":
            due = "wait" not in recent and found.signed
        elif action.verb == "scroll":
            due = "scroll" not in recent and found.signed
        else:
            due = action.verb == "click" and not _done(state, action) and _worth_pressing(state, found)
        if due:
            return Move(found.cause, action, is_guess=not found.signed)
    if since and "wait" not in recent and not state.now.plausible:
        return Move("What the last click set off may not have arrived yet.", Action("wait", text="briefly"))
    return None


def _worth_pressing(state: ActorState, found: Diagnosis) -> bool:
    """An unproven candidate is not clicked away: it is proposed, and other controls get trials of their own."""
    if found.correction.kind in PURPOSES and found.signed:
        return True
    if state.now.plausible or any(
        was_open(observation.snapshot, found.correction.element) for observation in state.observations
    ):
        return False
    return found.signed or sum(turn.action.verb == "click" for turn in state.turns) < OPENERS_IN_A_TRIAL


def _conclude(state: ActorState) -> Move:
    best = state.now.search.best
    if best is None or not best.verdict.passed:
        return Move("No candidate passes, and nothing more on this page promises the data.", Action("give_up"))
    found = counted(len(best.extraction.rows), "record")
    return Move(f"The best candidate reads {found}{', but is unproven' * bool(best.doubts)}.", Action("try_plan"))


def _action(correction: Correction) -> Action:
    return Action(VERBS[correction.kind], correction.element, correction.text, PURPOSES.get(correction.kind, "reveal"))


def _done(state: ActorState, action: Action) -> bool:
    """Two locators may name one control, and pressing it again would close what it opened."""
    if action.enters:
        return any(turn.action == action for turn in state.turns)
    snapshot = state.now.snapshot
    earlier = [turn.action.element for turn in state.turns if turn.action.verb == action.verb and not turn.action.text]
    earlier += state.dead_ends
    nodes = find(snapshot, action.element)[:1] if action.element else []
    return action.element in earlier or any(nodes == find(snapshot, other)[:1] for other in earlier if other and nodes)
