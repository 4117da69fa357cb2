"""The fields of a form, and what a person would call them. Pure."""

from __future__ import annotations

from scraper_agent.page.node import Node, squeeze
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.wording import is_control

NON_TEXT_INPUTS = frozenset({"hidden", "checkbox", "radio", "file", "submit", "button", "image", "reset"})
LONGEST_LABEL = 80
LABEL_SEARCH_LEVELS = 3
"""How many ancestors of a field are searched for a text before it."""


def type_of(node: Node) -> str:
    return node.attrs.get("type", "").lower()


def takes_text(node: Node) -> bool:
    editable = node.attrs.get("contenteditable") in ("", "true", "plaintext-only")
    return node.tag == "textarea" or editable or (node.tag == "input" and type_of(node) not in NON_TEXT_INPUTS)


def offers_options(node: Node) -> bool:
    role = node.attrs.get("role")
    return node.tag == "select" or role in ("combobox", "listbox") or node.attrs.get("aria-haspopup") == "listbox"


def is_field(node: Node) -> bool:
    return takes_text(node) or offers_options(node) or (node.tag == "input" and type_of(node) in ("checkbox", "radio"))


def submits(node: Node) -> bool:
    return type_of(node) in ("submit", "image") or (node.tag == "button" and not type_of(node))


def visible_controls(snapshot: Snapshot) -> list[Node]:
    """The visible buttons and links. A large wrapper with a click listener is not one."""
    return [
        node
        for node in snapshot.page.nodes
        if not node.hidden and is_control(node) and not is_field(node) and node.end - node.index <= 30
    ]


def accessible_names(snapshot: Snapshot, node: Node) -> list[str]:
    """The texts that name a field or a control, the most reliable first."""
    named = [node.attrs.get(name, "") for name in ("aria-label", "placeholder", "title", "alt")]
    if is_field(node):
        declared = _declared_labels(snapshot, node)
        texts = [*declared, named[0], "" if any(declared) else _preceding_text(node), *named[1:]]
    else:
        texts = [node.attrs.get("value", "") if node.tag == "input" else node.text, *named]
    return list(dict.fromkeys(label for text in texts if (label := squeeze(text))))


def _declared_labels(snapshot: Snapshot, field: Node) -> list[str]:
    """The labels that the markup ties to a field, by `for`, `aria-labelledby`, nesting or a shadow host's `label`."""
    own, pointed = field.attrs.get("id"), field.attrs.get("aria-labelledby", "").split()
    labels = [label for label in snapshot.page.select("label[for]") if label.attrs["for"] == own]
    labels += [node for node in snapshot.page.select("[id]") if node.attrs["id"] in pointed] if pointed else []
    labels = [label for label in labels if label.boundaries() == field.boundaries()]  # ids repeat among components
    around = [label] if (label := field.closest("label")) else []
    hosts = [host.attrs.get("label", "") for host in field.boundaries()]
    return [label.render(omit=is_field) for label in (*labels, *around)] + hosts


def _preceding_text(field: Node) -> str:
    """The text just before a field, as in a table's row, unless another field stands between."""
    node = field
    for _ in range(LABEL_SEARCH_LEVELS):
        if node.parent is None:
            break
        for part in reversed(node.parent.content[: node.parent.content.index(node)]):
            if isinstance(part, Node) and any(is_field(inner) and not inner.hidden for inner in part.walk()):
                return ""
            if text := squeeze(part) if isinstance(part, str) else "" if part.hidden else part.text:
                is_label = isinstance(part, str) or part.tag not in ("h1", "h2", "h3", "a", "button")
                return text if is_label and len(text) <= LONGEST_LABEL else ""
        node = node.parent
    return ""
