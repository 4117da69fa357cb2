"""Page text as Markdown that shows the same characters, and the lines that links, code and emphasis make of it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import groupby
from typing import Literal, NamedTuple

from scraper_agent.lazy_regex import lazy_regex
from scraper_agent.page.node import INVISIBLE_MARKS

LINE_BREAK = "\0"
"""Stands for `<br>` until the lines are put together. A parsed page never has this character."""
_ENTITY_START = r"&(?=#?\w{1,32};)"
_MARKUP = lazy_regex(rf"[\\`*\[\]<~]|(?<![^\W_])_|_(?![^\W_])|{_ENTITY_START}|&$")
_BLOCK_START = lazy_regex(r"^(?:\d{1,9}(?=[.)](?: |$))|(?=[#>|]|[-+](?: |$)|[-=:][-=:| ]*$))")


class InlineRun(NamedTuple):
    """A part of a line. `text` is raw for the kinds `text` and `code`, and already Markdown for the others."""

    kind: Literal["text", "code", "link", "*", "**"]
    text: str


def escaped_text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def link_to(address: str, label: str) -> str:
    address = re.sub(_ENTITY_START, r"\\&", address.replace("(", "%28").replace(")", "%29"))
    return f"[{label}]({address})"


def fence_for(code: str, shortest: int) -> str:
    """More backticks than the code has in a row."""
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", code))])


def joined(runs: Iterable[InlineRun]) -> str:
    """The runs as Markdown with single spaces. Emphasis is left out where its marks would be read as text."""
    merged = [
        InlineRun(kind, INVISIBLE_MARKS.sub("", "".join(run.text for run in same)))
        for kind, same in groupby((run for run in runs if run.text), lambda run: run.kind)
    ]
    parts = [" "]
    for (kind, text), following in zip(merged, [*merged[1:], InlineRun("text", " ")], strict=False):
        if kind == "text":
            text = escaped_text(text)
        elif kind == "code":
            fence, space = fence_for(text, 1), " " * ("`" in text)
            text = f"{fence}{space}{text}{space}{fence}"
        elif kind != "link" and _can_emphasise(parts[-1][-1:], text, following):
            text = f"{kind}{text}{kind}"
        if parts[-1].endswith("!") and text.startswith("["):  # together they would start an image
            parts[-1] = parts[-1][:-1] + r"\!"
        parts.append(f" {text}" if parts[-1].endswith("`") and text.startswith("`") else text)
    return re.sub(r"\s+", " ", "".join(parts[1:]))


def paragraphs(line: str) -> list[str]:
    """Joined runs as paragraphs, in which no line reads as the start of a block. Two line breaks part them."""
    groups = groupby((one.strip() for one in line.split(LINE_BREAK)), bool)
    return ["  \n".join(_BLOCK_START.sub(r"\g<0>\\", one) for one in lines) for filled, lines in groups if filled]


def plain_paragraphs(text: str) -> str:
    """A text that has no elements, such as an attribute's, as Markdown."""
    return "\n\n".join(paragraphs(joined([InlineRun("text", text.replace(LINE_BREAK, ""))])))


def _can_emphasise(before: str, text: str, following: InlineRun) -> bool:
    """Marks between a letter and punctuation are text to Markdown, and so are those that touch other marks."""
    if LINE_BREAK in text or before == "*" or not text.strip():
        return False
    after = following.text[:1] if following.kind == "text" else "a"
    return (text[0].isalnum() or _is_edge(before)) and (text[-1].isalnum() or _is_edge(after))


def _is_edge(character: str) -> bool:
    return character.isspace() or (character != "" and character in f"{LINE_BREAK}.,;:!?()\"'")
