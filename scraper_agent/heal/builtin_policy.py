"""The policy that needs no model: act on the correction, then deal with each obstacle met, until the data is read."""

from __future__ import annotations

import asyncio
from dataclasses import replace

from scraper_agent.extract.locate import find
from scraper_agent.heal.controls import matching_control, was_open
from scraper_agent.heal.corrections import PURPOSES, action_for
from scraper_agent.heal.diagnosis import Diagnosis, diagnoses
from scraper_agent.heal.loading_signs import looks_busy
from scraper_agent.heal.policy import ActorState, Move
from scraper_agent.heal.tab_survey import next_tab_move
from scraper_agent.induce.selectors import locator_for
from scraper_agent.page.controls import is_open_or_selected
from scraper_agent.plan import Locator
from scraper_agent.printable import counted
from scraper_agent.reflection import correction_for_step
from scraper_agent.trial import Action

OPENERS_IN_A_TRIAL = 5
"""After this many clicks in a trial, no control is clicked unless something points to the data behind it."""


class BuiltinPolicy:
    """Chooses a trial's actions by fixed rules. `_decide` lists them in order of priority."""

    async def decide(self, state: ActorState) -> Move:
        return await asyncio.to_thread(_decide, state)


def _decide(state: ActorState) -> Move:
    if state.turns and state.turns[-1].action.verb == "try_plan":
        return Move("The plan has been judged, and the page offers no better one.", Action("finish"))
    if not state.task.can_act:
        return _conclude(state)
    return (
        _apply_correction(state)
        or _repeat_old_steps(state)
        or _wait_while_loading(state)
        or _compare_tabs(state)
        or (_handle_obstacle(state) if state.steps_left > 1 else None)
        or _conclude(state)
    )


def _apply_correction(state: ActorState) -> Move | None:
    """The next step of the trial's own correction, as soon as the page allows it."""
    if not state.reflections or state.steps_left < 2:
        return None
    correction = state.reflections[-1].correction
    for part in (correction, *map(correction_for_step, correction.then)):
        if part.kind == "relocate":
            return _wait_for_place(state, part.element)
        action = replace(action_for(part), advised=correction.advised)
        if _is_done(state, action):
            continue
        if part.element and not find(state.now.snapshot, part.element):
            return None
        if part.kind in ("reveal", "scroll", "fill", "select") and (overlay_move := _overlay_move(state)):
            return overlay_move
        return Move(f"The reflection says: {part.instruction}", action)
    return None


def _wait_for_place(state: ActorState, place: Locator | None) -> Move | None:
    """On this visit the records may come later than something else that would pass for them."""
    if state.turns or place is None or find(state.now.snapshot, place):
        return None
    return Move("The place that the reflection names is not there yet.", Action("wait", text="briefly"))


def _repeat_old_steps(state: ActorState) -> Move | None:
    """Repeats a click or an entry of the old plan. It may decide which data shows, even if some shows without it."""
    snapshot = state.now.snapshot
    for step in state.task.steps:
        entry = Action(step.action, step.element, step.text)
        due = state.task.may_type(step.text) and not _is_done(state, entry)
        if due and step.element and find(snapshot, step.element):
            return _overlay_move(state) or Move("The old plan entered this.", entry)
        if step.action != "click" or step.purpose != "reveal" or step.element is None:
            continue
        if any(was_open(observation.snapshot, step.element) for observation in state.observations):
            continue
        if (control := matching_control(snapshot, step.element)) is not None and not is_open_or_selected(control):
            action = Action("click", locator_for(snapshot, control))
            if not _is_done(state, action):
                return _overlay_move(state) or Move("The old plan pressed this control, or one like it.", action)
    return None


def _wait_while_loading(state: ActorState) -> Move | None:
    """Waits once if the page is still loading. What shows so far may be a side list, or half of the right one."""
    waited = any(turn.action.verb == "wait" for turn in state.turns)
    if waited or not state.now.passes_checks or state.steps_left < 2 or not looks_busy(state.now.snapshot):
        return None
    return Move("Some records show, but the page says that it is still loading.", Action("wait", text="briefly"))


def _compare_tabs(state: ActorState) -> Move | None:
    move = next_tab_move(state)
    return (_overlay_move(state) or move) if move and move.action.verb == "click" else move


def _overlay_move(state: ActorState) -> Move | None:
    for found in diagnoses(state.now.snapshot, state.task):
        if found.correction.kind in PURPOSES and not _is_done(state, action_for(found.correction)):
            return Move(found.cause, action_for(found.correction))
    return None


def _handle_obstacle(state: ActorState) -> Move | None:
    """Deals with the next obstacle that the page shows a sign of. A link needs its own trial."""
    if state.now.accepted:
        return None
    last_click = max(index for index, observation in enumerate(state.observations) if not index or observation.pressed)
    recent = {observation.action.verb for observation in state.observations[last_click:] if observation.action}
    if not state.reflections:
        should_wait = "wait" not in recent and not state.now.passes_checks
        return Move("The data is not here yet.", Action("wait", text="briefly")) if should_wait else None
    for found in diagnoses(state.now.snapshot, state.task):
        action = action_for(found.correction)
        if not found.indicated and state.reflections[-1].correction.follows_link:
            continue  # the page may be the wrong one altogether
        if action.verb in ("wait", "scroll"):
            is_new = action not in state.failed and not _is_done(state, action) and not state.now.passes_checks
            due = action.verb not in recent if found.indicated else is_new
        elif action.verb == "enter":
            due = not state.now.passes_checks and not _is_done(state, action)
        else:
            due = action.verb == "click" and not _is_done(state, action) and _worth_pressing(state, found)
        if due:
            return Move(found.cause, action, is_guess=not found.indicated)
    if last_click and "wait" not in recent and not state.now.passes_checks:
        return Move("What the last click set off may not have arrived yet.", Action("wait", text="briefly"))
    return None


def _worth_pressing(state: ActorState, found: Diagnosis) -> bool:
    """Whether to click a diagnosis's control in this trial.

    A candidate that passes the checks is proposed even if it has doubts. Other controls then get their own trials.
    """
    if found.correction.kind in PURPOSES and found.indicated:
        return True
    if state.now.passes_checks or any(
        was_open(observation.snapshot, found.correction.element) for observation in state.observations
    ):
        return False
    clicks = sum(turn.action.verb == "click" for turn in state.turns)
    return found.indicated or (clicks < OPENERS_IN_A_TRIAL and action_for(found.correction) not in state.failed)


def _conclude(state: ActorState) -> Move:
    best = state.now.search.best
    if best is None or not best.verdict.passed:
        return Move("No candidate passes, and nothing more on this page promises the data.", Action("give_up"))
    found = counted(len(best.extraction.rows), "record")
    return Move(f"The best candidate reads {found}{', but is unproven' * bool(best.doubts)}.", Action("try_plan"))


def _is_done(state: ActorState, action: Action) -> bool:
    """Whether the action was already taken, or its control is a dead end.

    Elements are compared as well as locators: two locators may find one control, and a second click would close it.
    """
    if action.enters or action.verb == "open":
        return any(turn.action == action for turn in state.turns)
    snapshot = state.now.snapshot
    earlier = [turn.action.element for turn in state.turns if turn.action.verb == action.verb and not turn.action.text]
    earlier += state.dead_ends
    nodes = find(snapshot, action.element)[:1] if action.element else []
    return action.element in earlier or any(nodes == find(snapshot, other)[:1] for other in earlier if other and nodes)
