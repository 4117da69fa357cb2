"""The links on a failed page that may lead to its data. Pure."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from scraper_agent.fetch.unsafe_controls import unsafe_label
from scraper_agent.fetch.urls import host_of, resolved, same_site
from scraper_agent.heal.remains import records_remain
from scraper_agent.heal.task import RepairTask
from scraper_agent.page.controls import LONGEST_NAME, name_of
from scraper_agent.page.node import Node
from scraper_agent.page.regions import regions_of
from scraper_agent.page.snapshot import Snapshot, per_snapshot
from scraper_agent.page.urls import link_in
from scraper_agent.page.words import plain
from scraper_agent.verify.checks.link_wording import path_words, telling_words
from scraper_agent.verify.checks.same_list import last_good_records

FILE = re.compile(r"\.(?:pdf|zip|csv|xlsx?|docx?|jpe?g|png|gif|svg|webp|mp[34]|ics)$", re.I)
MOST_LINKS = 4
FEW = 3
"""Among more links than this, being new or saying "See all" singles none out."""


@dataclass(frozen=True)
class Link:
    """A link that something points to."""

    label: str
    address: str
    reason: str
    rank: int
    """2 if the target and the last good page account for its whole label, and 1 or 0 for less."""
    is_clear: bool
    """Whether it names the data, and is new or stands in the main content."""
    rivals: tuple[tuple[str, str], ...] = ()

    def after(self, label: str) -> Link:
        """The same link, when another led to its page."""
        return replace(self, label=f"{label} > {self.label}")


@per_snapshot
def links_to_data(snapshot: Snapshot, task: RepairTask) -> list[Link]:
    """The links worth following, likeliest first. Only the target's own addresses can move, once they are learned."""
    best = task.search(snapshot).best
    remain = records_remain(snapshot, task)
    if task.template is None or task.request.linked or (remain and best is not None and best.verdict.passed):
        return []
    found = [link for link in _pointed_to(snapshot, task) if link.is_clear or not remain]
    ranked = sorted(found, key=lambda link: (link.is_clear, link.rank), reverse=True)
    first = {link.address: link for link in reversed(ranked)}
    links = [link for link in ranked if first[link.address] is link][:MOST_LINKS]
    return [
        replace(
            link, rivals=tuple((one.label, one.address) for one in links if one is not link and one.rank >= link.rank)
        )
        for link in links
    ]


def _pointed_to(snapshot: Snapshot, task: RepairTask) -> Iterator[Link]:
    names, links = task.list_names, _possible_links(snapshot, task)
    old = {name_of(node) for node, _ in named_links(task.last_good)} if task.last_good else set()
    main = [node for node, _ in links if not regions_of(snapshot).is_boilerplate(node) and not node.closest("header")]
    new = [node for node, _ in links if task.last_good and name_of(node) not in old]
    general = [node for node, _ in links if (node in main or node in new) and not telling_words(name_of(node))]
    prominent = [node for node in new if node in main] or new
    for node, address in links:
        label = name_of(node)
        if names.names_list(label) and not names.unexplained(label):
            yield Link(label, address, "names the wanted data", 2, node in main or node in new)
        elif node in general and len(general) <= FEW:
            yield Link(label, address, "offers a whole list", 1, False)
        elif label in old and names.unexplained(label):
            continue  # it stood beside the list, so it leads to something else
        elif names.names_list(label) or names.names_list(path_words(address).rpartition(" ")[2]):
            yield Link(label, address, "has a word for the wanted data", int(node in prominent), False)
        elif node in prominent and len(prominent) <= FEW:
            yield Link(label, address, "is new since the last good run", 0, False)


def _possible_links(snapshot: Snapshot, task: RepairTask) -> list[tuple[Node, str]]:
    """Links to other pages of the site, without those to one record or to a list of another kind."""
    values = (value for record in last_good_records(task) for value in record.values() if isinstance(value, str))
    records = set(map(plain, values)) if task.target.shape.many else set()
    here = {resolved(url, "") for url in (snapshot.url, task.address)}
    return [
        (node, address)
        for node, address in named_links(snapshot)
        if address not in here
        and same_site(host_of(address), host_of(snapshot.url))
        and not FILE.search(urlsplit(address).path)
        and records.isdisjoint((plain(name_of(node)), plain(address)))
        and not task.list_names.other_list(f"{name_of(node)} | {path_words(address)}")
        and not unsafe_label(node)
    ]


@per_snapshot
def named_links(snapshot: Snapshot) -> list[tuple[Node, str]]:
    """The links that a reader can reach, which includes those in a closed menu."""
    anchors = (node for node in snapshot.page.nodes if node.tag == "a" and "download" not in node.attrs)
    shown = (node for node in anchors if (not node.hidden or node.closest("nav")) and "href" in node.attrs)
    named = (node for node in shown if any(map(str.isalpha, name_of(node))) and len(name_of(node)) <= LONGEST_NAME)
    links = ((node, resolved(snapshot.base_url(node), link_in(node, node.attrs["href"]))) for node in named)
    return [(node, address) for node, address in links if address]
