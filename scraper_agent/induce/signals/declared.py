"""Whether structured data declares a value to be the price of the page's subject."""

from __future__ import annotations

import re

from rapidfuzz import fuzz

from scraper_agent.page.node import Node
from scraper_agent.page.subject import Subject
from scraper_agent.page.words import plain
from scraper_agent.verify.profile.context import address_of, is_ancillary

PRICE_PROPERTIES = frozenset({"price", "lowprice"})
OPEN_GRAPH_PRICE = re.compile(r"meta:(?:og:|product:)+(?:sale_)?price(?::amount)?|meta:price")
PATH_TO_PRICE = frozenset({"", "@graph", "mainentity", "offers", "pricespecification", "hasvariant", "object"})
"""The keys through which JSON-LD leads from the subject to its price. Others lead to shipping or to related items."""
OTHER_PRICE = re.compile(r"ListPrice|Strikethrough|MSRP|SRP|InvoicePrice|Installment|Downpayment")
CONDITIONS = frozenset({"validForMemberTier", "referenceQuantity", "billingDuration"})


def declaring_vocabulary(subject: Subject, node: Node, read: str) -> str | None:
    """`ld`, `meta` or `microdata`, if the node is where that vocabulary gives the subject's price."""
    address = address_of(node)
    if address.startswith("meta:"):
        return "meta" if OPEN_GRAPH_PRICE.fullmatch(address) else None
    if address:
        return "ld" if address.startswith("ld:") and _is_offered_price(subject, node) else None
    marked = node if read != "text" else next((n for n in node.walk() if _has_price_property(n)), node)
    is_value = read == "@content" or (read in ("text", "own") and marked.text == node.text)
    if not is_value or not _has_price_property(marked) or subject.is_in_card(node):
        return None
    if _is_in_another_item(subject, marked):
        return None
    path = {name.lower() for above in marked.ancestors() for name in above.attrs.get("itemprop", "").split()}
    return "microdata" if path <= PATH_TO_PRICE | {"mainentityofpage", "maincontentofpage", "itemoffered"} else None


def _has_price_property(node: Node) -> bool:
    names = f"{node.attrs.get('itemprop', '')} {node.attrs.get('property', '')}".lower().split()
    return any(name.rpartition(":")[2] in PRICE_PROPERTIES for name in names)


def _is_in_another_item(subject: Subject, node: Node) -> bool:
    """Whether the product around a node does not hold the subject's name, and has an unlike name of its own."""
    item = next((above for above in node.ancestors() if above.attrs.get("itemtype", "").endswith("/Product")), None)
    if item is None or subject.name is None or item.contains(subject.name):
        return False
    names = [part.attrs.get("content") or part.text for part in item.walk() if part.attrs.get("itemprop") == "name"]
    known = [*subject.regions.titles, plain(subject.name.text)]
    return bool(names) and not any(fuzz.partial_ratio(plain(name), other) > 90 for name in names for other in known)


def _is_offered_price(subject: Subject, node: Node) -> bool:
    above = [part for part in node.ancestors() if part.tag == "item"]
    if node.attrs.get("key", "").lower() not in PRICE_PROPERTIES or not above or is_ancillary(node):
        return False
    members = {child.attrs.get("key", ""): child for child in above[0].children}
    if CONDITIONS & members.keys() or ("priceType" in members and OTHER_PRICE.search(members["priceType"].text)):
        return False
    return all(part.attrs["key"].lower() in PATH_TO_PRICE for part in above) and not _is_another(subject, above)


def _is_another(subject: Subject, above: list[Node]) -> bool:
    """Whether the page describes several things of this type, and another has more of the subject's name."""
    thing = next(
        (part for part in reversed(above) if _name_of(part) and "Page" not in part.attrs.get("type", "")), None
    )
    if thing is None:
        return False
    names = [*subject.regions.titles, plain(subject.name.text) if subject.name else ""]

    def likeness(one: Node) -> float:
        return max(fuzz.ratio(_name_of(one), name) for name in names)

    documents = list(thing.ancestors())[-1].children
    tops = [top for document in documents if document.attrs.get("kind") == "ld" for top in document.children]
    things = [*tops, *(child for top in tops for child in top.children)]
    rivals = [one for one in things if one.attrs.get("type") == thing.attrs.get("type") and _name_of(one)]
    best = max(map(likeness, rivals), default=0)
    return likeness(thing) < best - 5 or (best < 40 and len(set(map(_name_of, rivals))) > 1)


def _name_of(thing: Node) -> str:
    return next((plain(child.text) for child in thing.children if child.attrs.get("key") == "name"), "")
