"""The checks that a search's best candidate gets, for a reading that a model or a lesson puts in its place. Pure."""

from __future__ import annotations

from dataclasses import replace

from scraper_agent.page.controls import name_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.verify.candidate import Candidate, Search
from scraper_agent.verify.checks.tabs import named_tab, same_label, selected, tabs_around, undecided_tabs
from scraper_agent.verify.gate import inherited_doubts, verify_reading, verify_search
from scraper_agent.verify.task import PageTask
from scraper_agent.verify.verdict import Doubt


def rechecked(task: PageTask, candidate: Candidate, snapshot: Snapshot) -> Candidate:
    """A copy of the candidate, with the doubts and findings that come from its task."""
    verdict = replace(candidate.verdict, findings=list(candidate.verdict.findings))
    reading = replace(candidate, doubts=[], verdict=verdict)
    if task.template:
        # Its own doubts are left out. They may be settled next, so they cannot stand in for the replay's.
        replayed = verify_reading(task.target, task.template, snapshot, task.profile)
        reading.doubts = inherited_doubts(task.target, replayed, reading)
    reading.doubts += _tab_doubts(task, reading, snapshot)
    verify_search(task, Search([reading]), snapshot)
    return replace(reading, doubts=list(dict.fromkeys([*candidate.doubts, *reading.doubts])))


def _tab_doubts(task: PageTask, reading: Candidate, snapshot: Snapshot) -> list[Doubt]:
    """Tabs are compared only once a search has accepted a reading. So the open one must be known to be meant."""
    tabs = [] if task.is_taught else tabs_around(snapshot, reading.extraction)
    if not tabs:
        return []
    named, opened = named_tab(tabs, task.hints), selected(tabs)
    meant = name_of(named) if named else task.last_tab
    is_meant = opened and meant and same_label(opened, meant)
    return [] if is_meant else [undecided_tabs([name_of(tab) for tab in tabs])]
