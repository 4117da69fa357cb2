"""Any text is read as a value that JSON and its schema accept, or is refused."""

import json
from contextlib import suppress
from datetime import UTC, date, datetime
from urllib.parse import urlsplit

from hypothesis import strategies as st

from scraper_agent.extract.values import (
    SUPERSCRIPT_MARK,
    Unreadable,
    image_address,
    learn_notation,
    read_value,
    same_value,
)
from scraper_agent.plan import Notation
from tests.fuzz.inputs import spliced

WHERE = {"base_url": "http://127.0.0.1/a/b?c=1", "now": datetime(2026, 3, 4, 12, tzinfo=UTC)}
LANGUAGES = st.sampled_from([None, "en", "en-US", "de", "fr-CH", "ja", "zh", "ar", "ru"]) | spliced("en", "-", most=3)
NUMBERS = spliced(*"0159.,' ()-$€%kM万", "000", "12", "e+", "e-", "USD", " Mio", SUPERSCRIPT_MARK)
DATES = spliced(
    *"-/.: TZ年月日", "2024", "1500", "03", "31", "0", "999", "May", "févr.", "令和", "元", " ago",
    " years", "in ", "vor ", " Tagen", "yesterday", "2024-05-03", "T23:59:60", " 10:15", "+99:99", "-07", " pm", " ET",
    " IST", "1714731300",
)  # fmt: skip
LINKS = spliced("http://", "https:", "//", "mailto:", "../", "a", "ü", "xn--", "[::1]", "@", ":80", ":99999", "\ud83d")


def read(raw, kind, language):
    notation = learn_notation([raw], kind, language, [(raw, raw)])
    same_value(raw, raw, kind, language=language, **WHERE)
    value = read_value(raw, kind, notation, **WHERE)
    json.dumps(value, allow_nan=False)
    return value


def test_numbers(for_all):
    @for_all(NUMBERS, st.sampled_from(["number", "integer"]), LANGUAGES)
    def _(raw, kind, language):
        with suppress(Unreadable):
            value = read(raw, kind, language)
            assert type(value) is int or kind == "number"
            assert same_value(raw, value, kind, language=language, **WHERE)


def test_a_number_is_read_back_from_each_way_of_writing_it(for_all):
    @for_all(st.integers(-(10**14), 10**14), st.sampled_from([",.", ".,", " ,", "'."]), st.sampled_from(["{}", "{} €"]))
    def _(cents, marks, frame):
        written = f"{cents // 100 if cents >= 0 else -(-cents // 100):,}".lstrip("-").replace(",", marks[0])
        raw = frame.format(f"{'-' * (cents < 0)}{written}{marks[1]}{abs(cents) % 100:02}")
        assert read_value(raw, "number", Notation(), **WHERE) == cents / 100


def test_dates(for_all):
    @for_all(DATES, LANGUAGES)
    def _(raw, language):
        with suppress(Unreadable):
            assert date.fromisoformat(read(raw, "date", language))
        with suppress(Unreadable):
            assert datetime.fromisoformat(read(raw, "datetime", language)).tzinfo


def test_links(for_all):
    @for_all(LINKS)
    def _(raw):
        with suppress(Unreadable):
            link = read(raw, "link", None)
            assert link.isascii() and link.isprintable() and not set(link) & set(' "')
            if link.startswith(("http:", "https:")):  # the URL Standard keeps a backslash in a query or a fragment
                assert not set(link) & set("<>") and "\\" not in urlsplit(link).netloc + urlsplit(link).path
            assert link.partition(":")[0] not in ("javascript", "data")
            assert not link.startswith(("http:", "https:")) or urlsplit(link).hostname


def test_images(for_all):
    texts = spliced("a.png", " 2x", " 1.2.3w", ", ", "background:", "url(", "data:", "placeholder")

    @for_all(st.dictionaries(st.sampled_from(["src", "srcset", "data-src", "style"]), texts))
    def _(attrs):
        address = image_address(attrs)
        assert address is None or (address and any(address in written for written in attrs.values()))
