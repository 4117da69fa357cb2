"""An excerpt of a large page: only the elements that a plan and its checks look at, with what stands around them.

Building our tree takes ten times as long as parsing. Selectors still run on the parser's whole tree, so they mean the
same in an excerpt.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

REACH = 80
"""How many elements before and after the data are kept. No check of a value or a list looks further."""
ALWAYS_KEPT = "title, meta, base, script, style, link, h1, h2, h3"
"""What says which page it is, and how a browser would treat it."""

JsonKeys = frozenset[tuple[str | None, str]]
"""Members of JSON objects: the key of the object, or None for any, and the member's own."""


@dataclass(frozen=True)
class Focus:
    """What an excerpt must hold."""

    lists: tuple[str, ...]
    """CSS for records. All that lies between two matches is kept too."""
    values: tuple[str, ...]
    """CSS for a single record's values. Only the first match, which is nearly always the one read, has surroundings."""
    labels: tuple[str, ...]
    """The labels of the values that have one."""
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

    def spans(selector: str) -> list[tuple[int, int]]:
        return [(places[element.mem_id], _end(element, places)) for element in top.css(selector)]

    records, values = list(filter(None, map(spans, focus.lists))), list(map(spans, focus.values))
    data = [(min(found)[0], max(end for _, end in found)) for found in records] + [
        min(found) for found in values if found
    ]
    data += [span for label in focus.labels for span in spans(_holder_of(label)) if elements[span[0]].tag != "script"]
    others = spans(", ".join((ALWAYS_KEPT, *focus.other_selectors))) + [span for found in values for span in found]
    around = [(max(0, start - REACH), end + REACH) for start, end in data]
    kept: set[int] = set()
    for start, end in (*around, *others, (len(ids) - 1, len(ids))):  # the last shows that the page goes on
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
    """CSS for the elements whose own text has the label's longest word."""
    return f':lexbor-contains("{longest_word(label)}" i)'


def longest_word(label: str) -> str:
    return max(re.findall(r"\w+", label), key=len, default="")
