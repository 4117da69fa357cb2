"""Proving a repair: it counts only if it passes again in a fresh context, as it must in the next run."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from scraper_agent.crawl.replay import Replay
from scraper_agent.fetch.errors import Blocked, Gone
from scraper_agent.fetch.fetcher import Fetcher
from scraper_agent.fetch.waiting import settled_page
from scraper_agent.heal.policy import Observation
from scraper_agent.heal.route import steps_to
from scraper_agent.heal.task import RepairTask
from scraper_agent.induce.profile_builder import build_profile
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import Plan, Step
from scraper_agent.reflection import Correction
from scraper_agent.trial import Trial
from scraper_agent.verify.candidate import Candidate
from scraper_agent.verify.checks.same_list import check_same_list, rival_link
from scraper_agent.verify.verdict import Doubt, Verdict, no_records


async def prove(
    fetcher: Fetcher,
    task: RepairTask,
    observations: Sequence[Observation],
    candidate: Candidate,
    keep_later_steps: bool,
) -> tuple[Plan, Verdict, list[Doubt]]:
    """The candidate's plan with only the steps that it needs, its verdict, and the doubts that the replay raised.

    With `keep_later_steps`, steps that were taken after the records first showed are also considered.
    """
    target, snapshot, template = task.target, observations[-1].snapshot, candidate.template
    steps = steps_to(target.shape, observations, candidate, keep_later_steps=keep_later_steps)
    if not candidate.verdict.passed:
        return Plan(steps=steps, templates=(template,)), candidate.verdict, []
    profile = await asyncio.to_thread(build_profile, target, template, snapshot, candidate.extraction, task.profile)
    arrived = replace(task, landing=snapshot.url)  # any doubt about the address is already the candidate's

    async def replay(steps: tuple[Step, ...]) -> Trial:
        return await Replay(fetcher, task.request, arrived, Plan(steps=steps, templates=(template,)), [profile]).run()

    proof = await replay(steps)
    if not proof.verdict.passed and steps != (
        all_steps := steps_to(target.shape, observations, candidate, keep_later_steps=True)
    ):
        steps, proof = all_steps, await replay(all_steps)
    # Drop each step that is not needed. Keep the last, which brought the data, and the optional ones, because an
    # unanswered overlay could cover a later control.
    for step in steps[:-1] if proof.verdict.passed else ():
        fewer = tuple(other for other in steps if other is not step)
        if not step.optional and step.action != "wait" and _reads_the_same(await replay(fewer), proof):
            steps = fewer
    plan = Plan(steps=steps, templates=(template,))
    if not proof.verdict.passed:
        return plan, proof.verdict, []
    if candidate.extraction.rows and not proof.candidates[0].extraction.rows:
        return plan, Verdict([no_records("The plan reads no record on a second visit")]), []
    return plan, candidate.verdict, proof.candidates[0].doubts


async def prove_link(
    fetcher: Fetcher, task: RepairTask, followed: Correction, snapshot: Snapshot, candidate: Candidate
) -> list[Doubt]:
    """Doubts a link's list unless it is the same list as before, and no link as likely leads to another that is too."""
    if doubts := check_same_list(task.list_names, followed.text, snapshot, candidate):
        return doubts
    for label, address in followed.rivals:
        with suppress(Gone, Blocked):
            page = await fetcher.retry(partial(_load, fetcher, task.at(address)))
            other = (await asyncio.to_thread(task.search, page)).best
            if other is None or not other.verdict.passed or check_same_list(task.list_names, label, page, other):
                continue
            ours, theirs = candidate.extraction.records, other.extraction.records
            if any(record not in ours for record in theirs):
                return [rival_link(followed.text, label)]
    return []


async def _load(fetcher: Fetcher, task: RepairTask) -> Snapshot:
    async with fetcher.open(task.request) as tab:
        return await settled_page(tab)


def _reads_the_same(one: Trial, other: Trial) -> bool:
    return one.verdict.passed and one.candidates[0].extraction.records == other.candidates[0].extraction.records
