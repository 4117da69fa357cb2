"""The evidence for and against a spot. Each signal is a strength, from 0 up; weights.py says what it is worth."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import islice
from statistics import median

from rapidfuzz import fuzz

from scraper_agent.evaluate.context import OPENING_LABEL
from scraper_agent.evaluate.form import marks_of, wording_overlap
from scraper_agent.evaluate.portrait import Portrait
from scraper_agent.evaluate.profile import fingerprint
from scraper_agent.evaluate.units import clash
from scraper_agent.extract.records import BLANKS, is_numeric
from scraper_agent.induce.brief import Brief, Wanted
from scraper_agent.induce.spots import Spot
from scraper_agent.induce.vocabulary import CONCEPTS, CREDIT, DISTINCT, QUALIFIERS, concepts_in
from scraper_agent.page.labels import labels_of
from scraper_agent.page.regions import HEADINGS
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.table import heading_key
from scraper_agent.page.words import plain, signature, words
from scraper_agent.plan import FieldRule

Signals = dict[str, float]


def value_signals(brief: Brief, wanted: Wanted, spot: Spot, new: Portrait) -> Signals:
    """What the values say, wherever they stand."""
    old = wanted.portrait
    if old is None:
        return {"typical": _expected(wanted, new), "unprecedented": 1.0}
    signals = {"expected": _expected(wanted, new)}
    texts = [plain(text) for text in new.samples]
    if wanted.field.kind in ("text", "link"):
        signals |= {
            "other length": min(4.0, old.form.length_gap(new.form)) * (0.4 if wanted.field.kind == "link" else 1.0),
            "other marks": min(4.0, old.form.mark_gap(new.form)),
            "other pattern": _pattern_gap(wanted, old, new),
            "same wording": wording_overlap(old.samples, new.samples)
            if len(old.samples) > 2 < len(new.samples)
            else 0.0,
            "credit left on": float(_is_credited(new) and not _is_credited(old)),
        }
    else:
        signals |= {"typed": 1.0, "buried": max(0.0, new.form.length - max(old.form.length + 0.4, 3.4))}
    if is_numeric(wanted.field):
        signals["other size"] = _magnitude_gap(wanted.values, [value for values in spot.values for value in values])
    if wanted.field.many:
        signals["long array"] = math.log(min(new.items, old.items, 8))
        signals["other count"] = min(3.0, abs(math.log((new.items + 1) / (old.items + 1)))) * min(1, old.items / 3)
    for trait in ("headline", "standfirst", "lead", "plain lead", "body"):
        signals[f"still {trait}"] = float(trait in old.traits and trait in new.traits)
        signals[f"no longer {trait}"] = float(trait in old.traits and trait not in new.traits)
        signals[f"now {trait}"] = float(trait in new.traits and trait not in old.traits)
    fresh = [text for text in texts if text not in wanted.remembered]
    # A hidden or struck copy of the old value is the very thing not to go back to.
    stale = {"hidden", "struck"}.intersection(new.traits).difference(old.traits)
    recalled = "remembered number" if is_numeric(wanted.field) else "remembered"
    signals[recalled] = 0.0 if stale else _remembered(wanted, spot, texts)
    signals["bystander"] = sum(len(text) > 3 and fingerprint(text) in brief.bystanders for text in fresh) / len(texts)
    return signals


def drawn_signals(brief: Brief, wanted: Wanted, spot: Spot, new: Portrait) -> Signals:
    """What the markup and the text around a drawn value say."""
    old, new = wanted.portrait, _with_own_label(spot.rule, new)
    labelled = words(f"{new.label} {new.cue} {_unit_words(wanted, new)}")
    own = frozenset(new.words) | (labelled if new.firm_label or is_numeric(wanted.field) else words(new.cue))
    label = words(new.label)
    signals = {
        "named": _naming(wanted, new.words),
        "labelled": _naming(wanted, labelled),
        "named nearby": _naming(wanted, new.near),
        "named section": _naming(wanted, words(new.section)),
        "misnamed": _misnaming(wanted, own),
        "qualified": float(bool(own & QUALIFIERS - wanted.known)),
        "aside": float("aside" in new.traits and not (old and "aside" in old.traits)),
        "teaser": float("teaser" in new.traits and not (old and "teaser" in old.traits)),
        "hidden": float("hidden" in new.traits and not (old and "hidden" in old.traits)),
        "struck": float(("struck" in new.traits) != ("struck" in old.traits if old else "former" in wanted.concepts)),
        "cut": _cutting(spot.rule),
        "is a label": float("label" in new.traits and not (old and "label" in old.traits)),
        "unwanted label": float(new.firm_label and label_mark(new.label) in brief.others),
        "unwanted name": float(any(m in brief.others and w not in wanted.known for w, m in name_marks(new).items())),
        "strange label": sum(not _akin(word, wanted.known) for word in label) / len(label)
        if old and new.firm_label and label
        else 0.0,
        "attribute": float(spot.rule.read in ("@title", "@alt", "@aria-label", "@value") or "@data-" in spot.rule.read),
        "compound": float("compound" in new.traits and not (old and "compound" in old.traits)),
    }
    # A link has no column of its own: it may hang on any cell, so that cell's label does not count against it.
    borrowed = wanted.field.kind == "link" and spot.rule.read == "@href"
    if borrowed:
        signals |= {"misnamed": 0.3 * signals["misnamed"], "strange label": 0.0}
    if old is None or old.address:
        return signals | {"far from headline": abs(new.place) if len(spot.found) == 1 else 0.0}
    same_label = _label_likeness(old, new)
    vouched = max(signals["named"], signals["labelled"], same_label, overlap(old.words, new.words))
    return signals | {
        "same words": overlap(old.words, new.words),
        "same surroundings": overlap({*old.near, *old.words}, {*new.near, *new.words}),
        "same tag": float(old.tag == new.tag and old.tag not in ("div", "span", "td")),
        "same label" if old.firm_label and new.firm_label else "same text before": same_label,
        "one of several": float(wanted.memory is not None and wanted.memory.had_rival and not vouched),
        "other label": float(old.firm_label and new.firm_label and not (same_label or signals["labelled"] or borrowed)),
        "same unit": float(bool(old.units) and old.units == new.units),
        "unit lost": float(bool(old.units) != bool(new.units)),
        "other unit": float(clash(old.units, new.units) is not None),
        "other role": float(
            sum((role in old.traits) != (role in new.traits) for role in ("heading", "link", "bullet"))
        ),
        "same section": float(bool(old.section) and overlap(words(old.section), words(new.section)) > 0.5),
        "moved": min(4.0, abs(old.place - new.place)) / max(1.0, abs(old.place)),
    }


def stated_signals(wanted: Wanted, spot: Spot, new: Portrait) -> Signals:
    """What the name of a meta tag or the keys of a JSON value say."""
    memory, own = wanted.memory, frozenset(new.words)
    keys = words(new.address.partition(":")[2].replace("/", " "))
    # In `author/name` it is the outer key that says what the value is.
    generic = own <= {"name", "value", "text"} and bool(keys - own)
    telling = keys - own if generic else own
    return {
        "witness": float(memory is not None and new.address in memory.witnesses),
        "dissenter": float(memory is not None and new.address in memory.dissenters),
        "keyed": _naming(wanted, telling),
        "keyed nearby": _naming(wanted, keys - telling),
        "miskeyed": max(_misnaming(wanted, telling), float(bool(keys & QUALIFIERS - wanted.known))),
        "ancillary": float("aside" in new.traits),
        "embedded": float(not new.address.startswith(("ld:", "meta:"))),
        "stated cut": float(spot.rule.cut is not None and not wanted.field.many),
    }


def array_signals(spot: Spot) -> Signals:
    """Whether the drawn items of an array on a page that is one record are all of it, and nothing else."""
    nodes = list(dict.fromkeys(spot.nodes))
    first, last = nodes[0], nodes[-1]
    above = [part for part in islice(first.ancestors(), 9) if part.contains(last)]
    kin = 0
    if above and len(nodes) == len(spot.nodes) and first.parent:
        reach = [
            part for part in above[: 3 if first.classes or first.tag == "li" else 1] if part.end - part.index < 1500
        ]
        make = (first.depth, signature(first), signature(first.parent))
        others = (n for part in reach[-1:] for n in part.walk() if n.depth == first.depth and n.tag == first.tag)
        kin = sum(
            make == (n.depth, signature(n), signature(n.parent or n)) and n.hidden == first.hidden for n in others
        )
    titles = sum(node.tag in HEADINGS or text.endswith(":") for node, text in spot.found[0])
    return {
        "part of a set": max(0.0, 1 - len(nodes) / kin) if kin else 0.0,
        "mixed items": float(len({node.tag for node in nodes}) > 1 or 0 < titles < len(nodes)),
        "scattered": float(
            len(nodes) > 1 and sum(node.end - node.index for node in nodes) < 0.15 * (last.end - first.index)
        ),
    }


def column_signals(snapshot: Snapshot, wanted: Wanted, spot: Spot, new: Portrait) -> Signals:
    """What only a whole column can show."""
    old = wanted.portrait
    coverage = sum(map(bool, spot.values)) / len(spot.values)
    usual = 1.0 if wanted.field.required and spot.rule.read != "exists" else old.coverage if old else 0.8
    retitled = spot.rule.heading and old is not None and len(set(old.samples)) > 1
    unread = [texts[0][1] for texts, values in zip(spot.found, spot.values, strict=True) if len(values) < len(texts)]
    varied = old.variety if old and len(old.samples) > 2 else 1.0 if wanted.field.kind in ("text", "link") else 0.5
    return {
        "gaps": max(0.0, usual - coverage) * (1.0 if wanted.field.required else 0.2),
        "other variety": abs(varied - new.variety) * (len(new.samples) > 2),
        "constant": float(len(new.samples) > 2 and len(set(new.samples)) == 1 and (varied > 0.4 or retitled)),
        "uneven": _unevenness(snapshot, spot),
        "unreadable": math.sqrt(sum(plain(text) not in BLANKS for text in unread) / len(spot.texts)),
        "from a heading": spot.rule.heading * (new.variety + (0.0 if wanted.rule and wanted.rule.heading else 0.3)),
        "fragile": spot.price / 10,
    }


def label_mark(label: str) -> int:
    return fingerprint(f"label {heading_key(label)}")


def name_marks(portrait: Portrait) -> dict[str, int]:
    """Fingerprints by which a value is known again: the words of its classes, its label and its cue."""
    names = {*portrait.words, *words(f"{portrait.cue} {portrait.label if portrait.firm_label else ''}")}
    return {name: fingerprint(name) for name in names}


def _pattern_gap(wanted: Wanted, old: Portrait, new: Portrait) -> float:
    """Punctuation is part of a code or an address, and says nothing about running text."""
    coded = wanted.field.kind == "link" or max(old.form.has("numeric"), new.form.has("numeric")) > 0.5
    return coded * (1 - old.form.pattern_overlap(new.form)) * max(old.form.patterns.values(), default=0.0)


def _unevenness(snapshot: Snapshot, spot: Spot) -> float:
    """How far a column's cells differ in label, class or kind of text, as happens when a position is counted."""
    labels = labels_of(snapshot)
    cells = [texts[0] for texts in spot.found if texts]
    inline = [found[1] if (found := OPENING_LABEL.match(text[:30])) and len(text) < 50 else "" for _, text in cells]
    looks = (
        [(labels.of[node] if node in labels.marked else "", *node.classes[:1]) for node, _ in cells],
        [
            (label, *sorted({"numeric", "address"} & {*marks_of(text)}))
            for label, (_, text) in zip(inline, cells, strict=True)
        ],
    )
    return sum(min(0.5, 2 - 2 * Counter(kinds).most_common(1)[0][1] / len(kinds)) for kinds in looks)


def _cutting(rule: FieldRule) -> float:
    """Taking a piece by its number is the more fragile the later the piece, and the commoner the separator."""
    if rule.cut is None:
        return 0.5 * (rule.read == "own")
    return 1 + 0.3 * max(0, rule.cut.piece) + 0.5 * (rule.cut.separator == " ")


def _naming(wanted: Wanted, found: Collection[str]) -> float:
    """1 for the field's own name, less for a part of it, a synonym or a word of its description."""
    present = frozenset(found)
    if wanted.field.kind == "link":
        present -= {"link"}  # true of every link
    whole = len(wanted.name & present) / len(wanted.name)
    likeness = max(0.4 + 0.6 * whole if whole else 0, 0.7 * bool(wanted.synonyms & present))
    if not likeness and any(_akin(word, wanted.synonyms) for word in present):
        likeness = 0.55
    return max(likeness, min(0.8, 0.45 * len(wanted.hints & present)))


def _akin(word: str, names: frozenset[str]) -> bool:
    """Whether a word is one of the names, an abbreviation or another form of one, or a compound that ends in one."""
    return word in names or any(
        (len(word) > 2 and name.startswith(word[:6])) or (len(name) > 4 and word.endswith(name)) for name in names
    )


def _with_own_label(rule: FieldRule, portrait: Portrait) -> Portrait:
    """Under the header "Docket / Case", each piece of a cell has its own half."""
    parts = re.split(r" ?[/&] ?| and ", portrait.label)
    if rule.cut is None or len(parts) < 2:
        return portrait
    first = rule.cut.piece == 0 or (rule.cut.piece < 0 and rule.cut.rest)
    return replace(portrait, label=parts[0] if first else parts[-1])


def _misnaming(wanted: Wanted, found: frozenset[str]) -> float:
    """Whether a value is called what another field is, or what this one plainly is not."""
    strange = found - wanted.known
    called = bool(strange & wanted.rivals) or any(strange & CONCEPTS[concept] for concept in DISTINCT)
    return called * (0.4 if found & wanted.synonyms else 1.0)


def _expected(wanted: Wanted, new: Portrait) -> float:
    """From -1 to 1: how far the values look like the kind of thing that the field's name says."""
    form, traits, concepts = new.form, new.traits, wanted.concepts
    odd = max(form.has("address"), form.has("numeric"), form.has("currency"))
    if wanted.field.kind == "link" or "image" in concepts:
        is_image = new.tag in ("img", "source") or "image" in concepts_in(frozenset(new.words))
        return 1.0 if is_image == ("image" in concepts) else -1.0
    if concepts & {"price", "pay"}:
        return form.has("currency") or 1.0 * any(unit.startswith("currency") for unit in new.units)
    if wanted.field.kind != "text":
        return 0.0
    if "title" in concepts and len(wanted.name) == 1:
        return (1.0 if "headline" in traits or "heading" in traits else 0.5 * ("link" in traits)) - odd
    if "first" in wanted.name and "body" in concepts:
        return 1.0 if "lead" in traits or "plain lead" in traits else -0.5
    if concepts & {"summary", "body"}:
        return min(1.0, form.length - 3.5) - odd if form.length > 2.5 else -1.0
    return form.has("capitalised") - odd - (form.length > 4) if concepts & {"author", "company"} else 0.0


def _remembered(wanted: Wanted, spot: Spot, texts: list[str]) -> float:
    if wanted.field.kind != "text":
        before = {str(one) for value in wanted.values for one in (value if isinstance(value, list) else [value])}
        now = {str(value) for values in spot.values for value in values}
        # A few values can recur by chance.
        return len(before & now) / max(1 if len(spot.found) == 1 else 4, min(len(before), len(now)), len(now) // 2)
    share = len(wanted.remembered.intersection(texts)) / max(len(set(texts)), 0.8 * len(wanted.remembered))
    if share < 1 and len(spot.found) == 1 and wanted.portrait and sum(map(len, texts)) > 40:
        alike = fuzz.ratio("".join(texts), plain("".join(wanted.portrait.samples)), score_cutoff=75)
        return max(share, (alike - 75) / 30)
    return share


def _magnitude_gap(before: Iterable[object], now: Iterable[object]) -> float:
    old, new = ([math.log10(abs(v) + 0.1) for v in values if isinstance(v, int | float)] for values in (before, now))
    if not old or not new:
        return 0.0
    outside = max(0.0, min(old) - median(new), median(new) - max(old))
    return min(2.0, 0.6 * outside + 0.4 * abs(median(old) - median(new)))


def _label_likeness(old: Portrait, new: Portrait) -> float:
    pairs = [(a, b) for a in (old.label, old.cue) for b in (new.label, new.cue) if plain(a) and plain(b)]
    return max((1.0 if plain(a) == plain(b) else 0.6 * overlap(words(a), words(b)) for a, b in pairs), default=0.0)


def _unit_words(wanted: Wanted, new: Portrait) -> str:
    """The words inside a typed value's own text, as in "12 reviews" or "Updated 3 May"."""
    return "" if wanted.field.kind in ("text", "link") else " ".join(re.findall(r"[^\W\d]+", new.samples[0]))


def _is_credited(portrait: Portrait) -> bool:
    return len(portrait.samples[0]) < 60 and all(CREDIT.match(sample) for sample in portrait.samples)


def overlap(one: Collection[str], other: Collection[str]) -> float:
    return len(set(one).intersection(other)) / math.sqrt(len(one) * len(other)) if one and other else 0.0
