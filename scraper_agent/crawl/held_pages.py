"""Holding back the pages that cannot be verified, within `checks.max_held`, so that the rest can be published."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Literal, NoReturn

from loguru import logger

from scraper_agent.crawl.escalation import Escalation
from scraper_agent.crawl.working_plan import WorkingPlan
from scraper_agent.deliver.stats import RunStats
from scraper_agent.deliver.summary import HeldPage
from scraper_agent.fetch.errors import Transient
from scraper_agent.printable import one_line, sentences
from scraper_agent.target.model import Target
from scraper_agent.verify.checks.totals import has_too_many_held

PageRole = Literal["addresses", "detail pages"]

WHOLE_RUN = ("login", "examples", "gone")
"""Failures that no single page is to blame for. `gone` is raised only past `checks.max_dead`."""
UNREACHED = ("transient", "blocked", "robots", "permission")


class HeldPages:
    """The pages that a run has held so far."""

    def __init__(self, target: Target, plan: WorkingPlan, stats: RunStats, on_first: Callable[[], None]) -> None:
        """`on_first` is called before the first page is held."""
        self._target, self._plan, self._stats, self._on_first = target, plan, stats, on_first
        self.urls: dict[PageRole, list[str]] = {"addresses": [], "detail pages": []}
        self.reported: Escalation | None = None
        """The failure to write a report of: the first with a proposal, or else the first that is no outage."""

    def __len__(self) -> int:
        return len(self._stats.held)

    @contextmanager
    def guard(self, url: str, role: PageRole, total: int) -> Iterator[None]:
        """Holds the page if the block fails, and undoes what the block did to the plan.

        Raises Escalation or Transient once more of the `total` pages in this role are held than the target allows.
        """
        if not self._target.checks.max_held:
            yield
            return
        plan = self._plan if role == "addresses" else self._plan.detail
        has_plan, restore = plan.plan is not None, plan.restore_point()
        try:
            yield
        except (Escalation, Transient) as error:
            failure = error if isinstance(error, Escalation) else Escalation("transient", error.message, url)
            may_learn_elsewhere = failure.kind in UNREACHED and not self._target.examples
            if failure.kind in WHOLE_RUN or not (has_plan or may_learn_elsewhere):
                raise
            self._note(url, role, failure)
            restore()
            if has_too_many_held(self._target.checks, len(self.urls[role]), total):
                self.give_up(f"{len(self.urls[role])} of {total} {role}", is_outage=error is not failure)

    def give_up(self, share: str, *, is_outage: bool | None = None) -> NoReturn:
        """Ends the run, as this `share` is more than may be held. By default it is an outage if every page is down."""
        failure, held = self.reported, self._stats.held
        assert failure is not None
        too_many = f"{share} cannot be verified, more than checks.max_held allows"
        if is_outage or (is_outage is None and failure.kind == "transient"):
            raise Transient("server_error", sentences([held[-1].message, too_many]))
        raise replace(failure, message=sentences([failure.message, too_many]))

    def _note(self, url: str, role: PageRole, failure: Escalation) -> None:
        if not self:
            self._on_first()
        redactor = self._stats.redactor
        for trial in failure.trials:
            redactor.note_redacted_text(trial.snapshot)
        self.urls[role].append(url)
        self._stats.held.append(HeldPage(url=url, kind=failure.kind, message=failure.message))
        logger.warning("Held: {}", one_line(redactor.text(failure.message)))
        if self.reported is None or _urgency(failure) > _urgency(self.reported):
            failure.proposed = self._plan.final(whole=False) if failure.proposal else None
            failure.is_detail = role == "detail pages"
            self.reported = failure


def _urgency(failure: Escalation) -> tuple[bool, bool]:
    return failure.proposal is not None, failure.kind != "transient"
