"""Opening every tab of a page before accepting the list in one of them. Pure."""

from __future__ import annotations

from dataclasses import replace

from scraper_agent.extract.locate import find
from scraper_agent.heal.loading_signs import looks_busy
from scraper_agent.heal.policy import ActorState, Move, Observation
from scraper_agent.heal.tab_choice import TabContent, choose_tab
from scraper_agent.induce.selectors import locator_for
from scraper_agent.page.controls import is_open_or_selected, name_of
from scraper_agent.page.node import Node
from scraper_agent.plan import Locator
from scraper_agent.trial import Action
from scraper_agent.verify.checks.tabs import (
    check_chosen_tab,
    named_tab,
    selected,
    tabs_around,
    undecided_tabs,
    wording_of,
)
from scraper_agent.verify.verdict import Doubt


def next_tab_move(state: ActorState) -> Move | None:
    """The next move among the tabs around the data. None if no data shows, or it is not under tabs."""
    first = next((observation for observation in state.observations if observation.accepted), None)
    if first is None or first.search.best is None or state.task.is_taught:
        return None
    tabs = tabs_around(first.snapshot, first.search.best.extraction)
    return _Survey(state, first, tabs).next_move() if tabs else None


class _Survey:
    def __init__(self, state: ActorState, first: Observation, tabs: list[Node]) -> None:
        self.state, self.hints = state, state.task.hints
        self.tabs: dict[str, Locator] = {name_of(tab): locator_for(first.snapshot, tab) for tab in tabs}
        named = named_tab(tabs, self.hints)
        self.named = name_of(named) if named else None
        self.visited: set[str] = set()
        self.views: dict[str, TabContent] = {}
        self.default: str | None = None
        self.open: str | None = None
        for index, observation in enumerate(state.observations):
            self._record(observation, state.observations[max(0, index - 1)])

    def next_move(self) -> Move:
        now = self.state.now
        waited = now.action is not None and now.action.verb == "wait"
        if not now.accepted and not waited and self.state.steps_left > 2 and self._may_be_late():
            return Move(f'The tab "{self.open}" may still be loading.', Action("wait", text="briefly"))
        if self.named in self.views:
            return self._try_tab(self.named, f'The tab "{self.named}" is the one that this target reads.')
        unseen = sorted(self.tabs.keys() - self.visited, key=lambda label: (label != self.named, label))
        if unseen and self.state.steps_left > 2:
            return self._press(unseen[0], f'The tab "{unseen[0]}" may hold a list like this one.')
        return self._decide(unseen)

    def _may_be_late(self) -> bool:
        return self.open == self.named or looks_busy(self.state.now.snapshot) is not None

    def _decide(self, unseen: list[str]) -> Move:
        views = list(self.views.values())
        if not views:
            return Move("No tab shows the data now.", Action("give_up"))
        chosen = choose_tab(views, self.hints)
        if chosen is None and self.state.task.template is None and self.default in self.views:
            chosen = self.views[self.default], "the target's address opens on it"
        if chosen is None or unseen:
            doubt = undecided_tabs([*self.views, *unseen])
            move = self._try_tab(views[0].label, "Nothing tells the tabs apart.", doubt)
            return replace(move, rivals=(*self.views, *unseen)) if move.doubt else move
        view, why = chosen
        if doubt_of_tab := check_chosen_tab(view.label, self.named, self.hints):
            return self._try_tab(view.label, "The tab that is wanted shows no data.", doubt_of_tab)
        return self._try_tab(view.label, f'The data is under "{view.label}": {why}.')

    def _try_tab(self, label: str, thought: str, doubt: Doubt | None = None) -> Move:
        """Tries the plan if the tab with this label is open, and otherwise opens it."""
        if self.open == label:
            return Move(thought, Action("try_plan"), doubt=doubt)
        last = self.state.now.action
        if last is not None and last.element == self.tabs[label]:
            return Move(f'The tab "{label}" does not open.', Action("give_up"))
        return self._press(label, thought)

    def _press(self, label: str, thought: str) -> Move:
        return Move(thought, Action("click", self.tabs[label]))

    def _record(self, observation: Observation, before: Observation) -> None:
        """Records which tab an observation shows: the one just pressed, or else the one that the markup selects."""
        element = observation.action.element if observation.action and observation.action.verb == "click" else None
        pressed = next((name_of(node) for node in find(before.snapshot, element)), None) if element else None
        if pressed in self.tabs:
            self.visited.add(pressed)
            self.open = pressed if observation.worked else self.open
        elif self.open is None:
            marked = [
                node
                for tab in self.tabs.values()
                for node in find(observation.snapshot, tab)
                if is_open_or_selected(node)
            ]
            self.open = self.default = selected(marked)
        if self.open in self.tabs:
            self.visited.add(self.open)
            if observation.passes_checks and (best := observation.search.best):
                wording = wording_of(observation.snapshot, best.extraction)
                self.views[self.open] = TabContent(self.open, best.extraction.records, wording)
