"""A record's markup and words without its data. Most records of a list share one, so that one look serves for all."""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable
from functools import lru_cache

from scraper_agent.page.currencies import ALL_SIGNS
from scraper_agent.page.node import Node, squeeze
from scraper_agent.page.words import node_words
from scraper_agent.verify.profile.surroundings import LONGEST_PHRASE
from scraper_agent.verify.profile.value_pattern import without_figures

MORE_THAN_TEXT = re.compile(rf"[{ALL_SIGNS}:：…]|\.\.\.")
"""A text with one of these may hold an amount or a label, or be clipped."""
MORE_THAN_PROSE = re.compile(r"[\d*]")
"""A long text with one of these may hold a figure and its unit, or be a footnote."""


def outline_of(root: Node, texts: Collection[Node]) -> Hashable:
    """`texts` are the elements that hold a text field's value, and nothing else."""
    outline: list[Hashable] = []
    stack = [(root, False)]
    while stack:
        node, is_text = stack.pop()
        is_text, attrs = is_text or node in texts, node.attrs
        outline += node.tag, attrs.get("class"), node.hidden, node.struck, node.block, len(node.content)
        if len(attrs) > ("class" in attrs):
            outline += node_words(node), attrs.get("data-label"), attrs.get("data-title"), attrs.get("colspan")
        for part in node.content:
            if isinstance(part, str):
                outline.append(masked(part, is_text))
            else:
                outline.append(None)
                stack.append((part, is_text))
    return tuple(outline)


@lru_cache(maxsize=512)  # a value is masked in its record's outline, and then by itself
def masked(text: str, is_text: bool) -> str:
    """The figure after a slash is kept, as it may be a scale."""
    is_prose = is_text or (
        len(text) > LONGEST_PHRASE and len(squeeze(text)) > LONGEST_PHRASE and not MORE_THAN_PROSE.search(text)
    )
    if is_prose and not text.isspace() and not MORE_THAN_TEXT.search(text):
        return "\0"
    return text if "/" in text else without_figures(text)
