"""Which time zone a clock is in, when its text names none."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from scraper_agent.extract.values.locales import locale_of
from scraper_agent.extract.values.text import Unreadable, split_language

TARGET_ZONE = "target"
"""In a notation, this stands for the target's `timezone`, whatever that is at the time of reading.

The other zones beside it count only while the target has none.
"""

Sighting = tuple[datetime, datetime]
"""A clock as the page shows it, and the instant that an example gives for it."""


def zones_named(names: Sequence[str], timezone: str | None) -> tuple[ZoneInfo, ...]:
    if timezone and TARGET_ZONE in names:
        return (ZoneInfo(timezone),)
    return tuple(ZoneInfo(name) for name in names if name != TARGET_ZONE)


def in_zone(raw: str, clock: datetime, zones: Sequence[ZoneInfo]) -> datetime:
    """The clock with the offset that all the zones give it, or in UTC if there are none."""
    if not zones:
        return clock.replace(tzinfo=UTC)
    if len({zone.utcoffset(clock) for zone in zones}) > 1:
        raise Unreadable(raw, "is in a time zone that the examples do not settle; set `timezone` in the target")
    if zones[0].utcoffset(clock) != zones[0].utcoffset(clock.replace(fold=1)):
        raise Unreadable(raw, f"is a time that {zones[0].key} skips or has twice, as its clocks change that night")
    return clock.replace(tzinfo=zones[0])


def is_at(clock: datetime, zone: str, instant: datetime) -> bool:
    """Whether a clock in this zone shows that instant, to the minute."""
    return abs(clock.replace(tzinfo=ZoneInfo(zone)) - instant) < timedelta(minutes=1)


def learn_zones(sightings: Sequence[Sighting], timezone: str | None, language: str | None) -> tuple[str, ...]:
    """The target's zone if the examples agree with it. Otherwise one zone for each set of rules that fits them."""
    if not sightings or (timezone and _fits(timezone, sightings)):
        return (TARGET_ZONE,)
    if _fits("UTC", sightings):
        return ("UTC",)
    fitting = [zone for zone in _territories() if _fits(zone, sightings)]
    if not fitting:
        # The records are in different zones. With one zone for each example, every clock is refused.
        each = (next((zone for zone in _territories() if _fits(zone, [one])), "UTC") for one in sightings)
        return tuple(dict.fromkeys(each))
    home = _home_territories(language)
    start = sightings[0][0].replace(year=min(sightings[0][0].year, 9000), day=1) - timedelta(days=366)
    days = [start + timedelta(days=number) for number in range(3 * 366)]
    by_rules: dict[tuple[timedelta | None, ...], str] = {}
    for zone in [zone for zone in fitting if _territories()[zone] in home] or fitting:
        by_rules.setdefault(tuple(map(ZoneInfo(zone).utcoffset, days)), zone)
    zones = tuple(sorted(by_rules.values()))
    return (TARGET_ZONE, *zones) if len(zones) > 1 and not timezone else zones


def _fits(zone: str, sightings: Sequence[Sighting]) -> bool:
    return all(is_at(clock, zone, instant) for clock, instant in sightings)


def _home_territories(language: str | None) -> set[str]:
    """The region that a language tag names, or else the countries in which its language is official."""
    from babel.languages import get_official_languages

    if region := split_language(language)[1]:
        return {region}
    locale, everywhere = locale_of(language), set(_territories().values())
    return {one for one in everywhere if locale and locale.language in get_official_languages(one, de_facto=True)}


@cache
def _territories() -> dict[str, str]:
    """The territory of each inhabited zone, with the best-known zones first."""
    from babel.core import get_global

    known, usual = available_timezones(), set(get_global("windows_zone_mapping").values())
    zones = sorted(get_global("zone_territories").items(), key=lambda pair: (pair[0] not in usual, pair[0]))
    return {zone: territory for zone, territory in zones if zone in known and territory not in ("AQ", "001")}
