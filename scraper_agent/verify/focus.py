"""Which parts of a page the gate needs, to read and verify it with given templates."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from scraper_agent.extract.result import Extraction
from scraper_agent.page.excerpt import TYPED, Focus, JsonKeys
from scraper_agent.page.labels import labelled
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import FieldRule, Template
from scraper_agent.target.xpath import is_xpath
from scraper_agent.verify.profile.model import Profile

LAST_KEYS = re.compile(r'[^:,]*?(?:(?:\[key="([\w-]+)"\]|(\[type~="[\w-]+"\])) > (?:item)?)?\[key="([\w-]+)"\]')
"""A selector of JSON that counts no positions, and ends with a member's key."""


def focus_of(templates: Sequence[Template], profiles: Sequence[Profile | None]) -> Focus | None:
    """None if a rule needs the whole page."""
    lists = [template.records for template in templates if template.records]
    in_lists = [rule for template in templates if template.records for rule in _rules(template)]
    own = [rule for template in templates if not template.records for rule in _rules(template)]
    fields = [field for profile in profiles if profile for field in profile.fields.values()]
    others = [rule for field in fields for rule in field.structured_sources.values()]
    others += [one.rule for field in fields for one in field.agreeing_rules or ()]
    shown = [rule for rule in own if rule.source == "page"]
    records = [one.selector for one in lists if one.source == "page"]
    values = [rule.selector for rule in shown if not rule.label]
    headings = [rule.selector for rule in in_lists if rule.heading]
    if not all(map(_is_plain_css, records + values + headings)) or any(map(_reads_texts, own + in_lists)):
        return None
    if any(one.layout == "runs" for one in lists):  # no selector says where the last record ends
        return None
    alone = [rule.selector for rule in others if rule.source == "page" and not rule.label]
    reads_json = len(shown) < len(own) or any(one.source == "data" for one in lists)
    return Focus(
        tuple(dict.fromkeys(records)),
        tuple(dict.fromkeys(values)),
        tuple(dict.fromkeys(rule.label for rule in shown if rule.label)),
        tuple(dict.fromkeys(filter(_is_plain_css, headings + alone))),
        None if reads_json else _json_keys([rule.selector for rule in others if rule.source == "data"]),
    )


def is_enough(excerpt: Snapshot, template: Template, extraction: Extraction) -> bool:
    """Whether the whole page would give the same reading, and the checks have seen what stands around each value."""
    found = {name for row in extraction.rows for name in row.sources}
    if any(rule.label or rule.column for name, rule in template.fields.items() if name not in found):
        return False  # only a selector is sure to bring in all its matches
    if template.records is not None or not extraction.rows or excerpt.page.focus is None:
        return True
    labels = excerpt.page.focus.labels
    if not all(
        excerpt.page.is_complete(node) for label in labels for node in labelled(excerpt, label, excerpt.page.root)
    ):
        return False
    firsts = {node.index for css in excerpt.page.focus.values for node in excerpt.page.select(css)[:1]}
    sources = extraction.rows[0].sources
    return all(
        sources[name][0].tree == "data" or rule.label or rule.items or sources[name][0].node in firsts
        for name, rule in template.fields.items()
        if name in sources
    )


def _rules(template: Template) -> Iterator[FieldRule]:
    for first in template.fields.values():
        rule: FieldRule | None = first
        while rule is not None:
            yield rule
            rule = rule.otherwise


def _is_plain_css(selector: str) -> bool:
    return bool(selector) and not (selector.startswith(">") or is_xpath(selector) or ":contains(" in selector)


def _reads_texts(rule: FieldRule) -> bool:
    """XPath and `:contains()` run on our tree, and may look at any part of it."""
    return is_xpath(rule.selector) or ":contains(" in rule.selector


def _json_keys(selectors: Sequence[str]) -> JsonKeys | None:
    found = [LAST_KEYS.fullmatch(selector) for selector in selectors]
    return frozenset((TYPED if one[2] else one[1], one[3]) for one in found if one) if all(found) else None
