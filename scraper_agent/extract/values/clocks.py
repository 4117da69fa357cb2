"""Times of day and their zones."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import UTC, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

from scraper_agent.extract.values.text import Unreadable, split_language
from scraper_agent.lazy_regex import lazy_regex

_CLOCK = lazy_regex(
    r"(?:(?P<half>午前|午後|上午|下午|오전|오후) ?)?(?<![\d:+])(?P<hour>\d\d?)"
    r"(?:(?:[:.h时時시]| h |시 )(?P<minute>\d\d)(?!\d)[分분]?(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    r"|(?= ?(?:[ap]\.?m\b|uhr)|h\b|[时時시]))"
    r"(?: ?(?P<meridiem>[ap])\.? ?m\b\.?| ?uhr|h\b)?"
    r"(?: ?\(?(?:(?:gmt|utc) ?)?(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?(?![\d:])"
    r"| ?\(?(?P<zone>[a-z]+)\b)?"
)
_OFFSETS = {
    **dict.fromkeys(("z", "utc", "gmt", "ut"), 0),
    **{"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "akst": -9, "hst": -10},
    **{"bst": 1, "cet": 1, "cest": 2, "mez": 1, "mesz": 2, "eet": 2, "eest": 3, "msk": 3, "sast": 2, "brt": -3},
    **{"jst": 9, "kst": 9, "hkt": 8, "sgt": 8, "awst": 8, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13},
}
_REGIONS = {"ET": "America/New_York", "CT": "America/Chicago", "MT": "America/Denver", "PT": "America/Los_Angeles"}


def without_clock(text: str) -> str:
    return _CLOCK.sub(" ", text)


def read_clock(raw: str, text: str, language: str | None, local: Mapping[str, timedelta]) -> time | None:
    """The time of day in `text`, with a zone if it names one. `text` is `raw` in lower case, without its date.

    `local` has the abbreviations of the page's own zone, which win over others that are spelled the same.
    """
    try:
        times = {_time(raw, found, language, local) for found in _CLOCK.finditer(text)}
    except ValueError:
        raise Unreadable(raw, "holds no valid time of day") from None
    if len(times) > 1:
        raise Unreadable(raw, "holds several times of day")
    return next(iter(times), None)


@lru_cache(maxsize=64)
def abbreviations(zone: ZoneInfo, year: int) -> dict[str, timedelta]:
    """The offsets of a zone's winter and summer time, by their names in lower case."""
    moments = (datetime(year, month, 15, tzinfo=zone) for month in (1, 7))
    return {str(moment.tzname()).lower(): moment.utcoffset() or timedelta() for moment in moments}


def _time(raw: str, found: re.Match[str], language: str | None, local: Mapping[str, timedelta]) -> time:
    hour = int(found["hour"])
    if (half := found["meridiem"] or found["half"]) and hour <= 12:
        hour = hour % 12 + (12 if half in ("p", "午後", "下午", "오후") else 0)
    micro = int((found["fraction"] or "0").ljust(6, "0")[:6])
    zone = timezone(local[found["zone"]]) if found["zone"] in local else _zone(raw, found, language)
    return time(hour, int(found["minute"] or 0), int(found["second"] or 0), micro, zone)


def _zone(raw: str, found: re.Match[str], language: str | None) -> tzinfo | None:
    if found["sign"]:
        if found["sign"] == "-" and not found["second"] and not re.search("gmt|utc|-0", found[0]):
            raise Unreadable(raw, "holds several times of day")
        offset = timedelta(hours=int(found["hours"]), minutes=int(found["minutes"] or 0))
        return timezone(-offset if found["sign"] == "-" else offset)
    name = found["zone"] or ""
    if not name or name.upper() not in raw:  # a zone is written in capitals; "et" and "est" are French
        return UTC if name in ("z", "utc", "gmt") else None
    if name == "cst" and split_language(language)[0] == "zh":
        return timezone(timedelta(hours=8))
    if name == "ist" and split_language(language)[1] == "IN":
        return timezone(timedelta(hours=5.5))
    if name in _OFFSETS:
        return timezone(timedelta(hours=_OFFSETS[name]))
    if name.upper() in _REGIONS:
        return ZoneInfo(_REGIONS[name.upper()])
    if re.fullmatch("[a-z]{1,2}[sd]t", name):
        raise Unreadable(raw, f"is in the time zone {name.upper()}, whose offset is not certain")
    return None
