"""The controls on a page that may bring data into view. Pure."""

from __future__ import annotations

import re

from scraper_agent.extract.locate import find
from scraper_agent.page.controls import controls_of, is_on, name_of, panel_of
from scraper_agent.page.node import Node
from scraper_agent.page.regions import regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import node_words, words
from scraper_agent.plan import Locator

INVITATION = re.compile(
    r"\b(?:show|more|view|see|load|open|expand|reveal|display|details?|compare|anzeigen|afficher|voir|mostrar|ver)\b",
    re.I,
)
OPENER_WORDS = frozenset({"tab", "toggle", "accordion", "disclosure", "collapse", "expand", "expander", "reveal"})
TOOL_WORDS = frozenset(
    """share sharing social facebook twitter whatsapp linkedin pinterest print copy save bookmark favorite favourite
    like follow vote report play login signin""".split()  # noqa: SIM905
)
FEW = 4


def openers(snapshot: Snapshot, wanted: frozenset[str], hidden: Node | None) -> list[Node]:
    """Controls worth pressing to find the data, likeliest first. `hidden` is where it seems to be hidden."""
    controls = [node for node in controls_of(snapshot) if not is_on(node) and not _is_a_tool(node)]
    scored = [(_promise(snapshot, node, wanted, hidden), node) for node in controls]
    least = 1 if len(controls) <= FEW else 2  # among many, one must give some sign of opening something
    return [node for score, node in sorted(scored, key=lambda pair: -pair[0]) if score >= least]


def successor(snapshot: Snapshot, old: Locator) -> Node | None:
    """The control that an old locator finds or, after a redesign, the one whose name is most like its name."""
    if found := find(snapshot, old):
        return found[0]
    said = words(old.text or "")

    def likeness(node: Node) -> float:
        now = words(name_of(node))
        return len(said & now) / len(said | now) if said and now and (now <= said or said <= now) else 0.0

    best = max(controls_of(snapshot), key=likeness, default=None)
    return best if best is not None and likeness(best) else None


def was_open(snapshot: Snapshot, control: Locator | None) -> bool:
    """Whether this snapshot already shows what the control would."""
    return control is not None and any(map(is_on, find(snapshot, control)))


def _is_a_tool(node: Node) -> bool:
    """Whether it does something with the page, such as sharing it, rather than show more of it."""
    if node.tag == "summary" or node.attrs.get("role") == "tab":
        return False
    name = words(name_of(node))
    return bool((node_words(node) | (name if len(name) <= 2 else frozenset())) & TOOL_WORDS)


def _promise(snapshot: Snapshot, node: Node, wanted: frozenset[str], hidden: Node | None) -> float:
    name = name_of(node)
    panel = panel_of(snapshot, node)
    opens = node.tag == "summary" or node.attrs.get("role") == "tab" or "aria-expanded" in node.attrs
    named = node_words(node) | (node_words(node.parent) if node.parent else frozenset())
    holds = hidden is not None and panel is not None and (panel.contains(hidden) or hidden.contains(panel))
    near = hidden is not None and node.parent is not None and (node.parent.parent or node.parent).contains(hidden)
    aside = node.parent is not None and regions_of(snapshot).is_furniture(node.parent)
    return (
        1
        + 6 * holds
        + 3 * bool(words(name) & wanted)
        + 1.5 * (opens or panel is not None or bool(named & OPENER_WORDS))
        + bool(INVITATION.search(name))
        + near
        - 1.5 * aside
    )
