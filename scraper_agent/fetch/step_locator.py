"""Finding the element that one of the user's steps names, also after it has been renamed or moved. Pure."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from scraper_agent.fetch.forms import is_field, labels_of, offers_options, pressable, takes_text
from scraper_agent.page.node import UNREAD, Node
from scraper_agent.page.regions import regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.tree import BadSelector
from scraper_agent.page.wording import plain

StepVerb = Literal["fill", "select", "click", "wait"]

CSS = re.compile(r"[a-z0-9 >+~*-]*(?:[#.][A-Za-z_\\-]|\[\w|:[a-z])|[a-z0-9]+\s*>\s*[a-z]")
STEADY = ("name", "data-testid", "data-test", "autocomplete", "id")
SIMILAR = ({"show", "see", "view", "get", "display"}, {"search", "find"}, {"postcode", "zip", "zipcode", "postalcode"})
SMALL_WORDS = frozenset({"the", "your", "my", "a", "enter", "choose", "select", "please", "required", "now"})
NEGATIONS = frozenset(
    {"no", "not", "don", "never", "without", "hide", "excl", "exclude", "old", "previous", "archived"}
)


class KnownElement(BaseModel):
    """What an element was like when it was last found."""

    label: str = ""
    marks: dict[str, str] = {}
    others: set[str] = set()
    """The labels of the page's other such elements, none of which can be this one."""


@dataclass(frozen=True)
class StepMatch:
    nodes: list[Node]
    """More than one when nothing tells them apart."""
    moved: bool = False
    """Whether it was found by something other than what the step says."""


def looks_like_css(name: str) -> bool:
    return bool(CSS.match(name))


def locate(
    snapshot: Snapshot, verb: StepVerb, name: str, known: KnownElement | None, near: Node | None = None
) -> StepMatch:
    """`near` is the field that was last filled in, whose form is preferred."""
    labels = _labels(snapshot, verb)
    named = _named(snapshot, verb, name, labels)
    if known and known.label and named and looks_like_css(name):
        # Generated ids are handed out again, so a selector can go on matching, but the wrong element.
        same = [node for node, said in labels.items() if known.label in said]
        if any(node in named for node in same):
            named = [node for node in named if node in same]
        elif same:
            return StepMatch(_narrowed(snapshot, same, known, near), moved=True)
        elif known.others.intersection(labels.get(named[0], ())):
            named = []
    if named:
        return StepMatch(
            named[:1] if looks_like_css(name) and verb == "click" else _narrowed(snapshot, named, known, near)
        )
    found = next(filter(None, _successors(name, known, labels)), [])
    # A step may always have given only part of the label.
    as_ever = known is None or (not looks_like_css(name) and all(known.label in labels[node] for node in found))
    return StepMatch(_narrowed(snapshot, found, known, near), moved=not as_ever)


def describe_element(snapshot: Snapshot, verb: StepVerb, node: Node) -> KnownElement:
    own = [_key(label) for label in labels_of(snapshot, node)]
    others = {label for said in _labels(snapshot, verb).values() for label in said[:1]} - set(own)
    marks = {name: node.attrs[name] for name in STEADY if node.attrs.get(name, "off") not in ("", "on", "off")}
    return KnownElement(label=next(iter(own), ""), marks=marks, others=set(sorted(others)[:300]))


def selected_by(snapshot: Snapshot, selector: str) -> list[Node]:
    with suppress(BadSelector):
        return [node for node in snapshot.page.select(selector) if not node.hidden]
    return []


def showing(snapshot: Snapshot, text: str) -> list[Node]:
    """The innermost visible elements whose whole text is this."""
    wanted = _key(text)
    small = (node for node in snapshot.page.nodes if not node.hidden and node.end - node.index <= 5)
    return _innermost([node for node in small if node.tag not in UNREAD and _key(node.text) == wanted])


def _key(label: str) -> str:
    return plain(label) or label


def _labels(snapshot: Snapshot, verb: StepVerb) -> dict[Node, list[str]]:
    fits: Callable[[Node], bool] = {"fill": takes_text, "select": offers_options}.get(verb, is_field)
    nodes = [node for node in snapshot.page.nodes if not node.hidden and fits(node)]
    if verb == "click":
        nodes = pressable(snapshot) + [node for node in nodes if not takes_text(node)]
    return {node: [_key(label) for label in labels_of(snapshot, node)] for node in nodes}


def _named(snapshot: Snapshot, verb: StepVerb, name: str, labels: dict[Node, list[str]]) -> list[Node]:
    if looks_like_css(name) and (found := selected_by(snapshot, name)):
        return found
    if looks_like_css(name):
        return [node for node in labels if name in labels_of(snapshot, node)]
    wanted = _key(name)
    return (
        _innermost([node for node, said in labels.items() if wanted in said[:1]])
        or _innermost([node for node, said in labels.items() if wanted in said])
        or [node for node in labels if name in (node.attrs.get("name"), node.attrs.get("id"))]
        or (selected_by(snapshot, name) if name.islower() else [])
        or ([node for node in showing(snapshot, name) if _may_listen(node)] if verb in ("click", "select") else [])
    )


def _may_listen(node: Node) -> bool:
    """A heading that repeats the words of a button that has gone is not that button."""
    return any(part.clickable or part.tag == "label" for part in (node, *node.ancestors()))


def _successors(name: str, known: KnownElement | None, labels: dict[Node, list[str]]) -> Iterator[list[Node]]:
    """Elements that may be the one meant, by the strongest sign first."""
    known = known or KnownElement()
    free = {node: said for node, said in labels.items() if not known.others.intersection(said[:1])}
    names = [label for label in (known.label, "" if looks_like_css(name) else _key(name)) if label]
    for label in names:
        yield _innermost([node for node, said in free.items() if any(_reworded(label, now) for now in said)])
    for mark, value in known.marks.items():
        if not re.search(r"\d", value):  # a numbered name only says where the element stood
            same = [node for node in free if node.attrs.get(mark) == value]
            yield [node for node in same if is_field(node) or not any(map(_is_negated, free[node]))]
    for label in names:
        yield _innermost([node for node, said in free.items() if any(_extends(label, now) for now in said)])


def _words(label: str) -> list[str]:
    return [next((min(group) for group in SIMILAR if word in group), word) for word in label.split()]


def _reworded(old: str, new: str) -> bool:
    one, other = ("".join(word for word in _words(label) if word not in SMALL_WORDS) for label in (old, new))
    return bool(one) and _words(one) == _words(other)


def _extends(old: str, new: str) -> bool:
    wanted, said = set(_words(old)) - SMALL_WORDS, set(_words(new))
    return bool(wanted) and wanted <= said and len(said - wanted) <= 4 and not (said - wanted) & NEGATIONS


def _is_negated(label: str) -> bool:
    return bool(NEGATIONS.intersection(label.split()))


def _innermost(nodes: Sequence[Node]) -> list[Node]:
    return [node for node in nodes if not any(other is not node and node.contains(other) for other in nodes)]


def _narrowed(snapshot: Snapshot, nodes: list[Node], known: KnownElement | None, near: Node | None) -> list[Node]:
    form = near.closest("form") if near else None
    marks = {name: value for name, value in (known.marks if known else {}).items() if not re.search(r"\d", value)}
    tests: list[Callable[[Node], bool]] = [
        lambda node: form is not None and form.contains(node),
        lambda node: any(node.attrs.get(name) == value for name, value in marks.items()),
        lambda node: not regions_of(snapshot).is_furniture(node),
    ]
    for test in tests:
        nodes = [node for node in nodes if test(node)] or nodes if len(nodes) > 1 else nodes
    links = {node.attrs.get("href", "#") for node in nodes}
    return nodes[:1] if len(links) == 1 and not links.pop().startswith(("#", "javascript:")) else nodes
