"""Every possible location of a field on a page that is one record, and the rule for the one that wins."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from scraper_agent.extract.cuts import cut_texts
from scraper_agent.extract.fields import found_texts, matches, read_texts
from scraper_agent.extract.locate import is_shown
from scraper_agent.extract.records import is_numeric
from scraper_agent.extract.scopes import whole_page
from scraper_agent.induce.cuts import cuts_giving, likely_cuts
from scraper_agent.induce.groups import Group, groups_of
from scraper_agent.induce.locations import ValueLocation, could_hold, reads_for
from scraper_agent.induce.prose_locations import prose_on_page
from scraper_agent.induce.search_spec import FieldSpec
from scraper_agent.induce.selector_parts import escaped
from scraper_agent.induce.selectors import boundaries_of, exact_selector, path_to, selectors_for
from scraper_agent.induce.token_cuts import LONGEST_TEXT
from scraper_agent.page.labels import FRAGMENT, labels_of
from scraper_agent.page.node import NON_CONTENT_TAGS, Node
from scraper_agent.page.regions import regions_of
from scraper_agent.page.snapshot import Snapshot, per_snapshot
from scraper_agent.page.table import is_row
from scraper_agent.page.words import node_words, plain, signature, words
from scraper_agent.plan import Cut, FieldRule
from scraper_agent.target.shape import Field
from scraper_agent.verify.profile.context import address_of
from scraper_agent.verify.profile.value_pattern import MAX_SAMPLE

MAX_ITEMS = 400
SURROUNDS = ("header", "footer", "aside", "nav", "address")
BOOKKEEPING = ("position", "bestRating", "worstRating", "viewport")
"""What schema.org and HTML call the small figures that nearly every page states, and that describe no subject."""


def page_locations(
    snapshot: Snapshot, wanted: FieldSpec, example: Any = None, stated: bool = False
) -> Iterator[ValueLocation]:
    """Those that could hold the example, if one is given; only meta tags and JSON if `stated`."""
    field = wanted.field
    is_drawn = wanted.rule is None or wanted.rule.source == "page"
    if field.is_prose and is_drawn and example is None and not stated and (prose := prose_on_page(snapshot)):
        yield from (one for one in prose if not _is_remote(snapshot, wanted, one.nodes[0]))
        return
    longest = _longest(wanted, example)
    thorough = example is not None or bool(wanted.rule and wanted.rule.read.startswith("@"))
    size = regions_of(snapshot).size
    known = _known_locations(snapshot, field.kind, field.many)
    for source, group in _groups(snapshot, wanted, example):
        first = group[0]
        if stated and not address_of(first):
            continue
        if example is None and (_is_remote(snapshot, wanted, first) or _is_bookkeeping(wanted, first)):
            continue
        for read in reads_for(field, first, thorough):
            if read in ("text", "lines") and source == "page" and size(first) > longest * (1 if read == "text" else 30):
                continue
            if example is not None:
                yield from _read(field, source, group, read, example)
                continue
            if (group, read) not in known:
                known[group, read] = list(_read(field, source, group, read, None))
            yield from known[group, read]
    if example is None and not stated and wanted.rule and wanted.rule.cut and wanted.rule.cut.regex:
        yield from _cut_as_before(snapshot, field, wanted.rule.read, wanted.rule.cut)
    if example is None and not stated and wanted.rule and wanted.rule.omit:
        yield from _without_surrounds(snapshot, longest)


def _without_surrounds(snapshot: Snapshot, longest: int) -> Iterator[ValueLocation]:
    """A text that had to be parted from its byline may share an element with it again."""
    for node in snapshot.page.nodes:
        omitted = {child for child in node.children if child.tag in SURROUNDS}
        if omitted and is_shown(node) and node.tag != "body" and regions_of(snapshot).size(node) <= longest:
            omit = ", ".join(sorted({child.tag for child in omitted}))
            if texts := read_texts(node, "text", omitted=set(snapshot.page.select(omit, node))):
                yield ValueLocation(FieldRule(omit=omit), [[(node, texts[0])]])


def _cut_as_before(snapshot: Snapshot, field: Field, read: str, cut: Cut) -> Iterator[ValueLocation]:
    """The words around a value often outlast a redesign, so the plan's regex is tried on every element."""
    for node in snapshot.page.nodes:
        if node.tag not in NON_CONTENT_TAGS and (node.own_text or read.startswith("@")):
            texts = [text for text in read_texts(node, read, is_numeric(field)) if len(text) <= LONGEST_TEXT]
            if found := [(node, text) for text in (cut_texts(texts, cut, field.many) if texts else ())]:
                yield ValueLocation(_draft("page", read, cut, not is_shown(node), node.struck), [found])


def _read(field: Field, source: str, group: Group, read: str, example: Any) -> Iterator[ValueLocation]:
    first = group[0]
    if read == "text" and len(group) == 1 and any(child.text == first.text for child in first.children[:3]):
        return  # the child stands for it
    if not could_hold(field, " ".join(read_texts(first, read)), example):
        return
    raw = [(node, texts) for node in group if (texts := read_texts(node, read, is_numeric(field)))]
    for cut in _cuts(field, read, raw, example) if raw else ():
        if found := [(node, piece) for node, texts in raw for piece in cut_texts(texts, cut, field.many)]:
            yield ValueLocation(_draft(source, read, cut, not all(map(is_shown, group)), first.struck), [found])


def _is_remote(snapshot: Snapshot, wanted: FieldSpec, node: Node) -> bool:
    """Whether a node lies among the page's furniture, with nothing to say that the field has moved there."""
    if node.tag == "item" or not regions_of(snapshot).is_boilerplate(node):
        return False
    if (wanted.appearance and "aside" in wanted.appearance.traits) or node in labels_of(snapshot).marked:
        return False
    named = any(node_words(part) & wanted.known for part in islice((node, *node.ancestors()), 4))
    named = named or (node.tag == "a" and wanted.field.kind == "link" and bool(words(node.text[:30]) & wanted.name))
    return not named and plain(node.own_text) not in wanted.remembered


def _is_bookkeeping(wanted: FieldSpec, node: Node) -> bool:
    name = node.attrs.get("key") if node.tag == "item" else node.attrs.get("itemprop") or node.attrs.get("name")
    return name in BOOKKEEPING and not words(name) <= wanted.known


def written(snapshot: Snapshot, field: Field, location: ValueLocation) -> FieldRule | None:
    """The location's rule, with the most durable selector that finds it."""
    if location.rule.selector or location.rule.label:
        return location.rule
    draft, scope = placed(snapshot, location), whole_page(snapshot)

    def reads_it(rule: FieldRule) -> bool:
        return [text for _, text in found_texts(snapshot, rule, scope, field.many, is_numeric(field))] == location.texts

    labelled = next(filter(reads_it, _labelled(snapshot, draft, location.nodes[0])), None)
    return labelled or selected(snapshot, field, location)


def placed(snapshot: Snapshot, location: ValueLocation) -> FieldRule:
    """The location's rule, with the frames and shadow hosts around it."""
    within = boundaries_of(snapshot, *dict.fromkeys(location.nodes)) if location.rule.source == "page" else ()
    return location.rule.model_copy(update={"within": within})


def selected(snapshot: Snapshot, field: Field, location: ValueLocation) -> FieldRule | None:
    """The location's rule with a selector and no label. A fragment of text has none."""
    nodes, draft, scope = list(dict.fromkeys(location.nodes)), placed(snapshot, location), whole_page(snapshot)

    def found_by(selector: str) -> list[Node]:
        found = matches(snapshot, draft.model_copy(update={"selector": selector}), scope)
        return [node for node in found if read_texts(node, draft.read)]

    if nodes[0].tag == FRAGMENT:
        return None
    selector = exact_selector(nodes, found_by) if field.many else _first_selector(nodes[0], found_by)
    return draft.model_copy(update={"selector": selector}) if selector else None


def _first_selector(node: Node, found_by: Callable[[str], list[Node]]) -> str:
    """A selector whose first match is the node, and whose others repeat it or follow it as paragraphs do."""
    for selector in selectors_for([node]):
        found = found_by(selector)
        if found and found[0] is node and all(_is_kin(node, other) for other in found[1:]):
            return selector
    return path_to(node)


def _is_kin(node: Node, other: Node) -> bool:
    if node.tag == "item":
        return address_of(node) == address_of(other) and (node.text == other.text or node.depth == other.depth)
    same = node.text == other.text and node.attrs == other.attrs
    return same or (len(node.text) > 40 and node.tag == other.tag == "p" and other.depth >= node.depth)


def _labelled(snapshot: Snapshot, draft: FieldRule, node: Node) -> Iterator[FieldRule]:
    """Rules that go by a label, unless the element's own markup says what it is."""
    if draft.source != "page" or "itemprop" in node.attrs or address_of(node):
        return
    labels, root = labels_of(snapshot), snapshot.page.root
    for part in (node, *(above for above in node.ancestors() if above.depth >= node.depth - 3)):
        if part in labels.marked or (part in labels.of and len(part.text) < 60 and is_row_of_pairs(part)):
            namesakes = {value.text for value in labels.values(labels.of[part], root) if is_shown(value)}
            for selector in ("", escaped(node.tag)) if len(namesakes) == 1 else ():
                yield draft.model_copy(update={"label": labels.of[part], "selector": selector})


def is_row_of_pairs(value: Node) -> bool:
    """Whether a value and the text before it are one of several such pairs, as in a list of specifications."""
    pair = value.parent
    if pair is None or pair.parent is None or len(pair.children) > 2:
        return pair is not None and is_row(pair)
    return sum(signature(other) == signature(pair) for other in pair.parent.children) > 1


@lru_cache(maxsize=1024)
def _draft(source: str, read: str, cut: Cut | None, hidden: bool, struck: bool) -> FieldRule:
    return FieldRule.model_validate({"source": source, "read": read, "cut": cut, "hidden": hidden, "struck": struck})


def _groups(snapshot: Snapshot, wanted: FieldSpec, example: Any) -> Iterator[tuple[str, Group]]:
    labels = labels_of(snapshot)
    fragments = (value for value in labels.marked if value.tag == FRAGMENT)
    drawn = [
        node for node in snapshot.page.nodes if node.tag not in NON_CONTENT_TAGS and node.tag not in ("option", "path")
    ]
    yield from (("page", (node,)) for node in chain(drawn, sorted(fragments, key=lambda node: node.index)))
    stated = [node for node in snapshot.data.nodes[1:] if _is_worth_a_look(node, wanted, example)]
    if wanted.field.many:
        page = dict.fromkeys(chain(groups_of(snapshot, "page"), groups_of(snapshot, "page", hidden=True)))
        yield from (("page", group) for group in page if len(group) <= MAX_ITEMS)
        chosen = set(stated)
        arrays = [group for group in groups_of(snapshot, "data") if group[0] in chosen]
        yield from (("data", group) for group in arrays)
        # One entry of an array is not a value of its own.
        entries = {node for group in arrays if group[-1].depth - _fork(group).depth <= 2 for node in group}
        stated = [node for node in stated if node not in entries]
    yield from (("data", (node,)) for node in stated)


def _fork(group: Group) -> Node:
    return next(above for above in group[0].ancestors() if above.contains(group[-1]))


def _is_worth_a_look(node: Node, wanted: FieldSpec, example: Any) -> bool:
    """A page's JSON can be far larger than the page, so most of it is passed over on its keys alone."""
    if node.tag != "item" or not node.content or (node.children and node.children[0].tag == "item"):
        return False
    if example is not None or node.depth <= 4 or plain(node.text) in wanted.remembered:
        return True
    keys = node.attrs["key"], node.parent.attrs.get("key", "") if node.parent else ""
    return bool(words(" ".join(keys)) & wanted.known)


def _longest(wanted: FieldSpec, example: Any) -> int:
    """The most characters worth considering for one value."""
    if wanted.field.kind != "text":
        return 2000 if wanted.field.kind == "link" else 120
    if example is not None and not wanted.field.markdown:
        return 300 + 3 * len(str(example))
    seen = max(map(len, wanted.appearance.samples), default=0) if wanted.appearance else MAX_SAMPLE
    return 200_000 if seen == MAX_SAMPLE or wanted.field.markdown else 300 + 8 * seen


def _cuts(field: Field, read: str, raw: list[tuple[Node, list[str]]], example: Any) -> list[Cut | None]:
    text = raw[0][1][0]
    if read == "lines":
        return [None] if field.many else [Cut(piece=piece) for piece in range(min(3, len(raw[0][1])))]
    if len(raw) > 1 or field.kind == "link" or read == "image":
        return [None]
    short = len(text) < 90 or (field.many and len(text) < 250) or bool(address_of(raw[0][0]) and len(text) < 160)
    shown = example[0] if isinstance(example, list) and len(example) == 1 else example
    fitted = list(cuts_giving(text, shown)) if isinstance(shown, str) and field.kind == "text" else []
    fitted = [
        cut for cut in fitted if not any(map(str.isalnum, cut.separator or ""))
    ]  # one page cannot show what recurs
    return list(dict.fromkeys([None, *(likely_cuts([text], field.many) if short else ()), *fitted]))


@per_snapshot
def _known_locations(_snapshot: Snapshot, _kind: str, _many: bool) -> dict[tuple[object, ...], list[ValueLocation]]:
    """The locations worked out so far, which fields of one type share."""
    return {}
