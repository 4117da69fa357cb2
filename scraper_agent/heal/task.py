"""What the agent is looking for on one page, and all that it knows beforehand. Pure."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cached_property

from scraper_agent.page.node import Node
from scraper_agent.page.regions import regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import words
from scraper_agent.plan import Step, Template
from scraper_agent.target.model import Target
from scraper_agent.verify.candidate import Candidate, Search
from scraper_agent.verify.checks.redirects import fell_back
from scraper_agent.verify.checks.tabs import Hints, value_nodes
from scraper_agent.verify.checks.totals import Totals
from scraper_agent.verify.gate import review
from scraper_agent.verify.profile.model import Profile


@dataclass(frozen=True, eq=False)
class Quest:
    target: Target
    url: str
    """As the target gives it."""
    address: str
    """Where to open it."""
    template: Template | None = None
    """The one that read this page before. None when the target is being learned."""
    profile: Profile | None = None
    steps: tuple[Step, ...] = ()
    """The steps that reached the data before."""
    hints: Hints = field(default_factory=Hints)
    last_count: int | None = None
    landing: str | None = None
    """Where verified runs were redirected to."""
    excuse_requests: bool = False
    """Whether a side request that keeps failing is known not to be why the plan finds no data."""
    _searched: dict[int, Snapshot] = field(default_factory=dict, init=False, repr=False)

    @property
    def is_taught(self) -> bool:
        """Whether the user's examples or selectors say which data is meant, as they do only while learning."""
        return self.template is None and bool(self.target.examples or self.target.selectors)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """Words that a control leading to the data might bear."""
        return words(" ".join([self.hints.goal, *self.hints.labels, *self.hints.wording]))

    def may_type(self, text: str) -> bool:
        """Whether the text stands, as whole words, in the target's goal or examples."""
        said = " | ".join([self.target.goal, *(str(value) for one in self.target.examples for value in one.values())])
        pattern = rf"(?<![0-9a-z]){re.escape(text.strip().casefold())}(?![0-9a-z])"
        return any(map(str.isalnum, text)) and re.search(pattern, said.casefold()) is not None

    def known(self, snapshot: Snapshot) -> Snapshot:
        """An earlier snapshot that is the same as this one, if there is one: its search need not be made again."""
        return self._searched.setdefault(_fingerprint(snapshot), snapshot)

    def search(self, snapshot: Snapshot) -> Search:
        """The best ways to read this snapshot. The old template is kept while it is still right."""
        if self not in snapshot.memo:
            self.known(snapshot)
            found = self._search(snapshot)
            if found.best is not None and _is_in_a_consent_notice(found.best, snapshot):
                found.best.doubts.append("the records lie in a consent notice")
            for candidate in found.candidates:
                self.scrutinise(candidate, snapshot)
            snapshot.memo[self] = found
        search: Search = snapshot.memo[self]
        return search

    def hidden(self, snapshot: Snapshot) -> Node | None:
        """A hidden element that seems to hold the data."""
        from scraper_agent.induce.search import hidden_data

        if (self, "hidden") not in snapshot.memo:
            snapshot.memo[self, "hidden"] = hidden_data(self.target, snapshot, self.template, self.profile)
        node: Node | None = snapshot.memo[self, "hidden"]
        return node

    def scrutinise(self, candidate: Candidate, snapshot: Snapshot) -> Candidate:
        """Adds what the page alone does not show: the run-wide checks if it is the only page, and how we got to it."""
        if candidate.verdict.passed and len(self.target.urls) == 1:
            totals = Totals(self.target)
            rejected = {reject.position for reject in candidate.verdict.rejects}
            for position, record in enumerate(candidate.extraction.records):
                if position not in rejected:
                    totals.add(record)
            candidate.verdict.findings += totals.judge(self.last_count).failures
        if self._is_astray(candidate, snapshot):
            candidate.doubts.append(f"{self.url} now leads to {snapshot.url}, which may not show the same data")
        return candidate

    def _is_astray(self, candidate: Candidate, snapshot: Snapshot) -> bool:
        if not fell_back(self.address, snapshot) or snapshot.url == self.landing:
            return False
        if self.template is None:
            return not self.target.examples
        old, new = self.hints.records, candidate.extraction.records
        return not old or sum(record in new for record in old) < 0.9 * len(old)

    def _search(self, snapshot: Snapshot) -> Search:
        from scraper_agent.induce.search import learn, repair

        if self.template is None:
            return learn(self.target, snapshot)
        kept = review(self.target, self.template, snapshot, self.profile)
        if kept.trusted and self.scrutinise(kept, snapshot).trusted:
            return Search([kept])
        return repair(self.target, snapshot, self.template, self.profile)


def _fingerprint(snapshot: Snapshot) -> int:
    nodes = ((n.tag, n.depth, n.hidden, n.struck, n.own_text, *n.attrs.items()) for n in snapshot.page.nodes)
    seen = snapshot.telemetry
    return hash((snapshot.url, frozenset(seen.json_replies), frozenset(seen.failed_requests), *map(hash, nodes)))


def _is_in_a_consent_notice(candidate: Candidate, snapshot: Snapshot) -> bool:
    """Its purposes and partners make a fine list, and on a walled page the only one."""
    from scraper_agent.page.overlay import find_overlays

    nodes = value_nodes(snapshot, candidate.extraction)
    headline = regions_of(snapshot).headline
    if candidate.template.records is None and headline and any(map(headline.contains, nodes)):
        return False  # the page's own subject, inside a wrapper that is merely named like an overlay
    notices = [overlay.node for overlay in find_overlays(snapshot) if overlay.kind == "consent" and overlay.blocking]
    return any(notice.contains(node) for notice in notices for node in nodes)
