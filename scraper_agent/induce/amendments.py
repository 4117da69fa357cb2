"""Small changes to a template that remove the cause of a doubt: such as a badge, a clipped text or a sum row."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from scraper_agent.extract.fields import matches
from scraper_agent.extract.scopes import first_text
from scraper_agent.induce.selector_parts import POSITION, escaped, selector_parts
from scraper_agent.induce.selectors import record_rule
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import plain
from scraper_agent.plan import FieldRule, RecordRule, Template
from scraper_agent.target.shape import Shape
from scraper_agent.verify.candidate import Candidate
from scraper_agent.verify.checks.sum_rows import is_called_a_sum, sum_rows
from scraper_agent.verify.checks.text_parts import is_badge, whole_text
from scraper_agent.verify.profile.appearance import scopes_in
from scraper_agent.verify.profile.evidence import markup_marks
from scraper_agent.verify.profile.list_context import dividers, heading_above, heading_mark
from scraper_agent.verify.profile.model import Profile
from scraper_agent.verify.profile.observed_values import ObservedValue, observe


def amended(shape: Shape, candidate: Candidate, snapshot: Snapshot, profile: Profile | None) -> Template | None:
    """None if no doubt has a cause that the page makes certain. The result still has to pass the gate."""
    template = candidate.template
    records, fields = template.records, dict(template.fields)
    columns = observe(shape, template, snapshot, candidate.extraction) if candidate.doubts else {}
    for doubt in candidate.doubts:
        name = doubt.field or ""
        if doubt.kind == "clipped_text":
            fields[name] = _from_attribute(fields[name], columns[name])
        elif doubt.kind == "new_part":
            fields[name] = _without_badges(fields[name], columns[name], profile)
        elif doubt.kind == "displaced" and profile and profile.evidence:
            fields[name] = _by_class(fields[name], columns[name], profile.evidence.fields[name].markup)
        elif doubt.kind == "sum_row" and records:
            rows = [candidate.extraction.rows[number] for number in sum_rows(shape, candidate.extraction.rows)]
            names = [first_text(row.nodes[0]) for row in rows] if all(map(is_called_a_sum, rows)) else []
            records = records.model_copy(update={"skip": tuple(dict.fromkeys([*records.skip, *names]))})
        elif doubt.kind in ("divided_list", "other_list") and records and profile:
            records = _under_known_heading(records, candidate, snapshot, profile)
    result = Template(records=records, fields=fields)
    return None if result == template else result


def _from_attribute(rule: FieldRule, values: Sequence[ObservedValue]) -> FieldRule:
    """Reads the attribute that holds the whole text. Records that lack it keep the old rule."""
    value, (node, name) = next((one, whole) for one in values if (whole := whole_text(one)))
    own = f"{escaped(node.tag)}[{escaped(name)}]"
    inner = f"{rule.selector} {own}".strip() if value.node.contains(node) else own
    selector = rule.selector if node is value.node else inner
    whole_rule = rule.model_copy(update={"selector": selector, "read": f"@{name}", "omit": None, "otherwise": rule})
    unclipped = (one for one in values if not whole_text(one))
    says = ((one, found) for one in unclipped for found in matches(one.snapshot, whole_rule, one.scope)[:1])
    agrees = all(plain(found.attrs.get(name) or one.text) == plain(one.text) for one, found in says)
    return whole_rule if agrees and not rule.cut else rule


def _without_badges(rule: FieldRule, values: Sequence[ObservedValue], profile: Profile | None) -> FieldRule:
    earlier = {plain(str(values[0].field.of(record))) for record in profile.records} if profile else set()
    badges = (part for value in values for part in value.parts if part.classes and is_badge(value, part, earlier))
    selectors = (selector for price, selector in (selector_parts(part)[0] for part in badges) if price < POSITION)
    omit = ", ".join(dict.fromkeys(filter(None, [rule.omit, *selectors])))
    return rule.model_copy(update={"omit": omit}) if omit else rule


def _by_class(rule: FieldRule, values: Sequence[ObservedValue], known: Sequence[int]) -> FieldRule:
    """In place of a position, a class that finds the usual element, and only that, in every record."""
    usual = [value for value in values if not markup_marks(value.node).isdisjoint(known)]
    for name in usual[0].node.classes if usual else ():
        named = rule.model_copy(update={"selector": f".{escaped(name)}", "sibling": 0, "index": 0})
        found = {value: matches(value.snapshot, named, value.scope) for value in values}
        if all(found[value] == [value.node] for value in usual) and all(len(nodes) < 2 for nodes in found.values()):
            return named
    return rule


def _under_known_heading(rule: RecordRule, candidate: Candidate, snapshot: Snapshot, profile: Profile) -> RecordRule:
    """Of several lists with a heading each, the one whose heading the verified list had."""
    scopes = scopes_in(candidate.template, candidate.extraction)
    if profile.evidence is None or rule.source != "page" or rule.layout != "elements":
        return rule
    starts = [0, *(number for number, _ in dividers(scopes)), len(scopes)]
    lists = [[scope.nodes[0] for scope in scopes[start:end]] for start, end in pairwise(starts)]
    headed = [(nodes, heading) for nodes in lists if (heading := heading_above(nodes[0])) and heading.tag != "h1"]
    known = [nodes for nodes, heading in headed if heading_mark(heading) in profile.evidence.headings]
    if len(known) != 1 or len({nodes[0].parent for nodes, _ in headed}) != len(lists) or len(lists) == 1:
        return rule
    return record_rule(snapshot, known[0], "page", "elements") or rule
