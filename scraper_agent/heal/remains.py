"""What is left of the data on a failed page, and what is missing. Pure."""

from __future__ import annotations

from scraper_agent.extract.records import extract
from scraper_agent.heal.task import RepairTask
from scraper_agent.page.controls import controls_of
from scraper_agent.page.snapshot import Snapshot, per_snapshot
from scraper_agent.page.words import plain
from scraper_agent.printable import excerpt, sentences
from scraper_agent.trial import Trial
from scraper_agent.verify.checks.same_list import last_good_records
from scraper_agent.verify.verdict import RECORDS


@per_snapshot
def records_remain(snapshot: Snapshot, task: RepairTask) -> bool:
    """Whether the records are still in sight, though perhaps without one of their fields."""
    best = task.search(snapshot).best
    if best is not None and best.verdict.passed:
        is_other_list = any(doubt.field in (RECORDS, None) for doubt in best.doubts)
        return not is_other_list and not is_teaser(task, snapshot)
    rows = extract(task.target.shape, task.template, snapshot).rows if task.template else []
    if any(any(row.sources.values()) for row in rows):
        return True
    names = [_name(record) for record in last_good_records(task)]
    shown = {plain(node.own_text) for node in snapshot.page.nodes if not node.hidden} - {""}
    return 3 * sum(name in shown for name in names) >= len(names) > 0


def is_teaser(task: RepairTask, snapshot: Snapshot) -> bool:
    """Whether the best reading has so few records that it may only be a sample of the list."""
    best, listing = task.search(snapshot).best, task.profile.listing if task.profile else None
    return best is not None and listing is not None and 2 * len(best.extraction.rows) <= listing.count


def what_is_missing(task: RepairTask, failed: Trial) -> str:
    """What the page lacks, and anything that may explain why, in a few sentences."""
    if failed.snapshot is None:
        return ""
    snapshot, best = failed.snapshot, task.search(failed.snapshot).best
    required = [field.name for field in task.target.shape.fields if field.required]
    lost = {choice.field for choice in best.choices if choice.winner is None} if best else set()
    lost |= {finding.field or "" for finding in (best.verdict if best else failed.verdict).failures}
    if not records_remain(snapshot, task):
        said = [f"The page shows no records with {', '.join(required) or 'the wanted fields'}"]
    elif names := [name for name in required if name in lost]:
        said = [f"The records are still on the page, but their {', '.join(names)} is missing"]
    else:
        said = []
    said += [f'Its script failed with "{excerpt(error.message, 120)}"' for error in snapshot.telemetry.errors[:1]]
    if not task.can_act and (controls_of(snapshot) or snapshot.page.select("iframe, script[src], script:not([type])")):
        said.append("It has scripts, frames or controls, which `fetch: http` cannot use")
    return sentences(said)


def _name(record: dict[str, object]) -> str:
    return next((plain(value) for value in record.values() if isinstance(value, str) and "://" not in value), "")
