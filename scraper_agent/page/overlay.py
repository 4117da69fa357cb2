"""Consent notices and other overlays in a snapshot, and the controls that answer them."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

from scraper_agent.lazy_regex import lazy_regex
from scraper_agent.page.answers import ANSWERS, CONSENT_TOPIC, COOKIES, OverlayAnswer, answer_of
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.wording import is_control, normalise_words, seen_text

OverlayKind = Literal["consent", "modal"]

LONGEST_FLOATING = 20_000
LONGEST_INLINE = 2_500
"""The most characters in a floating and an inline notice. Floating preference panels list every purpose at length."""
CONSENT_NAMES = lazy_regex(r"cookie|consent|gdpr|\bcmp\b|onetrust|didomi|usercentrics|sp_message|klaro", re.I)
FOOTER_OPT_OUT = lazy_regex("sell|opt out")
"""Links such as "Do not sell my data", which footers show beside their cookie policy on every page."""
OVERLAY_NAMES = lazy_regex(r"(?<![a-z])(modal|overlay|popup|lightbox|interstitial)(?![a-z]|-open)", re.I)


@dataclass(frozen=True)
class Control:
    """A button or link, with the answer that it gives to an overlay."""

    node: Node
    answer: OverlayAnswer


@dataclass(frozen=True)
class Overlay:
    """A consent notice or pop-up on the page."""

    node: Node
    kind: OverlayKind
    blocking: bool
    """Whether it keeps the reader from the page. A strip along the edge does not."""
    controls: tuple[Control, ...]
    """The visible controls that close it, the one that consents to least first. `settings` opens another panel."""

    @property
    def purpose(self) -> Literal["consent", "dismiss"]:
        """The purpose of a click that answers it."""
        return "consent" if self.kind == "consent" else "dismiss"

    @property
    def closing_control(self) -> Control | None:
        return self.controls[0] if self.controls else None


def find_overlays(snapshot: Snapshot) -> list[Overlay]:
    """Visible overlays, in frames and shadow roots too. Blocking ones come first, and the likely topmost of those."""
    controls = _controls(snapshot)
    floating = [node for node in snapshot.page.nodes if not node.hidden and _floats(node)]
    around = {notice for control in controls if (notice := _notice_around(control))}
    notices = _outermost([notice for notice in around if not _only_holds_one(notice, around)])
    others = [node for node in floating if not any(node.contains(n) or n.contains(node) for n in notices)]
    modals = _outermost([node for node in others if _is_modal(node, controls, snapshot)])
    dimmed = any(_viewport_share(node, snapshot) > 0.9 and not seen_text(node, 1) for node in floating)
    kinds: dict[Node, OverlayKind] = {node: "consent" if node in notices else "modal" for node in (*notices, *modals)}
    overlays = [
        Overlay(node, kind, _is_blocking(node, snapshot, dimmed), _closing_controls(node, kind, controls))
        for node, kind in kinds.items()
    ]
    return sorted(overlays, key=lambda overlay: (not overlay.blocking, -overlay.node.index))


def _controls(snapshot: Snapshot) -> list[Control]:
    """Where one control holds another, as a component holds its button, the inner one counts."""
    found = [
        Control(node, answer)
        for node in snapshot.page.nodes
        if not node.hidden and node.end - node.index <= 20 and is_control(node) and "disabled" not in node.attrs
        if (answer := answer_of(node))
    ]
    following = [*found[1:], None]
    return [one for one, after in zip(found, following, strict=False) if not (after and one.node.contains(after.node))]


def _names(node: Node) -> str:
    return " ".join([node.tag, *(node.attrs.get(name, "") for name in ("id", "class", "aria-label", "title"))])


def _is_dialog(node: Node) -> bool:
    return node.tag == "dialog" or node.attrs.get("role") in ("dialog", "alertdialog") or "aria-modal" in node.attrs


def _floats(node: Node) -> bool:
    if node.tag in ("html", "body"):
        return False
    return node.fixed or _is_dialog(node) or (node.block and bool(OVERLAY_NAMES.search(_names(node))))


def _notice_around(control: Control) -> Node | None:
    """The consent notice that this control answers: a floating ancestor, or else the nearest one about cookies."""
    ancestors = list(control.node.ancestors())
    vague = control.answer not in ("decline", "accept")  # menus have "Settings" and "Essentials" too
    for node in ancestors:
        if _floats(node) and len(text := seen_text(node, LONGEST_FLOATING)) <= LONGEST_FLOATING:
            beside = normalise_words(text.replace(control.node.text, ""))
            if (COOKIES if vague else CONSENT_TOPIC).search(beside) or CONSENT_NAMES.search(_names(node)):
                return node
    if vague and not (control.answer == "necessary" and COOKIES.search(normalise_words(control.node.text))):
        return None
    if FOOTER_OPT_OUT.search(normalise_words(control.node.text)):
        return None
    for node in ancestors[:6]:
        if len(text := seen_text(node, LONGEST_INLINE)) > LONGEST_INLINE:
            break
        beside = normalise_words(text.replace(control.node.text, ""))
        if node.tag != "html" and (COOKIES.search(beside) or CONSENT_NAMES.search(_names(node))):
            return node
    return control.node.parent if COOKIES.search(normalise_words(control.node.text)) else None


def _only_holds_one(node: Node, notices: set[Node]) -> bool:
    """Whether it is a part of the page with a notice in it, and some other button, such as a newsletter's "OK"."""
    inner = _outermost([other for other in notices if other is not node and node.contains(other)])
    if not inner or _floats(node) or CONSENT_NAMES.search(_names(node)):
        return False
    rest = node.render(omit=lambda part: part in inner or part.tag == "a")
    return len(rest) > sum(len(one.text) for one in inner) and not CONSENT_TOPIC.search(normalise_words(rest))


def _outermost(nodes: list[Node]) -> list[Node]:
    kept: list[Node] = []
    for node in sorted(set(nodes), key=lambda node: node.index):
        if not (kept and kept[-1].contains(node)):
            kept.append(node)
    return kept


def _is_modal(node: Node, controls: list[Control], snapshot: Snapshot) -> bool:
    if not (text := seen_text(node, LONGEST_INLINE)):
        return False
    if _is_dialog(node):
        return True
    # Some applications are one fixed pane, which covers nothing.
    whole_page = len(text) > LONGEST_INLINE or text == seen_text(snapshot.page.root, LONGEST_INLINE)
    covers = node.fixed and _viewport_share(node, snapshot) > 0.9
    return not whole_page and (covers or bool(_closing_controls(node, "modal", controls)))


def _viewport_share(node: Node, snapshot: Snapshot) -> float:
    """The fraction of the viewport that the node's box could cover."""
    width, height = snapshot.viewport
    return min(node.box.width, width) * min(node.box.height, height) / (width * height) if node.box else 0.0


def _is_blocking(node: Node, snapshot: Snapshot, dimmed: bool) -> bool:
    if _floats(node):
        around = [node, *(ancestor for ancestor in node.ancestors() if ancestor.fixed)]
        modal = node.attrs.get("aria-modal") == "true" or (node.tag == "dialog" and node.fixed)
        return dimmed or modal or any(_viewport_share(part, snapshot) > 0.5 for part in around)
    own = len(seen_text(node, LONGEST_INLINE))
    return own > 0.6 * len(seen_text(snapshot.page.root, 2 * LONGEST_INLINE))


def _closing_controls(node: Node, kind: str, controls: list[Control]) -> tuple[Control, ...]:
    order: tuple[OverlayAnswer, ...] = ANSWERS if kind == "consent" else ("close", "decline", "accept")
    inside = [control for control in controls if node.contains(control.node) and control.answer in order]
    return tuple(sorted(inside, key=lambda control: (order.index(control.answer), control.node.tag == "a")))
