"""Finding sets of elements with the same markup, which may be records or the items of an array."""

from __future__ import annotations

from collections import Counter, defaultdict

from scraper_agent.extract.locate import is_shown
from scraper_agent.induce.selector_parts import selector_parts
from scraper_agent.page.node import NON_CONTENT_TAGS, Node
from scraper_agent.page.snapshot import Snapshot, per_snapshot

Group = tuple[Node, ...]
REACH = 6
"""How many levels up the members' common ancestor may be."""


def groups_of(snapshot: Snapshot, source: str, hidden: bool = False) -> list[Group]:
    """Groups of two or more in document order, none nested in another member. They overlap freely."""
    return _groups(snapshot, source, hidden)


@per_snapshot
def _groups(snapshot: Snapshot, source: str, hidden: bool) -> list[Group]:
    nodes = [node for node in snapshot.tree(source).nodes[1:] if _may_join(node, hidden)]
    found = _data_groups(nodes) if source == "data" else _page_groups(snapshot, nodes)
    return [group for group in dict.fromkeys(map(tuple, found)) if len(group) > 1]


def _may_join(node: Node, hidden: bool) -> bool:
    empty = not node.content and node.tag not in ("img", "meta")
    return (
        (hidden or is_shown(node))
        and not empty
        and node.tag not in NON_CONTENT_TAGS
        and node.tag not in ("option", "path")
    )


def _page_groups(snapshot: Snapshot, nodes: list[Node]) -> list[list[Node]]:
    kin: dict[tuple[object, ...], list[Node]] = defaultdict(list)
    rows: Counter[Node | None] = Counter()
    for node in nodes:
        named = [piece for _, piece in selector_parts(node)[:5] if piece[0] in ".[m" or "[" in piece]
        if node.tag == "meta":
            kin[tuple(named[:1])].append(node)
            continue
        depth = len(node.boundaries()) if snapshot.has_boundaries else 0
        kinds = [node.tag, *named, *([_build(node)] if node.tag in ("tr", "p") else [])]
        for kind in named:
            kin[kind, node.tag, depth].append(node)
        kin[node.parent, "*"].append(node)
        if node.tag == "tr" and not named:
            rows[node.parent] += 1
            kin[node.parent, "every other", rows[node.parent] % 2].append(node)
        path = ""
        for height, ancestor in zip(range(REACH), node.ancestors(), strict=False):
            for kind in kinds:
                kin[ancestor, path, kind].append(node)
            if height == 1 and node.parent and node.parent.classes:
                kin[node.parent.classes[0], node.tag, depth, ">"].append(node)
            if node.tag in ("li", "p") and height:
                kin[ancestor, node.tag, "below"].append(node)
            path += f"{ancestor.tag} "
    return [_outermost(members) for members in kin.values() if len(members) > 1]


def _build(node: Node) -> str:
    """What tells rows or paragraphs apart when they have no classes."""
    first = node.children[0] if node.children else node
    inner = first.children[0].tag if len(node.children) == 1 and first.children else ""
    return f"{node.tag} {len(node.children) if node.tag == 'tr' else first.tag} {inner}"


def _data_groups(nodes: list[Node]) -> list[list[Node]]:
    kin: dict[tuple[Node, str], list[Node]] = defaultdict(list)
    for node in nodes:
        path = node.attrs.get("key", "")
        for _, ancestor in zip(range(3), node.ancestors(), strict=False):
            kin[ancestor, path].append(node)
            path += "/" + ancestor.attrs.get("key", "")
    return [members for members in kin.values() if len(members) > 1]


def _outermost(nodes: list[Node]) -> list[Node]:
    kept = [nodes[0]]
    for node in nodes[1:]:
        if node.index >= kept[-1].end:
            kept.append(node)
    return kept
