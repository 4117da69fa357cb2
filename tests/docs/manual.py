"""The README and the pages under docs/, as a Markdown parser sees them."""

import re
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def inline(page, *kinds):
    return [child for token in tokens(page) for child in token.children or () if child.type in kinds]


def blocks(page, *languages):
    """The text of its code blocks: all, or those in these languages."""
    fences = (token for token in tokens(page) if token.type == "fence")
    return [fence.content for fence in fences if not languages or fence.info in languages]


def spans(page):
    return [span.content for span in inline(page, "code_inline")]


def links(page):
    return [link.attrs.get("href") or link.attrs["src"] for link in inline(page, "link_open", "image")]


def anchors(page):
    """As GitHub makes them from headings."""
    parsed = tokens(page)
    titles = (parsed[index + 1] for index, token in enumerate(parsed) if token.type == "heading_open")
    texts = ("".join(child.content for child in title.children) for title in titles)
    return {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in texts}
