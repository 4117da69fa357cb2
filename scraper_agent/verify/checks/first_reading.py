"""The values of a first run. Little is known yet, so only a clear difference from the examples is a doubt."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from scraper_agent.extract.records import is_numeric
from scraper_agent.target.model import Target
from scraper_agent.target.shape import Record
from scraper_agent.verify.checks.new_words import qualifies, unexplained_words
from scraper_agent.verify.checks.text_parts import whole_text
from scraper_agent.verify.checks.wording import WordingCheck, quoted
from scraper_agent.verify.profile.evidence import lasting_marks, wording_of
from scraper_agent.verify.profile.model import Borrowed, Profile
from scraper_agent.verify.profile.observed_values import ObservedFields, ObservedValue
from scraper_agent.verify.profile.surroundings import SIGN
from scraper_agent.verify.verdict import Doubt


def check_first_reading(
    target: Target, columns: ObservedFields, examples: Sequence[Record], first_page: Profile | None
) -> Iterator[Doubt]:
    """Doubts amounts in another currency or unit than those of the examples, or of the run's first page."""
    for name, values in columns.items():
        shown = [one for one in values if any(example.items() <= one.row.record.items() for example in examples)]
        known = first_page.evidence.fields.get(name) if first_page and first_page.evidence else None
        known = known or (wording_of(shown) if shown else None)
        if known is None or not values:
            continue
        if target.selectors is None and not known.clipped and any(map(whole_text, values)):
            yield Doubt("clipped_text", f"{name}: the page has longer texts than some of the values", name)
        check = WordingCheck(known, values, (), same_markup=True)
        if values[0].rule.sibling and (label := next(_new_labels(check), None)):
            yield Doubt("displaced", f"{name}: some values have the label {label!r}, and no example has", name)
        if is_numeric(values[0].field) and any(map(SIGN.fullmatch, known.signs)):
            odd = [what for value in values if (what := _other_currency_or_unit(check, value))]
            if odd:
                message = f"{name}: {odd[0]!r} stands beside {len(odd)} of {len(values)} values, but beside no example"
                yield Doubt("new_wording", message, name)


def check_borrowed(columns: ObservedFields, borrowed: Borrowed | None) -> Iterator[Doubt]:
    """Doubts a changed figure that has a known condition or currency in place of the first address's wording."""
    for name, values in columns.items():
        if borrowed is None or (known := borrowed.evidence.fields.get(name)) is None:
            continue
        check = WordingCheck(known, values, (), same_markup=True)
        odd = (
            (value, phrase)
            for value in values
            if value.is_figure and not set(known.constant) <= lasting_marks(value)
            if not any(value.row.record.items() <= record.items() for record in borrowed.records)
            for phrase in check.new_phrases(value)
            if check.new_currency(value, phrase) or (phrase.near and qualifies(phrase, value.snapshot.language))
        )
        for value, phrase in islice(odd, 1):
            yield Doubt("new_wording", f"{name}: {quoted(phrase)!r} is new beside {value.text[:60]!r}", name)


def _new_labels(check: WordingCheck) -> Iterator[str]:
    """In a record that lacks an element, a rule that counts elements finds the next one, with its own label."""
    for value in check.values:
        for phrase in (one for one in check.new_phrases(value) if one.side == "label"):
            if unexplained_words(value, phrase, frozenset(check.known.words), synonyms=True):
                yield phrase.text


def _other_currency_or_unit(check: WordingCheck, value: ObservedValue) -> str | None:
    for phrase in check.new_phrases(value):
        if phrase.side == "inside" and unexplained_words(value, phrase, frozenset(check.known.words), synonyms=True):
            if spelling := check.new_currency(value, phrase):
                return spelling
            if qualifies(phrase, value.snapshot.language) or "/" in phrase.text:
                return quoted(phrase)
    return None
