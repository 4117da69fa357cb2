"""The candidate that reads what a model quoted: the search's best, the old plan, or one induced from the quotes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from scraper_agent.extract.result import Row
from scraper_agent.heal.model.quotes import Quote, example_of
from scraper_agent.heal.recheck import rechecked
from scraper_agent.induce.quoted import induce_quoted
from scraper_agent.induce.search_spec import search_spec_for
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import plain
from scraper_agent.target.shape import Field
from scraper_agent.verify.candidate import Candidate, RankedTemplate
from scraper_agent.verify.checks.examples import shows_value
from scraper_agent.verify.checks.reader import with_reader
from scraper_agent.verify.gate import verify_reading
from scraper_agent.verify.task import PageTask
from scraper_agent.verify.verdict import RECORDS

Quoted = Sequence[Sequence[Quote]]
"""The quotes for each record that was pointed at."""


def quoted_candidate(
    task: PageTask, snapshot: Snapshot, best: Candidate | None, fields: Sequence[Field], records: Quoted
) -> Candidate | None:
    """None if no plan that passes the checks gives back the quotes. Those of `fields` that have none are absent."""
    figures = [
        one.field.name for one in search_spec_for(task.target, task.template, task.profile).flat if one.is_figure
    ]
    found = {quote.field.name for quotes in records for quote in quotes}
    # Two records say nothing of a field that only some have.
    absent = set() if task.is_list else {field.name for field in fields} - found
    for candidate in _candidates(task, snapshot, best, records):
        reading = _without(absent, candidate, task, snapshot)
        if reading.verdict.passed and _gives_back(reading, snapshot, records):
            reading = rechecked(task, reading, snapshot)
            read = {*found, *absent, *[RECORDS] * _ends_as_quoted(reading, snapshot, records)}
            return with_reader(reading, read, figures) if reading.verdict.passed else None
    return None


def _candidates(task: PageTask, snapshot: Snapshot, best: Candidate | None, records: Quoted) -> Iterator[Candidate]:
    if best is not None:
        yield best
    if task.template:
        yield verify_reading(task.target, task.template, snapshot, task.profile)
    examples = [example_of(quotes) for quotes in records]
    if not task.is_list and records:
        # Where the search agrees, its reading is kept: it is trimmed as the verified values were.
        rows = best.extraction.rows if best else []
        others = [quote for quote in records[0] if not any(_has(row, quote, snapshot) for row in rows)]
        examples = [example_of(others) | (task.target.examples[0] if task.is_taught and task.target.examples else {})]
    yield from filter(None, [induce_quoted(task, snapshot, examples)] if any(examples) else [])


def _without(absent: set[str], candidate: Candidate, task: PageTask, snapshot: Snapshot) -> Candidate:
    rules = {name: rule for name, rule in candidate.template.fields.items() if name not in absent}
    if not any(absent & row.sources.keys() for row in candidate.extraction.rows):
        return candidate
    choices = [choice for choice in candidate.choices if choice.field not in absent]
    doubts = [doubt for doubt in candidate.doubts if doubt.field not in absent]
    template = candidate.template.model_copy(update={"fields": rules})
    return verify_reading(
        task.target, RankedTemplate(template, candidate.score, choices, doubts), snapshot, task.profile
    )


def _gives_back(candidate: Candidate, snapshot: Snapshot, records: Quoted) -> bool:
    rows = candidate.extraction.rows
    return all(any(all(_has(row, quote, snapshot) for quote in quotes) for row in rows) for quotes in records)


def _ends_as_quoted(candidate: Candidate, snapshot: Snapshot, records: Quoted) -> bool:
    """Where something parts a list, only a quote from its last record says that the list goes on."""
    if not records or all(doubt.kind != "divided_list" for doubt in candidate.doubts):
        return True
    return all(_has(candidate.extraction.rows[-1], quote, snapshot) for quote in records[-1])


def _has(row: Row, quote: Quote, snapshot: Snapshot) -> bool:
    """Of many items, the model saw only some, so the first and the last have to agree."""
    field, value = quote.field, quote.field.of(row.record)
    if value is None or value == []:
        return False
    said, read = (one if field.many else [one] for one in (quote.value, value))
    pairs = [(said[0], read[0]), (said[-1], read[-1])]
    if field.kind == "text":
        return all(plain(one) == plain(str(other)) for one, other in pairs)
    return all(shows_value(snapshot, field, snapshot.page.root, one, other) for one, other in pairs)
