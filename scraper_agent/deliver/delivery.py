"""All of a run's outputs, published together."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TextIO

from scraper_agent.deliver.changes import Changes
from scraper_agent.deliver.columns import columns_of
from scraper_agent.deliver.formats import FORMATS, LineSource
from scraper_agent.deliver.outputs import print_lines, rejects_path
from scraper_agent.deliver.spool import Spool
from scraper_agent.deliver.staging import Staging
from scraper_agent.errors import InvalidTarget, MachineError
from scraper_agent.store import Store
from scraper_agent.target.destinations import SUGGESTED_SUFFIXES, Destination
from scraper_agent.target.model import Target

Commit = Callable[[], None]


@dataclass
class StagedOutputs:
    """A run's outputs, written in full but not yet published."""

    staging: Staging
    tables: list[Commit]
    changes: Changes | None
    printed: Iterable[bytes] | None
    """The lines for standard output, if any go there."""
    were_visible: bool = False

    def print_to(self, stream: TextIO) -> None:
        if self.printed is not None:
            self.were_visible = True
            print_lines(self.printed, stream)

    def commit(self) -> None:
        """Publishes the tables and files. Call it last in the transaction that stores the run and its alerts."""
        for commit_table in self.tables:
            commit_table()
        self.were_visible = True
        self.staging.swap()
        if self.changes:
            self.changes.confirm()


@dataclass(frozen=True)
class Delivery:
    """Publishes one run's records to its destinations. With none, all records go to standard output."""

    destinations: Sequence[Destination] = ()

    @classmethod
    def of(cls, target: Target, output: str | Path | None, run_id: str, started_at: datetime) -> Delivery:
        """The delivery for a run. `output` replaces the target's destinations.

        Call it before scraping, because it raises for an unknown format or a missing optional dependency.
        """
        date = started_at.astimezone(UTC).date().isoformat()
        destinations = []
        for place in [Destination.model_construct(path=str(output))] if output else target.destinations:
            if place.path:
                path = Path(place.path.replace("{date}", date).replace("{run_id}", run_id)).absolute()
                place = place.model_copy(update={"path": str(path)})
            _check(place)
            destinations.append(place)
        return cls(destinations)

    @property
    def paths(self) -> list[Path]:
        return [Path(place.path) for place in self.destinations if place.path]

    @contextmanager
    def staged(self, spool: Spool, store: Store, warn: Callable[[str], None]) -> Iterator[StagedOutputs]:
        """Prepares every output. None changes until `commit`, and the files change back if the block then fails.

        Raises MachineError for a full disk, a read-only folder or a database's refusal.
        """
        changes = Changes(spool, store) if any(place.changes_only for place in self.destinations) else None

        def lines(place: Destination) -> Iterable[bytes]:
            return changes.lines(with_previous=place.with_previous) if changes and place.changes_only else spool.lines

        printed = [place for place in self.destinations or [Destination()] if not place.path and not place.database]
        with Staging() as staging, ExitStack() as transactions:
            for place in self.destinations:
                if place.path:
                    _stage(staging, place, partial(lines, place), spool.target)
            self._stage_rejects(staging, spool)
            tables = [transactions.enter_context(one) for one in self._tables(spool, warn)]
            outputs = StagedOutputs(staging, tables, changes, lines(printed[0]) if printed else None)
            if changes:
                changes.begin()
            try:
                yield outputs
            except BaseException:
                staging.restore()
                if changes and not outputs.were_visible:
                    with suppress(MachineError):
                        changes.withdraw()
                raise

    def _stage_rejects(self, staging: Staging, spool: Spool) -> None:
        if rejects := rejects_path(self.paths):
            if spool.rejects:
                staging.write(rejects, spool.rejects)
            elif rejects.is_file():
                staging.remove(rejects)  # an old rejects file would be mistaken for this run's

    def _tables(self, spool: Spool, warn: Callable[[str], None]) -> Iterator[AbstractContextManager[Commit]]:
        for database in sorted({place.database for place in self.destinations if place.database}):
            from scraper_agent.deliver.upsert import upserted

            yield upserted(spool, [place for place in self.destinations if place.database == database], warn)


def _check(place: Destination) -> None:
    suffix = Path(place.path or "").suffix.lower()
    if place.path and suffix not in FORMATS:
        *others, last = SUGGESTED_SUFFIXES
        raise InvalidTarget(
            f"The output {place.path} names no known format. End it with {', '.join(others)} or {last}."
        )
    if suffix == ".parquet" and find_spec("pyarrow") is None:
        raise MachineError(
            f"Writing {place.path} needs the extra `parquet`. In a clone of scraper-agent, run: "
            "pip install '.[parquet]'. With no clone: pip install pyarrow"
        )


def _stage(staging: Staging, place: Destination, lines: LineSource, target: Target) -> None:
    path, columns = Path(str(place.path)), columns_of(target, changes=place.changes_only, previous=place.with_previous)
    try:
        staging.write(path, FORMATS[path.suffix.lower()](lines, columns))
    except ValueError as error:
        raise MachineError(f"Cannot write {path}: {error}.") from None
