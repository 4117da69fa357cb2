"""Ways of taking a value out of a longer text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from scraper_agent.extract.values.text import SUPERSCRIPT_MARK
from scraper_agent.page.vocabulary import CREDIT
from scraper_agent.plan import Cut

SEPARATORS = (" | ", " - ", " – ", " — ", " · ", " • ", " / ", ": ", "; ", ", ", " @ ")
LIST_SEPARATORS = (",", ";", " | ", " · ", " and ", " & ", " und ", " et ", " y ", " / ", "、", "，", "،")
MAX_PIECES = 4


def likely_cuts(texts: Sequence[str], many: bool) -> Iterator[Cut]:
    """The cuts that the texts themselves suggest: at a separator that most share, or after a fixed opening."""
    if max(map(len, texts)) > 250:
        return
    prefix, suffix = _affixes(texts)
    # The currency after a raised digit shows that the digit may be no footnote, so it is not cut off.
    has_raised = any(SUPERSCRIPT_MARK in text for text in texts)
    if prefix or (suffix and not has_raised):
        yield Cut(prefix=prefix, suffix=suffix)
    if many:
        shared = (mark for mark in LIST_SEPARATORS if any(mark in text for text in texts))
        yield from (Cut(separator=mark, prefix=prefix) for mark in shared)
        return
    for mark in (mark for mark in SEPARATORS if mark in texts[0] or mark in texts[-1]):
        counts = [text.count(mark) for text in texts]
        if sum(map(bool, counts)) >= 0.9 * len(texts):
            yield from (Cut(separator=mark, piece=piece) for piece in range(min(max(counts), MAX_PIECES)))
            yield from [Cut(separator=mark, prefix=prefix)] if prefix else ()
            yield Cut(separator=mark, piece=min(counts) or 1, rest=True)
            if max(counts) > 1:
                yield from (Cut(separator=mark, piece=-1), Cut(separator=mark, piece=-1, rest=True))
            if max(counts) > max(1, min(counts)):
                yield Cut(separator=mark, piece=-2)
    if all(text.endswith(")") and "(" in text[1:] for text in texts):
        yield from (Cut(separator="(", piece=-1, rest=True), Cut(separator="(", piece=-1, suffix=")"))
    if len(texts) > 2 and not has_raised and all(re.match(r"\S*\d\S* \D", text) for text in texts):
        yield from (Cut(separator=" "), Cut(separator=" ", piece=1, rest=True))


def cuts_giving(text: str, example: str) -> Iterator[Cut]:
    """Cuts that might take an example out of a text that holds it."""
    found = _spelling(example).search(text) if example.strip() else None
    if found is None or len(text) > 40 * len(example) + 200:
        return
    before, after = text[: found.start()], text[found.end() :]
    if (
        (not before and not after)
        or (before[-1:].isalnum() and before[-1].isascii())
        or (after[:1].isalnum() and after[0].isascii())
    ):
        return
    opening, closing = re.search(r"\w*\W*$", before), re.match(r"\W*\w*", after)
    assert opening is not None and closing is not None
    for mark in dict.fromkeys(filter(str.strip, (re.sub(r"\w", "", closing[0]), closing[0]))):
        yield Cut(separator=mark, piece=before.count(mark), prefix=before.rpartition(mark)[2].strip()[:40])
    for mark in dict.fromkeys(filter(str.strip, (re.sub(r"\w", "", opening[0]), opening[0]))):
        yield Cut(separator=mark, piece=before.count(mark), rest=True, suffix=after.lstrip())
    # Counting words holds only near an end of the text.
    if " " not in found[0] and (before.count(" ") < 3 or not after):
        yield Cut(separator=" ", piece=before.count(" ") if after else -1)
    if before.count(" ") < 3 and not after:
        yield Cut(separator=" ", piece=before.count(" "), rest=True)
    if after.count(" ") < 3 and not before:
        yield Cut(separator=" ", piece=-max(1, after.count(" ")), rest=True)
    if len(before + after) < 40:
        yield Cut(prefix=before.rstrip(), suffix=after.lstrip())


def item_cuts(text: str, items: Sequence[str], texts: Sequence[str]) -> Iterator[Cut]:
    """Cuts that might give an example's items, without the label before them. `texts` are those of all records."""
    spans, start = [], 0
    for item in items:
        if not item.strip() or (found := _spelling(item).search(text, start)) is None:
            return
        spans.append(found.span())
        start = found.end()
    prefix, suffix = text[: spans[0][0]].rstrip(), text[start:].lstrip()
    if len(prefix + suffix) > 40 or sum(one.startswith(prefix) and one.endswith(suffix) for one in texts) < 0.7 * len(
        texts
    ):
        return
    between = [text[before[1] : after[0]] for before, after in pairwise(spans)]
    # An example of one item shows no separator, so the other records have to.
    marks = between[:1] or [mark for mark in LIST_SEPARATORS if any(mark in one for one in texts)] or [","]
    for mark in (mark for mark in marks if mark):
        separator = (
            mark if any(map(str.isalpha, mark)) or mark.isspace() or mark[0] == " " == mark[-1] else mark.strip()
        )
        yield Cut(separator=separator, prefix=prefix, suffix=suffix)


@lru_cache(maxsize=64)
def _spelling(example: str) -> re.Pattern[str]:
    return re.compile(r"\s*".join(map(re.escape, example.split())), re.I)


def _shared_start(texts: Sequence[str]) -> str:
    first, last = min(texts), max(texts)
    return first[: next((place for place, letter in enumerate(first) if letter != last[place]), len(first))]


def _affixes(texts: Sequence[str]) -> tuple[str, str]:
    """Whole words with which every text opens or ends. One text alone can show only a byline's or a label's."""
    credit = CREDIT.match(texts[0])
    if credit and all(text.startswith(credit[0]) for text in texts):
        return credit[0].rstrip(), ""
    if len(set(texts)) < 5:
        return "", ""
    prefix = re.match(r"\D*[\s#:]", _shared_start(texts))
    suffix = re.match(r"\D*\s", _shared_start([text[::-1] for text in texts]))
    return prefix[0].rstrip() if prefix else "", suffix[0][::-1].lstrip() if suffix else ""
