"""Writing the most durable selector that finds given elements."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice

from scraper_agent.extract.locate import enclosed, find, is_shown
from scraper_agent.extract.scopes import scopes_of
from scraper_agent.induce.selector_parts import POSITION, TAG, SelectorPart, escaped, position, selector_parts
from scraper_agent.page.controls import name_of
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import is_state
from scraper_agent.plan import Locator, RecordRule
from scraper_agent.verify.profile.appearance import spread_out

MAX_TRIES = 250


def locator_for(snapshot: Snapshot, node: Node) -> Locator:
    """A locator for a control, by its name where it has one, since wording outlasts markup."""
    within, name = boundaries_of(snapshot, node), name_of(node)
    text = name if 0 < len(name) <= 60 else None

    def finds_it(selector: str) -> bool:
        return find(snapshot, Locator(selector=selector, within=within, text=text), hidden=node.hidden) == [node]

    plainly = [escaped(node.tag)] if text else []
    selector = next(filter(finds_it, chain(plainly, selectors_for([node]))), path_to(node))
    return Locator(selector=selector, within=within, text=text)


def boundaries_of(snapshot: Snapshot, *nodes: Node) -> tuple[str, ...]:
    """A selector for each frame or shadow host around the nodes, which must all lie equally deep."""
    if not snapshot.has_boundaries:
        return ()
    chains = [node.boundaries() for node in nodes]
    return tuple(_host_selector(snapshot, list(dict.fromkeys(hosts))) for hosts in zip(*chains, strict=False))


def record_rule(snapshot: Snapshot, nodes: Sequence[Node], source: str, layout: str) -> RecordRule | None:
    """A rule that finds these elements and no others, if there is one."""
    hidden = any(node.hidden for node in nodes)
    within = boundaries_of(snapshot, *nodes) if source == "page" else ()

    def found_by(selector: str) -> list[Node]:
        found = enclosed(snapshot, snapshot.tree(source).select(selector), within)
        found = [node for node in found if hidden or is_shown(node)]
        if layout == "columns" or not found or found[0].tag != "tr":
            return found
        return [scope.nodes[0] for scope in scopes_of(snapshot, found, source, "elements")]

    selector = exact_selector(nodes, found_by) or _union(nodes, found_by)
    parts = {"selector": selector, "source": source, "within": within, "layout": layout, "hidden": hidden}
    return RecordRule.model_validate(parts) if selector else None


def exact_selector(nodes: Sequence[Node], found_by: Callable[[str], list[Node]]) -> str | None:
    wanted = set(nodes)
    nearest: list[tuple[int, str]] = []
    for selector in selectors_for(nodes):
        found = found_by(selector)
        if len(found) >= len(wanted) and wanted.issubset(found):
            if len(found) == len(wanted):
                return selector
            nearest.append((len(found), selector))
    for _, selector in sorted(nearest, key=lambda near: near[0])[:2]:
        if narrowed := _narrow(selector, wanted, found_by):
            return narrowed
    return None


def selectors_for(nodes: Sequence[Node]) -> Iterator[str]:
    """Selectors that are likely to match all of the nodes, most durable first."""
    sample = spread_out(nodes, 30)
    own = _shared(sample)[:5]
    priced = list(own)
    path = _step(sample)
    nearby: list[SelectorPart] = []
    level: Sequence[Node] = sample
    for height in range(1, 14):
        level = [node.parent for node in level if node.parent]
        if len(level) < len(sample) or level[0].tag == "html":
            break
        above = [piece for piece in _shared(level)[:3] if piece[0] <= TAG or piece[1][0] in ".#[" or height == 1]
        for price, piece in above:
            price += 0.1 * height
            priced += [(price + cost, f"{piece} {last}") for cost, last in own[:3] if level[0].tag != "item"]
            priced += [(price + cost + 0.1, f"{piece} > {last}") for cost, last in own[:3] if height == 1]
            priced += [(price + cost + 0.2, f"{piece} {inner}") for cost, inner in nearby[:2]]
            priced.append((price + path[0] + 0.3, f"{piece} > {path[1]}"))
        if height == 1 and own:
            nearby = [(price + own[0][0], f"{piece} > {own[0][1]}") for price, piece in above]
        step = _step(level)
        path = (path[0] + 0.4 * step[0], f"{step[1]} > {path[1]}")
    yield from islice(dict.fromkeys(selector for _, selector in sorted(priced)), MAX_TRIES)
    yield from _counted(sample)


def path_to(node: Node) -> str:
    """The last resort, which always finds its node."""
    steps = [_place(part) for part in (node, *node.ancestors())]
    return " > ".join(reversed(steps))


def _counted(nodes: Sequence[Node]) -> Iterator[str]:
    """Selectors that count siblings from ever higher ancestors."""
    steps: list[str] = []
    level = nodes
    while level and len(level) == len(nodes) and len(steps) < 40:
        places = {_place(node) for node in level}
        steps.insert(0, places.pop() if len(places) == 1 else _step(level)[1])
        level = [node.parent for node in level if node.parent]
        yield from (f"{piece} > {' > '.join(steps)}" for _, piece in (_shared(level)[:1] if level else []))


def _place(node: Node) -> str:
    return selector_parts(node)[0][1] if node.tag == "json" else position(node)


def _shared(nodes: Sequence[Node]) -> list[SelectorPart]:
    others = [{piece for _, piece in selector_parts(node)} for node in dict.fromkeys(nodes[1:])]
    found = [piece for piece in selector_parts(nodes[0]) if all(piece[1] in theirs for theirs in others)]
    tag = escaped(nodes[0].tag)
    if all(node.tag == nodes[0].tag for node in nodes) and tag != "item":
        found += [(price + 0.6, tag + piece) for price, piece in found[:1] if piece[0] in ".["]
    return sorted(found)


def _step(nodes: Sequence[Node]) -> SelectorPart:
    return next(iter(_shared(nodes)), (POSITION, "*"))


def _narrow(selector: str, wanted: set[Node], found_by: Callable[[str], list[Node]]) -> str | None:
    """Adds conditions until nothing else matches."""
    sample = spread_out(sorted(wanted, key=lambda node: node.index), 8)
    for _ in range(3):
        found = found_by(selector)
        extra = [node for node in found if node not in wanted]
        best, fewest = None, len(found)
        for condition in islice(_conditions(sample, spread_out(extra, 4)), 80):
            left = found_by(selector + condition)
            if len(left) < fewest and wanted.issubset(left):
                best, fewest = condition, len(left)
                if fewest == len(wanted):
                    return selector + condition
        if best is None:
            return None
        selector += best
    return None


def _conditions(wanted: list[Node], extra: list[Node]) -> Iterator[str]:
    mine = {piece for node in wanted for _, piece in selector_parts(node)}
    unlike = sorted({piece for node in extra for piece in selector_parts(node) if piece[1] not in mine})
    yield from (f":not({piece})" for price, piece in unlike[:10] if price < POSITION - 1)
    yield from (piece for _, piece in _shared(wanted) if piece[0] in ".[")
    inside = [_inner(node) for node in wanted]
    theirs = [_inner(node) for node in extra]
    common = sorted(set.intersection(*inside) - set.intersection(*theirs))
    yield from (f":has({piece})" for _, piece in common[:15])
    yield from (f":not(:has({piece}))" for _, piece in sorted(set.union(*theirs) - set.union(*inside))[:15])
    yield f":has(> :nth-child({max(1, min(len(node.children) for node in wanted))}))"
    above = {piece for node in wanted for part in node.ancestors() for piece in selector_parts(part)}
    elsewhere = {piece for node in extra for part in node.ancestors() for piece in selector_parts(part)} - above
    yield from (f":not({piece} *)" for _, piece in sorted(elsewhere)[:10])
    yield from (":not(:first-child)", ":not(:last-child)", ":nth-child(odd)", ":nth-child(even)")


def _inner(node: Node) -> set[SelectorPart]:
    return {(round(price), piece) for part in islice(node.walk(), 1, 120) for price, piece in selector_parts(part)}


def _union(nodes: Sequence[Node], found_by: Callable[[str], list[Node]]) -> str | None:
    """For records of two or three different makes."""
    makes: dict[tuple[str, str, int], list[Node]] = {}
    for node in nodes:
        named = next((name for name in node.classes if not is_state(name)), "")
        makes.setdefault((node.tag, named, node.depth), []).append(node)
    if not 1 < len(makes) <= 3:
        return None
    parts = [exact_selector(alike, found_by) for alike in makes.values()]
    return ", ".join(filter(None, parts)) if all(parts) else None


def _host_selector(snapshot: Snapshot, hosts: list[Node]) -> str:
    def found_by(selector: str) -> list[Node]:
        return [node for node in snapshot.page.select(selector) if node.shadow or node.is_frame]

    return exact_selector(hosts, found_by) or _step(hosts)[1]
