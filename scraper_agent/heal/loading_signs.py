"""Signs that a page has more to draw, after a wait or when it is scrolled. Pure."""

from __future__ import annotations

import re
from typing import NamedTuple

from scraper_agent.extract.locate import find
from scraper_agent.heal.remains import records_remain
from scraper_agent.heal.task import RepairTask
from scraper_agent.page.node import Node
from scraper_agent.page.regions import regions_of
from scraper_agent.page.snapshot import Snapshot, per_snapshot
from scraper_agent.page.words import node_words, signature
from scraper_agent.printable import excerpt
from scraper_agent.reflection import Evidence

BUSY_TEXT = re.compile(r"\W*(?:loading|fetching|please wait|wird geladen|chargement|cargando)\b.{0,40}", re.I)
BUSY_WORDS = frozenset({"skeleton", "shimmer", "spinner"})
LAZY_WORDS = frozenset({"lazy", "lazyload", "sentinel", "deferred"})
CONTAINERS = frozenset({"div", "section", "main", "article", "ul", "ol", "dl", "table", "tbody"})
WATCHES_SCROLLING = re.compile(r"IntersectionObserver|onscroll|['\"]scroll['\"]")
SETS_TIMER = re.compile(r"setTimeout|setInterval|WebSocket|EventSource")


class Sign(NamedTuple):
    """A fact which suggests that the page is not complete."""

    fact: Evidence
    is_clear: bool
    """Whether the page itself says that something is to come."""


def looks_busy(snapshot: Snapshot) -> Node | None:
    """An element that shows that the page is still loading, such as a spinner, or None."""

    def is_busy(node: Node) -> bool:
        marked = node.attrs.get("aria-busy") == "true" or node_words(node) & BUSY_WORDS
        return bool(marked or BUSY_TEXT.fullmatch(node.own_text)) and not regions_of(snapshot).is_boilerplate(node)

    return next((node for node in snapshot.page.nodes if not node.hidden and is_busy(node)), None)


def late_sign(snapshot: Snapshot, task: RepairTask) -> Sign | None:
    """What shows that the data may still be drawn."""
    if busy := looks_busy(snapshot):
        return _sign(f'{busy!r} says that it is loading: "{excerpt(busy.text)}"', is_clear=True)
    if not _scripts(snapshot):
        return None
    if blanks := _blanks(snapshot, task):
        return _sign(f"{blanks[0]!r} has no data in it, and the page runs scripts")
    timer = None if records_remain(snapshot, task) else _in_script(snapshot, SETS_TIMER)
    return _sign(f"A script of the page uses {timer}") if timer else None


def scroll_sign(snapshot: Snapshot, task: RepairTask) -> Sign | None:
    """What shows that the data may load once it is in view."""
    below = [node for node in snapshot.page.nodes if not node.hidden and _is_below_window(snapshot, node)]
    if not below or not _scripts(snapshot):
        return None
    if (busy := looks_busy(snapshot)) in below:
        return _sign(f"{busy!r} lies below the window, and says that it is loading", is_clear=True)
    if blank := next((node for node in _blanks(snapshot, task) if _is_below_window(snapshot, node)), None):
        return _sign(f"{blank!r} lies below the window with no data in it, and the page runs scripts")
    if records_remain(snapshot, task):
        return None
    if lazy := next((node for node in below if node.tag != "img" and node_words(node) & LAZY_WORDS), None):
        return _sign(f"{lazy!r} lies below the window, and is marked as loading late", is_clear=True)
    watcher = _in_script(snapshot, WATCHES_SCROLLING)
    return _sign(f"The page is longer than the window, and its script uses {watcher}") if watcher else None


def unloaded_frame(snapshot: Snapshot) -> Node | None:
    """A frame that is empty because it has not been in view."""
    frames = (node for node in snapshot.page.nodes if node.is_frame and not node.hidden)
    lazy = (node for node in frames if node.attrs.get("loading") == "lazy" or "data-src" in node.attrs)
    return next((node for node in lazy if not any(part.own_text for part in node.walk())), None)


@per_snapshot
def _blanks(snapshot: Snapshot, task: RepairTask) -> list[Node]:
    """The places that a script may fill. Those that the last good page left empty too do not count."""
    if records_remain(snapshot, task):
        return _blank_values(snapshot, task)
    known = {_mark(node) for node in _empty_containers(task.last_good)} if task.last_good else set()
    return [node for node in _empty_containers(snapshot) if _mark(node) not in known]


def _blank_values(snapshot: Snapshot, task: RepairTask) -> list[Node]:
    """The elements that held a field and are still there, but with no letter or digit other than 0."""
    template, best = task.template, task.search(snapshot).best
    if template is None or (best is not None and best.verdict.passed):
        return []
    records = find(snapshot, template.records) if template.records else [snapshot.page.root]
    texts = (
        rule for rule in template.fields.values() if rule.selector and rule.source == "page" and rule.read == "text"
    )
    held = (node for rule in texts for record in records[-1:] for node in snapshot.page.select(rule.selector, record))
    return [node for node in held if not node.hidden and not re.search(r"[^\W0]", node.text)]


@per_snapshot
def _empty_containers(snapshot: Snapshot) -> list[Node]:
    """Empty elements that a script could find by name."""
    regions = regions_of(snapshot)
    empty = (node for node in snapshot.page.nodes if not node.hidden and not node.children and not node.own_text)
    boxes = (node for node in empty if node.tag in CONTAINERS or "-" in node.tag)
    named = (node for node in boxes if node.tag != "div" or node.attrs.keys() - {"style"})
    return [node for node in named if not regions.is_boilerplate(node)]


def _mark(node: Node) -> str:
    return f"{signature(node)}#{node.attrs.get('id', '')}"


@per_snapshot
def _scripts(snapshot: Snapshot) -> list[Node]:
    return [node for node in snapshot.page.nodes if node.tag == "script" and "json" not in node.attrs.get("type", "")]


def _in_script(snapshot: Snapshot, pattern: re.Pattern[str]) -> str | None:
    return next((found[0] for node in _scripts(snapshot) if (found := pattern.search(node.own_text))), None)


def _is_below_window(snapshot: Snapshot, node: Node) -> bool:
    return node.box is not None and node.box.y + node.box.height > snapshot.viewport[1] + 1


def _sign(detail: str, *, is_clear: bool = False) -> Sign:
    return Sign(Evidence(kind="finding", detail=detail), is_clear)
