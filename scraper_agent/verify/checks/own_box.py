"""On a page that is one record: whether each value is still the subject's own."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import islice

from scraper_agent.extract.fields import matches
from scraper_agent.page.node import Node
from scraper_agent.page.regions import regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.subject import Subject
from scraper_agent.verify.profile.appearance import Appearance
from scraper_agent.verify.profile.evidence import section_mark
from scraper_agent.verify.profile.model import Profile
from scraper_agent.verify.profile.observed_values import ObservedFields, ObservedValue
from scraper_agent.verify.profile.surroundings import SIGN
from scraper_agent.verify.verdict import Doubt


def check_own_box(
    snapshot: Snapshot, columns: ObservedFields, profile: Profile, confirmed: Collection[str], *, has_old_skeleton: bool
) -> Iterator[Doubt]:
    """`confirmed` are the fields that another source vouches for."""
    for name, values in columns.items():
        known = profile.evidence.fields.get(name) if profile.evidence else None
        if known and values and name not in confirmed and _is_pushed_aside(values[0], known.sections):
            message = f"{name}: {values[0].text[:60]!r} stands under a new heading, and another is in the usual place"
            yield Doubt("other_item", message, name)
    if has_old_skeleton:
        return
    subject, regions = Subject(snapshot.page.root), regions_of(snapshot)
    for value in (value for name, values in columns.items() if name not in confirmed for value in values):
        name, old = value.field.name, profile.fields.get(value.field.name)
        if old is None or value.is_stated or was_apart(old.appearance):
            continue
        is_text = value.field.kind == "text" and not value.is_figure
        is_in_card = is_of_another_item(subject, value.node, is_text=is_text, label=value.rule.label or "")
        if is_in_card or (not is_text and regions.is_teaser(value.node)):
            yield Doubt("other_item", f"{name}: {value.text[:60]!r} now stands in the card of another item", name)


def was_apart(before: Appearance) -> bool:
    """Whether a field's value used to stand in a side bar, or in one of several like boxes."""
    in_series = set() if before.firm_label else {"first", "later"}  # the rows of a table of details are alike too
    return bool({"aside", "teaser", *in_series}.intersection(before.traits))


def is_of_another_item(subject: Subject, node: Node, *, is_text: bool, label: str = "") -> bool:
    """The subject's authors and tags stand in like boxes with links too. So a text's card must have a price."""
    boxes = (box for box in islice(node.ancestors(), 3) if not (subject.name and box.contains(subject.name)))
    is_offer = not is_text or any(len(box.text) < 200 and SIGN.search(box.text) for box in boxes)
    return is_offer and subject.is_in_card(node, label)


def _is_pushed_aside(value: ObservedValue, sections: Collection[int]) -> bool:
    """Whether a figure is under an unknown heading, while its rule finds another under a known one."""
    if value.is_stated or not value.is_figure or section_mark(value, value.node) in sections:
        return False
    regions = regions_of(value.snapshot)
    return any(
        node.text != value.node.text and section_mark(value, node) in sections
        for node in matches(value.snapshot, value.rule, value.scope)
        if not regions.is_teaser(node) and not regions.is_boilerplate(node)
    )
