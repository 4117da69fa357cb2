"""Prometheus metrics. Counters are this worker's own; gauges come from the store, so every worker gives the same."""

from __future__ import annotations

from collections import Counter as Tally
from collections.abc import Iterator
from datetime import UTC, datetime

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.registry import Collector

from scraper_agent.deliver.summary import EXIT_CODES, Summary
from scraper_agent.errors import MachineError
from scraper_agent.store import Store

_OWN = CollectorRegistry()
ProcessCollector(registry=_OWN)
_RUNS = Counter("scraper_runs", "Runs that this worker finished.", ["status"], registry=_OWN)
_RECORDS = Counter("scraper_records", "Records that this worker published.", registry=_OWN)
_TOKENS = Counter("scraper_model_tokens", "Model tokens that this worker spent.", registry=_OWN)
_SECONDS = Histogram(
    "scraper_run_seconds", "How long runs took.", buckets=(1, 2, 5, 10, 30, 60, 300, 1800, 21_600), registry=_OWN
)
TAKEOVERS = Counter("scraper_takeovers", "Runs that this worker took back from dead ones.", registry=_OWN)

for _status in EXIT_CODES:
    _RUNS.labels(_status)  # start at 0, or Prometheus would not see the first event as an increase


def count(summary: Summary) -> None:
    """Adds a finished run to this worker's counters."""
    _RUNS.labels(summary.status).inc()
    _RECORDS.inc(summary.records)
    _TOKENS.inc(summary.tokens)
    _SECONDS.observe(summary.seconds)


def exposition(store: Store) -> bytes:
    return generate_latest(_OWN) + generate_latest(_StoreCollector(store))


class _StoreCollector(Collector):
    def __init__(self, store: Store) -> None:
        self._store = store

    def collect(self) -> list[Gauge]:
        try:
            gauges = [*self._fleet(), *self._targets()]
        except MachineError:
            gauges = []
        return [Gauge("scraper_state_up", "Whether the state can be read.", value=bool(gauges)), *gauges]

    def _fleet(self) -> Iterator[Gauge]:
        entries, now = self._store.roster.all(), datetime.now(UTC)
        yield Gauge("scraper_workers", "Live workers.", value=sum(w.alive for w in self._store.workers.all()))
        phases = Tally(entry.phase for entry in entries)
        yield Gauge("scraper_runs_queued", "Runs that wait for a worker.", value=phases["due"] + phases["queued"])
        yield Gauge("scraper_runs_running", "Runs in progress.", value=phases["running"])
        yield Gauge("scraper_targets", "Target files.", value=len(entries))
        yield Gauge("scraper_targets_paused", "Paused targets.", value=sum(entry.paused for entry in entries))
        valid = [entry for entry in entries if not entry.listing.problem]
        yield Gauge("scraper_targets_broken", "Target files with a mistake.", value=len(entries) - len(valid))
        late = sum(not entry.paused and entry.phase != "idle" and (entry.next_run or now) < now for entry in valid)
        yield Gauge("scraper_targets_late", "Targets whose next tick came before their last run ended.", value=late)

    def _targets(self) -> Iterator[Gauge]:
        served = {entry.listing.name for entry in self._store.roster.all()}
        status = Gauge("scraper_target_status", "1 for the status of the last run.", labels=["target", "status"])
        for name, (run,) in self._store.runs.recent(1).items():
            if name in served:
                status.add_metric([name, run.summary["status"]], 1)
        when = Gauge("scraper_target_last_success_timestamp_seconds", "The last verified run's end.", labels=["target"])
        records = Gauge("scraper_target_records", "Records in the last verified run.", labels=["target"])
        for name, (run,) in self._store.runs.recent(1, verified=True).items():
            if name in served:
                when.add_metric([name], run.finished_at.timestamp())
                records.add_metric([name], run.records)
        yield from (status, when, records)
