"""An excerpt of a large page: only the elements that a plan and its checks look at, with what stands around them.

Building our tree takes ten times as long as parsing. Selectors still run on the parser's whole tree, so they mean the
same in an excerpt.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

REACH = 100
"""How many elements before and after the data are kept. No check of a value or a list looks further."""
ALWAYS_KEPT = "title, meta, base, script, style, link[rel~=stylesheet i], link[as=style], h1, h2, h3"
"""What says which page it is, and how a browser would treat it."""

JsonKeys = frozenset[tuple[str | None, str]]
"""Members of JSON objects: the key of the object, or None for any, and the member's own."""


@dataclass(frozen=True)
class Focus:
    """What an excerpt must hold."""

    selectors: tuple[str, ...]
    """CSS for the data."""
    labels: tuple[str, ...]
    """The labels of the data that has no selector."""
    is_list: bool
    """Whether all that lies between two matches is kept too."""
    other_selectors: tuple[str, ...]
    """CSS for elements that are needed without their surroundings."""
    json_keys: JsonKeys | None
    """What is needed of the JSON in the page's scripts. None for all of it."""


def kept_elements(top: LexborNode, focus: Focus, elements: list[LexborNode]) -> set[int] | None:
    """The ids of those of the page's `elements` that the excerpt has. None if it would save too little."""
    if len(elements) < 5 * REACH:
        return None
    ids = [element.mem_id for element in elements]
    places = dict(zip(ids, range(len(ids)), strict=True))

    def spans(selectors: tuple[str, ...]) -> Iterator[tuple[int, int]]:
        for element in top.css(", ".join(selectors)) if selectors else ():
            start = places[element.mem_id]
            yield start, _end(element, places)

    data = list(spans((*focus.selectors, *map(_holder_of, focus.labels))))
    if focus.is_list and data:
        data = [(min(data)[0], max(end for _, end in data))]
    around = [(max(0, start - REACH), end + REACH) for start, end in data]
    footers = [(start, start + 1) for start, _ in spans(("footer",))]  # they show that the page is whole
    kept: set[int] = set()
    for start, end in (*around, *spans((ALWAYS_KEPT, *focus.other_selectors)), *footers):
        kept.update(ids[start:end])
        above = elements[start].parent
        while above is not None and above.mem_id not in kept:
            kept.add(above.mem_id)
            above = above.parent
    return kept if len(kept) < 0.7 * len(ids) else None


def _end(element: LexborNode, places: dict[int, int]) -> int:
    """The place of the first element after this one's descendants."""
    part: LexborNode | None = element
    while part is not None:
        following = part.next
        while following is not None and not following.is_element_node:
            following = following.next
        if following is not None:
            return places[following.mem_id]
        part = part.parent
    return len(places)


def _holder_of(label: str) -> str:
    """CSS for the elements whose own text has the label's longest word. Scripts are no place for a label."""
    word = max(re.findall(r"\w+", label), key=len, default="")
    return f':not(script, style):lexbor-contains("{word}" i)'
