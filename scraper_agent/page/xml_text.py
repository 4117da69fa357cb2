"""The text of an XML element, which may be escaped HTML."""

from __future__ import annotations

import html
import re

from scraper_agent.page.markup import BLOCKS, UNRENDERED, parse_html
from scraper_agent.page.node import Node

HTML_TAGS = "|".join(sorted(BLOCKS | set("a b i u s em strong span font small sub sup del ins code iframe".split())))  # noqa: SIM905
MARKUP = re.compile(rf"</(?:{HTML_TAGS})\s*>|<(?:br|hr|p)\s*/?>|<img\s[^<>]*>", re.I)
"""What shows that a text is HTML. `List<String>` and `a <b` do not."""
REFERENCE = re.compile(r"&(?:#\d{1,7}|#x[\da-f]{1,6}|\w+);", re.I)
PROSE_TAGS = ("title", "description", "content:encoded")
"""The elements of RSS in which publishers escape characters twice, as in `&amp;#8217;`."""


def content_of(node: Node, text: str, *, is_atom: bool, most_nodes: int, most_levels: int) -> list[Node | str]:
    """The content of an element that holds only `text`: the text, or the elements that it spells. Raises TooLarge.

    Atom says which texts are HTML. Elsewhere, a text is HTML if it has HTML's tags and is not a title.
    """
    is_html = node.attrs.get("type") in ("html", "text/html")
    if is_atom and not is_html:
        return [text]
    if ("<" in text and is_html) or (node.tag != "title" and MARKUP.search(text)):
        return _fragment(text, most_nodes, most_levels)
    if is_html or node.tag in PROSE_TAGS:
        return [REFERENCE.sub(lambda reference: html.unescape(reference[0]), text)]
    return [text]


def _fragment(markup: str, most_nodes: int, most_levels: int) -> list[Node | str]:
    """Leaves out elements such as `script` and `base`, which would speak for the whole document."""
    tree = parse_html(f"<body>{markup}", most_nodes=most_nodes, most_levels=most_levels)
    for node in tree.nodes:
        node.content = [part for part in node.content if isinstance(part, str) or part.tag not in UNRENDERED]
    return tree.root.children[-1].content
