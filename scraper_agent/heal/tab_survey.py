"""Looking behind every tab before trusting the list in one of them. Pure."""

from __future__ import annotations

from dataclasses import replace

from scraper_agent.extract.locate import find, name_of
from scraper_agent.heal.controls import is_on
from scraper_agent.heal.diagnosis import looks_busy
from scraper_agent.heal.policy import Look, Move, Situation
from scraper_agent.induce.selectors import locator_for
from scraper_agent.page.node import Node
from scraper_agent.plan import Locator
from scraper_agent.trial import Action
from scraper_agent.verify.checks.tabs import View, choose, contradicts, named_tab, selected, tabs_around, wording_of


def survey(situation: Situation) -> Move | None:
    """The next move among the tabs around the data. None when no data is in sight, or no tabs govern it."""
    first = next((look for look in situation.looks if look.trusted), None)
    if first is None or first.search.best is None or situation.quest.is_taught:
        return None
    tabs = tabs_around(first.snapshot, first.search.best.extraction)
    return _Survey(situation, first, tabs).next_move() if tabs else None


class _Survey:
    def __init__(self, situation: Situation, first: Look, tabs: list[Node]) -> None:
        self.situation, self.hints = situation, situation.quest.hints
        self.tabs: dict[str, Locator] = {name_of(tab): locator_for(first.snapshot, tab) for tab in tabs}
        named = named_tab(tabs, self.hints)
        self.named = name_of(named) if named else None
        self.visited: set[str] = set()
        self.views: dict[str, View] = {}
        self.default: str | None = None
        self.open: str | None = None
        for index, look in enumerate(situation.looks):
            self._note(look, situation.looks[max(0, index - 1)])

    def next_move(self) -> Move:
        now = self.situation.now
        waited = now.action is not None and now.action.verb == "wait"
        if not now.trusted and not waited and self.situation.steps_left > 2 and self._may_be_late():
            return Move(f'The tab "{self.open}" may still be loading.', Action("wait", text="briefly"))
        if self.named in self.views:
            return self._settle(self.named, f'The tab "{self.named}" is the one that this target reads.')
        unseen = sorted(self.tabs.keys() - self.visited, key=lambda label: (label != self.named, label))
        if unseen and self.situation.steps_left > 2:
            return self._press(unseen[0], f'The tab "{unseen[0]}" may hold a list like this one.')
        return self._decide(unseen)

    def _may_be_late(self) -> bool:
        return self.open == self.named or looks_busy(self.situation.now.snapshot) is not None

    def _decide(self, unseen: list[str]) -> Move:
        views = list(self.views.values())
        if not views:
            return Move("No tab shows the data now.", Action("give_up"))
        chosen = choose(views, self.hints)
        if chosen is None and self.situation.quest.template is None and self.default in self.views:
            chosen = self.views[self.default], "the target's address opens on it"
        if chosen is None or unseen:
            labels = ", ".join(f'"{label}"' for label in [*self.views, *unseen])
            doubt = f"The tabs {labels} may each hold such records, and nothing says which is meant. Name it in `goal`"
            move = self._settle(views[0].label, "Nothing tells the tabs apart.", doubt)
            return replace(move, rivals=(*self.views, *unseen)) if move.doubt else move
        view, why = chosen
        read_before = self.named is not None and self.named in self.hints.labels
        if contradicts(view.label, self.hints) or read_before:
            doubt = f'The only such records are under "{view.label}", which is not what this target read or asks for'
            return self._settle(view.label, "The tab that is wanted shows no data.", doubt)
        return self._settle(view.label, f'The data is under "{view.label}": {why}.')

    def _settle(self, label: str, thought: str, doubt: str = "") -> Move:
        if self.open == label:
            return Move(thought, Action("try_plan"), doubt=doubt)
        last = self.situation.now.action
        if last is not None and last.element == self.tabs[label]:
            return Move(f'The tab "{label}" does not open.', Action("give_up"))
        return self._press(label, thought)

    def _press(self, label: str, thought: str) -> Move:
        return Move(thought, Action("click", self.tabs[label]))

    def _note(self, look: Look, before: Look) -> None:
        """Works out which tab a look shows: the one just pressed, or else the one that the markup marks."""
        element = look.action.element if look.action and look.action.verb == "click" else None
        pressed = next((name_of(node) for node in find(before.snapshot, element)), None) if element else None
        if pressed in self.tabs:
            self.visited.add(pressed)
            self.open = pressed if look.worked else self.open
        elif self.open is None:
            marked = [node for tab in self.tabs.values() for node in find(look.snapshot, tab) if is_on(node)]
            self.open = self.default = selected(marked)
        if self.open in self.tabs:
            self.visited.add(self.open)
            if look.plausible and (best := look.search.best):
                wording = wording_of(look.snapshot, best.extraction)
                self.views[self.open] = View(self.open, best.extraction.records, wording)
