"""Adopting a paging rule that the plan lacks. That is a repair, so the target's `heal` setting applies to it."""

from __future__ import annotations

from dataclasses import replace

from scraper_agent.crawl.escalation import Escalation
from scraper_agent.crawl.page_scraper import PageScraper
from scraper_agent.crawl.rejections import REJECTED_BEFORE
from scraper_agent.extract.describe import describe_paging
from scraper_agent.plan import Paging
from scraper_agent.reflection import Correction, Evidence, Reflection
from scraper_agent.trial import Trial
from scraper_agent.verify.checks.paging import outdated_paging
from scraper_agent.verify.verdict import Verdict


def repair_paging(scraper: PageScraper, rule: Paging, number: int, last: Trial, following: Trial) -> None:
    """Adopts `rule`, which led from page `number` to the next, and counts that as a trial.

    Raises Escalation if the target forbids repairs, or requires approval.
    """
    plan, target, how = scraper.working_plan, scraper.target, describe_paging(rule)
    finding = outdated_paging(number, plan.paging)
    seen, failed = finding.observation, replace(last, verdict=Verdict([finding]))
    if target.heal == "off" or not target.limits.trials:
        why = "`heal` is off" if target.heal == "off" else "limits.trials is 0"
        message = f"{seen}. It now goes on if we {how}, but {why}."
        raise Escalation("heal_off" if target.heal == "off" else "trial_cap", message, failed.url, [failed])
    plan.use_paging(rule)
    reflection = _reflection(seen, how, len(following.reading.extraction.rows))
    trial = replace(following, number=1, reflection=reflection, plan=plan.final(whole=False)[0])
    scraper.stats.count([trial])
    scraper.announce("healing", f"{seen}. The plan now says: {how}.")
    if scraper.rejections.covers_paging(rule):
        raise Escalation("approval", f"{seen}. {REJECTED_BEFORE}.", failed.url, [failed, trial], trial)
    if target.heal == "approve":
        message = f"A verified repair of the paging waits for `scrape approve`. {seen}."
        raise Escalation("approval", message, failed.url, [failed, trial], trial)


def _reflection(seen: str, how: str, records: int) -> Reflection:
    reflection = Reflection(
        observation=f"{seen}.",
        cause="The site pages this list in another way.",
        correction=Correction(kind="page", instruction=f"To get more of the list, {how}.", advised=False),
        validation="It brings records that were not read before, and they pass every check.",
        scope="target",
        evidence=(Evidence(kind="control", detail=f"{records} records show after we {how}"),),
    )
    return reflection.with_result(True, reflection.validation)  # the paginator offers only a rule that passed this test
