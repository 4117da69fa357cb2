"""A page at one moment. Everything that reads or judges data is a pure function of this."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property, wraps
from typing import TypeVar, TypeVarTuple, cast

from scraper_agent.page.node import Node
from scraper_agent.page.structured import data_tree
from scraper_agent.page.telemetry import SentRequest, Telemetry
from scraper_agent.page.tree import Tree
from scraper_agent.page.urls import absolute_url

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A page's elements, address and telemetry at one moment."""

    url: str
    """The address after redirects."""
    page: Tree
    telemetry: Telemetry = field(default_factory=Telemetry)
    taken_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    styled: bool = True
    """False when it comes from plain HTML, so that only markup and inline styles say what is hidden."""
    viewport: tuple[int, int] = (1280, 800)
    requested: tuple[SentRequest, ...] = ()
    guessed_charset: bool = False
    """Whether a plain HTTP page needed a charset and declared none, so a browser might guess another. Never saved."""
    is_shell: bool = False
    """Whether it is a plain page without the data that a script would draw into it. Never saved."""
    headline_source: str | None = ""
    """In a shell, CSS for the JSON that the headline is drawn from. None if that is not known. Never saved."""
    _cache: dict[tuple[object, ...], object] = field(default_factory=dict, init=False, repr=False)
    """The results of `per_snapshot` functions. Never saved."""

    @cached_property
    def data(self) -> Tree:
        """The page's JSON, as elements."""
        return data_tree(self.page, self.telemetry.json_replies)

    @cached_property
    def title(self) -> str:
        return next((node.own_text for node in self.page.tagged("title")), "")

    @cached_property
    def language(self) -> str | None:
        """The declared language tag, such as `de-CH`."""
        declared = self.page.root.attrs.get("lang") or self.telemetry.headers.get("content-language", "")
        return declared.split(",")[0].strip().replace("_", "-") or None

    @cached_property
    def has_boundaries(self) -> bool:
        """Whether anything lies in a frame or a shadow root."""
        return any(node.shadow or (node.children and node.is_frame) for node in self.page.nodes)

    def tree(self, source: str) -> Tree:
        return self.data if source == "data" else self.page

    def base_url(self, node: Node) -> str:
        """The address against which links in this node's document resolve."""
        document = node.closest("html") if self._bases.keys() - {self.page.root} else None
        return self._bases.get(document or self.page.root, self.url)

    @cached_property
    def _bases(self) -> dict[Node, str]:
        bases = {self.page.root: self.url}
        declared: set[Node] = set()
        for node in self.page.nodes:
            if node.tag == "html" and node.parent is not None:
                inherited = bases.get(node.parent.closest("html") or self.page.root, self.url)
                bases[node] = node.url if node.url and node.url.startswith("http") else inherited
            elif node.tag == "base" and "href" in node.attrs:
                document = node.closest("html") or self.page.root
                if document not in declared:
                    declared.add(document)
                    bases[document] = absolute_url(node.attrs["href"], bases[document]) or bases[document]
        return bases


def per_snapshot(function: Callable[[Snapshot, *Arguments], T]) -> Callable[[Snapshot, *Arguments], T]:
    """Caches a pure function of a snapshot and of hashable arguments, for as long as that snapshot lives."""

    @wraps(function)
    def cached(snapshot: Snapshot, *arguments: *Arguments) -> T:
        key = (function, *arguments)
        if key not in snapshot._cache:
            snapshot._cache[key] = function(snapshot, *arguments)
        return cast("T", snapshot._cache[key])

    return cached
