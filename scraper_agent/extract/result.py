"""What running a template on a snapshot gives."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.target.shape import Field, Record


@dataclass(slots=True)
class Source:
    """Where a value was read."""

    url: str
    within: tuple[str, ...]
    """The frames and shadow hosts around it, outermost first."""
    selector: str
    """The rule that found it, in words and CSS."""
    raw: str
    """The text before parsing."""
    tree: str
    """`page` or `data`."""
    node: int
    """The element's index in that tree of the snapshot."""


@dataclass(slots=True)
class Row:
    """One record, with the sources of its values and any problems in reading them."""

    record: Record
    sources: dict[str, list[Source]]
    """By field name. An array has a source for each item."""
    problems: dict[str, str] = field(default_factory=dict)
    """By field name: why text that was found gave no value."""
    nodes: tuple[Node, ...] = ()
    found: dict[str, list[tuple[Node, str]]] = field(default_factory=dict, repr=False, compare=False)
    """By field name: the texts that its own rule found, readable or not, each with its element."""
    markdown: dict[str, Any] = field(default_factory=dict, repr=False)
    """By field name: what is published in place of the record's plain text. See `with_markdown`."""


@dataclass
class Extraction:
    """The rows that a template read from one snapshot."""

    rows: list[Row]

    @property
    def records(self) -> list[Record]:
        return [row.record for row in self.rows]


def with_markdown(fields: Sequence[Field], record: Record, markdown: Mapping[str, Any]) -> Record:
    """The record as it is published, given its row's `markdown`."""
    record = deepcopy(record) if markdown else record
    for one in fields if markdown else ():
        if one.name in markdown and one.of(record) is not None:
            holder = Field(one.path[:-1]).of(record)
            holder[one.path[-1]] = markdown[one.name]
    return record


def value_nodes(snapshot: Snapshot, extraction: Extraction) -> list[Node]:
    """The elements on the page that the first record was read from."""
    sources = (source for row in extraction.rows[:1] for found in row.sources.values() for source in found)
    return [snapshot.page.nodes[source.node] for source in sources if source.tree == "page"]


def replies_read(snapshot: Snapshot, extraction: Extraction) -> set[str]:
    """The paths of the JSON replies that the values come from. A page that is itself JSON does not count."""
    sources = (source for row in extraction.rows for found in row.sources.values() for source in found)
    members = (snapshot.data.nodes[source.node] for source in sources if source.tree == "data")
    documents = {document for member in members if (document := member.closest("json"))}
    return {document.attrs["name"] for document in documents if document.attrs["kind"] == "fetched"} - {
        urlsplit(snapshot.url).path
    }
