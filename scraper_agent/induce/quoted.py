"""The searches that go with a reader: where it should look, and the plan that its quotes give as examples."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from scraper_agent.induce.lists import try_listings
from scraper_agent.induce.record import assign_record
from scraper_agent.induce.search import run_search
from scraper_agent.induce.search_spec import search_spec_for
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.target.shape import Field, Record
from scraper_agent.verify.candidate import Candidate
from scraper_agent.verify.task import PageTask

PLACES, LISTS = 5, 3


def likely_places(task: PageTask, snapshot: Snapshot, fields: Sequence[Field]) -> list[list[Node]]:
    """Groups of elements, likeliest first: the ends of each option for a field, or of each list."""
    spec = search_spec_for(task.target, task.template, task.profile)
    if task.is_list:
        lists = [
            attempt.listing.scopes for attempt in try_listings(snapshot, spec) if attempt.sample[0].source == "page"
        ]
        return [[node for scope in (*scopes[:2], scopes[-1]) for node in scope.nodes] for scopes in lists[:LISTS]]
    options = assign_record(snapshot, spec, [wanted for wanted in spec.flat if wanted.field in fields]).options
    ranked = (
        option for rank in zip_longest(*(rated[:PLACES] for rated in options.values())) for option in rank if option
    )
    return [[option.location.nodes[0], option.location.nodes[-1]] for option in ranked]


def induce_quoted(task: PageTask, snapshot: Snapshot, quoted: Sequence[Record]) -> Candidate | None:
    """The best reading that gives back the quotes. Fields with no quote are searched for as usual."""
    spec = replace(search_spec_for(task.target, task.template, task.profile, quoted), are_quotes=True)
    return run_search(task.target, snapshot, spec, task.profile, task.is_list).best
