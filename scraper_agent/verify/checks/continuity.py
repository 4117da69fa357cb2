"""Whether each field still looks as it did in verified runs."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from scraper_agent.extract.result import Extraction
from scraper_agent.extract.values import learn_notation
from scraper_agent.page.table import heading_key
from scraper_agent.plan import Notation
from scraper_agent.target.model import Target
from scraper_agent.target.shape import Field, Record, Shape
from scraper_agent.verify.profile.appearance import ENOUGH, Appearance
from scraper_agent.verify.profile.model import Profile
from scraper_agent.verify.profile.units import clash
from scraper_agent.verify.verdict import Finding


def check_field(field: Field, old: Appearance, new: Appearance, same_template: bool) -> Iterator[Finding]:
    """Whether a field's values, taken together, are of another kind than before."""
    evidence = (f"before: {_quote(old)}", f"now: {_quote(new)}")
    if unit := _unit_change(old, new):
        yield Finding("discontinuity", f"{field.name} {unit}", field.name, evidence)
    looks = (
        _name_change(old, new),
        _form_change(field, old, new) if same_template else None,
        _variety_change(old, new),
    )
    for change in filter(None, looks):
        yield Finding("discontinuity", f"{field.name} {change}", field.name, evidence, by_looks=True)
    if same_template and "aside" in new.traits and "aside" not in old.traits and not new.address:
        yield Finding("discontinuity", f"{field.name} now lies in a side bar or the like", field.name, evidence, False)


def check_notation(field: Field, stored: Notation, new: Appearance, language: str | None) -> Iterator[Finding]:
    """For a page in another language than before, where `1.040` and `03/04` may now mean something else."""
    now = learn_notation(new.samples, field.kind, language)
    if any(a and b and a != b for a, b in ((stored.decimal, now.decimal), (stored.date_order, now.date_order))):
        observation = f"The page's language is now {language}, in which {field.name} is written differently"
        yield Finding("unreadable_value", observation, field.name, (f"now: {_quote(new)}",))


def check_history(shape: Shape, records: list[Record], profile: Profile) -> Iterator[Finding]:
    """Compares the records that were also in the last verified run."""
    pairs = paired(shape, profile.records, records)
    for one, other in permutations(shape.fields, 2):
        differing = [(old, new) for old, new in pairs if one.of(old) != other.of(old) and other.of(old) is not None]
        crossed = [(old, new) for old, new in differing if one.of(new) == other.of(old)]
        both = any(other.of(new) == one.of(old) for old, new in crossed)
        if len(crossed) > 0.6 * len(differing) and (both or len(crossed) >= ENOUGH):
            old, new = crossed[0]
            evidence = (f"before: {old}"[:300], f"now: {new}"[:300])
            yield Finding("discontinuity", f"{one.name} now holds what {other.name} held", one.name, evidence)


def paired(shape: Shape, before: list[Record], now: list[Record]) -> list[tuple[Record, Record]]:
    """Old and new records that are the same thing, going by the field that identifies most of them."""
    best: list[tuple[Record, Record]] = []
    naming = [field for field in shape.fields if field.kind in ("text", "link") and not field.many]
    for field in naming:
        known = {field.of(record): record for record in before if field.of(record)}
        if len(known) >= 0.9 * len(before):
            pairs = [(known[field.of(record)], record) for record in now if field.of(record) in known]
            if 2 * len(pairs) < len(before) and field.kind == "text":  # a few may share a town or a maker by chance
                pairs = [pair for pair in pairs if 2 * _shared(naming, *pair) >= len(naming)]
            best = max(best, pairs, key=len)
    return best


def is_same_item(shape: Shape, old: Record, new: Record) -> bool:
    """For a pair of records. Two jobs may share a title, but then not their employer and their town."""
    texts = [field for field in shape.fields if field.kind == "text" and not field.many and field.of(old)]
    return 2 * _shared(texts, old, new) >= len(texts)


def _shared(fields: list[Field], one: Record, other: Record) -> int:
    return sum(field.of(one) == field.of(other) for field in fields)


def _unit_change(old: Appearance, new: Appearance) -> str | None:
    change = clash(old.units, new.units)
    return f"changed its unit: {change}" if change else None


def _name_change(old: Appearance, new: Appearance) -> str | None:
    was_name = old.form.has("capitalised") == 1 and not (old.form.has("digits") or old.form.has("one word"))
    counts = all(text[:1].isdigit() and text.islower() and " " in text for text in new.samples)
    return "was a name, and now counts something" if was_name and counts else None


def _variety_change(old: Appearance, new: Appearance) -> str | None:
    was_varied = min(len(old.samples), len(new.samples)) >= ENOUGH and old.variety > 0.9
    return "differed in each record and is now the same in all" if was_varied and len(set(new.samples)) == 1 else None


def _form_change(field: Field, old: Appearance, new: Appearance) -> str | None:
    if field.kind != "text":
        return None
    before, now = old.form, new.form
    if not any(map(str.isalnum, "".join(new.samples))) and any(map(str.isalnum, "".join(old.samples))):
        return "now holds only symbols"
    several = min(len(old.samples), len(new.samples)) >= ENOUGH
    is_labelled = old.firm_label and new.firm_label and heading_key(old.label) == heading_key(new.label)
    for mark in ("numeric", "address", "currency"):
        flipped = abs(before.has(mark) - now.has(mark)) > 0.85
        if mark == "numeric" and not several:
            # "Troy, MI 48083" and "Audi S5" are names too, so one value must be mostly digits and the other hardly.
            # Under its own label, a place may even be given as a postcode alone.
            fewer, more = sorted(map(_digit_share, (old, new)))
            flipped = flipped and fewer < 0.1 and more > 0.45 and not is_labelled
        if flipped and (several or (before.pattern_overlap(now) == 0 and before.length_gap(now) > 0.7)):
            return f"{'now looks' if now.has(mark) > before.has(mark) else 'no longer looks'} like {LOOKS[mark]}"
    return None


def _digit_share(appearance: Appearance) -> float:
    text = "".join(appearance.samples)
    return sum(map(str.isdigit, text)) / max(1, len(text))


LOOKS = {"numeric": "a number or a code", "address": "an address", "currency": "an amount of money"}


def _quote(appearance: Appearance) -> str:
    return ", ".join(repr(sample[:60]) for sample in appearance.samples[:3])


def check_optional_fields(target: Target, extraction: Extraction, profile: Profile) -> Iterator[Finding]:
    """Warns of each optional field that many records had, and few have now."""
    rows = extraction.rows
    for field in target.shape.fields:
        field_profile = profile.fields.get(field.name)
        had = field_profile.appearance.coverage if field_profile and rows else 0.0
        has = sum(field.name in row.sources for row in rows)
        if had * len(rows) >= min(2, len(rows), 0.9 * len(rows)) > 0 and has < 0.5 * had * len(rows):
            observation = f"{field.name} is in {has} of {len(rows)} records; before, {had:.0%} had it"
            yield Finding("odd_values", observation, field.name, fatal=False)
