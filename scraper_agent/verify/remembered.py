"""The further checks on a template that is not in use: an earlier layout's, or one from another target's repair.

Its reading has passed the gate. But it was made for another page, and may match this one by accident.
"""

from __future__ import annotations

from scraper_agent.page.snapshot import Snapshot
from scraper_agent.target.model import Target
from scraper_agent.verify.candidate import Candidate
from scraper_agent.verify.checks.second_opinion import check_second_opinion
from scraper_agent.verify.gate import FreshSearch, inherited_doubts, verify_reading
from scraper_agent.verify.profile.model import Profile
from scraper_agent.verify.profile.skeleton import new_markup

SETTLED_DOUBTS = frozenset({"tie", "weak_evidence"})
"""A search's doubts about which element to read. The template's earlier verification has answered them."""
CHANGES_OF_MEANING = frozenset({"changed_value", "other_looks", "new_currency"})


def is_recognised(
    target: Target, reading: Candidate, snapshot: Snapshot, profile: Profile | None, search: FreshSearch | None
) -> bool:
    """Whether the page is built as in the profile, or else a fresh search finds the same records and no objection."""
    if profile is None or not reading.extraction.rows:
        return False
    is_new = bool(new_markup(snapshot, reading.extraction, profile))
    if not is_new and not reading.verdict.warnings:
        return True
    fresh = search(target, reading.template, snapshot, profile) if search else None
    if fresh is None or not fresh.verdict.passed or check_second_opinion(target, reading, fresh, has_new_markup=is_new):
        return False
    return all(doubt.kind in SETTLED_DOUBTS for doubt in fresh.doubts)


def escapes_doubt(target: Target, replayed: Candidate, reading: Candidate) -> bool:
    """Whether it merely reads, by other rules, the values that the plan in force has doubts about."""
    return bool(inherited_doubts(target, replayed, reading))


def changes_meaning(target: Target, reading: Candidate, snapshot: Snapshot, in_force: Profile | None) -> bool:
    """Whether its values have another unit, currency or size than those that the plan in force has read since."""
    compared = verify_reading(target, reading.template, snapshot, in_force)
    is_broken = any(finding.kind == "discontinuity" and finding.field for finding in compared.verdict.failures)
    return is_broken or any(doubt.kind in CHANGES_OF_MEANING for doubt in compared.doubts)
