"""Learning a first plan before the addresses are read in order, when the first of them is not the one to learn on."""

from __future__ import annotations

from dataclasses import replace

from scraper_agent.crawl.escalation import Escalation
from scraper_agent.crawl.page_scraper import PageScraper
from scraper_agent.crawl.prefetch import finished
from scraper_agent.crawl.working_plan import WorkingPlan
from scraper_agent.fetch.errors import Blocked, Gone
from scraper_agent.target.model import Target
from scraper_agent.trial import Trial
from scraper_agent.verify.checks.emptiness import says_no_results
from scraper_agent.verify.checks.examples import check_examples


async def learn_first(scraper: PageScraper) -> Trial | None:
    """The first page that taught the plan, or None if the first address is to teach it. Raises Escalation."""
    target = scraper.target
    if target.example_pages:
        return await _learn_examples(scraper)
    return await _learn_first_with_results(scraper) if target.variables and len(target.urls) > 1 else None


async def _learn_examples(scraper: PageScraper) -> Trial:
    """Learns a layout on each page that examples name, unless the plan already reads those examples there."""
    plan, taught = scraper.working_plan, []
    pages = {url: _with_examples_of(scraper.target, url) for url in scraper.target.example_pages}
    for url, target in pages.items():
        if plan.plan is None or not await _gives_examples(scraper, url, target):
            alone = WorkingPlan(target, None, scraper.stats.redactor)
            taught.append(trial := await replace(scraper, target=target, working_plan=alone).scrape(url))
            plan.adopt(trial, None)
    for url, target in pages.items() if len(taught) > 1 else ():
        if not await _gives_examples(scraper, url, target):
            message = f"The template that another example taught misreads {url}. Give it a target of its own."
            raise Escalation("examples", message, url, [trial for trial in taught if trial.url == url])
    return taught[0]


def _with_examples_of(target: Target, url: str) -> Target:
    return target.model_copy(update={"examples": target.example_pages[url]})


async def _gives_examples(scraper: PageScraper, url: str, target: Target) -> bool:
    try:
        trial = await scraper.replay(url)
        if not trial.accepted and len({layout.route for layout in scraper.working_plan.layouts}) > 1:
            trial = await scraper.scrape(url, finished(trial))
    except (Blocked, Gone):  # learning on the page will report it
        return False
    extraction = trial.reading.extraction
    return trial.accepted and not list(check_examples(trial.page, target.shape.fields, target.examples, extraction))


async def _learn_first_with_results(scraper: PageScraper) -> Trial:
    """Passes over the values of `for_each` whose pages say that they found nothing."""
    failures: list[Escalation] = []
    for url in scraper.target.urls:
        try:
            return await scraper.scrape(url)
        except Escalation as escalation:
            snapshot = escalation.trials[0].snapshot if escalation.trials else None
            if snapshot is None or escalation.proposal or not says_no_results(snapshot):
                raise
            failures = failures or [escalation]
    raise failures[0]
