"""Turning what a model points at into examples. A quote that is not in its line is refused. Pure."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import Any

from scraper_agent.extract.fields import read_texts
from scraper_agent.extract.records import is_numeric
from scraper_agent.extract.values.links import read_link
from scraper_agent.extract.values.text import Unreadable
from scraper_agent.heal.model.answers import Pointer
from scraper_agent.heal.model.errors import BadReply
from scraper_agent.heal.model.page_text import STRUCK, PageText
from scraper_agent.heal.prompt_injection import looks_like_injection
from scraper_agent.page.lines import Line, common_ancestor, lines_of
from scraper_agent.page.node import Node, squeeze
from scraper_agent.page.regions import regions_of
from scraper_agent.page.urls import link_in
from scraper_agent.page.words import plain
from scraper_agent.target.shape import Field, Record
from scraper_agent.verify.profile.context import address_of

MARKDOWN_LINK = re.compile(r"!?\[([^\]]*)\]\(([^)]*)\)")
GOES_ON = re.compile(r"\s*(?:…|\.\.\.)$")


@dataclass(frozen=True)
class Quote:
    """One field's value in one record, as the page spells it."""

    field: Field
    value: Any
    lines: tuple[Line, ...]


def quotes_from(pointers: Sequence[Pointer], fields: Sequence[Field], page: PageText) -> list[Quote]:
    """One for each field that is pointed at. Raises BadReply."""
    if strange := {pointer.field for pointer in pointers} - {field.name for field in fields}:
        raise BadReply(f"it names {len(strange)} fields that were not asked for")
    quotes = []
    for field in fields:
        own = [pointer for pointer in pointers if pointer.field == field.name][: None if field.many else 1]
        values = [value for pointer in own for value in _values(field, pointer, page)]
        lines = tuple(_line(page, pointer.line) for pointer in own)
        quotes += [Quote(field, values if field.many else values[0], lines)] if values else []
    return quotes


def example_of(quotes: Sequence[Quote]) -> Record:
    example: Record = {}
    for quote in quotes:
        inner = example
        for key in quote.field.path[:-1]:
            inner = inner.setdefault(key, {})
        inner[quote.field.path[-1]] = quote.value
    return example


def _line(page: PageText, number: int) -> Line:
    if not 1 <= number <= len(page.shown) or looks_like_injection(page.shown[number - 1].text):
        raise BadReply(f"there is no line {number}")
    return page.shown[number - 1]


def _values(field: Field, pointer: Pointer, page: PageText) -> list[str]:
    line = _line(page, pointer.line)
    if field.kind == "link":
        return [_address(line, pointer, page)]
    said = squeeze(MARKDOWN_LINK.sub(r"\1", pointer.quote).replace(STRUCK, "").lstrip("# "))
    quote = GOES_ON.sub("", said)
    times = [time for node in line.nodes if (time := node.closest("time")) and time.attrs.get("datetime")]
    for time in times if field.kind in ("date", "datetime") and plain(quote) else ():
        if plain(quote) in plain(time.text + time.attrs["datetime"]):
            return [time.attrs["datetime"]]
    if not plain(quote) or plain(quote) not in plain(line.text):
        raise BadReply(f"the quote for {field.name} is not in line {pointer.line}")
    if address_of(line.nodes[0]):
        return [line.text if quote != said else quote]
    element = _smallest_with(line, quote)
    if pointer.last_line not in (None, pointer.line) and field.kind == "text":
        return _span(field, line, _line(page, pointer.last_line or 0), page)
    if quote != said and field.kind == "text":
        return [element.text if element.text in line.text else line.text]
    is_whole = plain(element.text) == plain(quote) and is_numeric(field)
    return read_texts(element, "text", numeric=True) if is_whole else [quote]


def _smallest_with(line: Line, quote: str) -> Node:
    around = (takewhile(line.element.contains, (node, *node.ancestors())) for node in line.nodes)
    holders = [node for nodes in around for node in nodes if plain(quote) in plain(node.text)]
    return min(holders, key=lambda node: len(node.text), default=line.element)


def _span(field: Field, first: Line, last: Line, page: PageText) -> list[str]:
    """The text of several lines, or as items those of them that are made like the first or the last."""
    lines, regions = lines_of(page.snapshot), regions_of(page.snapshot)
    if last not in lines or lines.index(last) < lines.index(first):
        raise BadReply(f"the last line for {field.name} does not follow the first")
    between = lines[lines.index(first) : lines.index(last) + 1]
    if not field.many:
        whole, own = common_ancestor([first.element, last.element]).text, " ".join(line.text for line in between)
        return [whole if len(whole) < 1.1 * len(own) else own]
    tags, in_aside = {_block(first).tag, _block(last).tag}, regions.is_boilerplate(first.element)
    items = (line for line in between if _block(line).tag in tags and regions.is_boilerplate(line.element) <= in_aside)
    return [line.text for line in items if line.text]


def _block(line: Line) -> Node:
    return next((node for node in (line.element, *line.element.ancestors()) if node.block), line.element)


def _address(line: Line, pointer: Pointer, page: PageText) -> str:
    """The address of the link or the image in the line whose text or address is quoted."""
    written = MARKDOWN_LINK.search(pointer.quote)
    quote = plain(written[2] if written else pointer.quote)
    images = [(node, text) for node in line.nodes if node.tag == "img" for text in read_texts(node, "image")]
    links = [(a, a.attrs["href"]) for node in line.nodes if (a := node.closest("a")) and "href" in a.attrs]
    stated = [(node, line.text) for node in islice(line.nodes, 1) if address_of(node)]
    found = [*links, *images, *stated]
    by_address = (pair for pair in found if quote in plain(pair[1]))
    by_text = (pair for pair in found if quote in plain(pair[0].text or pair[0].attrs.get("alt", "")))
    node, address = next(by_address, None) or next(by_text, (line.element, ""))
    try:
        return read_link(link_in(node, address) * bool(quote), page.snapshot.base_url(line.element if stated else node))
    except Unreadable:
        raise BadReply(f"the quote for {pointer.field} is no link in line {pointer.line}") from None
