"""Turning a verified page into the evidence that later pages are judged by."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice
from operator import attrgetter

from scraper_agent.extract.result import Extraction, value_nodes
from scraper_agent.extract.scopes import Scope
from scraper_agent.page.node import Node
from scraper_agent.page.regions import HEADINGS, headline_text, regions_of
from scraper_agent.page.snapshot import Snapshot, per_snapshot
from scraper_agent.page.subject import CART
from scraper_agent.page.words import node_words, plain, signature
from scraper_agent.verify.profile.list_context import (
    divider_kind,
    dividers,
    heading_above,
    heading_mark,
    is_drawn_list,
    stated_counts,
)
from scraper_agent.verify.profile.model import EvidenceProfile, WordingProfile, fingerprint
from scraper_agent.verify.profile.notices import links_around, notices
from scraper_agent.verify.profile.observed_values import ObservedFields, ObservedValue, SecondFigure, unlike
from scraper_agent.verify.profile.surroundings import Phrase, words_in

MOST_MARKS = 600
FEW = 3
"""Fewer values or records than this may agree by chance."""
CURRENCY = re.compile(r'"(?:priceCurrency|currency)"\s*:\s*"([A-Z]{3})"')


def evidence_of(
    snapshot: Snapshot, extraction: Extraction, scopes: Sequence[Scope], columns: ObservedFields
) -> EvidenceProfile:
    drawn = is_drawn_list(scopes)
    counts = stated_counts(snapshot, scopes) if drawn and len(scopes) >= FEW else None
    return EvidenceProfile.model_construct(
        fields={name: wording_of(values) for name, values in columns.items() if values},
        subject=subject_of(snapshot),
        goes_on=goes_on(snapshot, extraction) and _ends_with_more_than_a_pager(snapshot, extraction),
        headings=(heading_mark(heading_above(scopes[0].nodes[0])),) if drawn else (),
        dividers=tuple(sorted({divider_kind(node) for _, node in dividers(scopes)})) if drawn else (),
        counts=None if counts is None else tuple(mark for mark, (count, _) in counts.items() if count == len(scopes)),
        notices=_sorted(mark for one in notices(snapshot, scopes) for mark in one.marks) if drawn else None,
        links=_sorted(links_around(snapshot, scopes)) if drawn else None,
        currencies=stated_currencies(snapshot),
    )


def wording_of(column: Sequence[ObservedValue]) -> WordingProfile:
    values = unlike(column)
    phrases = {(one.words, one.is_bound): one for value in values for one in value.phrases}
    bound = {word for said, is_bound in phrases if is_bound for word in said}
    bound |= {"".join(one.words) for one in phrases.values() if one.side == "label" and 1 < len(one.words) < 4}
    near = {word for one in phrases.values() if one.near for word in one.words}
    echoes = (name for name in column[0].echoes if all(value.echoes.get(name) for value in column))
    return WordingProfile.model_construct(
        values=len(column),
        words=_sorted(mark for word in bound for mark in word_marks(word)),
        notes=_sorted(phrase_mark(one) for (_, is_bound), one in phrases.items() if not is_bound),
        constant=_sorted(set.intersection(*map(lasting_marks, values))),
        signs=tuple(sorted(word for word in near if len(word) < 4 and values[0].is_figure))[:20],
        second_figures=_sorted(figure_mark(other) for value in values for other in value.second_figures),
        references=tuple(sorted({(one.mark, one.figure) for value in values for one in value.references}))[:40],
        sections=_sorted(section_mark(value, value.node) for value in values[:1] if value.scope.layout == "page"),
        echoes=tuple(sorted(echoes)) if len({str(v.value) for v in column}) >= FEW else (),
        markup=_sorted(mark for value in values for mark in markup_marks(value.node)),
        parts=_sorted(part_mark(value, part) for value in values for part in value.parts),
        second_match=any(value.twins for value in values) and any(value.second_match for value in column),
        clipped=any(value.clipped_starts for value in values),
        zero=column[0].is_figure and any(value.value == 0 for value in column),
        controls=_sorted(filter(None, map(control_mark, values[:1]))),
    )


def merged_evidence(new: EvidenceProfile, old: EvidenceProfile | None, *, same_template: bool) -> EvidenceProfile:
    """Wording, once verified, stays known. What every page had is counted afresh after a repair."""
    if old is None:
        return new
    fields = old.fields | {
        name: _merged_wording(one, old.fields[name], same_template) if name in old.fields else one
        for name, one in new.fields.items()
    }
    kept = {
        "goes_on": new.goes_on and old.goes_on,
        "counts": old.counts if new.counts is None else new.counts,
    }
    update = {
        "fields": fields,
        "headings": _union(new.headings, old.headings),
        "dividers": _union(new.dividers, old.dividers),
        "notices": old.notices if new.notices is None else _union(new.notices, old.notices or ()),
        "links": old.links if new.links is None else _union(new.links, old.links or ()),
        "approved_subjects": _union(new.approved_subjects, old.approved_subjects),
        "currencies": _union(new.currencies, old.currencies),
        "differing": _union(new.differing, old.differing),
    }
    return new.model_copy(update=update | (kept if same_template else {}))


@lru_cache(maxsize=4096)
def word_marks(word: str) -> frozenset[int]:
    """Fingerprints of a word and its stems. Two forms of a word, such as its singular and plural, share one."""
    word = word.casefold()
    stems = [word[:-cut] for cut in (1, 2) if word.isalpha() and len(word) - cut >= 2 + cut]
    stems += [f"{word[:-3]}ed"] if len(word) > 5 and word.endswith("ing") else []
    return frozenset(map(fingerprint, (word, *stems)))


def phrase_mark(phrase: Phrase) -> int:
    return fingerprint(" ".join(phrase.words).casefold())


def lasting_marks(value: ObservedValue) -> set[int]:
    """The words around a value that a site is likely to repeat for every value."""
    lasting = (one for one in value.phrases if (one.near or one.side == "before") and not one.is_marked_as_note)
    return {start_mark(word) for one in lasting for word in one.words}


def figure_mark(figure: SecondFigure) -> int:
    return fingerprint(f"{signature(figure.holder)} {words_in(figure.holder.own_text)[:2]}")


def markup_marks(node: Node) -> set[int]:
    """Two elements share one of these if they have the same tag and a class in common, or the same tag and no class."""
    return {fingerprint(f"{node.tag}.{name}") for name in signature(node).split(".")[1:] or [""]}


def part_mark(value: ObservedValue, part: Node) -> int:
    return fingerprint(f"{signature(part)} {value.text.startswith(part.text)}")


def control_mark(value: ObservedValue) -> int | None:
    """For a yes or no that only metadata states: that answer, with what the first button after the headline says."""
    if value.field.kind != "boolean" or not value.is_stated or value.scope.layout != "page":
        return None
    regions = regions_of(value.snapshot)
    after = value.snapshot.page.nodes[regions.headline.end :][:400] if regions.headline else []
    button = next(filter(_is_button, after), None)
    said = button and (words_in(button.text or button.attrs["value"]), "disabled" in button.attrs)
    return fingerprint(f"{value.value} {said}")


def section_mark(value: ObservedValue, node: Node) -> int:
    """The heading of the small box that an element is in. All that have none, or the page's own, share one mark."""
    headline = regions_of(value.snapshot).headline
    boxes = (box for box in islice(node.ancestors(), 3) if not (headline and box.contains(headline)))
    above = (child for box in boxes for child in box.children[:3] if child.end <= node.index and not child.hidden)
    return heading_mark(next((child for child in above if child.tag in HEADINGS), None))


@per_snapshot
def stated_currencies(snapshot: Snapshot) -> tuple[str, ...]:
    """The codes in the page's JSON-LD and meta tags. Other JSON is not searched, as it is slow to parse."""
    codes: set[str] = set()
    for node in (*snapshot.page.tagged("script"), *snapshot.page.tagged("meta")):
        if node.tag == "script" and node.attrs.get("type") == "application/ld+json":
            codes.update(code for part in node.content if isinstance(part, str) for code in CURRENCY.findall(part))
        elif node.tag == "meta" and "currency" in node_words(node):
            codes.update(re.findall(r"^[A-Z]{3}$", node.attrs.get("content", "")))
    return tuple(sorted(codes))


def subject_of(snapshot: Snapshot) -> int:
    """A fingerprint of the page's headline, or else of its title."""
    return fingerprint(plain(headline_text(snapshot)))


def goes_on(snapshot: Snapshot, extraction: Extraction) -> bool:
    """Whether the document has anything after its data. Further records, whole or not, do not count."""
    nodes, last = snapshot.page.nodes, extraction.rows[-1].nodes[-1]
    if last.tag == "item" or last.xml:
        return True
    if last.parent is not None:
        make = attrgetter("tag") if last.tag in ("tr", "li") else signature  # rows often alternate their classes
        final_like = next((other for other in reversed(last.parent.children) if make(other) == make(last)), last)
        return final_like.end < len(nodes) or _has_moved_footer(nodes, last)
    return all(node.end < len(nodes) for node in value_nodes(snapshot, extraction))


def _ends_with_more_than_a_pager(snapshot: Snapshot, extraction: Extraction) -> bool:
    """The last page of a list may have no pager, and is whole all the same."""
    last = extraction.rows[-1].nodes[-1]
    later = reversed(snapshot.page.nodes[last.end :]) if last.tag != "item" else iter(())
    return last.parent is None or any(
        node.tag in ("footer", "script") or (node.own_text and not node.closest("a", "button", "nav")) for node in later
    )


def _has_moved_footer(nodes: Sequence[Node], last: Node) -> bool:
    """A browser moves what follows a table that is never closed to before it."""
    return last.closest("table") is not None and any(
        node.tag == "footer" and not node.closest("article", "section", "li") for node in nodes
    )


def _is_button(node: Node) -> bool:
    if node.hidden or node.tag not in ("button", "input", "a"):
        return False
    if node.tag == "input":
        return node.attrs.get("type") == "submit" and bool(node.attrs.get("value"))
    is_styled = node.attrs.get("role") == "button" or bool(node_words(node) & {"btn", "button"})
    return bool(node.text) and (node.tag == "button" or is_styled or bool(CART.search(node.attrs.get("href", ""))))


def _merged_wording(new: WordingProfile, old: WordingProfile, same_template: bool) -> WordingProfile:
    growing = ("words", "notes", "signs", "second_figures", "references", "sections", "markup", "parts", "controls")
    update: dict[str, object] = {name: _union(getattr(new, name), getattr(old, name)) for name in growing}
    update |= {name: getattr(new, name) or getattr(old, name) for name in ("second_match", "clipped", "zero")}
    if same_template:
        update |= {"constant": _sorted(set(new.constant) & set(old.constant)), "values": max(new.values, old.values)}
    return new.model_copy(update=update)


@lru_cache(maxsize=4096)
def start_mark(word: str) -> int:
    return fingerprint(word.casefold()[:4])


def _sorted(marks: Iterable[int]) -> tuple[int, ...]:
    return tuple(sorted(set(marks)))[:MOST_MARKS]


def _union(new: Sequence[object], old: Sequence[object]) -> tuple[object, ...]:
    return tuple(dict.fromkeys([*new, *old]))[:MOST_MARKS]
