"""The regions of a page: its headline, its running text, and the boilerplate ("furniture") around them."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from functools import cached_property
from itertools import accumulate, islice

from rapidfuzz import fuzz

from scraper_agent.lazy_regex import lazy_regex
from scraper_agent.page.node import NON_CONTENT_TAGS, Node
from scraper_agent.page.snapshot import Snapshot, per_snapshot
from scraper_agent.page.words import node_words, plain, signature

NON_TEXT_TAGS = NON_CONTENT_TAGS | {"option", "title"}
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BOILERPLATE_TAGS = ("nav", "footer", "aside", "select", "button", "dialog", "figcaption")
BOILERPLATE_WORDS = frozenset(
    """nav navbar navigation menu submenu megamenu footer contentinfo sidebar aside complementary breadcrumb related
    recommended recommendation suggested suggestion similar popular recent recently comment share sharing social
    newsletter cookie consent modal dropdown pagination pager filter facet carousel caption upsell rail ads""".split()  # noqa: SIM905
)
ASIDE_TITLE = lazy_regex(
    r"\b(?:related|recommended|similar|suggest|you (?:may|might)|also (?:like|bought|viewed|read)|recently viewed"
    r"|most (?:read|popular|viewed)|more (?:from|like)|ähnliche|empfehlung|aussi|similaires|relacionad|también)",
    re.I,
)
ADVERT_WORDS = frozenset({"ad", "ads", "advert", "advertisement", "sponsor", "sponsored", "promo", "promoted"})
ADVERT_TEXT = lazy_regex(
    r"(?:ads?|advert(?:isement)?|sponsored(?: \w+)?|promoted|anzeige|gesponsert|werbung|publicité|sponsorisé"
    r"|publicidad|patrocinado|anuncio|广告|広告|реклама)\W*",
    re.I,
)


@per_snapshot
def regions_of(snapshot: Snapshot) -> Regions:
    return Regions(snapshot.page.nodes)


def headline_text(snapshot: Snapshot) -> str:
    """What the page is about: its headline, or else its title."""
    drawn = snapshot.data.select(snapshot.headline_source) if snapshot.headline_source else []
    headline = drawn[0] if drawn else regions_of(snapshot).headline
    return headline.text if headline else snapshot.title


def is_advert(node: Node) -> bool:
    """Whether an item among results says that it is paid for."""
    named = any(node_words(part) & ADVERT_WORDS for part in (node, *node.children[:1]))
    return named or any(not part.hidden and ADVERT_TEXT.fullmatch(part.own_text) for part in node.walk())


class Regions:
    """Tells where a node lies in a page's layout. Get one from `regions_of`."""

    def __init__(self, nodes: list[Node]) -> None:
        self._nodes = nodes
        self._boilerplate: dict[int, bool] = {}
        self._cards: dict[Node, bool] = {}

    @cached_property
    def is_hidden_until_scripted(self) -> bool:
        """Whether the whole page is hidden until a script runs. If so, hidden text is counted as visible."""
        shown = sum(size for node, size in zip(self._nodes, self._sizes, strict=True) if not node.hidden)
        return _is_cloaked(self._nodes, shown, self._sizes)

    @cached_property
    def _sizes(self) -> list[int]:
        return [0 if node.tag in NON_TEXT_TAGS else len(node.own_text) for node in self._nodes]

    @cached_property
    def _offsets(self) -> list[int]:
        shown = (0 if node.hidden else size for node, size in zip(self._nodes, self._sizes, strict=True))
        return [0, *accumulate(self._sizes if self.is_hidden_until_scripted else shown)]

    def size(self, node: Node) -> int:
        """The visible characters in a node."""
        return self._offsets[node.end] - self._offsets[node.index]

    def distance(self, node: Node) -> int:
        """The visible characters from the headline to a node; negative before it."""
        return self._offsets[node.index] - self._offsets[self.headline.index if self.headline else 0]

    def gap(self, one: Node, other: Node) -> int:
        """The visible characters between two nodes."""
        first, second = sorted((one, other), key=lambda node: node.index)
        return max(0, self._offsets[second.index] - self._offsets[first.end])

    def is_boilerplate(self, node: Node) -> bool:
        """Whether a node lies in navigation, a side bar, a footer or the like."""
        known, unknown = self._boilerplate, []
        part = self._nodes[node.index]  # a fragment of text stands for its element
        while part.index not in known and part.parent is not None:
            unknown.append(part)
            part = part.parent
        aside = known.get(part.index, False)
        for part in reversed(unknown):
            aside = known[part.index] = aside or self._begins_boilerplate(part)
        return aside

    @cached_property
    def content_size(self) -> int:
        """The visible characters outside the boilerplate, and at least 1."""
        own = (self._offsets[index + 1] - self._offsets[index] for index in range(len(self._nodes)))
        return max(
            1, sum(size for size, node in zip(own, self._nodes, strict=True) if size and not self.is_boilerplate(node))
        )

    @cached_property
    def site_names(self) -> set[str]:
        """What the page's meta tags call the site, as plain text."""
        metas = (node.attrs for node in self._nodes if node.tag == "meta")
        said = (one for one in metas if one.get("property", one.get("name")) in ("og:site_name", "application-name"))
        return {plain(one.get("content", "")) for one in said} - {""}

    @cached_property
    def titles(self) -> list[str]:
        """The plain text of the document's title, and of those that it states for sharing."""
        own = next((node.own_text for node in self._nodes if node.tag == "title"), "")
        stated = [node.attrs.get("content", "") for node in self._nodes if node.attrs.get("property") == "og:title"]
        return [plain(title) for title in (own, *stated)]

    @cached_property
    def headline(self) -> Node | None:
        """The heading that names the page."""

        def fit(node: Node) -> float:
            text = plain(node.text)
            similarity = max([fuzz.ratio(text, title) / 100 + 0.3 * (text in title) for title in titles])
            return similarity * (similarity > 0.5) + 0.8 * (node.tag == "h1") - 0.5 * node.hidden

        titles, tags = set(self.titles), HEADINGS[:3]
        best = max([node for node in self._nodes if node.tag in tags and node.text], key=fit, default=None)
        return best if best is not None and fit(best) > 0.25 else None

    @cached_property
    def prose(self) -> list[Node]:
        """The paragraphs of the longest running text after the headline."""
        start = self.headline.index if self.headline else 0
        paragraphs = [node for node in self._nodes[start:] if _is_paragraph(node) and not self.is_boilerplate(node)]
        sizes: Counter[tuple[object, ...]] = Counter()
        for node in paragraphs:
            sizes[_container_key(node)] += len(node.text)
        if not sizes:
            return []
        longest = sizes.most_common(1)[0][0]
        containers = {node.parent for node in paragraphs if _container_key(node) == longest}
        # Adverts and pictures often split the text over several containers, and its paragraphs keep their class.
        usual = Counter(signature(node) for node in paragraphs if node.parent in containers).most_common(1)[0][0]
        related = (
            node for node in paragraphs if node.parent in containers or (node.classes and signature(node) == usual)
        )
        return [node for node in related if node.tag == longest[0]]

    @cached_property
    def prose_places(self) -> dict[str, int]:
        """Each paragraph's position in `prose`, by its plain text."""
        return {plain(node.text): place for place, node in reversed(list(enumerate(self.prose)))}

    @cached_property
    def landmarks(self) -> dict[str, str]:
        """The plain text of the headline, of the first long text after it, and of where the prose begins.

        A first paragraph that is styled unlike the rest may be a standfirst, so the first ordinary one is noted too.
        """
        usual = Counter(map(signature, self.prose)).most_common(1)
        after = self._nodes[self.headline.end : self.headline.end + 600] if self.headline else []
        candidates = {
            "headline": [self.headline] if self.headline else [],
            "standfirst": (node for node in after if len(node.own_text) > 50 and self._is_main_text(node)),
            "lead": self.prose,
            "plain lead": (node for node in self.prose if signature(node) == usual[0][0]),
        }
        return {name: plain(first.text) for name, nodes in candidates.items() if (first := next(iter(nodes), None))}

    def _is_main_text(self, node: Node) -> bool:
        """Whether a text after the headline is visible, and is neither boilerplate nor a repeat of the headline."""
        repeats_headline = self.headline is not None and fuzz.token_set_ratio(node.text, self.headline.text) > 85
        return bool(self.size(node)) and not self.is_boilerplate(node) and not repeats_headline

    def is_teaser(self, node: Node) -> bool:
        """Whether a node lies in one of several similar cards, and so describes something other than this page."""
        for card in islice(node.ancestors(), 5):
            if card.parent is None or self.size(card) > 700 or (self.headline and card.contains(self.headline)):
                return False
            if card not in self._cards:
                siblings = (other for other in card.parent.children[:12] if other is not card and self.size(other) > 20)
                titled = any(map(_may_be_title, card.walk()))
                self._cards[card] = titled and any(signature(other) == signature(card) for other in siblings)
            if self._cards[card]:
                return True
        return False

    def series(self, node: Node) -> list[int]:
        """The indexes of the visible texts that are made like a node's, such as the prices of several offers."""
        return self._series.get(_make(self._nodes[node.index]), [])

    @cached_property
    def _series(self) -> dict[tuple[object, ...], list[int]]:
        found = defaultdict(list)
        for node in self._nodes:
            if self.size(node):
                found[_make(node)].append(node.index)
        return found

    def heading_before(self, node: Node) -> str:
        """The title of the section that a node is in, unless that is the page's headline."""
        place = bisect_left(self._headings, node.index, key=lambda heading: heading.end - 1)
        heading = self._headings[place - 1] if place else None
        near = heading is not None and self._offsets[node.index] - self._offsets[heading.end] < 300
        return heading.text if heading and near and heading is not self.headline else ""

    @cached_property
    def _headings(self) -> list[Node]:
        return [node for node in self._nodes if node.tag in HEADINGS and 0 < self.size(node) < 45]

    def _begins_boilerplate(self, node: Node) -> bool:
        names, tagged = node_words(node), node.tag in BOILERPLATE_TAGS
        if "filter" in names and not any(part.tag in ("a", "input", "select", "button") for part in node.walk()):
            names -= {"filter"}  # also the name of a visual effect
        if not tagged and names.isdisjoint(BOILERPLATE_WORDS) and not _titled_aside(node):
            return False
        if node.tag in ("body", "main", "html") or (self.headline and node.contains(self.headline)):
            return False
        # A class such as "has-sidebar" on what holds most of the page does not make it a side bar.
        is_named_only_so = self.headline is not None and names <= BOILERPLATE_WORDS
        return tagged or is_named_only_so or self.size(node) < 0.5 * max(1, self._offsets[-1])


def _is_cloaked(nodes: list[Node], shown: int, sizes: list[int]) -> bool:
    total = sum(sizes)
    if shown > 0.2 * total or (shown >= 10 and total < 2000):
        return False
    tops = [node for node in nodes if node.hidden and node.parent and not node.parent.hidden]
    wrapper = max(tops, key=lambda top: sum(sizes[top.index : top.end]), default=None)
    if wrapper is None or sum(sizes[wrapper.index : wrapper.end]) <= 0.6 * total:
        return False
    around = [*nodes[max(0, wrapper.index - 25) : wrapper.index], *nodes[wrapper.end : wrapper.end + 10]]
    buttons = (node for node in around if node.tag in ("button", "summary") or (node.clickable and node.tag != "a"))
    tabs = (node for node in nodes if node.attrs.get("role") == "tab" or "aria-controls" in node.attrs)
    return not any(node.text and not node.hidden and not node.closest("form") for node in (*buttons, *tabs))


def _may_be_title(node: Node) -> bool:
    """A heading that ends in a colon is a label."""
    return not node.text.endswith((":", "：")) if node.tag in HEADINGS else node.tag == "a" and len(node.text) > 25


def _titled_aside(node: Node) -> bool:
    first = node.children[0] if len(node.children) > 1 else None
    return (
        first is not None
        and first.tag in HEADINGS[1:]
        and len(first.text) < 40
        and bool(ASIDE_TITLE.search(first.text))
    )


def _is_paragraph(node: Node) -> bool:
    if node.tag not in ("p", "div") or any(child.block and child.tag != "br" for child in node.children):
        return False
    return len(node.text) >= 40 and (node.tag == "p" or len(node.own_text) >= 40) and node.closest("li", "a") is None


def _container_key(node: Node) -> tuple[object, ...]:
    """A key that is equal for paragraphs with the same tag and depth, and the same parent or class of parent."""
    return node.tag, node.depth, node.parent.attrs.get("class") or node.parent if node.parent else None


def _make(node: Node) -> tuple[object, ...]:
    return node.depth, *map(signature, (node, *islice(node.ancestors(), 2)))
