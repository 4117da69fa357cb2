"""Finding a list's lead: its first record, which stands before the others in markup of its own."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from scraper_agent.extract.scopes import Scope
from scraper_agent.page.node import Node
from scraper_agent.page.regions import BOILERPLATE_WORDS, HEADINGS, is_advert, regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import node_words, plain, signature
from scraper_agent.verify.profile.appearance import spread_out
from scraper_agent.verify.profile.value_pattern import pattern_of

LEVELS = 5
"""How far above the first record the lead may branch off."""
BETWEEN = 80
"""The most characters between the lead and the list: room for a heading."""


def boxes_before(snapshot: Snapshot, scopes: Sequence[Scope]) -> Iterator[Node]:
    """The elements that stand right before a list, nearest first, without their wrappers."""
    if not scopes or scopes[0].source != "page" or scopes[0].layout != "elements" or scopes[0].row:
        return
    size, between = regions_of(snapshot).size, 0
    first = scopes[0].nodes[0]
    for part in islice((first, *first.ancestors()), LEVELS):
        siblings = part.parent.children if part.parent else []
        for box in (child for child in reversed(siblings) if child.index < part.index and size(child)):
            inner = box
            while len(filled := [child for child in inner.children if size(child)]) == 1 and not inner.own_text:
                if inner.tag == first.tag or not filled[0].children:
                    break
                inner = filled[0]
            yield inner
            between += size(box)
            if between > BETWEEN:
                return


def lead_of(snapshot: Snapshot, scopes: Sequence[Scope]) -> Node | None:
    """The box before the list that has the parts which all the records have, once, and is not one of them again."""
    if not scopes:
        return None
    boxes = list(boxes_before(snapshot, scopes))
    models = [scope.nodes[0] for scope in spread_out(scopes, 6)]
    shared = set.intersection(*(set(_parts(model)) for model in models)) if boxes else set()
    titles = {plain(title.text) for scope in scopes if boxes and (title := _title(scope.nodes[0]))}
    model_title = _title(models[0])
    if len(shared) < 2 or model_title is None:
        return None
    for box in boxes:
        title, parts = _title(box), _parts(box)
        if title is None or plain(title.text) in titles or _is_linked(title) != _is_linked(model_title):
            continue
        if len(shared.intersection(parts)) < max(2, 0.6 * len(shared)) or _is_apart(box, models[0]):
            continue
        namesakes = [node for node in box.walk() if _is_like(node, title)]
        if len(namesakes) <= sum(_is_like(node, model_title) for node in models[0].walk()):
            return box
    return None


def _parts(record: Node) -> list[str]:
    """What marks the elements that hold a record's texts. A bare `p` or `div` could be anything, so it is left out."""
    parts = []
    for node in islice(record.walk(), 300):
        if node.own_text and not node.hidden:
            shape = pattern_of(node.own_text) if len(node.own_text) < 30 else ""
            if node.closest(*HEADINGS):
                parts.append("heading")
            elif node.classes or node.tag == "time":
                parts.append(signature(node))
            elif "9" in shape:
                parts.append(shape)
    return parts


def _title(record: Node) -> Node | None:
    nodes = [node for node in islice(record.walk(), 300) if not node.hidden and node.tag in (*HEADINGS, "a")]
    return min((node for node in nodes if node.text), key=lambda node: node.tag == "a", default=None)


def _is_linked(title: Node) -> bool:
    return title.closest("a") is not None or any(node.tag == "a" for node in title.walk())


def _is_like(node: Node, title: Node) -> bool:
    return signature(node) == signature(title) and _is_linked(node) == _is_linked(title) and not node.hidden


def _is_apart(box: Node, record: Node) -> bool:
    """Whether the markup calls a box an advert, a side bar or the like. The tag `aside` alone does not say so."""
    own = [node for node in (box, *box.ancestors()) if not node.contains(record)]
    named = any(node_words(node) & BOILERPLATE_WORDS or node.tag in ("nav", "footer", "dialog") for node in own)
    return named or any(map(is_advert, own))
