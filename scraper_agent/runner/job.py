"""One run of a checked target: lock it, crawl it, then publish or escalate."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import nullcontext, suppress
from functools import partial

from loguru import logger

from scraper_agent.crawl.crawler import Crawler
from scraper_agent.crawl.escalation import Escalation, from_fetch_error
from scraper_agent.crawl.helper import Helper
from scraper_agent.crawl.page_scraper import Healer
from scraper_agent.deliver.alerts import Alerts
from scraper_agent.deliver.delivery import Delivery
from scraper_agent.deliver.spool import Spool
from scraper_agent.deliver.stats import RunStats
from scraper_agent.deliver.summary import Summary
from scraper_agent.errors import MachineError
from scraper_agent.fetch.chromium.browser import Browser
from scraper_agent.fetch.errors import Blocked, Gone, Transient
from scraper_agent.fetch.fetcher import Fetcher
from scraper_agent.fetch.http_proof.trust import HttpMisled
from scraper_agent.printable import counted
from scraper_agent.runner.clashes import claim
from scraper_agent.runner.context import RunContext
from scraper_agent.runner.errors import INTERRUPTED, summary_of, user_error
from scraper_agent.runner.lease import RunLease
from scraper_agent.runner.options import RunOptions
from scraper_agent.runner.publish import publish
from scraper_agent.store import Busy, Store, Unreachable, state_for
from scraper_agent.target.model import Target


async def run_job(target: Target, options: RunOptions, stats: RunStats, helper: Helper | None = None) -> Summary:
    """Raises InvalidTarget or MachineError. Every other outcome is a summary."""
    if options.output:  # a mistake in the command is no failure of the target's, to be recorded and alerted
        Delivery.of(target, options.output, stats.run_id, stats.started_at)
    state = state_for(target, options.state)
    opened = nullcontext(options.store) if options.store else Store(state, read_only=options.dry_run)
    with opened as store, Spool(target) as spool:
        try:
            with store.lock(target.name):
                warnings = claim(store, target, own_outputs=not options.output)
                run = RunContext(target, options, stats, store, Alerts(store, target), RunLease(store, stats), helper)
                return await _with_history(run, partial(_attempt, run, spool, warnings))
        except Busy as busy:
            stats.plan_version = store.plans.latest_version(target.name)
            return stats.failed("busy", "busy", str(busy))


async def _attempt(run: RunContext, spool: Spool, warnings: list[str]) -> Summary:
    target, stats = run.target, run.stats
    for warning in warnings:
        stats.warn(warning)
    stats.plan_version = run.store.plans.latest_version(target.name)
    await asyncio.to_thread(run.alerts.check)
    delivery = Delivery.of(target, run.options.output, stats.run_id, stats.started_at)
    return await _crawl_and_publish(run, spool, Delivery() if run.options.dry_run else delivery)


async def _crawl_and_publish(run: RunContext, spool: Spool, delivery: Delivery) -> Summary:
    crawler = _make_crawler(run, spool, run.target)
    try:
        if run.target.sitemap:
            crawler.announce("reading", run.target.sitemap.url)
            crawler = _make_crawler(run, spool, await _with_listed_pages(run))
        async with nullcontext(run.options.browser) if run.options.browser else Browser() as browser:
            try:
                await crawler.crawl(browser, run.helper)
            except HttpMisled as error:
                run.stats.start_over(f"{error}, so all pages are read again in the browser.")
                crawler = _make_crawler(run, spool, crawler.target)
                crawler.working_plan.distrust_http()
                await crawler.crawl(browser)
        return publish(run, crawler, delivery)
    except Escalation as escalation:
        from scraper_agent.runner.escalate import escalate

        return await asyncio.to_thread(escalate, run, crawler, escalation)
    except Transient as error:
        return run.record_failure(run.stats.failed("unavailable", "transient", error.message))


async def _with_listed_pages(run: RunContext) -> Target:
    """The target with the pages of its sitemap as its addresses. Raises Escalation or Transient."""
    from scraper_agent.fetch.sitemap import sitemap_addresses

    target, seconds = run.target, run.target.limits.run_seconds
    try:
        async with asyncio.timeout(seconds):
            pages = await sitemap_addresses(target, run.stats.warn, run.store)
    except (Blocked, Gone) as error:
        raise from_fetch_error(error, target.urls[0], []) from None
    except TimeoutError:
        raise Escalation("budget", f"The sitemap used up limits.run_seconds ({seconds:g} s).", target.urls[0]) from None
    logger.info("The sitemap lists {}", counted(len(pages), "page"))
    return target.model_copy(update={"urls": tuple(pages), "last_modified": pages})


def _make_crawler(run: RunContext, spool: Spool, target: Target) -> Crawler:
    return Crawler(target, run.store, spool, run.stats, partial(_make_healer, run), run.options.progress)


def _make_healer(run: RunContext, fetcher: Fetcher) -> Healer:
    from scraper_agent.heal.healer import PlanHealer

    return PlanHealer(fetcher, run.store, run.stats, run.options.model)


async def _with_history(run: RunContext, attempt: Callable[[], Awaitable[Summary]]) -> Summary:
    """Runs the attempt, and records its outcome in the history even if it raises.

    A run with a given `run_id` can be tried again, so an interrupt or a lost database is not recorded for it.
    """
    repeatable = run.options.run_id is not None
    ended = run.lease.begin()  # if this fails there is no lease, and recording that would look like a lost lock
    try:
        summary = ended or await attempt()
    except (asyncio.CancelledError, KeyboardInterrupt):
        if not repeatable:
            with suppress(MachineError, Busy):
                run.record_failure(run.stats.failed("error", "error", INTERRUPTED), alert=False)
        raise
    except Busy:
        raise
    except Exception as raised:  # the run's boundary, while we still hold the lock
        error = user_error(raised, run.stats)
        if not (repeatable and isinstance(error, Unreachable)):
            with suppress(MachineError):  # the state may be what is broken
                await run.send_alerts(run.record_failure(summary_of(error, run.stats)))
        raise error from error.__cause__
    # Too late to cancel: the run is stored and delivered, and its alerts can wait.
    with suppress(asyncio.CancelledError):
        await run.send_alerts(summary)
    return summary
