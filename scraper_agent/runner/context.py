"""What the stages of one run share, while it holds the lock on its target."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from scraper_agent.crawl.helper import Helper
from scraper_agent.deliver.alerts import Alerts
from scraper_agent.deliver.damage import DamagedNote
from scraper_agent.deliver.stats import RunStats
from scraper_agent.deliver.summary import Summary
from scraper_agent.errors import MachineError
from scraper_agent.runner.lease import RunLease
from scraper_agent.runner.options import RunOptions
from scraper_agent.store import Store
from scraper_agent.target.model import Target


@dataclass(frozen=True)
class RunContext:
    """One run's target, options and state."""

    target: Target
    options: RunOptions
    stats: RunStats
    store: Store
    alerts: Alerts
    lease: RunLease
    helper: Helper | None

    def record_failure(self, summary: Summary, files: dict[str, bytes] | None = None, *, alert: bool = True) -> Summary:
        """Adds a run that published nothing to the history, and returns its summary."""
        with self.store.transaction():
            self.lease.confirm()
            saved = summary.model_dump(mode="json")
            self.store.runs.save(self.target.name, summary.run_id, saved, verified=False, files=files)
            if alert:
                with suppress(DamagedNote):  # that may be why the run failed
                    self.alerts.note(summary)
            self.lease.end()
        return summary

    async def send_alerts(self, summary: Summary) -> None:
        """An alert that cannot be sent waits in the store, and only adds a warning to the summary."""
        with suppress(MachineError):
            for warning in await asyncio.to_thread(self.alerts.send):
                self.stats.warn(warning)
                summary.warnings.append(warning)
