"""Texts that have gained a part which is not theirs, such as a badge, or have lost their end."""

from __future__ import annotations

from collections.abc import Collection
from itertools import islice

from scraper_agent.extract.fields import STRESS
from scraper_agent.page.node import Node, squeeze
from scraper_agent.page.words import is_marked_as_note, node_words, plain, words
from scraper_agent.verify.profile.evidence import part_mark
from scraper_agent.verify.profile.model import WordingProfile
from scraper_agent.verify.profile.observed_values import ObservedValue

LONGEST_BADGE = 30
STRESS_NAMES = words("highlight match hit keyword bold")


def new_part(
    value: ObservedValue, known: WordingProfile, earlier: Collection[str], *, same_markup: bool
) -> Node | None:
    """`earlier` are the field's last values, as plain text. After a redesign, only a badge or a remark is new."""
    if not value.parts or plain(value.text) in earlier or value.is_figure:
        return None
    new = [
        part for part in value.parts if part_mark(value, part) not in known.parts and len(part.text) <= LONGEST_BADGE
    ]
    badges = [part for part in new if is_badge(value, part, earlier)]
    remarks = [part for part in new if part.classes and part.text[0] in "([（" and not known.parts]
    unknown = [part for part in new if not _is_stress(part)] if same_markup else remarks
    return min(badges or unknown, key=lambda part: len(part.text), default=None)


def is_badge(value: ObservedValue, part: Node, earlier: Collection[str]) -> bool:
    """Whether its markup says so, or the rest of the text is a value that verified runs had."""
    return is_marked_as_note(part) or plain(value.text.replace(part.text, "", 1)) in earlier


def whole_text(value: ObservedValue) -> tuple[Node, str] | None:
    """For a text that is clipped with an ellipsis: the element and the attribute that hold all of it."""
    if not (starts := value.clipped_starts):
        return None
    around = filter(value.scope.contains, islice(value.node.ancestors(), 2))
    rest = [node for part in value.scope.nodes if value.scope.layout != "page" for node in islice(part.walk(), 60)]
    for node in (*islice(value.node.walk(), 4), *around, *rest):
        for name, text in node.attrs.items():
            whole = squeeze(text).rstrip(".… ")
            if any(whole.startswith(start) and whole != start for start in starts):
                return node, name
    return None


def _is_stress(part: Node) -> bool:
    return (part.tag in STRESS and not part.classes) or bool(node_words(part) & STRESS_NAMES)
