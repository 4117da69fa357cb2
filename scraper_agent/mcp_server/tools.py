"""The tools. Their docstrings are what an assistant reads."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from scraper_agent.console.actions import act
from scraper_agent.console.overview import TargetStatus, overview, target_status
from scraper_agent.console.target_detail import target_detail
from scraper_agent.errors import InvalidTarget
from scraper_agent.fleet.control import Fleet
from scraper_agent.init.discovery.learnable import escape_variables
from scraper_agent.init.draft import InitOptions
from scraper_agent.mcp_server.replies import paged, reply
from scraper_agent.page.lines import lines_of
from scraper_agent.printable import as_text
from scraper_agent.runner.entry import execute
from scraper_agent.runner.options import RunOptions
from scraper_agent.store import Store, StoredRun
from scraper_agent.target.entry import suggestion
from scraper_agent.workbench import new_targets
from scraper_agent.workbench.fixes import SavedEscalation, try_fix
from scraper_agent.workbench.picks import PagePicks
from scraper_agent.workbench.records import RecordPage, TargetRecords
from scraper_agent.workbench.standing import standing_of
from scraper_agent.workbench.target_files import NotAllowed, TargetFiles

Offset = Annotated[int, Field(ge=0, description="The `next_offset` of the previous reply.")]
Limit = Annotated[int, Field(ge=1, le=500)]
Examples = Annotated[list[dict[str, Any]], Field(description="Records as the page shows them, by field name.")]
ToolReply = dict[str, Any]
RECORDS_PREVIEWED = 10


@dataclass(frozen=True)
class Tools:
    """Each public method is a tool. They raise ScraperError."""

    store: Store
    fleet: Fleet
    files: TargetFiles
    may_approve: bool
    model: str | None

    def list_targets(self, offset: Offset = 0, limit: Limit = 50) -> ToolReply:
        """Each target's name, state and last run. Those that need a person come first."""
        targets = overview(self.store, self.fleet).targets
        shown = [one.model_dump(mode="json", exclude={"served", "report"}) for one in targets[offset : offset + limit]]
        return paged(shown, offset, len(targets))

    def get_target(self, target: str) -> ToolReply:
        """One target: its state, addresses and outputs, how it reads the page, and any repair that waits."""
        detail = target_detail(self.store, self.fleet, self._known(target))
        shown = detail.model_dump(mode="json", include={"target", "places", "proposal"})
        if shown["proposal"]:
            del shown["proposal"]["records"][RECORDS_PREVIEWED:]
        return reply(shown | {"plan": detail.plans[0].outline if detail.plans else None})

    async def create_target(
        self, name: str, url: str, examples: Examples | None = None, goal: str = "", schedule: str = ""
    ) -> ToolReply:
        """Writes a target's file, once a trial run has given verified records. It needs --allow-write.

        Without examples, the fields are guessed. `schedule` is a cron line, or an interval such as `every 6h`.
        """
        self.files.new_path(name)
        draft = await new_targets.drafted(self.files, InitOptions(url, name, goal, examples or [], model=self.model))
        keys = {key: value for key, value in draft.keys.items() if key != "model"}
        new_targets.create(self.files, name, keys, {"schedule": escape_variables(schedule)})
        return reply(
            {"fields": draft.fields, "records": draft.records[:RECORDS_PREVIEWED]},
            target=name,
            count=len(draft.records),
        )

    async def run_target(self, target: str) -> ToolReply:
        """Runs a target now, and waits for the end. Verified records go to its outputs, as in any run."""
        file = self.fleet.file_of(self._known(target).name)
        if file is None or await asyncio.to_thread(self.fleet.get, target) is None:
            raise InvalidTarget(f"{target!r} has no file in this folder.")
        summary = await execute(file, RunOptions(store=self.store, model=self.model))
        facts = summary.model_dump(mode="json", include={"run_id", "status", "records", "plan_version"})
        said = {"failure": summary.failure and summary.failure.message, "warnings": summary.warnings}
        return reply(said, **facts, held_pages=len(summary.held), has_report=summary.report is not None)

    def read_records(self, target: str, search: str = "", offset: Offset = 0, limit: Limit = 50) -> ToolReply:
        """The last verified records. With `search`, those that have each of its words."""
        return _records(self._records_of(target).page(search, offset, limit), {"record", "held"})

    def read_changes(self, target: str, search: str = "", offset: Offset = 0, limit: Limit = 50) -> ToolReply:
        """What was added, changed or removed by the latest run that changed anything, with the previous values."""
        page = self._records_of(target).changes(search, offset, limit)
        return _records(page, {"record", "change", "previous"}, run_id=page.run_id, in_last_run=page.in_last_run)

    def read_report(
        self, target: str, part: Literal["report", "page"] = "report", offset: Offset = 0, limit: Limit = 300
    ) -> ToolReply:
        """The lines of the target's latest report. With `part: page`, the text of the page that it saved."""
        run = self._reported(target)
        if part == "page":
            lines = [line.text for line in lines_of(SavedEscalation(self.store, run).page(None).snapshot) if line.text]
        else:
            lines = list(filter(None, (self.store.runs.file(run.run_id, "report.md") or b"").decode().splitlines()))
        is_current = standing_of(self.store, run) == "current"
        return paged(lines[offset : offset + limit], offset, len(lines), run_id=run.run_id, is_current=is_current)

    def propose_fix(self, target: str, examples: Examples) -> ToolReply:
        """Learns a plan from records on the page that the latest report saved, and leaves it for approval.

        Quote the values as that page shows them. A value that is not on the page is refused. Nothing is published.
        """
        run = self._reported(target)
        picks = PagePicks(examples=[dict(_flattened(example)) for example in examples if example])
        fix = try_fix(self.store, self.fleet, self.files, run, picks)
        names = [field.name for field in fix.preview.fields]
        if strange := next((name for one in picks.examples for name in one if name not in names), None):
            raise InvalidTarget(f"That page has no field {strange!r}. {suggestion(strange, names)}")
        records = fix.preview.records
        if not fix.preview.may_be_saved:
            return reply({"problems": fix.preview.problems}, proposal_id=None)
        said = {"records": records[:RECORDS_PREVIEWED], "doubts": fix.preview.doubts}
        return reply(said, proposal_id=fix.propose(self.store), count=len(records))

    def approve_fix(self, target: str, proposal_id: str) -> ToolReply:
        """Puts the waiting repair in force, for the next run to verify. It needs --allow-approve."""
        if not self.may_approve:
            raise NotAllowed(
                "Approving is off. A person can approve in the console, or start this server with `--allow-approve`."
            )
        return {
            "plan_version": act(
                self.store, self.fleet, self._known(target).name, "approve", proposal_id, None
            ).plan_version
        }

    def _known(self, name: str) -> TargetStatus:
        if "\0" in name or (status := target_status(self.store, self.fleet, name)) is None:
            raise InvalidTarget(f"There is no target called {name!r}. `list_targets` names them.")
        return status

    def _records_of(self, name: str) -> TargetRecords:
        return TargetRecords(self.store, self.fleet, self._known(name).name)

    def _reported(self, name: str) -> StoredRun:
        runs = map(self.store.runs.get, self.store.runs.with_file(self._known(name).name, "report.md"))
        if (run := next(runs, None)) is None:
            raise InvalidTarget(f"No report of {name!r} is kept.")
        return run


def _records(page: RecordPage, keys: set[str], **facts: Any) -> ToolReply:
    views = [view.model_dump(mode="json", include=keys, exclude_defaults=True) for view in page.records]
    return paged(views, page.offset, page.total, at=page.at and page.at.isoformat(), **facts)


def _flattened(example: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str | list[Any]]]:
    """The values as texts, by their fields' dotted names."""
    for name, value in example.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        elif value not in (None, "", []):
            yield prefix + name, value if isinstance(value, list) else as_text(value)
