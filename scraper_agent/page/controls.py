"""The buttons, tabs and text boxes on a page: which elements they are, and whether they are open."""

from __future__ import annotations

import re

from scraper_agent.page.node import Node, squeeze
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import node_words

CONTROL_ROLES = ("tab", "button", "radio", "switch")
LONGEST_NAME = 80


def name_of(node: Node) -> str:
    """What a person would call a control: its text, or else its accessible name."""
    named = (node.attrs.get(name, "") for name in ("aria-label", "value", "title", "alt", "placeholder"))
    return node.text or squeeze(next(filter(None, named), ""))


def controls_of(snapshot: Snapshot, before: int | None = None) -> list[Node]:
    """The visible, named controls that act within the page. A link to another page is not one."""
    found: list[Node] = []
    for node in snapshot.page.nodes[:before]:
        if not node.hidden and _is_control(node) and not (found and found[-1].contains(node)):
            found.append(node)
    return found


def is_open_or_selected(node: Node) -> bool:
    """Whether a tab is selected, or a disclosure open."""
    if node.tag == "summary":
        return node.parent is not None and "open" in node.parent.attrs
    if node.tag == "label":
        return any("checked" in box.attrs for box in _inputs(node))
    for name in ("aria-selected", "aria-expanded", "aria-pressed", "aria-checked", "aria-current"):
        if name in node.attrs:
            return node.attrs[name] != "false"
    own = [node, node.parent] if node.parent is not None and len(node.parent.children) == 1 else [node]
    states = " ".join(part.attrs.get(name, "") for part in own for name in ("class", "data-state"))
    return bool(re.search(r"(?<![a-z])(?:active|selected|current|on)(?![a-z:])", states, re.I))


def is_text_box(node: Node) -> bool:
    """Whether the node is a text box that takes a query. Password and e-mail fields are not."""
    return node.tag == "input" and node.attrs.get("type", "").lower() in ("", "text", "search", "number")


def panel_of(snapshot: Snapshot, control: Node) -> Node | None:
    """The element that a control says it opens."""
    if control.tag == "summary":
        return control.parent
    pointers = (value for name, value in control.attrs.items() if name.startswith(("data-", "aria-controls", "href")))
    names = {value.removeprefix("#") for value in pointers} - {""}
    named = (node for node in snapshot.page.select("[id]") if node.attrs["id"] in names and node is not control)
    return next(named, None) if names else None


def is_tab(node: Node) -> bool:
    """Whether a control's own markup, or that of its row, calls it a tab."""
    named = node_words(node) | (node_words(node.parent) if node.parent else frozenset())
    return "data-tab" in node.attrs or bool(named & {"tab", "tablist"})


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
        acts = (
            node.tag in ("button", "summary")
            or node.attrs.get("role") in CONTROL_ROLES
            or _is_innermost_clickable(node)
        )
    return acts and 0 < len(name_of(node)) <= LONGEST_NAME


def _is_innermost_clickable(node: Node) -> bool:
    """Whether the node is clickable and holds nothing else that is.

    A wrapper's listener serves the controls inside it.
    """
    inner = (part for part in node.walk() if part is not node)
    return node.clickable and not any(part.clickable or part.tag in ("a", "button") for part in inner)


def _inputs(label: Node) -> list[Node]:
    named = label.attrs.get("for")
    around = (label.parent or label).walk() if named else label.walk()
    boxes = (node for node in around if node.tag == "input" and node.attrs.get("type") in ("radio", "checkbox"))
    return [box for box in boxes if not named or box.attrs.get("id") == named]
