"""From an address to the text of a target file that has been seen to work."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from scraper_agent.deliver.summary import Failure, Summary
from scraper_agent.errors import ScraperError
from scraper_agent.fetch.chromium.browser import Browser
from scraper_agent.fetch.errors import Transient, Trouble
from scraper_agent.fetch.fetcher import Site
from scraper_agent.init.discovery import Sketch, discover
from scraper_agent.init.discovery.learnable import teachable, verbatim
from scraper_agent.init.first_visit import scout
from scraper_agent.init.target_file import starter_text
from scraper_agent.page.redaction import scrub
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.runner.entry import carry_out
from scraper_agent.runner.options import Options, Progress
from scraper_agent.target.inference import inferred_schema
from scraper_agent.target.load import target_from
from scraper_agent.target.shape import Record
from scraper_agent.verify.candidate import Candidate


@dataclass(frozen=True)
class Wish:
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
class Starter:
    text: str
    records: list[Record]
    """What a run of the text gave."""
    fields: list[str]


class NoStarter(ScraperError):
    """No working target could be made. `exit_code` is that of a run that met the same trouble."""

    def __init__(self, message: str, exit_code: int = 3) -> None:
        super().__init__(message)
        self.exit_code = exit_code


async def draft_target(wish: Wish, progress: Callable[[Progress], None] | None = None) -> Starter:
    """Stores nothing. Raises NoStarter, InvalidTarget or MachineError."""
    target_from(wish.keys | {"examples": verbatim(wish.examples) or [{"any": "thing"}]})  # before a browser starts
    with tempfile.TemporaryDirectory(prefix="scrape-init-") as folder:
        async with Browser() as browser:
            bench = _Bench(wish, Path(folder), browser, progress)
            return await (bench.from_examples() if wish.examples else bench.from_page())


@dataclass
class _Bench:
    wish: Wish
    folder: Path
    browser: Browser
    progress: Callable[[Progress], None] | None

    async def from_page(self) -> Starter:
        sketch = await self._sketch()
        schema, examples = sketch.schema(), sketch.examples()
        starter = await self._tried(schema, examples)
        if isinstance(starter, Summary) and starter.failure and starter.failure.kind == "examples":
            starter = await self._tried(schema, [])  # the page's values change from one load to the next
        return _working(starter)

    async def from_examples(self) -> Starter:
        """Examples cannot tell which fields every record has, so a first run requires only one."""
        wish = self.wish
        record = inferred_schema(wish.examples, None)["items"]
        first = await self._tried(None if wish.many is None else _schema(record, wish.many), wish.examples)
        if isinstance(first, Summary) and first.status == "escalated" and wish.many is not False:
            lenient = await self._tried(_schema(record | {"required": record["required"][:1]}, True), wish.examples)
            first = lenient if isinstance(lenient, Starter) else first
        records = _working(first).records
        required = [name for name in record["properties"] if all(name in each for each in records)]
        many = len(records) > 1 if wish.many is None else wish.many
        return _working(await self._tried(_schema(record | {"required": required}, many), wish.examples))

    async def _sketch(self) -> Sketch:
        wish = self.wish
        target = target_from(wish.keys | {"examples": [{"any": "thing"}]})

        def study(snapshot: Snapshot) -> tuple[Sketch, Candidate] | None:
            return teachable(snapshot, discover(snapshot, wish.goal, wish.showing, wish.many), wish.keys)

        if self.progress:
            self.progress(Progress("reading", scrub(wish.url, target.secrets), 0, 1, 0))
        site = Site(target, self.browser)
        try:
            async with aclosing(site):
                sketch = await site.persist(lambda: scout(site, study))
        except Trouble as trouble:
            raise NoStarter(
                scrub(trouble.message, target.secrets), 4 if isinstance(trouble, Transient) else 3
            ) from None
        if sketch is None:
            holding = f" that shows {', '.join(map(repr, wish.showing))}" if wish.showing else ""
            raise NoStarter(
                f"Found no list, table, article or product{holding} on the page. "
                "Copy a record from it, as in: --example name=Starter --example price=29"
            )
        return sketch

    async def _tried(self, schema: dict[str, Any] | None, examples: list[Record]) -> Starter | Summary:
        """Runs the very text that would be written. The summary is returned if that gives no records."""
        keys = self.wish.keys | {"schema": schema, "examples": verbatim(examples)}
        file, records = self.folder / "target.yaml", list[Record]()
        file.write_text(starter_text(keys, self.wish.name), encoding="utf-8")
        options = Options(state=self.folder, collect=records.append, model=self.wish.model, browser=self.browser)
        summary, error = await carry_out(file, replace(options, progress=self._learning, dry_run=True))
        if error is not None:
            raise error
        if not summary.verified:
            return summary
        fields = list((schema.get("items", schema)["properties"]) if schema else records[0])
        return Starter(file.read_text(encoding="utf-8"), records, fields)

    def _learning(self, progress: Progress) -> None:
        if self.progress and progress.phase != "publishing":
            self.progress(progress)


def _schema(record: dict[str, Any], many: bool) -> dict[str, Any]:
    record = {key: record[key] for key in ("type", "required", "properties")}
    return {"type": "array", "items": record} if many else record


def _working(outcome: Starter | Summary) -> Starter:
    if isinstance(outcome, Starter):
        return outcome
    failure = outcome.failure or Failure(kind="error", message="")
    report = f"\nThe report is {outcome.report}" if outcome.report else ""
    raise NoStarter(failure.message + report, outcome.exit_code)
