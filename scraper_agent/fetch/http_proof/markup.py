"""The fingerprints of a plain page: of the markup and JSON in and around its data, and of its inline code. Pure."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from scraper_agent.extract.result import Extraction, Row
from scraper_agent.fetch.data_requests import may_be_constant
from scraper_agent.fetch.http_proof.code import digest, inline_script, inline_sheet
from scraper_agent.fetch.http_proof.copies import copies_in_texts
from scraper_agent.fetch.http_proof.fingerprints import NUMBER, Fingerprints
from scraper_agent.fetch.json_replies import starts_like_json
from scraper_agent.fetch.urls import resolved
from scraper_agent.page.markup import is_code
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.verify.profile.model import HttpRecipe

BOX = 25
"""The most elements in the box around a single record's value, or in a neighbour of the data in a page's JSON."""
CONTENT_ATTRIBUTE = re.compile(
    r"class|id|for|name|nonce|action|alt|title|datetime|width|height|sizes|placeholder|aria-(?:label|describ|control).*"
    r"|(?:data-.*)?(?:href|src|srcset|url)"
)
"""Its value is content, which neither styles nor scripts choose by."""
STYLE_CONTENT = re.compile(r"url\([^)]*\)?|(?<=width:) ?[1-9][\d.]*(?=%)")
"""The parts of an inline style that are content: an image's URL, or the width of a bar such as a rating."""
SERIAL_NUMBER = re.compile(r"\d{2,}")
TIME = re.compile(r"\d[T ](\d\d):\d\d[:.\d]*(.*)")


def page_fingerprints(snapshot: Snapshot, extraction: Extraction, recipe: HttpRecipe, terms: int) -> Fingerprints:
    """`terms` stands for the settings and the template under which the page was read."""
    headers, is_xml = snapshot.telemetry.headers, snapshot.page.root.xml
    found = Fingerprints({digest(terms, headers.get("content-type"), headers.get("refresh"))})
    if is_xml or snapshot.url in (reply.url for reply in snapshot.telemetry.json_replies):
        return found  # the browser displays neither XML nor JSON, so nothing in them can behave differently
    found.rows, found.names = len(extraction.rows), set(recipe.drawn_names)
    found.is_drawn = recipe.is_drawn or not found.rows  # any script may have come to fill a list that is empty
    found.is_scripted = bool(recipe.requests)
    if recipe.is_drawn and recipe.requests and all(map(may_be_constant, recipe.requests)):
        found.known.add(digest(snapshot.url))  # at another address, the same request may bring another page's data
    _Survey(snapshot, extraction, found).run(recipe)
    scripts = snapshot.page.tagged("script")
    texts = ["".join(map(str, script.content)) for script in scripts]
    found.lasting |= copies_in_texts(extraction, [*texts, *(one.body for one in snapshot.telemetry.json_replies)])
    for script, text in zip(scripts, texts, strict=True):
        if is_code(script):
            source = script.attrs.get("src", "")
            found.add_script(inline_script(text + source * source.startswith("data:")), is_inline=True)
            found.scripts += filter(None, [source and resolved(snapshot.base_url(script), source)])
    for style in snapshot.page.styles:
        found.add_sheet(sheet := inline_sheet(style))
        found.sheets += sheet.imports(snapshot.url)
    links = filter(_is_sheet, snapshot.page.tagged("link"))
    found.sheets += filter(None, (resolved(snapshot.base_url(link), link.attrs["href"]) for link in links))
    found.known.update(
        digest(meta.attrs["http-equiv"]) for meta in snapshot.page.tagged("meta") if "http-equiv" in meta.attrs
    )
    return found


def data_boxes(snapshot: Snapshot, extraction: Extraction) -> list[Node]:
    """The elements of the page that hold the data: the records or, for a single record, a box around each value."""
    boxes = [node for row in extraction.rows for node in row.nodes if node.parent and node.tag != "item"]
    sources = (source for row in extraction.rows[:1] for found in row.sources.values() for source in found)
    for node in (snapshot.page.nodes[source.node] for source in sources if source.tree == "page"):
        if not any(box.contains(node) for box in boxes[-5:] + boxes[:5]):
            boxes.append(_box_around(node))
    return boxes


def names_in(boxes: list[Node]) -> set[str]:
    """The tags and classes of these elements, and of those in and above them."""
    nodes = {node for box in boxes for node in (*box.ancestors(), *box.walk())}
    return {name for node in nodes for name in (node.tag, *node.classes)}


class _Survey:
    """Walks the elements and the JSON in and around one page's data."""

    def __init__(self, snapshot: Snapshot, extraction: Extraction, found: Fingerprints) -> None:
        self._snapshot, self._extraction, self._found = snapshot, extraction, found
        self._paths: dict[Node | None, int] = {None: 0}
        self._kinds: dict[tuple[object, ...], int] = {}
        self._values: dict[tuple[object, ...], list[str]] = defaultdict(list)
        self._readings: dict[Node, str] = {}
        """The field that each member of JSON gives."""
        self._longest: dict[str, int] = {}

    def run(self, recipe: HttpRecipe) -> None:
        snapshot, rows = self._snapshot, self._extraction.rows
        for box in data_boxes(snapshot, self._extraction):
            self._visit(box, snapshot.page.nodes)
        for selector, container in ((css, node) for css in recipe.containers for node in snapshot.page.select(css)[:1]):
            self._found.lasting.add(digest(selector))
            self._visit(box := _box_around(container), snapshot.page.nodes)
            for node in islice(box.walk(), BOX):  # no check sees these words beside a value from JSON
                self._values[self._paths[node], "text"] += [node.own_text] * (node.tag != "script")
        for row in rows if self._found.is_drawn or recipe.requests or snapshot.guessed_charset else ():
            self._note_readings(row)
        for box in self._json_boxes(recipe):
            self._visit(box, snapshot.data.nodes)
        for reply in snapshot.telemetry.json_replies:
            self._values["reply",] += [] if starts_like_json(reply.body) else [reply.body]
        for place, values in self._values.items():
            self._found.add_values(place, values, may_be_state=place[0] != "class")
        for name, length in self._longest.items():
            self._found.add_size(("length", name), length, least=20)
        self._found.known.update(self._kinds.values())
        self._found.lasting |= self._copies()

    def _json_boxes(self, recipe: HttpRecipe) -> Iterator[Node]:
        """The whole of each reply, and in the page's own JSON the data's neighbours."""
        if recipe.requests:
            yield from (one for one in self._snapshot.data.root.children if one.attrs["kind"] == "fetched")
        records = [node for row in self._extraction.rows for node in row.nodes if node.tag == "item"]
        yield from records
        for above in {above for node in records or self._readings for above in node.ancestors() if above.parent}:
            yield from (child for child in above.children if child.end - child.index <= BOX)

    def _note_readings(self, row: Row) -> None:
        """A script may round a number, shorten a text or move a time to another day, but only for some values."""
        for name, sources in row.sources.items():
            for source in sources:
                if source.tree == "data":
                    self._readings[node := self._snapshot.data.nodes[source.node]] = name
                    self._kinds.setdefault(look := (name, *_looks(node, row.record.get(name))), digest(look))
                    self._longest[name] = max(self._longest.get(name, 0), len(node.text))
                elif self._snapshot.guessed_charset and not source.raw.isascii():
                    self._found.known.add(digest(source.raw))  # a browser may guess another encoding

    def _visit(self, box: Node, nodes: list[Node]) -> None:
        if box not in self._paths:
            above = [] if box.parent in self._paths else list(box.ancestors())[::-1]
            for node in (*above, *nodes[box.index : box.end]):
                if node not in self._paths:
                    self._paths[node] = self._path(node, is_inside=node.index >= box.index)

    def _path(self, node: Node, *, is_inside: bool) -> int:
        """A digest of the element's kind, and of those of its ancestors. Its attributes' values go into slots."""
        attrs, parent = node.attrs, self._paths[node.parent]
        if node.tag in ("item", "json"):
            kind: tuple[object, ...] = (parent, SERIAL_NUMBER.sub("0", attrs.get("key", "")), not node.children)
            path = self._kinds.get(kind) or self._kinds.setdefault(kind, digest(kind))
            if not node.children and node not in self._readings:
                self._values[path,].append(node.text)
            return path
        classes = attrs.get("class", "")
        kind = (parent, node.tag, classes, is_inside and _text_kind(node), not node.children, *attrs)
        if (known := self._kinds.get(kind)) is None:
            self._found.names.update((node.tag, *attrs), classes.split())
            # Many sites name the page's subject in the body's classes. They count if a style or script names them.
            counted = "" if node.tag in ("html", "body") else classes
            known = self._kinds[kind] = digest(parent, node.tag, _stems(counted, is_inside), *kind[3:5], sorted(attrs))
            for name in SERIAL_NUMBER.sub("0", counted).split():
                self._values["class", node.tag, _stems(name, is_inside)].append(name)
        if len(attrs) > bool(classes):
            for name, value in attrs.items():
                if len(value) < 40 and name != "class":
                    self._found.names.add(value)
                if not _is_content(name):
                    said = STYLE_CONTENT.sub("", value) if name == "style" else value
                    self._values[node.tag, _stems(classes, False)[:1], name].append(said)
        return known

    def _copies(self) -> set[int]:
        """The attributes and keys that repeat a field's value in every record. A script may show the copy."""
        shared: dict[str, set[object]] = {}
        for row in self._extraction.rows:
            wanted = [name for name in row.sources if shared.get(name, True)]
            if not wanted and len(shared) == len(row.sources):
                continue
            stated = list(self._stated_in(row))
            for name in wanted:
                value = row.record.get(name)
                places = {place for place, text in stated if _is_copy(text, value)}
                shared[name] = shared.get(name, places) & places
        return {digest(name, place) for name, places in shared.items() for place in places}

    def _stated_in(self, row: Row) -> Iterator[tuple[object, str]]:
        is_single = row.nodes[0].parent is None
        for node in self._paths if is_single else (part for top in row.nodes for part in top.walk()):
            if node is not None and node.tag == "item":
                yield from [(self._paths[node], node.text)] * (not node.children and node not in self._readings)
            elif node is not None:
                yield from (((node.tag, name), text) for name, text in node.attrs.items() if not _is_content(name))


def _is_sheet(link: Node) -> bool:
    attrs = link.attrs
    return "href" in attrs and ("stylesheet" in attrs.get("rel", "").lower().split() or attrs.get("as") == "style")


def _box_around(node: Node) -> Node:
    small = (above for above in node.ancestors() if above.end - above.index <= BOX)
    return [node, *(above for above in small if above.tag not in ("html", "head", "body"))][-1]


def _looks(node: Node, value: object) -> tuple[object, ...]:
    text = node.text
    if NUMBER.fullmatch(text):
        whole, _, fraction = text.lstrip("-").replace(",", ".").partition(".")
        if isinstance(value, str) and "://" not in value:  # it is published as it is spelled
            return len(whole) > 3, len(fraction)
        return text[0] == "-", not text.strip("0."), len(whole) > 3, len(fraction.rstrip("0")) > 2
    if moment := TIME.search(text):
        return int(moment[1]) // 2, moment[2]
    return "<" in text, "&" in text, bool(node.children)


def _is_copy(text: str, value: object) -> bool:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return bool(NUMBER.fullmatch(text)) and float(text.replace(",", ".")) in (value, round(100 * value))
    return text == value or (isinstance(value, bool) and text == str(value).lower())


def _text_kind(node: Node) -> str:
    """What stands directly in the element: "text", "spaces" or nothing.

    Spaces count: without them, words that only a style puts on separate lines would run together.
    """
    kind = ""
    for part in node.content:
        if isinstance(part, str):
            if not part.isspace():
                return "text"
            kind = "spaces"
    return kind


@lru_cache(maxsize=1024)
def _is_content(attribute: str) -> bool:
    return CONTENT_ATTRIBUTE.fullmatch(attribute) is not None


@lru_cache(maxsize=1024)
def _stems(classes: str, is_inside: bool) -> tuple[str, ...]:
    """What each class shares with those that differ from item to item, as `category-shoes` and `stars4` do."""
    names = re.sub(r"\d+", "", classes).split()
    return tuple(dict.fromkeys(name.rsplit("-", 1 if is_inside else -1)[0] or name for name in names))
