"""Describing a plan's rules in words, for sources, logs and reports."""

from __future__ import annotations

from scraper_agent.plan import Cut, FieldRule, Locator, Paging, RecordRule
from scraper_agent.target.xpath import is_xpath

SHOWN_MEANINGS = 3
READS = {
    "own": "own text",
    "direct": "direct text",
    "lines": "lines",
    "image": "image address",
    "exists": "whether it is there",
}


def describe_locator(locator: Locator) -> str:
    named = f' "{locator.text}"' if locator.text else ""
    skipped = "".join(f' except "{text}"' for text in locator.skip) if isinstance(locator, RecordRule) else ""
    return _place(locator.source, locator.within) + locator.selector + named + skipped


def describe_rule(rule: FieldRule) -> str:
    parts = [
        f'column "{rule.column}"' if rule.column is not None else "",
        f'after the label "{rule.label}"' if rule.label is not None else "",
        f"element {rule.sibling} of the record" if rule.sibling else "",
        "the nearest earlier" if rule.heading else "",
        rule.selector
        + (f"::attr({rule.read[1:]})" if rule.read.startswith("@") and not is_xpath(rule.selector) else ""),
    ]
    details = [
        f'containing "{rule.containing}"' if rule.containing else "",
        f'unless "{rule.excluding}"' if rule.excluding else "",
        f"match {rule.index + 1}" if rule.index else "",
        READS.get(rule.read, ""),
        f"without {rule.omit}" if rule.omit else "",
        "struck through" if rule.struck else "",
        *(_cut(rule.cut) if rule.cut else []),
    ]
    text = _place(rule.source, rule.within) + (" ".join(filter(None, parts)) or "the record itself")
    return f"{text} ({', '.join(filter(None, details))})" if any(details) else text


def _place(source: str, within: tuple[str, ...]) -> str:
    return "JSON " if source == "data" else "".join(f"{boundary} >>> " for boundary in within)


def _cut(cut: Cut) -> list[str]:
    piece = f"piece {cut.piece + 1 if cut.piece >= 0 else cut.piece}" if cut.piece else ""
    return [
        f"matching /{cut.regex}/" if cut.regex else "",
        f'split at "{cut.separator}"' if cut.separator else "",
        f"{'from' if cut.piece > 0 else 'before'} {piece}" if cut.rest else piece,
        f'after "{cut.prefix}"' if cut.prefix else "",
        f'before "{cut.suffix}"' if cut.suffix else "",
        *(f'"{text}" read as {meaning or "nothing"}' for text, meaning in cut.map[:SHOWN_MEANINGS]),
        f"and {len(cut.map) - SHOWN_MEANINGS} more" if len(cut.map) > SHOWN_MEANINGS else "",
    ]


def describe_paging(rule: Paging) -> str:
    if rule.kind == "scroll":
        return "scroll through the list"
    if rule.kind == "parameter":
        return f"count {'pages' if rule.by == 'page' else 'records'} in ?{rule.parameter}="
    if rule.kind == "cursor":
        return f"pass {rule.name} as ?{rule.parameter}="
    descriptions = {
        "selector": f"`{rule.name}`",
        "rel": "the link marked rel=next",
        "number": "the next page number",
        "address": "the link to the next page's address",
        "class": 'the control that the markup calls "next"',
        "key": f"the address in {rule.name}",
        "header": "the Link header",
    }
    control = descriptions.get(rule.by or "", f'"{rule.name}"')
    return f"{'follow' if rule.kind == 'link' else 'press'} {control}"
