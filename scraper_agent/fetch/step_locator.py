"""Finding the element that one of the user's steps names, also after it has been renamed or moved. Pure."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from scraper_agent.fetch.forms import accessible_names, is_field, offers_options, takes_text, visible_controls
from scraper_agent.page.matches import BadSelector
from scraper_agent.page.node import NON_CONTENT_TAGS, Node
from scraper_agent.page.regions import regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.wording import normalise_words

StepVerb = Literal["fill", "select", "click", "wait"]

CSS = re.compile(r"[a-z0-9 >+~*-]*(?:[#.][A-Za-z_\\-]|\[\w|:[a-z])|[a-z0-9]+\s*>\s*[a-z]")
STABLE_ATTRIBUTES = ("name", "data-testid", "data-test", "autocomplete", "id")
"""Attributes that tend to survive a change of label."""
SYNONYMS = ({"show", "see", "view", "get", "display"}, {"search", "find"}, {"postcode", "zip", "zipcode", "postalcode"})
FILLER_WORDS = frozenset({"the", "your", "my", "a", "enter", "choose", "select", "please", "required", "now"})
NEGATIONS = frozenset(
    {"no", "not", "don", "never", "without", "hide", "excl", "exclude", "old", "previous", "archived"}
)


class KnownElement(BaseModel):
    """What an element was like when it was last found."""

    label: str = ""
    marks: dict[str, str] = {}
    """Its identifying attributes, such as `name` and `id`."""
    others: set[str] = set()
    """The labels of the page's other fields or controls. An element with one of these is not this one."""


@dataclass(frozen=True)
class StepMatch:
    """The elements that fit a step."""

    nodes: list[Node]
    """More than one when nothing tells them apart."""
    moved: bool = False
    """Whether it was found by something other than what the step says."""


def looks_like_css(name: str) -> bool:
    return bool(CSS.match(name))


def locate(
    snapshot: Snapshot, verb: StepVerb, name: str, known: KnownElement | None, near: Node | None = None
) -> StepMatch:
    """The elements that a step names or, failing that, those that seem to have replaced the `known` one.

    `near` is the field that was last filled in. Elements in its form are preferred.
    """
    labels = _labels(snapshot, verb)
    named = _named(snapshot, verb, name, labels)
    if known and known.label and named and looks_like_css(name):
        # Generated ids are handed out again, so a selector can go on matching, but the wrong element.
        same = [node for node, texts in labels.items() if known.label in texts]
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
    found = next(filter(None, _replacements(name, known, labels)), [])
    # A step may always have given only part of the label.
    unchanged = known is None or (not looks_like_css(name) and all(known.label in labels[node] for node in found))
    return StepMatch(_narrowed(snapshot, found, known, near), moved=not unchanged)


def describe_element(snapshot: Snapshot, verb: StepVerb, node: Node) -> KnownElement:
    own = [_key(label) for label in accessible_names(snapshot, node)]
    others = {label for texts in _labels(snapshot, verb).values() for label in texts[:1]} - set(own)
    attributes = {
        name: node.attrs[name] for name in STABLE_ATTRIBUTES if node.attrs.get(name, "off") not in ("", "on", "off")
    }
    return KnownElement(label=next(iter(own), ""), marks=attributes, others=set(sorted(others)[:300]))


def selected_by(snapshot: Snapshot, selector: str) -> list[Node]:
    with suppress(BadSelector):
        return [node for node in snapshot.page.select(selector) if not node.hidden]
    return []


def elements_with_text(snapshot: Snapshot, text: str) -> list[Node]:
    """The innermost visible elements whose whole text is this."""
    wanted = _key(text)
    small = (node for node in snapshot.page.nodes if not node.hidden and node.end - node.index <= 5)
    return _innermost([node for node in small if node.tag not in NON_CONTENT_TAGS and _key(node.text) == wanted])


def _key(label: str) -> str:
    return normalise_words(label) or label


def _labels(snapshot: Snapshot, verb: StepVerb) -> dict[Node, list[str]]:
    fits: Callable[[Node], bool] = {"fill": takes_text, "select": offers_options}.get(verb, is_field)
    nodes = [node for node in snapshot.page.nodes if not node.hidden and fits(node)]
    if verb == "click":
        nodes = visible_controls(snapshot) + [node for node in nodes if not takes_text(node)]
    return {node: [_key(label) for label in accessible_names(snapshot, node)] for node in nodes}


def _named(snapshot: Snapshot, verb: StepVerb, name: str, labels: dict[Node, list[str]]) -> list[Node]:
    if looks_like_css(name) and (found := selected_by(snapshot, name)):
        return found
    if looks_like_css(name):
        return [node for node in labels if name in accessible_names(snapshot, node)]
    wanted = _key(name)
    return (
        _innermost([node for node, texts in labels.items() if wanted in texts[:1]])
        or _innermost([node for node, texts in labels.items() if wanted in texts])
        or [node for node in labels if name in (node.attrs.get("name"), node.attrs.get("id"))]
        or (selected_by(snapshot, name) if name.islower() else [])
        or (
            [node for node in elements_with_text(snapshot, name) if _may_be_clickable(node)]
            if verb in ("click", "select")
            else []
        )
    )


def _may_be_clickable(node: Node) -> bool:
    """Whether a click on the node could do anything.

    A heading with the words of a removed button is not that button.
    """
    return any(part.clickable or part.tag == "label" for part in (node, *node.ancestors()))


def _replacements(name: str, known: KnownElement | None, labels: dict[Node, list[str]]) -> Iterator[list[Node]]:
    """Groups of elements that may have replaced the one that the step names, the strongest evidence first."""
    known = known or KnownElement()
    candidates = {node: texts for node, texts in labels.items() if not known.others.intersection(texts[:1])}
    names = [label for label in (known.label, "" if looks_like_css(name) else _key(name)) if label]
    for label in names:
        yield _innermost(
            [node for node, texts in candidates.items() if any(_is_rewording(label, now) for now in texts)]
        )
    for attribute, value in known.marks.items():
        if not re.search(r"\d", value):  # a numbered name only says where the element stood
            same = [node for node in candidates if node.attrs.get(attribute) == value]
            yield [node for node in same if is_field(node) or not any(map(_is_negated, candidates[node]))]
    for label in names:
        yield _innermost([node for node, texts in candidates.items() if any(_extends(label, now) for now in texts)])


def _words(label: str) -> list[str]:
    return [next((min(group) for group in SYNONYMS if word in group), word) for word in label.split()]


def _is_rewording(old: str, new: str) -> bool:
    """Whether two labels differ only in synonyms, spacing and filler words."""
    one, other = ("".join(word for word in _words(label) if word not in FILLER_WORDS) for label in (old, new))
    return bool(one) and _words(one) == _words(other)


def _extends(old: str, new: str) -> bool:
    """Whether the new label is the old one with up to four more words, none of which negates it."""
    wanted, texts = set(_words(old)) - FILLER_WORDS, set(_words(new))
    return bool(wanted) and wanted <= texts and len(texts - wanted) <= 4 and not (texts - wanted) & NEGATIONS


def _is_negated(label: str) -> bool:
    return bool(NEGATIONS.intersection(label.split()))


def _innermost(nodes: Sequence[Node]) -> list[Node]:
    return [node for node in nodes if not any(other is not node and node.contains(other) for other in nodes)]


def _narrowed(snapshot: Snapshot, nodes: list[Node], known: KnownElement | None, near: Node | None) -> list[Node]:
    """Narrows several matches by form, known attributes and main content. Links to one address count as one match."""
    form = near.closest("form") if near else None
    attributes = {name: value for name, value in (known.marks if known else {}).items() if not re.search(r"\d", value)}
    tests: list[Callable[[Node], bool]] = [
        lambda node: form is not None and form.contains(node),
        lambda node: any(node.attrs.get(name) == value for name, value in attributes.items()),
        lambda node: not regions_of(snapshot).is_boilerplate(node),
    ]
    for test in tests:
        nodes = [node for node in nodes if test(node)] or nodes if len(nodes) > 1 else nodes
    links = {node.attrs.get("href", "#") for node in nodes}
    return nodes[:1] if len(links) == 1 and not links.pop().startswith(("#", "javascript:")) else nodes
