"""The fields of a form, and what a person would call them. Pure."""

from __future__ import annotations

from scraper_agent.page.node import Node, squeeze
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.wording import is_control

NOT_TYPED = frozenset({"hidden", "checkbox", "radio", "file", "submit", "button", "image", "reset"})
LONGEST_LABEL = 80
REACH = 3
"""How many levels above a field its label may join it."""


def type_of(node: Node) -> str:
    return node.attrs.get("type", "").lower()


def takes_text(node: Node) -> bool:
    editable = node.attrs.get("contenteditable") in ("", "true", "plaintext-only")
    return node.tag == "textarea" or editable or (node.tag == "input" and type_of(node) not in NOT_TYPED)


def offers_options(node: Node) -> bool:
    role = node.attrs.get("role")
    return node.tag == "select" or role in ("combobox", "listbox") or node.attrs.get("aria-haspopup") == "listbox"


def is_field(node: Node) -> bool:
    return takes_text(node) or offers_options(node) or (node.tag == "input" and type_of(node) in ("checkbox", "radio"))


def submits(node: Node) -> bool:
    return type_of(node) in ("submit", "image") or (node.tag == "button" and not type_of(node))


def pressable(snapshot: Snapshot) -> list[Node]:
    """The visible controls. A listener on a wrapper does not make it one."""
    return [
        node
        for node in snapshot.page.nodes
        if not node.hidden and is_control(node) and not is_field(node) and node.end - node.index <= 30
    ]


def labels_of(snapshot: Snapshot, node: Node) -> list[str]:
    """What names a field or a control, the most telling first."""
    named = [node.attrs.get(name, "") for name in ("aria-label", "placeholder", "title", "alt")]
    if is_field(node):
        declared = _declared(snapshot, node)
        said = [*declared, named[0], "" if any(declared) else _beside(node), *named[1:]]
    else:
        said = [node.attrs.get("value", "") if node.tag == "input" else node.text, *named]
    return list(dict.fromkeys(label for text in said if (label := squeeze(text))))


def _declared(snapshot: Snapshot, field: Node) -> list[str]:
    own, pointed = field.attrs.get("id"), field.attrs.get("aria-labelledby", "").split()
    labels = [label for label in snapshot.page.select("label[for]") if label.attrs["for"] == own]
    labels += [node for node in snapshot.page.select("[id]") if node.attrs["id"] in pointed] if pointed else []
    labels = [label for label in labels if label.boundaries() == field.boundaries()]  # ids repeat among components
    around = [label] if (label := field.closest("label")) else []
    hosts = [host.attrs.get("label", "") for host in field.boundaries()]
    return [label.render(omit=is_field) for label in (*labels, *around)] + hosts


def _beside(field: Node) -> str:
    """The text just before a field, as in a table's row, unless another field stands between."""
    node = field
    for _ in range(REACH):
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
