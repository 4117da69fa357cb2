"""The policy that needs no model: act on the correction, then deal with each obstacle met, until the data is read."""

from __future__ import annotations

import asyncio
from dataclasses import replace

from scraper_agent.extract.locate import find
from scraper_agent.heal.controls import is_on, successor, was_open
from scraper_agent.heal.diagnosis import Diagnosis, diagnoses, looks_busy
from scraper_agent.heal.evidence import counted
from scraper_agent.heal.policy import Move, Situation
from scraper_agent.heal.tab_survey import survey
from scraper_agent.induce.selectors import locator_for
from scraper_agent.reflection import Correction, correction_for_step
from scraper_agent.trial import Action, Purpose, Verb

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
PURPOSES: dict[str, Purpose] = {"decline": "consent", "dismiss": "dismiss"}
OPENERS_IN_A_TRIAL = 5


class BuiltinPolicy:
    async def decide(self, situation: Situation) -> Move:
        return await asyncio.to_thread(_decide, situation)


def _decide(situation: Situation) -> Move:
    if situation.turns and situation.turns[-1].action.verb == "try_plan":
        return Move("The plan has been judged, and the page offers no better one.", Action("finish"))
    return (
        _correct(situation)
        or _retrace(situation)
        or _let_it_finish(situation)
        or _compare_tabs(situation)
        or (_overcome(situation) if situation.steps_left > 1 else None)
        or _conclude(situation)
    )


def _correct(situation: Situation) -> Move | None:
    """The trial's own correction comes first, as soon as the page allows it."""
    if not situation.reflections or situation.steps_left < 2:
        return None
    correction = situation.reflections[-1].correction
    for part in (correction, *map(correction_for_step, correction.then)):
        action = replace(_action(part), advised=correction.advised)
        if _done(situation, action):
            continue
        if part.element and not find(situation.now.snapshot, part.element):
            return None
        if part.kind in ("reveal", "scroll", "fill", "select") and (clear := _clear_overlay(situation)):
            return clear
        return Move(f"The reflection says: {part.instruction}", action)
    return None


def _retrace(situation: Situation) -> Move | None:
    """What the old plan pressed may still decide which data shows, even if some data shows without it."""
    snapshot = situation.now.snapshot
    for step in situation.quest.steps:
        entry = Action(step.action, step.element, step.text)
        due = situation.quest.may_type(step.text) and not _done(situation, entry)
        if due and step.element and find(snapshot, step.element):
            return _clear_overlay(situation) or Move("The old plan entered this.", entry)
        if step.action != "click" or step.purpose != "reveal" or step.element is None:
            continue
        if any(was_open(look.snapshot, step.element) for look in situation.looks):
            continue
        if (control := successor(snapshot, step.element)) is not None and not is_on(control):
            action = Action("click", locator_for(snapshot, control))
            if not _done(situation, action):
                return _clear_overlay(situation) or Move("The old plan pressed this control, or one like it.", action)
    return None


def _let_it_finish(situation: Situation) -> Move | None:
    """What shows while a page is still loading may be a side list, or half of the right one."""
    waited = any(turn.action.verb == "wait" for turn in situation.turns)
    if waited or not situation.now.plausible or situation.steps_left < 2 or not looks_busy(situation.now.snapshot):
        return None
    return Move("Some records show, but the page says that it is still loading.", Action("wait", text="briefly"))


def _compare_tabs(situation: Situation) -> Move | None:
    move = survey(situation)
    return (_clear_overlay(situation) or move) if move and move.action.verb == "click" else move


def _clear_overlay(situation: Situation) -> Move | None:
    for found in diagnoses(situation.quest, situation.now.snapshot):
        if found.correction.kind in PURPOSES and not _done(situation, _action(found.correction)):
            return Move(found.cause, _action(found.correction))
    return None


def _overcome(situation: Situation) -> Move | None:
    """Takes on the next obstacle that the page gives a sign of. A blind guess needs a trial of its own."""
    if situation.now.trusted:
        return None
    since = max(index for index, look in enumerate(situation.looks) if not index or look.pressed)
    recent = {look.action.verb for look in situation.looks[since:] if look.action}
    if not situation.reflections:
        patient = "wait" not in recent and not situation.now.plausible
        return Move("The data is not here yet.", Action("wait", text="briefly")) if patient else None
    for found in diagnoses(situation.quest, situation.now.snapshot):
        action = _action(found.correction)
        if action.verb == "wait":
            due = "wait" not in recent and found.signed
        elif action.verb == "scroll":
            due = "scroll" not in recent and found.signed
        else:
            due = action.verb == "click" and not _done(situation, action) and _worth_pressing(situation, found)
        if due:
            return Move(found.cause, action, is_guess=not found.signed)
    if since and "wait" not in recent and not situation.now.plausible:
        return Move("What the last click set off may not have arrived yet.", Action("wait", text="briefly"))
    return None


def _worth_pressing(situation: Situation, found: Diagnosis) -> bool:
    """An unproven candidate is not clicked away: it is proposed, and other controls get trials of their own."""
    if found.correction.kind in PURPOSES and found.signed:
        return True
    if situation.now.plausible or any(was_open(look.snapshot, found.correction.element) for look in situation.looks):
        return False
    return found.signed or sum(turn.action.verb == "click" for turn in situation.turns) < OPENERS_IN_A_TRIAL


def _conclude(situation: Situation) -> Move:
    best = situation.now.search.best
    if best is None or not best.verdict.passed:
        return Move("No candidate passes, and nothing more on this page promises the data.", Action("give_up"))
    found = counted(len(best.extraction.rows), "record")
    return Move(f"The best candidate reads {found}{', but is unproven' * bool(best.doubts)}.", Action("try_plan"))


def _action(correction: Correction) -> Action:
    return Action(VERBS[correction.kind], correction.element, correction.text, PURPOSES.get(correction.kind, "reveal"))


def _done(situation: Situation, action: Action) -> bool:
    """Two locators may name one control, and pressing it again would close what it opened."""
    if action.enters:
        return any(turn.action == action for turn in situation.turns)
    snapshot = situation.now.snapshot
    earlier = [
        turn.action.element for turn in situation.turns if turn.action.verb == action.verb and not turn.action.text
    ]
    earlier += situation.dead_ends
    nodes = find(snapshot, action.element)[:1] if action.element else []
    return action.element in earlier or any(nodes == find(snapshot, other)[:1] for other in earlier if other and nodes)
