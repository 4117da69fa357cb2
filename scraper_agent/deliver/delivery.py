"""All of a run's outputs, published together."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.util import find_spec
from pathlib import Path

from scraper_agent.deliver.changes import Changes
from scraper_agent.deliver.columns import columns_of
from scraper_agent.deliver.formats import FORMATS
from scraper_agent.deliver.outputs import rejects_path
from scraper_agent.deliver.spool import Spool
from scraper_agent.deliver.staging import Staging
from scraper_agent.errors import InvalidTarget, MachineError
from scraper_agent.store import Store
from scraper_agent.target.destinations import SUGGESTED_SUFFIXES, Destination
from scraper_agent.target.model import Target


@dataclass(frozen=True)
class Delivery:
    """Publishes one run's records to its destinations. With none, all records go to standard output."""

    destinations: Sequence[Destination] = ()
    run_id: str = ""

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
        return cls(destinations, run_id)

    @property
    def paths(self) -> list[Path]:
        return [Path(place.path) for place in self.destinations if place.path]

    @contextmanager
    def staged(self, spool: Spool, store: Store) -> Iterator[Iterable[bytes] | None]:
        """Prepares every output, runs the block, then commits the tables and swaps the files in.

        Yields the lines for standard output, if any go there. If a write or the block fails, no output changes, so
        store the run in the block. Raises MachineError for a full disk, a read-only folder or a database's refusal.
        """
        tracked = any(place.changes_only for place in self.destinations)
        changes = Changes(spool, store, self.run_id) if tracked else None

        def lines(place: Destination) -> Iterable[bytes]:
            return changes.lines(with_previous=place.with_previous) if changes and place.changes_only else spool.lines

        printed = [place for place in self.destinations or [Destination()] if not place.path and not place.database]
        with Staging() as staging:
            for place in self.destinations:
                if place.path:
                    _stage(staging, place, lines(place), spool.target)
            self._stage_rejects(staging, spool)
            with self._tables(spool):
                yield lines(printed[0]) if printed else None
            staging.swap()
        if changes:  # done last, so that a crash repeats changes rather than losing them
            changes.delivered()

    def _stage_rejects(self, staging: Staging, spool: Spool) -> None:
        if rejects := rejects_path(self.paths):
            if spool.rejects:
                staging.write(rejects, spool.rejects)
            elif rejects.is_file():
                staging.remove(rejects)  # an old rejects file would be mistaken for this run's

    @contextmanager
    def _tables(self, spool: Spool) -> Iterator[None]:
        with ExitStack() as transactions:
            for database in sorted({place.database for place in self.destinations if place.database}):
                from scraper_agent.deliver.upsert import upserted

                tables = [place for place in self.destinations if place.database == database]
                transactions.enter_context(upserted(spool, tables))
            yield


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


def _stage(staging: Staging, place: Destination, lines: Iterable[bytes], target: Target) -> None:
    path, columns = Path(str(place.path)), columns_of(target, changes=place.changes_only, previous=place.with_previous)
    try:
        staging.write(path, FORMATS[path.suffix.lower()](lines, columns))
    except (ValueError, TypeError) as error:  # such as a removed record from before a field's type was changed
        raise MachineError(f"Cannot write {path}: {error}.") from None
