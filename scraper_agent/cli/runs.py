"""Looking back at runs: `scrape history`, `scrape explain` and `scrape reproduce`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from scraper_agent.cli.options import TargetArgs, json_option, root_option, with_target_args
from scraper_agent.cli.terminal import say, say_json, say_table
from scraper_agent.errors import InvalidTarget
from scraper_agent.printable import as_text, counted, format_time, one_line
from scraper_agent.target.shape import Field

if TYPE_CHECKING:
    from scraper_agent.deliver.report.reproduce import Reproduction
    from scraper_agent.deliver.sample import SampleRow
    from scraper_agent.deliver.summary import Summary

COUNT = click.IntRange(min=1)
VALUE_SHOWN = 200
EXPLAINED = {"format_version", "run_id", "taken_at", "plan_version", "count", "rows", "support"}
"""The keys of a sample that `explain --json` prints. The others are internal, and may change."""


@click.command()
@with_target_args
@click.option("--limit", type=COUNT, default=20, metavar="N", help="How many runs. Default: 20.")
@json_option
def history(args: TargetArgs, limit: int, as_json: bool) -> None:
    """List recent runs, newest first.

    With no TARGET, or with a folder of target files, it lists the runs of every target in the state.
    """
    from scraper_agent.cli.lookup import open_state
    from scraper_agent.deliver.summary import Summary

    with open_state(args) as (store, name):
        stored = [run.summary for run in store.runs.history(name, limit)]
    if as_json:
        return say_json(stored)
    if not stored:
        return say(f"No runs{f' of {name!r}' if name else ''} in the state {store.label}.")
    runs = [Summary.model_validate(summary) for summary in stored]
    headers = ["Started", "Status", "Records", "Plan", "Trials", "Took", "Note", *([] if name else ["Target"])]
    say_table(headers, [_history_row(run)[: len(headers)] for run in runs], status=1)
    if report := next((run.report for run in runs if run.report), None):
        say(f"\nLatest report: {report}")
    return None


def _history_row(run: Summary) -> list[object]:
    note = run.failure.kind if run.failure else counted(len(run.warnings), "warning") if run.warnings else ""
    note = f"{len(run.held)} held" if run.held and not run.failure else note
    took = f"{run.seconds:.1f} s"
    return [format_time(run.started_at), run.status, run.records, run.plan_version, run.trials, took, note, run.target]


@click.command()
@with_target_args
@click.option("--field", metavar="NAME", help="Only this field.")
@click.option("--limit", type=COUNT, default=5, metavar="N", help="How many records. Default: 5.")
@json_option
def explain(args: TargetArgs, field: str | None, limit: int, as_json: bool) -> None:
    """Show where each value of the last verified run came from, and what vouched for it."""
    from scraper_agent.cli.lookup import open_for_reading
    from scraper_agent.deliver.sample import SAMPLE_FILE, Sample
    from scraper_agent.deliver.summary import Summary
    from scraper_agent.verify.verdict import support_in_words

    with open_for_reading(args) as (store, name):
        saved = store.runs.last_good_files(name).get(SAMPLE_FILE)
        latest = [Summary.model_validate(run.summary) for run in store.runs.history(name, 1)]
    if saved is None:
        raise InvalidTarget(f"{name!r} has no verified run in the state {store.label}. Run it, or check --state.")
    sample = Sample.model_validate_json(saved)
    known = list(dict.fromkeys(key for row in sample.rows for key in row.sources))
    if field and field not in known:
        raise InvalidTarget(f"--field {field!r} is not in that run's records. They have: {', '.join(known)}.")
    rows = [_narrowed(row, field) for row in sample.rows[:limit]]
    support = {key: kinds for key, kinds in sample.support.items() if field in (None, key)}
    if as_json:
        return say_json(
            sample.model_copy(update={"rows": rows, "support": support}).model_dump(mode="json", include=EXPLAINED)
        )
    say(
        f"{name}: {counted(sample.count, 'record')} at {format_time(sample.taken_at)}, plan {sample.plan_version}",
        bold=True,
    )
    _say_sources(rows)
    for number, read_at in ((number, row.read_at) for number, row in enumerate(rows, 1) if row.read_at):
        say(f"Record {number} has values that were read at {format_time(read_at)}, and carried since.")
    if len(rows) < sample.count:
        say(f"\nShowing {len(rows)} of {sample.count:,} records. --limit N shows up to {len(sample.rows)}.")
    if support:
        say("\nWhat vouched for the values", bold=True)
    for key, kinds in support.items():
        say(f"{one_line(key)}: {support_in_words(kinds)}")
    for failure in (run.failure for run in latest if run.failure):
        say(f"\nThe latest run published nothing. {one_line(failure.message)}", "yellow")
    return None


def _narrowed(row: SampleRow, field: str | None) -> SampleRow:
    return row.model_copy(update={"sources": {key: row.sources[key] for key in row.sources if field in (None, key)}})


def _say_sources(rows: list[SampleRow]) -> None:
    by_page: dict[str, list[list[object]]] = {}
    for number, row in enumerate(rows, 1):
        for name, sources in row.sources.items():
            value = row.record.get(name, Field(tuple(name.split("."))).of(row.record))
            items = value if isinstance(value, list) and len(value) == len(sources) else [value] * len(sources)
            for item, source in zip(items, sources, strict=True):
                frames = [] if all(part in source.selector for part in source.within) else source.within
                place = " >>> ".join([*frames, source.selector])
                by_page.setdefault(source.url, []).append(
                    [number, name, _truncated(as_text(item)), _truncated(source.raw), place]
                )
    for url, lines in by_page.items():
        say(f"\nFrom {one_line(url)}")
        say_table(["Record", "Field", "Value", "Text on the page", "Found by"], lines)


def _truncated(text: str) -> str:
    return text if len(text) <= VALUE_SHOWN else text[:VALUE_SHOWN] + "…"


@click.command()
@click.argument("report", type=click.Path(exists=True, path_type=Path), metavar="REPORT_FOLDER")
@click.option("--target", type=click.Path(readable=False), metavar="FILE", help="Judge by this file, to try an edit.")
def reproduce(report: Path, target: str | None) -> int:
    """Judge a report's saved pages again, offline.

    It needs no browser, state or target file. It exits 0 when every verdict is the report's, and 1 when one differs.
    With --target it exits 0 when a page now gives verified records, and 3 when none does.
    """
    from scraper_agent.deliver.report.reproduce import reproduce_report
    from scraper_agent.target.load import load_target

    target = target or root_option("target")
    results = reproduce_report(report, load_target(target) if target else None)
    for result in results:
        _say_reproduction(result, compare=not target)
    if target:
        return 0 if any(result.accepted for result in results) else 3
    same = all(result.same for result in results)
    say("Every verdict is as the report has it." if same else "A verdict differs from the report's.", bold=True)
    return 0 if same else 1


def _say_reproduction(result: Reproduction, *, compare: bool) -> None:
    outcome = "failed" if result.failures else "doubtful" if result.doubts else "passed"
    say(
        f"Trial {result.trial}: {outcome}, {counted(len(result.records), 'record')}",
        "green" if result.accepted else "red",
    )
    for finding in result.failures:
        say(f"  {one_line(finding.observation)}")
        for evidence in finding.evidence[:3]:
            say(f"    {_truncated(one_line(evidence))}")
    for doubt in result.doubts:
        say(f"  {one_line(doubt.message)}")
    if not result.failures:
        for record in result.records[:3]:
            say(f"  {_truncated(as_text(record))}")
    if compare and result.failures and not result.reported:
        say("  In the report it passes.", "yellow")
    for finding in result.unconfirmed if compare else []:
        say(f"  Only in the report: {one_line(finding.observation)}", "yellow")
    say()
