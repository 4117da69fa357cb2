"""The controls on a page that may bring data into view. Pure."""

from __future__ import annotations

import re

from scraper_agent.extract.locate import find, name_of
from scraper_agent.page.node import Node
from scraper_agent.page.regions import regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import node_words, words
from scraper_agent.plan import Locator

CONTROL_ROLES = ("tab", "button", "radio", "switch")
INVITATION = re.compile(
    r"\b(?:show|more|view|see|load|open|expand|reveal|display|details?|compare|anzeigen|afficher|voir|mostrar|ver)\b",
    re.I,
)
OPENER_WORDS = frozenset({"tab", "toggle", "accordion", "disclosure", "collapse", "expand", "expander", "reveal"})
TOOL_WORDS = frozenset(
    """share sharing social facebook twitter whatsapp linkedin pinterest print copy save bookmark favorite favourite
    like follow vote report play login signin""".split()  # noqa: SIM905
)
LONGEST_NAME = 80
FEW = 4


def controls_of(snapshot: Snapshot, before: int | None = None) -> list[Node]:
    """The visible, named controls that act within the page. A link to another page is not one."""
    found: list[Node] = []
    for node in snapshot.page.nodes[:before]:
        if not node.hidden and _is_control(node) and not (found and found[-1].contains(node)):
            found.append(node)
    return found


def openers(snapshot: Snapshot, wanted: frozenset[str], hidden: Node | None) -> list[Node]:
    """Controls worth pressing to find the data, likeliest first. `hidden` is where it seems to be hidden."""
    controls = [node for node in controls_of(snapshot) if not is_on(node) and not _is_a_tool(node)]
    scored = [(_promise(snapshot, node, wanted, hidden), node) for node in controls]
    least = 1 if len(controls) <= FEW else 2  # among many, one must give some sign of opening something
    return [node for score, node in sorted(scored, key=lambda pair: -pair[0]) if score >= least]


def is_on(node: Node) -> bool:
    """Whether a tab is selected, or a disclosure open."""
    if node.tag == "summary":
        return node.parent is not None and "open" in node.parent.attrs
    if node.tag == "label":
        return any("checked" in box.attrs for box in _inputs(node))
    for name in ("aria-selected", "aria-expanded", "aria-pressed", "aria-checked", "aria-current"):
        if name in node.attrs:
            return node.attrs[name] != "false"
    own = [node, node.parent] if node.parent is not None and len(node.parent.children) == 1 else [node]
    marks = " ".join(part.attrs.get(name, "") for part in own for name in ("class", "data-state"))
    return bool(re.search(r"(?<![a-z])(?:active|selected|current|on)(?![a-z:])", marks, re.I))


def is_box(node: Node) -> bool:
    """Whether a query may be typed into it. A password or an e-mail address may not."""
    return node.tag == "input" and node.attrs.get("type", "").lower() in ("", "text", "search", "number")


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


def panel_of(snapshot: Snapshot, control: Node) -> Node | None:
    """The element that a control says it opens."""
    if control.tag == "summary":
        return control.parent
    pointers = (value for name, value in control.attrs.items() if name.startswith(("data-", "aria-controls", "href")))
    names = {value.removeprefix("#") for value in pointers} - {""}
    named = (node for node in snapshot.page.select("[id]") if node.attrs["id"] in names and node is not control)
    return next(named, None) if names else None


def _is_control(node: Node) -> bool:
    if "disabled" in node.attrs or node.attrs.get("aria-disabled") == "true":
        return False
    if node.tag == "a" and "href" in node.attrs:
        acts = node.attrs["href"].startswith(("#", "javascript:")) or node.attrs.get("role") == "tab"
    elif node.tag == "input":
        acts = node.attrs.get("type") in ("button", "submit")
    elif node.tag == "label":
        acts = bool(_inputs(node))
    else:
        acts = node.tag in ("button", "summary") or node.attrs.get("role") in CONTROL_ROLES or _listens(node)
    return acts and 0 < len(name_of(node)) <= LONGEST_NAME


def _is_a_tool(node: Node) -> bool:
    """Whether it does something with the page, such as sharing it, rather than show more of it."""
    if node.tag == "summary" or node.attrs.get("role") == "tab":
        return False
    name = words(name_of(node))
    return bool((node_words(node) | (name if len(name) <= 2 else frozenset())) & TOOL_WORDS)


def _listens(node: Node) -> bool:
    """A listener on a wrapper serves the controls inside it."""
    inner = (part for part in node.walk() if part is not node)
    return node.clickable and not any(part.clickable or part.tag in ("a", "button") for part in inner)


def _inputs(label: Node) -> list[Node]:
    named = label.attrs.get("for")
    around = (label.parent or label).walk() if named else label.walk()
    boxes = (node for node in around if node.tag == "input" and node.attrs.get("type") in ("radio", "checkbox"))
    return [box for box in boxes if not named or box.attrs.get("id") == named]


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
