"""The repairs that have failed in this run, so that other pages of the same template do not repeat them."""

from __future__ import annotations

from dataclasses import dataclass, field

from scraper_agent.crawl.escalation import Escalation
from scraper_agent.crawl.layout import Layout
from scraper_agent.printable import sentences
from scraper_agent.trial import Trial
from scraper_agent.verify.profile.skeleton import outline_of


@dataclass(frozen=True)
class _Breakage:
    """How a page differs from the layout that failed on it."""

    layout: Layout
    problems: frozenset[tuple[str, str | None]]
    new_markup: frozenset[int]

    @classmethod
    def of(cls, replay: Trial, layout: Layout) -> _Breakage:
        problems = {(finding.kind, finding.field) for finding in replay.verdict.failures}
        doubts = {(doubt.kind, doubt.field) for doubt in replay.reading.doubts}
        known = set(layout.profile.outline if layout.profile else ())
        return cls(layout, frozenset({*problems, *doubts}), frozenset(outline_of(replay.page) - known))

    def is_like(self, other: _Breakage) -> bool:
        shared, either = self.new_markup & other.new_markup, self.new_markup | other.new_markup
        return (self.layout, self.problems) == (other.layout, other.problems) and 2 * len(shared) >= len(either)


@dataclass
class FailedRepairs:
    """A run outlives a failed repair only under `checks.max_held`."""

    _failed: list[tuple[_Breakage, Escalation]] = field(default_factory=list)

    def note(self, replay: Trial, layout: Layout, escalation: Escalation) -> None:
        bare = Escalation(escalation.kind, "", escalation.url)  # its trials hold whole pages
        self._failed.append((_Breakage.of(replay, layout), bare))

    def check(self, replay: Trial, layout: Layout) -> None:
        """Raises Escalation if a page that was broken in the same way could not be repaired."""
        breakage = _Breakage.of(replay, layout) if self._failed else None
        for earlier, escalation in self._failed:
            if breakage and breakage.is_like(earlier):
                facts = [one.observation for one in replay.verdict.failures]
                facts = facts or [doubt.message for doubt in replay.reading.doubts]
                message = sentences([f"{replay.url} has the same problem as {escalation.url}", *facts[:3]])
                raise Escalation(escalation.kind, message, replay.url, [replay])
