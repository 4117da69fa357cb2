"""A way on that the plan does not know is a repair, and subject to `heal` like any other."""

from __future__ import annotations

from dataclasses import replace

from scraper_agent.crawl.escalation import Escalation
from scraper_agent.crawl.page_scraper import Reader
from scraper_agent.crawl.pagers.info import Way
from scraper_agent.crawl.paging.page_source import Leaf
from scraper_agent.deliver.plan_diff import describe_paging
from scraper_agent.reflection import Correction, Evidence, Reflection
from scraper_agent.verify.verdict import Finding, Verdict


def repair_paging(reader: Reader, way: Way, page: int, leaf: Leaf, came: Leaf) -> None:
    """Counts the trial in which `way` led from `leaf` to `came`. Raises Escalation if a person must agree."""
    draft, target = reader.draft, reader.precedent.target
    old = " or ".join(map(describe_paging, draft.paging))
    seen = f"Page {page} of the list " + (f"does not go on if we {old}" if old else "was its last")
    failed = replace(leaf.trial, verdict=Verdict([Finding("incomplete", seen)]))
    if target.heal == "off" or not target.limits.trials:
        why = "`heal` is off" if target.heal == "off" else "limits.trials is 0"
        message = f"{seen}. It now goes on if we {describe_paging(way.rule)}, but {why}."
        raise Escalation("heal_off" if target.heal == "off" else "trial_cap", message, failed.url, [failed])
    draft.use_paging(way.rule)
    trial = replace(came.trial, number=1, reflection=_reflection(seen, way, came), plan=draft.final(whole=False)[0])
    reader.ledger.count([trial])
    reader.announce("healing", f"{seen}. The plan now says: {describe_paging(way.rule)}.")
    if target.heal == "approve":
        message = f"A verified repair of the paging waits for `scrape approve`. {seen}."
        raise Escalation("approval", message, failed.url, [failed, trial], trial)


def _reflection(seen: str, way: Way, came: Leaf) -> Reflection:
    how = describe_paging(way.rule)
    return Reflection(
        observation=f"{seen}.",
        cause="The site pages this list in another way.",
        correction=Correction(kind="page", instruction=f"To get more of the list, {how}.", advised=False),
        validation="It brings records that were not read before, they pass every check, and the list reaches its end.",
        scope="target",
        evidence=(Evidence(kind="control", detail=f"{len(came.identities)} records show after we {how}"),),
    )
