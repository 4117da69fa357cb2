"""A target's plan versions, and the one candidate that may wait for approval."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from pydantic import ValidationError

from scraper_agent.errors import InvalidTarget, MachineError
from scraper_agent.plan import Plan
from scraper_agent.store.database import DamagedRow, Database
from scraper_agent.store.decisions import Decisions
from scraper_agent.store.entities import PlanOrigin, Proposal, StoredPlan
from scraper_agent.store.tables import plans, proposals


class DamagedPlan(MachineError):
    """One of a target's plans, or its profile, cannot be read. The rest of the state may be sound."""

    def __init__(self, which: str = "A stored plan") -> None:
        super().__init__(
            f"{which} is damaged or from a newer scraper-agent, and was left as "
            "it is. Upgrade, or set it aside with `scrape plan recover`, which keeps the target's history."
        )


class Plans:
    """The stored plan versions and proposals. Hold a target's lock to change its plans."""

    def __init__(self, database: Database, decisions: Decisions) -> None:
        self._database, self._decisions = database, decisions

    def current(self, name: str) -> StoredPlan | None:
        return next(iter(self._select(name, sa.true(), 1)), None)

    def latest_version(self, name: str) -> int | None:
        """The number of the plan in force, even if that cannot be read."""
        return next(iter(self.versions(name)), None)

    def versions(self, name: str) -> list[int]:
        query = sa.select(plans.c.version).where(plans.c.target == name).order_by(plans.c.version.desc())
        return [row["version"] for row in self._database.rows(query)]

    def version(self, name: str, version: int) -> StoredPlan:
        """One version of the plan. Raises InvalidTarget if there is no such version."""
        if (latest := self.latest_version(name)) is None:
            raise InvalidTarget(f"{name!r} has no plan yet. Run it once.")
        if version not in self.versions(name):
            raise InvalidTarget(f"{name!r} has no plan version {version}. Its latest is {latest}.")
        return self._select(name, plans.c.version == version, 1)[0]

    def history(self, name: str) -> list[StoredPlan]:
        """Every version, newest first."""
        return self._select(name, sa.true(), None)

    def save(
        self, name: str, plan: Plan, *, origin: PlanOrigin, run_id: str | None, teaching: str, profiles: Sequence[Any]
    ) -> StoredPlan:
        """Puts a verified plan in force, and drops the proposal, which it makes stale.

        If the plan is the one in force, only its profiles and `teaching` change: no version is added.
        """
        with self._database.transaction():
            self._database.write(sa.delete(proposals).where(proposals.c.target == name))
            current = self.current(name)
            if current and current.plan.as_json() == plan.as_json():
                update = sa.update(plans).where(plans.c.target == name, plans.c.version == current.version)
                self._database.write(update.values(teaching=teaching, profiles=list(profiles)))
                return replace(current, teaching=teaching, profiles=list(profiles))
            version = current.version + 1 if current else 1
            stored = StoredPlan(version, plan, origin, run_id, teaching, list(profiles), datetime.now(UTC))
            self._database.write(sa.insert(plans).values(vars(stored) | {"target": name, "plan": plan.as_json()}))
            return stored

    def rollback(self, name: str, version: int | None = None) -> StoredPlan:
        """Puts an earlier plan, by default the one before, in force again as a new version.

        The plan that it replaces counts as rejected. If the two are the same, nothing changes.
        """
        with self._database.transaction():
            current = self.current(name) or self.version(name, 1)
            versions = self.versions(name)
            if version is None and len(versions) == 1:
                raise InvalidTarget(f"{name!r} has only one plan version, so there is nothing to roll back to.")
            old = self.version(name, versions[1] if version is None else version)
            if old.plan == current.plan:
                return current
            self._decisions.reject(name, current.plan)
            self._decisions.accept(name, old.plan)
            # With the old digest of examples and selectors, the next run would learn afresh and undo the rollback.
            teaching = current.teaching
            return self.save(name, old.plan, origin="rollback", run_id=None, teaching=teaching, profiles=old.profiles)

    def propose(self, name: str, plan: Plan, *, run_id: str, teaching: str, profiles: Sequence[Any]) -> None:
        """Replaces the candidate that waits for approval."""
        proposal = Proposal(plan, run_id, teaching, list(profiles), datetime.now(UTC))
        with self._database.transaction():
            self._database.write(sa.delete(proposals).where(proposals.c.target == name))
            self._database.write(sa.insert(proposals).values(vars(proposal) | {"target": name, "plan": plan.as_json()}))

    def proposal(self, name: str) -> Proposal | None:
        rows = self._read(name, sa.select(proposals).where(proposals.c.target == name))
        return Proposal(**rows[0]) if rows else None

    def take_out(self, name: str, version: int | None) -> dict[str, Any]:
        """Deletes a version, or with None the proposal. Returns its row as text, which works even if it is damaged."""
        table = proposals if version is None else plans
        one = (table.c.target == name) & (sa.true() if version is None else plans.c.version == version)
        (row,) = self._database.rows(sa.select(*(sa.cast(part, sa.Text) for part in table.c)).where(one))
        self._database.write(sa.delete(table).where(one))
        return dict(zip(table.c.keys(), row.values(), strict=True))

    def proposed(self) -> set[str]:
        """The targets that have a candidate waiting."""
        return {row["target"] for row in self._database.rows(sa.select(proposals.c.target))}

    def approve(self, name: str) -> StoredPlan:
        """Puts the waiting candidate in force. Raises InvalidTarget if there is none."""
        with self._database.transaction():
            new = self._waiting(name)
            self._decisions.accept(name, new.plan)
            self._decisions.answer(name, "approved", new.run_id)
            return self.save(
                name, new.plan, origin="approved", run_id=new.run_id, teaching=new.teaching, profiles=new.profiles
            )

    def reject(self, name: str) -> None:
        """Drops the waiting candidate, which then returns only with approval. Raises InvalidTarget if there is none."""
        with self._database.transaction():
            rejected = self._waiting(name)
            self._decisions.reject(name, rejected.plan)
            self._decisions.answer(name, "rejected", rejected.run_id)
            self._database.write(sa.delete(proposals).where(proposals.c.target == name))

    def _waiting(self, name: str) -> Proposal:
        if (proposal := self.proposal(name)) is None:
            raise InvalidTarget(f"No repair of {name!r} is waiting for approval.")
        return proposal

    def _select(self, name: str, condition: sa.ColumnElement[bool], limit: int | None) -> list[StoredPlan]:
        query = sa.select(plans).where(plans.c.target == name, condition).order_by(plans.c.version.desc()).limit(limit)
        return [StoredPlan(**row) for row in self._read(name, query)]

    def _read(self, name: str, query: sa.Executable) -> list[dict[str, Any]]:
        try:
            return [_fields(row) for row in self._database.rows(query)]
        except (DamagedRow, ValidationError, TypeError):
            raise DamagedPlan(f"A plan of {name!r} in {self._database.location.label}") from None


def _fields(row: sa.RowMapping) -> dict[str, Any]:
    fields: dict[str, Any] = {str(column): value for column, value in row.items() if column != "target"}
    return fields | {"plan": Plan.model_validate(row["plan"]), "profiles": [*row["profiles"]]}
