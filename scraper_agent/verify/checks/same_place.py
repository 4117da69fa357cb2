"""Whether a rule is known to read the same thing as in verified runs, on a page that is one record."""

from __future__ import annotations

from scraper_agent.page.table import heading_key
from scraper_agent.plan import FieldRule
from scraper_agent.target.shape import Field
from scraper_agent.verify.checks.agreement import CLOSE_VOTE, RuleReading, Vote, comparable
from scraper_agent.verify.checks.continuity import check_field
from scraper_agent.verify.profile.appearance import Appearance

TELLING_TRAITS = frozenset({"aside", "teaser", "hidden", "struck", "label", "heading"})


def is_vouched_for(
    field: Field, rule: FieldRule, old: Appearance, new: Appearance, plan: RuleReading, vote: Vote, is_figure: bool
) -> bool:
    """Its wording must be as before, and its label, its place or another source must speak for it.

    How long the value is, and whether it resembles the last one, play no part: one example says little about that.
    """
    confirmed = vote.confirms(plan)
    changes = (one for one in check_field(field, old, new, same_template=True) if one.kind == "discontinuity")
    if any(not (confirmed and change.by_looks) for change in changes):
        return False
    if new.firm_label and heading_key(old.label) != heading_key(new.label):
        return False
    if new.address or TELLING_TRAITS & (set(old.traits) ^ set(new.traits)) or _is_disputed(plan, vote):
        return False
    same_label = heading_key(old.label) == heading_key(new.label) != ""
    same_markup = (old.signature, old.near) == (new.signature, new.near)
    if is_figure or field.many:
        # A second figure or further items may stand beside it, and only a search would see them.
        return not field.many and same_markup and (confirmed or (same_label and old.firm_label))
    counted = ":nth-" in rule.selector or bool(rule.cut and rule.cut.separator)
    lost_role = "headline" in old.traits and "headline" not in new.traits
    named = bool(old.words) or "heading" in old.traits
    return (
        confirmed
        or (same_label and (old.firm_label or same_markup))
        or (same_markup and named and not counted and not lost_role and not old.firm_label)
    )


def _is_disputed(plan: RuleReading, vote: Vote) -> bool:
    """Whether a rival comes close, or all stated values differ. A stated text may be padded or shortened."""
    mine, stated = comparable(plan.value), list(map(comparable, vote.stated))
    alike = (one == mine or (isinstance(mine, str) and (mine in str(one) or str(one) in mine)) for one in stated)
    close = vote.rival(plan.value)[1] >= CLOSE_VOTE * vote.weight_of(plan.value, plan.node)
    return close or (bool(stated) and not any(alike))
