"""The loops that the ablation compares reflection with. They have the product's actor, checks and limits."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from scraper_agent.extract.locate import find
from scraper_agent.fetch.unsafe_controls import unsafe_label
from scraper_agent.fetch.urls import host_of, resolved, same_site
from scraper_agent.heal.give_up import describe_failure
from scraper_agent.heal.links import named_links
from scraper_agent.heal.loop import ReflexionLoop
from scraper_agent.heal.policy import ActorState, Move, Policy
from scraper_agent.heal.task import RepairTask
from scraper_agent.induce.selectors import locator_for
from scraper_agent.page.controls import controls_of, is_open_or_selected, name_of
from scraper_agent.page.overlay import find_overlays
from scraper_agent.page.regions import regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import StepPurpose
from scraper_agent.reflection import Correction, Reflection
from scraper_agent.trial import Action, Trial

AGAIN = Correction(kind="relocate", instruction="Try again.")


@dataclass(frozen=True)
class Retrying(ReflexionLoop):
    """Each trial starts afresh with the built-in policy, and is told nothing or only the last error."""

    tells_error: bool = False

    async def reflect(self, task: RepairTask, trials: Sequence[Trial]) -> Reflection:
        return _undiagnosed(AGAIN, describe_failure(trials[-1]) if self.tells_error else "")

    async def attempt(self, task: RepairTask, trial: Trial, earlier: Sequence[Trial]) -> None:
        await super().attempt(task, trial, ())


class CyclingPolicy:
    """Clicks each control in page order, then scrolls, then waits, and stops as soon as a reading is accepted."""

    async def decide(self, state: ActorState) -> Move:
        if state.turns and state.turns[-1].action.verb == "try_plan":
            return Move("", Action("finish"))
        if state.now.accepted:
            return Move("", Action("try_plan"))
        untried = await asyncio.to_thread(_untried, state) if state.steps_left > 1 else []
        return Move("", untried[0] if untried else Action("give_up"))


@dataclass(frozen=True)
class Cycling(ReflexionLoop):
    """Tries every action with no diagnosis, and none twice: those on the page, and then one link in each trial."""

    policy: Policy = field(default_factory=CyclingPolicy)

    async def reflect(self, task: RepairTask, trials: Sequence[Trial]) -> Reflection | None:
        if not any(Action("wait") in trial.taken for trial in trials):
            return _undiagnosed(AGAIN)
        opened = {trial.address for trial in trials}
        return next((_undiagnosed(link) for link in _links(trials[0].page) if link.address not in opened), None)


def _untried(state: ActorState) -> list[Action]:
    """An overlay is answered first and in every trial, as it would stop all other clicks."""
    snapshot = state.now.snapshot
    purposes: dict[str, StepPurpose] = {"consent": "consent"}
    answers = [
        Action("click", locator_for(snapshot, overlay.closing_control.node), "", purposes.get(overlay.kind, "dismiss"))
        for overlay in find_overlays(snapshot)
        if overlay.closing_control
    ]
    done = [turn.action for turn in state.turns]
    earlier = [] if state.reflections[-1].correction.address else list(state.failed)
    used = [*state.dead_ends, *(action.element for action in (*done, *earlier) if action.element)]
    pressed = {node for control in used for node in find(snapshot, control)[:1]}
    closed = (node for node in controls_of(snapshot) if not is_open_or_selected(node) and node not in pressed)
    control = next((node for node in closed if not unsafe_label(node)), None)
    clicks = [Action("click", locator_for(snapshot, control))] if control else []
    others = [action for action in (Action("scroll"), Action("wait")) if action not in earlier]
    return [action for action in (*answers, *clicks, *others) if action not in done]


def _links(snapshot: Snapshot) -> list[Correction]:
    """The links to other pages of the site, those of the main content first."""
    links = sorted(named_links(snapshot), key=lambda link: regions_of(snapshot).is_boilerplate(link[0]))
    return [
        Correction(kind="follow", instruction="Open the next link.", text=name_of(node), address=address)
        for node, address in links
        if address != resolved(snapshot.url, "")
        and same_site(host_of(address), host_of(snapshot.url))
        and not unsafe_label(node)
    ]


def _undiagnosed(correction: Correction, error: str = "") -> Reflection:
    return Reflection(observation=error, cause="", correction=correction, validation="", scope="target")
