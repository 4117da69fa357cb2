"""The next page that a target's own `selectors.next` names."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from scraper_agent.crawl.pagers.controls import next_pages_by
from scraper_agent.crawl.pagers.elements import address_of, is_control, is_disabled
from scraper_agent.crawl.pagers.info import NextPage
from scraper_agent.crawl.pagers.surroundings import Surroundings
from scraper_agent.extract.locate import is_shown
from scraper_agent.page.node import Node
from scraper_agent.page.tree import Tree
from scraper_agent.plan import Paging
from scraper_agent.target.model import Target
from scraper_agent.target.selectors import alternatives, split_selector
from scraper_agent.target.xpath import is_xpath


def next_selector(target: Target, paging: Iterable[Paging]) -> str | None:
    """The target's selector for the next page, or else one that the plan has kept from it."""
    return target.next_selector or next((rule.name for rule in paging if rule.by == "selector"), None)


def selected_next_pages(around: Surroundings, selector: str) -> tuple[list[NextPage], bool]:
    """The next pages that the selector's matches offer, and whether all of its matches are disabled."""
    rule, found = Paging(kind="click", by="selector", name=selector), []
    matches = list(_matches(around.snapshot.page, selector))
    live = [(node, link) for node, link in matches if not is_disabled(node)]
    for node, link in sorted(live, key=lambda match: not is_shown(match[0])):
        if address := address_of(around, node, link):
            found.append(NextPage(rule.model_copy(update={"kind": "link"}), address, node, sure=is_shown(node)))
        if not node.hidden:
            found += [one for one in next_pages_by(around, node, rule, sure=True) if one.address is None]
    return found, bool(matches) and not live


def _matches(page: Tree, selector: str) -> Iterator[tuple[Node, str | None]]:
    """Each control, with the address that the selector reads from it, if it reads one."""
    for part in alternatives(selector):
        query, read = split_selector(part)
        if is_xpath(query):
            gives_address = "@" in query and not query.endswith("text()")
            yield from ((_control(node), text if gives_address else None) for node, text in page.xpath(query))
        elif read == "text":
            yield from ((_control(node), None) for node in page.select(query or "html"))
        else:
            yield from ((node, node.attrs[read[1:]]) for node in page.select(query or "html") if read[1:] in node.attrs)


def _control(node: Node) -> Node:
    """The link or button that a match stands for: itself, one around it, or one inside it."""
    links = (part for part in node.walk() if part.tag in ("a", "button"))
    return node.closest("a", "button") or next(links, None) or next(filter(is_control, node.walk()), node)
