"""A page as one record: the product, article or recipe that it is about."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from scraper_agent.extract.fields import read_texts
from scraper_agent.extract.values import Unreadable, read_value
from scraper_agent.induce.record import assign_record
from scraper_agent.induce.search_spec import search_spec_for
from scraper_agent.init.discovery.few import few_of_subject
from scraper_agent.init.discovery.guess import FieldGuess, RecordGuess
from scraper_agent.init.discovery.kinds import is_blank, typed
from scraper_agent.init.discovery.names import name_in_markup, snake
from scraper_agent.page.labels import FRAGMENT, labels_of
from scraper_agent.page.node import NON_CONTENT_TAGS, Node
from scraper_agent.page.regions import HEADINGS, regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.subject import Subject
from scraper_agent.page.translations import translated
from scraper_agent.page.vocabulary import concepts_in
from scraper_agent.page.words import node_words, plain, words
from scraper_agent.plan import Notation
from scraper_agent.target.load import target_from

SUBJECT_TYPES = re.compile(
    r"Product|Article|Posting|Recipe|Event|Book|Movie|Course|Application|Restaurant|Review\b", re.I
)
SCHEMA_ORG_NAMES = {
    **{"name": "title", "headline": "title", "title": "title", "author": "author", "author.name": "author"},
    **{"datePublished": "published", "datePosted": "published", "startDate": "starts", "location.name": "location"},
    **{"offers.priceCurrency": "currency", "priceCurrency": "currency"},
    **{"offers.availability": "in_stock", "availability": "in_stock", "sku": "sku", "isbn": "isbn"},
    **{"brand": "brand", "brand.name": "brand", "hiringOrganization.name": "employer", "recipeYield": "servings"},
    **{"aggregateRating.ratingValue": "rating", "ratingValue": "rating", "recipeIngredient": "ingredients"},
    **{"aggregateRating.reviewCount": "reviews", "reviewCount": "reviews", "description": "description"},
    **{"image": "image", "image.url": "image"},
}
"""Field names for the properties of schema.org."""
META_NAMES = {
    **{"author": "author", "article:published_time": "published"},
    **{"og:description": "description", "description": "description", "og:image": "image"},
}
CLASS_NAMES = {
    **{"author": "author", "byline": "author", "sku": "sku", "stock": "in_stock", "availability": "in_stock"},
    **{"brand": "brand", "rating": "rating", "location": "location", "description": "description"},
    **{"summary": "description", "standfirst": "description", "category": "category"},
}
"""Field names for words in class names."""
LABEL_NAMES = {"code": "sku", "company": "brand", "stock": "availability", "author": "author", "phone": "phone"}
"""Field names for what a label means, in whatever language."""
USUAL_NAMES = frozenset(
    {"first_paragraph", *(name for names in (SCHEMA_ORG_NAMES, CLASS_NAMES, LABEL_NAMES) for name in names.values())}
    | {"price"}
)
KINDS = {"in_stock": "boolean", "author": "text", "price": "number", "rating": "number"}
LIKELY_PRICE = 1.2
PLAIN_PRICE = 2.5
"""The score above which a price marks the page as a product's."""
BYLINE = re.compile(r"^(?:by|von|par|por)\b:? ", re.I)
NEAR = 1500
"""How many characters after the headline a value with no label may be."""
LONGEST = 400


class _Fact(NamedTuple):
    name: str
    texts: list[str]
    node: Node
    label: str = ""


def guess_subject(snapshot: Snapshot, goal: str, showing: Sequence[str] = ()) -> RecordGuess | None:
    """A guess at the page as one record. None if the page says too little about itself."""
    regions, subject = regions_of(snapshot), Subject(snapshot.page.root)
    title = [_Fact("title", [subject.name.text], subject.name)] if subject.name else []
    stated = list(_json_ld(snapshot))
    fields: dict[str, FieldGuess] = {}
    for fact in title:
        _add(fields, snapshot, fact)
    price, is_plain_price = _price(snapshot, subject)
    fields |= {"price": price} if price else {}
    for fact in chain(stated, _microdata(snapshot), _labelled(snapshot), _near_headline(snapshot), _lists(snapshot)):
        _add(fields, snapshot, fact)
    prose = sum(len(node.text) for node in regions.prose) / regions.content_size if len(regions.prose) > 1 else 0
    if len(fields) < 2 and prose < 0.3:
        return None
    for fact in _meta(snapshot):
        if not (price and fact.name == "author"):  # a shop names itself there
            _add(fields, snapshot, fact)
    if prose >= 0.3 and not {"price", "ingredients"} & fields.keys():
        _add(fields, snapshot, _Fact("first_paragraph", [regions.prose[0].text], regions.prose[0]))
    declared = bool(stated) or any(
        SUBJECT_TYPES.search(node.attrs.get("content", "")) for node in _metas(snapshot, "og:type")
    )
    score = (
        4.5
        + 2.5 * (declared or is_plain_price)
        + 6 * math.sqrt(min(1.0, prose))
        + 2 * len({"price", "sku", "author", "ingredients"} & fields.keys()) ** 0.7
        + 0.3 * min(len(fields), 8)
        + 1.0 * min(3, len(words(goal) & words(" ".join(fields))))
    )
    return RecordGuess(False, few_of_subject(list(fields.values()), USUAL_NAMES, goal, showing), score)


def _price(snapshot: Snapshot, subject: Subject) -> tuple[FieldGuess | None, bool]:
    """The price that a run would find from a schema alone, and whether the page plainly sells one thing."""
    schema = {"type": "object", "required": ["price"], "properties": {"price": {"type": "number"}}}
    spec = search_spec_for(target_from({"url": snapshot.url, "schema": schema}))
    found = assign_record(snapshot, spec, spec.flat)
    winner = found.winners[spec.flat[0]]
    if winner is None or winner.score < LIKELY_PRICE:
        return None, False
    if not winner.signals.get("declared") and subject.is_repeated(winner.location.nodes[0]):
        return None, False  # the first of a list's prices
    # Of two likely prices the better is offered, since the user sees it before relying on it.
    return FieldGuess("price", "number", (winner.location.values[0][0],)), winner.score > PLAIN_PRICE


def _add(fields: dict[str, FieldGuess], snapshot: Snapshot, fact: _Fact) -> None:
    """Adds a fact as a field, unless a field already has its name or its value."""
    texts = [BYLINE.sub("", text) if fact.name == "author" else text for text in fact.texts]
    if not fact.name or fact.name in fields or not texts or any(is_blank(t) or len(t) > LONGEST for t in texts):
        return
    values: dict[str, Any]
    if fact.name == "image":
        try:
            base = snapshot.url if fact.node.tag == "item" else snapshot.base_url(fact.node)
            link = read_value(texts[0], "link", Notation(), base_url=base, now=snapshot.taken_at)
        except Unreadable:
            return
        fields["image"] = FieldGuess("image", "link", (link,))
        return
    for_machines = fact.node.tag in ("item", "meta")
    texts = [text[:10] if re.match(r"\d{4}-\d\d-\d\dT", text) and fact.name == "published" else text for text in texts]
    kind, values = typed(fact.name, texts, "en" if for_machines else snapshot.language, snapshot.taken_at)
    value = [values[text] for text in texts] if len(texts) > 1 else values[texts[0]]
    is_known = any(plain(str(other.values[0])) == plain(str(value)) for other in fields.values() if kind != "boolean")
    is_odd = fact.name == "rating" and kind == "number" and not 0 < values[texts[0]] <= 10 and not fact.label
    if KINDS.get(fact.name, kind) == kind and not (is_known or is_odd):
        fields[fact.name] = FieldGuess(fact.name, kind, (value,), fact.label)


def _json_ld(snapshot: Snapshot) -> Iterator[_Fact]:
    """Facts from JSON-LD, if it describes one thing and not a list of them."""
    things = [
        node for node in snapshot.data.nodes if node.depth <= 4 and SUBJECT_TYPES.search(node.attrs.get("type", ""))
    ]
    things = [node for node in things if node.attrs["key"] in ("", "@graph", "mainEntity")]
    if not things or len({node.children[0].text for node in things if node.children}) > 2:
        return
    for path, name in SCHEMA_ORG_NAMES.items():
        nodes = things[:1]
        for key in path.split("."):
            nodes = [child for node in nodes[:1] for child in node.children if child.attrs.get("key") == key]
        if leaves := [node for node in nodes if node.text and not any(c.tag == "item" for c in node.children)]:
            yield _Fact(name, [node.text for node in (leaves if name == "ingredients" else leaves[:1])], leaves[0])


def _microdata(snapshot: Snapshot) -> Iterator[_Fact]:
    regions = regions_of(snapshot)
    marked = [node for node in snapshot.page.nodes if "itemprop" in node.attrs and not regions.is_boilerplate(node)]
    for key, name in SCHEMA_ORG_NAMES.items():
        nodes = [node for node in marked if node.attrs["itemprop"] == key]
        texts = [text for node in nodes for text in _texts_of(node)]
        if texts and (len(set(texts)) == 1 or name == "ingredients"):
            yield _Fact(name, list(dict.fromkeys(texts)), nodes[0])


def _texts_of(node: Node) -> list[str]:
    reads = ("@content", "@datetime", "image" if node.tag == "img" else "@href" if node.tag == "link" else "text")
    return next(filter(None, (read_texts(node, read) for read in reads)), [])


def _labelled(snapshot: Snapshot) -> Iterator[_Fact]:
    labels, regions = labels_of(snapshot), regions_of(snapshot)
    for value in labels.within(snapshot.page.root):
        label = labels.of[value]
        if value not in labels.marked or value.hidden or regions.is_boilerplate(value) or not 0 < len(value.text) < 120:
            continue
        in_prose = (
            value.parent in regions.prose or regions.distance(value) <= 0 or value.closest("form", *NON_CONTENT_TAGS)
        )
        is_choice = any(part.tag in ("input", "select", "button") for part in value.walk())
        is_teaser = value.closest("a", *HEADINGS) or (value.tag == FRAGMENT and len(value.text.split()) > 3)
        if (
            not in_prose
            and not (is_teaser or is_choice)
            and len(labels.values(label, snapshot.page.root)) == 1
            and len(label.split()) < 5
        ):
            yield _Fact(_label_name(label), [value.text], value, label)


def _label_name(label: str) -> str:
    """The usual name for a short label, such as `brand` for "Hersteller". Others name themselves."""
    is_plain = len(label.split()) > 2 or concepts_in(words(label)) - {"code"}
    meanings = frozenset() if is_plain else translated(label)
    return next((name for concept, name in LABEL_NAMES.items() if meanings == {concept}), snake(label))


def _near_headline(snapshot: Snapshot) -> Iterator[_Fact]:
    """Facts near the headline. A name with several different values is skipped, as those belong to a list."""
    regions = regions_of(snapshot)
    found: dict[str, list[Node]] = {}
    for node in snapshot.page.nodes:
        if node.hidden or node.struck or not -100 < regions.distance(node) < NEAR or regions.is_boilerplate(node):
            continue
        if name := _field_name(node):
            rivals = found.setdefault(name, [])
            if rivals and rivals[-1].contains(node):
                rivals.pop()
            rivals.append(node)
    for name, nodes in found.items():
        if len({plain(" ".join(_texts_of(node))) for node in nodes}) <= 1 + (name == "published"):
            yield _Fact(name, _texts_of(nodes[0]), nodes[0])


def _field_name(node: Node) -> str | None:
    if node.tag == "time":
        return "published"
    if node.tag == "img":
        return "image" if node.box is None or node.box.width >= 150 else None
    if node.end - node.index > 8 or not node.text or node.tag in NON_CONTENT_TAGS:
        return None
    named = node_words(node)
    return next((name for word, name in CLASS_NAMES.items() if word in named), None)


def _lists(snapshot: Snapshot) -> Iterator[_Fact]:
    """Short, plain lists that have a name, such as ingredients or features."""
    regions = regions_of(snapshot)
    for node in snapshot.page.nodes:
        if node.tag not in ("ul", "ol") or node.hidden or regions.is_boilerplate(node) or node.parent is None:
            continue
        items = [child for child in node.children if child.text]
        if 1 < len(items) <= 30 and all(not item.children for item in items) and 0 < regions.distance(node) < NEAR:
            before = [child for child in node.parent.children if child.index < node.index][-1:]
            heading = next((child.text for child in before if child.tag in ("h2", "h3", "h4")), "")
            name = name_in_markup(node) or snake(heading)
            if (
                sum(other.tag == node.tag and other.attrs == node.attrs for other in snapshot.page.nodes) == 1
                or heading
            ):
                yield _Fact(name, [item.text for item in items], node)


def _meta(snapshot: Snapshot) -> Iterator[_Fact]:
    for key, name in META_NAMES.items():
        yield from (_Fact(name, read_texts(node, "@content"), node) for node in _metas(snapshot, key)[:1])


def _metas(snapshot: Snapshot, key: str) -> list[Node]:
    return snapshot.page.select(f'meta[property="{key}"], meta[name="{key}"]')
