"""The end of a verified run: deliver its records, and store its plan and its summary."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta

from scraper_agent.crawl.crawler import Crawler
from scraper_agent.deliver.delivery import Delivery
from scraper_agent.deliver.digest import digest_lines
from scraper_agent.deliver.outputs import rejects_path
from scraper_agent.deliver.plan_diff import diff_lines, diff_plans
from scraper_agent.deliver.spool import Spool
from scraper_agent.deliver.summary import Status, Summary
from scraper_agent.printable import counted
from scraper_agent.runner.context import RunContext

FREQUENT_REPAIRS = 3
FREQUENT_PERIOD = timedelta(days=14)
REJECTS_FILE = "rejects.jsonl"


def publish(run: RunContext, crawler: Crawler, delivery: Delivery) -> Summary:
    """Stages the outputs, prints, and then publishes them inside the transaction that stores the run.

    So the state, and with it every alert, says that records were published only once they have been.
    """
    crawler.announce("publishing")
    if clash := crawler.spool.key_clash:
        run.stats.warn(clash)
    with delivery.staged(crawler.spool, run.store, run.stats.warn) as outputs:
        if run.options.stream:
            run.lease.confirm()
            outputs.print_to(run.options.stream)
        with run.store.transaction():
            run.lease.confirm()
            summary = _store(run, crawler, delivery)
            run.lease.end()
            outputs.commit()
    if run.options.collect:
        for record in crawler.spool:
            run.options.collect(record)
    return summary


def _store(run: RunContext, crawler: Crawler, delivery: Delivery) -> Summary:
    target, stats, count = run.target, run.stats, len(crawler.spool)
    is_repaired = crawler.working_plan.changed or crawler.repaired_access
    status: Status = "learned" if crawler.learning else "healed" if is_repaired else "ok"
    plan, profiles = crawler.working_plan.final()
    stored = run.store.plans.save(
        target.name,
        plan,
        origin="learned" if crawler.learning else "healed",
        run_id=stats.run_id,
        teaching=target.teaching,
        profiles=profiles,
    )
    crawler.site_repairs.offer(stored)
    if status == "healed":
        _warn_of_frequent_repairs(run)
    files = crawler.sampler.files(stats.run_id, stored.version, count) | _rejects_file(run, crawler.spool, delivery)
    news = _watched_changes(run, crawler)
    summary = stats.summary(status, count)
    if not run.options.dry_run:
        summary.plan_version = stored.version
    if crawler.held.reported:
        from scraper_agent.runner.escalate import propose, report_held

        files |= report_held(run, crawler, summary)
        propose(run, crawler.held.reported)
    saved, coverage = summary.model_dump(mode="json"), crawler.totals.coverage
    run.store.runs.save(target.name, stats.run_id, saved, verified=True, records=count, coverage=coverage, files=files)
    changes = diff_plans(crawler.stored.plan, plan) if crawler.stored and status == "healed" else []
    run.alerts.note(summary, stats.redactor.value(diff_lines(changes)))
    run.alerts.note_digest(summary, news)
    crawler.readings.store(stored.version)
    crawler.last_records.replace_with(crawler.spool, stats.redactor, stats.run_id)
    return summary


def _watched_changes(run: RunContext, crawler: Crawler) -> list[str]:
    """The lines of the run's digest. A first run has nothing to compare with."""
    target, spool, is_one_per_page = run.target, crawler.spool, crawler.spool.is_one_per_page
    compares = target.watch or any(place.with_previous for place in target.destinations)
    if compares and not (target.key or target.key_variables or is_one_per_page):
        run.stats.warn("The page is a list, so `watch` and `with_previous` need `key`. Add it.")
        return []
    if not target.watch or not crawler.last_records.exist:
        return []
    changes = crawler.last_records.compared_with(spool, run.stats.redactor).changes(with_before=True)
    return digest_lines(target, changes, is_one_per_page=is_one_per_page)


def _rejects_file(run: RunContext, spool: Spool, delivery: Delivery) -> dict[str, bytes]:
    """Warns of rejected records. Returns their file to store with the run, if there is no output to put it beside."""
    rejects, beside = spool.rejects, rejects_path(delivery.paths)
    if not rejects:
        return {}
    files = {} if beside else {REJECTS_FILE: run.stats.redactor.text(b"".join(rejects).decode()).encode()}
    path = beside or run.store.runs.write_files(run.target.name, run.stats.run_id, files) / REJECTS_FILE
    run.stats.warn(f"Set aside {counted(len(rejects), 'invalid record')}, with reasons, in {path}")
    return files


def _warn_of_frequent_repairs(run: RunContext) -> None:
    since = datetime.now(UTC) - FREQUENT_PERIOD
    plans = run.store.plans.history(run.target.name)
    repairs = sum(plan.origin in ("healed", "approved") and plan.created_at > since for plan in plans)
    if repairs >= FREQUENT_REPAIRS:
        run.stats.warn(
            f"This target keeps healing: {repairs} repairs in {FREQUENT_PERIOD.days} days. "
            "Compare the versions with `scrape plan diff`."
        )
