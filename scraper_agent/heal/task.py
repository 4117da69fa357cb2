"""A page to repair: its task, how to open it, and the searches that its trials have made."""

from __future__ import annotations

from dataclasses import dataclass, field, fields, replace
from functools import cached_property

from scraper_agent.fetch.request import PageRequest
from scraper_agent.induce.search import hidden_data, search_page
from scraper_agent.induce.search_spec import search_spec_for
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot, per_snapshot
from scraper_agent.page.words import words
from scraper_agent.verify.candidate import Search
from scraper_agent.verify.checks.link_wording import ListNames
from scraper_agent.verify.checks.route import explains
from scraper_agent.verify.task import PageTask


@dataclass(frozen=True, eq=False, kw_only=True)
class RepairTask(PageTask):
    """A page's task during learning or repair. Searches are slow, so each distinct snapshot is searched once."""

    request: PageRequest
    last_good: Snapshot | None = None
    """This page as the last verified run saw it."""
    _snapshots: dict[int, Snapshot] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, task: PageTask, request: PageRequest | None = None, last_good: Snapshot | None = None) -> RepairTask:
        """With no `request`, the task's address is opened in the browser."""
        given = {part.name: getattr(task, part.name) for part in fields(PageTask)}
        return cls(**given, request=request or PageRequest(task.address), last_good=last_good)

    def at(self, address: str) -> RepairTask:
        """The same task, for a trial that opens another address."""
        return replace(self, address=address, request=replace(self.request, address=address))

    @property
    def can_act(self) -> bool:
        """Whether there is a browser to click, scroll and wait in."""
        return self.target.fetch != "http"

    @cached_property
    def list_names(self) -> ListNames:
        return ListNames.of(self, self.last_good, self.synonyms)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """Words that may be in the label of a control that leads to the data."""
        return words(" ".join([self.hints.goal, *self.hints.labels, *self.hints.wording]))

    @cached_property
    def synonyms(self) -> frozenset[str]:
        """Other words for the target's fields."""
        return frozenset(word for wanted in search_spec_for(self.target).wanted for word in wanted.synonyms)

    def explains(self, label: str) -> bool:
        """Whether the target accounts for every word of a control's label."""
        return explains(self, label, self.synonyms)

    def known(self, snapshot: Snapshot) -> Snapshot:
        """An earlier snapshot with the same content, or else this one. Using it avoids a second search."""
        return self._snapshots.setdefault(_fingerprint(snapshot), snapshot)

    def search(self, snapshot: Snapshot) -> Search:
        """The best candidates for reading this snapshot."""
        return _search(snapshot, self)

    def hidden(self, snapshot: Snapshot) -> Node | None:
        """A hidden element that seems to hold the data."""
        return hidden_data(self.target, snapshot, self.template, self.profile)


@per_snapshot
def _search(snapshot: Snapshot, task: RepairTask) -> Search:
    task.known(snapshot)
    return search_page(task, snapshot)


def _fingerprint(snapshot: Snapshot) -> int:
    nodes = ((n.tag, n.depth, n.hidden, n.struck, n.own_text, *n.attrs.items()) for n in snapshot.page.nodes)
    seen = snapshot.telemetry
    return hash((snapshot.url, frozenset(seen.json_replies), frozenset(seen.failed_requests), *map(hash, nodes)))
