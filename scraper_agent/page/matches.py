"""What running a selector gives."""

from __future__ import annotations

from typing import NamedTuple

from scraper_agent.errors import ScraperError
from scraper_agent.page.node import Node


class BadSelector(ScraperError):
    """A selector is not valid."""


class Match(NamedTuple):
    """One result of an XPath expression."""

    node: Node
    text: str | None
    """A text node, an attribute or a function's result, which was read from `node`. None if it is `node` itself."""
