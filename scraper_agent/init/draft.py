"""From an address to the text of a target file that has been seen to work."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from scraper_agent.crawl.progress import Progress
from scraper_agent.deliver.summary import Failure, Summary
from scraper_agent.errors import ScraperError
from scraper_agent.fetch.chromium.browser import Browser
from scraper_agent.fetch.errors import FetchError, Transient
from scraper_agent.fetch.fetcher import Fetcher
from scraper_agent.init.discovery import RecordGuess, discover
from scraper_agent.init.discovery.learnable import learnable, verbatim
from scraper_agent.init.first_visit import first_visit
from scraper_agent.init.target_file import target_file_text
from scraper_agent.page.redaction import scrub
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.runner.entry import execute_with_error
from scraper_agent.runner.options import RunOptions
from scraper_agent.target.inference import inferred_schema
from scraper_agent.target.load import target_from
from scraper_agent.target.shape import Record
from scraper_agent.verify.candidate import Candidate


@dataclass(frozen=True)
class InitOptions:
    url: str
    name: str
    goal: str = ""
    examples: list[Record] = field(default_factory=list)
    showing: tuple[str, ...] = ()
    """Texts that the wanted records hold, in fields that are yet to be named."""
    many: bool | None = None
    model: str | None = None

    @property
    def keys(self) -> dict[str, Any]:
        given = {"url": self.url, "goal": self.goal, "model": self.model}
        return {key: verbatim(value) for key, value in given.items() if value}


@dataclass(frozen=True)
class DraftTarget:
    text: str
    records: list[Record]
    """What a run of the text gave."""
    fields: list[str]


class InitFailed(ScraperError):
    """No working target could be made. `exit_code` is that of a run that met the same trouble."""

    def __init__(self, message: str, exit_code: int = 3) -> None:
        super().__init__(message)
        self.exit_code = exit_code


async def draft_target(options: InitOptions, progress: Callable[[Progress], None] | None = None) -> DraftTarget:
    """Stores nothing. Raises NoStarter, InvalidTarget or MachineError."""
    target_from(
        options.keys | {"examples": verbatim(options.examples) or [{"any": "thing"}]}
    )  # before a browser starts
    with tempfile.TemporaryDirectory(prefix="scrape-init-") as folder:
        async with Browser() as browser:
            bench = _Drafter(options, Path(folder), browser, progress)
            return await (bench.from_examples() if options.examples else bench.from_page())


@dataclass
class _Drafter:
    options: InitOptions
    folder: Path
    browser: Browser
    progress: Callable[[Progress], None] | None

    async def from_page(self) -> DraftTarget:
        guess = await self._guess()
        schema, examples = guess.schema(), guess.examples()
        draft = await self._tried(schema, examples)
        if isinstance(draft, Summary) and draft.failure and draft.failure.kind == "examples":
            draft = await self._tried(schema, [])  # the page's values change from one load to the next
        return _working(draft)

    async def from_examples(self) -> DraftTarget:
        """Examples cannot tell which fields every record has, so a first run requires only one."""
        options = self.options
        record = inferred_schema(options.examples, None)["items"]
        first = await self._tried(None if options.many is None else _schema(record, options.many), options.examples)
        if isinstance(first, Summary) and first.status == "escalated" and options.many is not False:
            lenient = await self._tried(_schema(record | {"required": record["required"][:1]}, True), options.examples)
            first = lenient if isinstance(lenient, DraftTarget) else first
        records = _working(first).records
        required = [name for name in record["properties"] if all(name in each for each in records)]
        many = len(records) > 1 if options.many is None else options.many
        return _working(await self._tried(_schema(record | {"required": required}, many), options.examples))

    async def _guess(self) -> RecordGuess:
        options = self.options
        target = target_from(options.keys | {"examples": [{"any": "thing"}]})

        def study(snapshot: Snapshot) -> tuple[RecordGuess, Candidate] | None:
            return learnable(snapshot, discover(snapshot, options.goal, options.showing, options.many), options.keys)

        if self.progress:
            self.progress(Progress("reading", scrub(options.url, target.secrets), 0, 1, 0))
        fetcher = Fetcher(target, self.browser)
        try:
            async with aclosing(fetcher):
                guess = await fetcher.retry(lambda: first_visit(fetcher, study))
        except FetchError as error:
            raise InitFailed(scrub(error.message, target.secrets), 4 if isinstance(error, Transient) else 3) from None
        if guess is None:
            holding = f" that shows {', '.join(map(repr, options.showing))}" if options.showing else ""
            raise InitFailed(
                f"Found no list, table, article or product{holding} on the page. "
                "Copy a record from it, as in: --example name=Starter --example price=29"
            )
        return guess

    async def _tried(self, schema: dict[str, Any] | None, examples: list[Record]) -> DraftTarget | Summary:
        """Runs the very text that would be written. The summary is returned if that gives no records."""
        keys = self.options.keys | {"schema": schema, "examples": verbatim(examples)}
        file, records = self.folder / "target.yaml", list[Record]()
        file.write_text(target_file_text(keys, self.options.name), encoding="utf-8")
        options = RunOptions(state=self.folder, collect=records.append, model=self.options.model, browser=self.browser)
        summary, error = await execute_with_error(file, replace(options, progress=self._learning, dry_run=True))
        if error is not None:
            raise error
        if not summary.verified:
            return summary
        fields = list((schema.get("items", schema)["properties"]) if schema else records[0])
        return DraftTarget(file.read_text(encoding="utf-8"), records, fields)

    def _learning(self, progress: Progress) -> None:
        if self.progress and progress.phase != "publishing":
            self.progress(progress)


def _schema(record: dict[str, Any], many: bool) -> dict[str, Any]:
    record = {key: record[key] for key in ("type", "required", "properties")}
    return {"type": "array", "items": record} if many else record


def _working(outcome: DraftTarget | Summary) -> DraftTarget:
    if isinstance(outcome, DraftTarget):
        return outcome
    failure = outcome.failure or Failure(kind="error", message="")
    report = f"\nThe report is {outcome.report}" if outcome.report else ""
    raise InitFailed(failure.message + report, outcome.exit_code)
