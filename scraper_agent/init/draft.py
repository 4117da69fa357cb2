"""Drafting a target file for an address, and testing it with a dry run."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from loguru import logger

from scraper_agent.crawl.progress import Progress
from scraper_agent.deliver.stats import RunStats
from scraper_agent.deliver.summary import Failure, Summary
from scraper_agent.errors import ScraperError
from scraper_agent.fetch.chromium.browser import Browser
from scraper_agent.fetch.errors import FetchError, Transient
from scraper_agent.fetch.fetcher import Fetcher
from scraper_agent.heal.assembly import model_session_for
from scraper_agent.init.discovery import RecordGuess, discover
from scraper_agent.init.discovery.learnable import escape_variables, first_learnable
from scraper_agent.init.first_visit import PageReceiver, first_visit
from scraper_agent.init.model_examples import model_examples
from scraper_agent.init.target_file import target_file_text
from scraper_agent.page.node import Node
from scraper_agent.page.redaction import scrub
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.redactor import Redactor
from scraper_agent.runner.entry import execute_with_error
from scraper_agent.runner.options import RunOptions
from scraper_agent.target.inference import inferred_schema
from scraper_agent.target.load import target_from
from scraper_agent.target.model import Target
from scraper_agent.target.shape import Record
from scraper_agent.verify.candidate import Candidate


@dataclass(frozen=True)
class InitOptions:
    """What the user gave to `scrape init`."""

    url: str
    name: str
    goal: str = ""
    examples: list[Record] = field(default_factory=list)
    showing: tuple[str, ...] = ()
    """Texts that the wanted records must contain, in any field."""
    many: bool | None = None
    """True for a list, False for one record, or None to decide from the page."""
    model: str | None = None
    on_page: PageReceiver | None = None
    """Called only if there are no `examples`."""

    @property
    def keys(self) -> dict[str, Any]:
        """The target file's keys that come straight from these options."""
        given = {"url": self.url, "goal": self.goal, "model": self.model}
        return {key: escape_variables(value) for key, value in given.items() if value}


@dataclass(frozen=True)
class DraftTarget:
    """The text of a target file that has passed a dry run."""

    text: str
    records: list[Record]
    """The records that the dry run gave."""
    fields: list[str]
    keys: dict[str, Any]
    """What the text says."""


class InitFailed(ScraperError):
    """No working target could be made. `exit_code` is the one that a run would give for the same problem."""

    def __init__(self, message: str, exit_code: int = 3) -> None:
        super().__init__(message)
        self.exit_code = exit_code


async def draft_target(options: InitOptions, progress: Callable[[Progress], None] | None = None) -> DraftTarget:
    """Drafts and tests a target file, and stores nothing. Raises InitFailed, InvalidTarget or MachineError."""
    # Report invalid options before a browser starts.
    target_from(options.keys | {"examples": escape_variables(options.examples) or [{"any": "thing"}]})
    with tempfile.TemporaryDirectory(prefix="scrape-init-") as folder:
        async with Browser() as browser:
            drafter = _Drafter(options, Path(folder), browser, progress)
            return await (drafter.from_examples() if options.examples else drafter.from_page())


@dataclass
class _Drafter:
    options: InitOptions
    folder: Path
    browser: Browser
    progress: Callable[[Progress], None] | None

    async def from_page(self) -> DraftTarget:
        guess, snapshot, likely = await self._visit()
        if read := await self._from_model(snapshot, likely):
            return read
        if guess is None:
            showing = self.options.showing
            holding = f" that shows {', '.join(map(repr, showing))}" if showing else ""
            raise InitFailed(
                f"Found no list, table, article or product{holding} on the page. "
                "Copy a record from it, as in: --example name=Starter --example price=29"
            )
        schema, examples = guess.schema(), guess.examples()
        draft = await self._dry_run(schema, examples)
        if isinstance(draft, Summary) and draft.failure and draft.failure.kind == "examples":
            draft = await self._dry_run(schema, [])  # the page's values change from one load to the next
        return _draft_or_raise(draft)

    async def from_examples(self) -> DraftTarget:
        """Drafts a target from the user's examples.

        Examples cannot show which fields every record has. So a first run finds the records, if need be with only one
        field required, and the draft requires the fields that all of them have.
        """
        options = self.options
        record = inferred_schema(options.examples, None)["items"]
        first = await self._dry_run(None if options.many is None else _schema(record, options.many), options.examples)
        if isinstance(first, Summary) and first.status == "escalated" and options.many is not False:
            lenient = await self._dry_run(
                _schema(record | {"required": record["required"][:1]}, True), options.examples
            )
            first = lenient if isinstance(lenient, DraftTarget) else first
        records = _draft_or_raise(first).records
        required = [name for name in record["properties"] if all(name in each for each in records)]
        many = len(records) > 1 if options.many is None else options.many
        return _draft_or_raise(await self._dry_run(_schema(record | {"required": required}, many), options.examples))

    async def _from_model(self, snapshot: Snapshot, likely: list[list[Node]]) -> DraftTarget | None:
        """With a goal and a model, the model names the fields and quotes the examples. None if that does not work."""
        options = self.options
        target, stats = self._blank_target, RunStats(options.name)
        stats.redactor = Redactor(target.redact, target.secrets)
        session = model_session_for(target, stats, options.model)
        if session is None or not options.goal or options.showing:
            return None
        read = await model_examples(session, options.goal, snapshot, likely)
        if read is None:
            return None
        taught = replace(options, examples=read.records, many=read.many if options.many is None else options.many)
        try:
            return await replace(self, options=taught).from_examples()
        except InitFailed:
            logger.warning("No plan reads what the model pointed at, so the fields are guessed without it.")
            return None

    async def _visit(self) -> tuple[RecordGuess | None, Snapshot, list[list[Node]]]:
        """The built-in guess, the page as it was last seen, and the elements of the guess's first and last records."""
        options, target = self.options, self._blank_target
        seen: list[tuple[Snapshot, list[list[Node]]]] = []

        def find_records(snapshot: Snapshot) -> tuple[RecordGuess, Candidate] | None:
            guesses = discover(snapshot, options.goal, options.showing, options.many)
            found = first_learnable(snapshot, guesses, options.keys)
            rows = found[1].extraction.rows if found else []
            ends = [[texts[0][0] for texts in row.found.values() if texts] for row in (*rows[:1], *rows[-1:])]
            seen[:] = [(snapshot, ends)]
            return found

        if self.progress:
            self.progress(Progress("reading", scrub(options.url, target.secrets), 0, 1, 0))
        fetcher = Fetcher(target, self.browser)
        try:
            async with aclosing(fetcher):
                guess = await fetcher.retry(lambda: first_visit(fetcher, find_records, options.on_page))
        except FetchError as error:
            raise InitFailed(scrub(error.message, target.secrets), 4 if isinstance(error, Transient) else 3) from None
        return guess, *seen[0]

    @property
    def _blank_target(self) -> Target:
        return target_from(self.options.keys | {"examples": [{"any": "thing"}]})

    async def _dry_run(self, schema: dict[str, Any] | None, examples: list[Record]) -> DraftTarget | Summary:
        """Makes a dry run of the exact text that would be written. Returns its summary instead if the run fails."""
        keys = self.options.keys | {"schema": schema, "examples": escape_variables(examples)}
        file, records = self.folder / "target.yaml", list[Record]()
        file.write_text(target_file_text(keys, self.options.name), encoding="utf-8")
        options = RunOptions(state=self.folder, collect=records.append, model=self.options.model, browser=self.browser)
        summary, error = await execute_with_error(file, replace(options, progress=self._report_progress, dry_run=True))
        if error is not None:
            raise error
        if not summary.verified:
            return summary
        fields = list((schema.get("items", schema)["properties"]) if schema else records[0])
        return DraftTarget(file.read_text(encoding="utf-8"), records, fields, keys)

    def _report_progress(self, progress: Progress) -> None:
        if self.progress and progress.phase != "publishing":
            self.progress(progress)


def _schema(record: dict[str, Any], many: bool) -> dict[str, Any]:
    record = {key: record[key] for key in ("type", "required", "properties")}
    return {"type": "array", "items": record} if many else record


def _draft_or_raise(outcome: DraftTarget | Summary) -> DraftTarget:
    """The draft, if the outcome is one. Raises InitFailed if it is a failed run's summary."""
    if isinstance(outcome, DraftTarget):
        return outcome
    failure = outcome.failure or Failure(kind="error", message="")
    report = f"\nThe report is {outcome.report}" if outcome.report else ""
    raise InitFailed(failure.message + report, outcome.exit_code)
