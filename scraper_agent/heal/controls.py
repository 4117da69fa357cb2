"""The controls on a page that may bring data into view. Pure."""

from __future__ import annotations

import re

from scraper_agent.extract.locate import find
from scraper_agent.page.controls import controls_of, is_open_or_selected, name_of, panel_of
from scraper_agent.page.node import Node
from scraper_agent.page.regions import regions_of
from scraper_agent.page.snapshot import Snapshot, per_snapshot
from scraper_agent.page.words import node_words, words
from scraper_agent.plan import Locator

OPENER_LABEL = re.compile(
    r"\b(?:show|more|view|see|load|open|expand|reveal|display|details?|compare|anzeigen|afficher|voir|mostrar|ver)\b",
    re.I,
)
OPENER_WORDS = frozenset({"tab", "toggle", "accordion", "disclosure", "collapse", "expand", "expander", "reveal"})
PAGE_ACTION_WORDS = frozenset(
    """share sharing social facebook twitter whatsapp linkedin pinterest print copy save bookmark favorite favourite
    like follow vote report play login signin""".split()  # noqa: SIM905
)
FEW_CONTROLS = 4


def openers(snapshot: Snapshot, wanted: frozenset[str], hidden: Node | None) -> list[Node]:
    """Controls worth pressing to find the data, likeliest first.

    `wanted` are words that such a control may have in its label. `hidden` is a hidden element that seems to hold the
    data.
    """
    controls = [node for node in controls_of(snapshot) if not is_open_or_selected(node) and not _is_page_action(node)]
    scored = [(_opener_score(snapshot, node, wanted, hidden), node) for node in controls]
    # Among many controls, only those with a sign of opening something count.
    least = 1 if len(controls) <= FEW_CONTROLS else 2
    return [node for score, node in sorted(scored, key=lambda pair: -pair[0]) if score >= least]


def matching_control(snapshot: Snapshot, old: Locator) -> Node | None:
    """The control that an old locator finds or, after a redesign, the one whose name is most like its name."""
    if found := find(snapshot, old):
        return found[0]
    old_words = words(old.text or "")

    def similarity(node: Node) -> float:
        now = words(name_of(node))
        return (
            len(old_words & now) / len(old_words | now)
            if old_words and now and (now <= old_words or old_words <= now)
            else 0.0
        )

    best = max(controls_of(snapshot), key=similarity, default=None)
    return best if best is not None and similarity(best) else None


def was_open(snapshot: Snapshot, control: Locator | None) -> bool:
    """Whether the control is already open or selected in this snapshot."""
    return control is not None and any(map(is_open_or_selected, find(snapshot, control)))


def is_unchanged(control: Node, last_good: Snapshot | None) -> bool:
    """Whether the last good page had a closed control of the same name."""
    return last_good is not None and name_of(control) in _closed_names(last_good)


@per_snapshot
def _closed_names(snapshot: Snapshot) -> frozenset[str]:
    return frozenset(name_of(node) for node in controls_of(snapshot) if not is_open_or_selected(node))


def _is_page_action(node: Node) -> bool:
    """Whether it does something with the page, such as sharing it, rather than show more of it."""
    if node.tag == "summary" or node.attrs.get("role") == "tab":
        return False
    name = words(name_of(node))
    return bool((node_words(node) | (name if len(name) <= 2 else frozenset())) & PAGE_ACTION_WORDS)


def _opener_score(snapshot: Snapshot, node: Node, wanted: frozenset[str], hidden: Node | None) -> float:
    name = name_of(node)
    panel = panel_of(snapshot, node)
    opens = node.tag == "summary" or node.attrs.get("role") == "tab" or "aria-expanded" in node.attrs
    named = node_words(node) | (node_words(node.parent) if node.parent else frozenset())
    holds = hidden is not None and panel is not None and (panel.contains(hidden) or hidden.contains(panel))
    near = hidden is not None and node.parent is not None and (node.parent.parent or node.parent).contains(hidden)
    aside = node.parent is not None and regions_of(snapshot).is_boilerplate(node.parent)
    return (
        1
        + 6 * holds
        + 3 * bool(words(name) & wanted)
        + 1.5 * (opens or panel is not None or bool(named & OPENER_WORDS))
        + bool(OPENER_LABEL.search(name))
        + near
        - 1.5 * aside
    )
