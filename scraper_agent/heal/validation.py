"""A reflection's validation: its correction's expected effect, in words and as a test of the trial. Pure."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from scraper_agent.extract.locate import find
from scraper_agent.extract.result import value_nodes
from scraper_agent.heal.corrections import action_for
from scraper_agent.heal.give_up import describe_failure
from scraper_agent.heal.policy import Observation
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.reflection import Correction
from scraper_agent.trial import Trial

RECORDS_PASS = "the records pass every check with no doubt, and pass again on a fresh visit."


class Effect(NamedTuple):
    """What a correction must bring about."""

    expected: str
    otherwise: str
    holds: Callable[[Correction, Sequence[Observation]], bool]


def describe_validation(correction: Correction) -> str:
    return f"{_effect(correction).expected}; then {RECORDS_PASS}"


def validate(trial: Trial, observations: Sequence[Observation]) -> tuple[bool, str]:
    """Whether the validation of a finished trial's reflection holds, and what it found."""
    assert trial.reflection is not None
    correction = trial.reflection.correction
    effect = _effect(correction)
    if not effect.holds(correction, observations):
        return False, f"{effect.otherwise}{', but the data was found in another way' * trial.accepted}."
    if not trial.accepted:
        return False, describe_failure(trial)
    return True, f"{effect.expected}, and {RECORDS_PASS}"


def _effect(correction: Correction) -> Effect:
    return LINK if correction.follows_link else EFFECTS[correction.kind]


def _around(correction: Correction, observations: Sequence[Observation]) -> list[tuple[Snapshot, Snapshot]]:
    """The page before and after the correction's action, each time that it was carried out."""
    action = action_for(correction)
    return [
        (one.snapshot, then.snapshot) for one, then in pairwise(observations) if then.worked and then.action == action
    ]


def _shows_more(correction: Correction, observations: Sequence[Observation]) -> bool:
    return any(_texts(after) - _texts(before) for before, after in _around(correction, observations))


def _closes(correction: Correction, observations: Sequence[Observation]) -> bool:
    control = correction.element
    return any(control and not find(after, control) for _, after in _around(correction, observations))


def _has_records(_: Correction, observations: Sequence[Observation]) -> bool:
    return observations[-1].passes_checks


def _is_in_place(correction: Correction, observations: Sequence[Observation]) -> bool:
    now, place = observations[-1], correction.element
    if now.search.best is None or place is None:
        return now.passes_checks
    boxes, values = find(now.snapshot, place, hidden=True), value_nodes(now.snapshot, now.search.best.extraction)
    return bool(boxes) if correction.kind == "relocate" else any(box.contains(one) for one in values for box in boxes)


def _texts(snapshot: Snapshot) -> set[str]:
    return {node.own_text for node in snapshot.page.nodes if not node.hidden}


LINK = Effect("The page behind the link shows the same list as before", "The link leads to no such data", _has_records)
EFFECTS = {
    "relocate": Effect("A fresh load shows the data", "A fresh load does not show the data there", _is_in_place),
    "enter": Effect("The values are inside that element", "The values are not inside that element", _is_in_place),
    "follow": Effect("The new address shows the data by itself", "The new address shows no such data", _has_records),
    "decline": Effect("The consent notice closes", "The consent notice did not close", _closes),
    "dismiss": Effect("The overlay closes", "The overlay did not close", _closes),
    "reveal": Effect("The click shows something new", "The click showed nothing new", _shows_more),
    "wait": Effect("Something new is drawn during the wait", "Nothing new was drawn during the wait", _shows_more),
    "scroll": Effect("Scrolling loads something new", "Scrolling loaded nothing new", _shows_more),
    "fill": Effect("The box takes the text", "The box did not take the text", lambda *seen: bool(_around(*seen))),
    "select": Effect("The option is chosen", "The option could not be chosen", lambda *seen: bool(_around(*seen))),
}
