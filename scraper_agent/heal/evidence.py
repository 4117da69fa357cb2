"""Facts read from a failed page, for reflections to cite. Pure."""

from __future__ import annotations

from scraper_agent.extract.describe import describe_locator, describe_rule
from scraper_agent.extract.locate import find
from scraper_agent.extract.records import extract
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import Locator, Template
from scraper_agent.printable import counted, excerpt
from scraper_agent.reflection import Evidence
from scraper_agent.target.shape import Shape
from scraper_agent.verify.verdict import Verdict

MOST_PER_KIND = 3
"""How many facts of one kind are kept."""


def findings(verdict: Verdict) -> list[Evidence]:
    return [Evidence(kind="finding", detail=finding.observation) for finding in verdict.failures[:MOST_PER_KIND]]


def old_selectors(shape: Shape, template: Template, snapshot: Snapshot) -> list[Evidence]:
    """What the plan's selectors match now."""
    facts = [_matches(template.records, snapshot)] if template.records else []
    rows = extract(shape, template, snapshot).rows
    for name, rule in template.fields.items() if rows or not template.records else ():
        raws = [row.sources[name][0].raw for row in rows if row.sources.get(name)]
        read = (
            f'reads "{excerpt(raws[0])}" in {len(raws)} of {counted(len(rows), "record")}' if raws else "gives no value"
        )
        facts.append(f"{name}: `{describe_rule(rule)}` {read}")
    return [Evidence(kind="selector", detail=fact) for fact in facts]


def surroundings(snapshot: Snapshot) -> list[Evidence]:
    """Redirects, frames, shadow hosts, console lines and failed requests."""
    seen, nodes = snapshot.telemetry, snapshot.page.nodes
    hops = [f"{hop.url} ({hop.status or 'script'})" for hop in seen.redirects]
    frames = [f"{node!r} shows {node.attrs.get('src') or 'its own markup'}" for node in nodes if node.is_frame]
    hosts = [
        f"{node!r} has {'an open' if node.shadow == 'open' else 'a closed'} shadow root"
        for node in nodes
        if node.shadow
    ]
    lines = [f"uncaught: {error.message}" for error in seen.errors]
    lines += [f"{line.level}: {line.text}" for line in sorted(seen.console, key=lambda line: line.level != "error")]
    failed = [f"{request.method} {request.url}: {request.status or request.error}" for request in seen.failed_requests]
    return [
        *([Evidence(kind="redirect", detail=" -> ".join([*hops, snapshot.url]))] if hops else []),
        *(Evidence(kind="frame", detail=excerpt(fact, 200)) for fact in frames[:MOST_PER_KIND]),
        *(Evidence(kind="shadow", detail=fact) for fact in list(dict.fromkeys(hosts))[:MOST_PER_KIND]),
        *(Evidence(kind="console", detail=excerpt(fact, 200)) for fact in lines[:MOST_PER_KIND]),
        *(Evidence(kind="network", detail=excerpt(fact, 200)) for fact in failed[:MOST_PER_KIND]),
    ]


def _matches(locator: Locator, snapshot: Snapshot) -> str:
    shown, here = len(find(snapshot, locator)), len(find(snapshot, locator, hidden=True))
    elsewhere = len(snapshot.tree(locator.source).select(locator.selector)) - here
    others = [f"{here - shown} hidden"] * (here > shown) + [f"{elsewhere} across a frame or shadow boundary"] * bool(
        elsewhere
    )
    rest = f" ({', '.join(others)})" if others else ""
    return f"`{describe_locator(locator)}` matches {counted(shown, 'visible element')}{rest}"
