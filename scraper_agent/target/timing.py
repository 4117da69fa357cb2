"""When a target runs (`schedule`), and where its alerts go (`notify`)."""

from __future__ import annotations

import re
from datetime import UTC, datetime
from typing import Annotated, Any
from zoneinfo import available_timezones

from pydantic import AfterValidator, Field, model_validator

from scraper_agent.target.cron import ticks, with_random_values_drawn
from scraper_agent.target.entry import suggestion
from scraper_agent.target.sections import Section

LONGEST_INTERVAL = 366 * 86_400

_UNITS = {"s|secs?|seconds?": 1, "m|mins?|minutes?": 60, "h|hrs?|hours?": 3600, "d|days?": 86_400, "w|weeks?": 604_800}
_SPAN = r"(\d+(?:\.\d+)?)?\s*([a-z]+)\s*"
_CRON_ALIASES = {
    "hourly": "0 * * * *",
    "daily": "0 0 * * *",
    "midnight": "0 0 * * *",
    "weekly": "0 0 * * 0",
    "monthly": "0 0 1 * *",
    "yearly": "0 0 1 1 *",
    "annually": "0 0 1 1 *",
}


def checked_zone(name: str) -> str:
    """The IANA spelling of a time zone. Raises ValueError with the fix."""
    zones = {zone.lower(): zone for zone in available_timezones() - {"localtime", "Factory"} | {"UTC"}}
    wanted = name.strip().lower().replace(" ", "_")
    if wanted in zones:
        return zones[wanted]
    hint = suggestion(wanted, [zone for key, zone in zones.items() if key.endswith(f"/{wanted}")] or zones.values())
    raise ValueError(f"{name!r} is not a time zone. {hint if hint.endswith('?') else 'Name one like Europe/Berlin'}")


def _checked_cron(line: str) -> str:
    from croniter import CroniterError, croniter

    line = " ".join(_CRON_ALIASES.get(line.strip().lower().removeprefix("@"), line).split())
    fix = "Write five fields (minute, hour, day, month, weekday) such as '0 6 * * *', or an interval: every 15m"
    if len(line.split()) != 5 or not croniter.is_valid(line):
        raise ValueError(f"{line!r} is not a cron line. {fix}")
    try:
        ticks(with_random_values_drawn(line, ""), datetime.now(UTC)).get_next()
    except CroniterError:
        raise ValueError(f"{line!r} names a day that never comes") from None
    return line


def _seconds(span: Any) -> Any:
    if not isinstance(span, str):
        return span
    text = span.strip().lower()
    parts = re.findall(_SPAN, text) if len(text) < 30 and re.fullmatch(rf"(?:{_SPAN}(?![a-z]))+", text) else []
    sizes = [next((size for unit, size in _UNITS.items() if re.fullmatch(unit, word)), 0) for _, word in parts]
    seconds = sum(float(count or 1) * size for (count, _), size in zip(parts, sizes, strict=True))
    if not all(sizes) or seconds < 1:
        raise ValueError(f"{span!r} is not an interval of a second or more. Write one such as 30s, 15m, 6h or 1d")
    return seconds


Zone = Annotated[str, AfterValidator(checked_zone)]


class Schedule(Section):
    """When `scrape serve` runs the target: by a cron line, or at an interval."""

    cron: Annotated[str, AfterValidator(_checked_cron)] | None = None
    """Five fields: minute, hour, day, month, weekday."""
    every: Annotated[float, Field(ge=1, json_schema_extra={"type": ["number", "string"]})] | None = None
    """An interval such as 15m, or a number of seconds. The first run is at once."""
    timezone: Zone = "UTC"
    """The zone of the cron line. Default: the target's `timezone`, or else UTC."""

    @model_validator(mode="before")
    @classmethod
    def _expand_shorthand(cls, value: Any) -> Any:
        if isinstance(value, str):
            if interval := re.fullmatch(r"\s*@?every\s+(.*)", value, re.IGNORECASE):
                value = {"every": interval[1]}
            elif zoned := re.fullmatch(r"\s*(?:CRON_)?TZ=(\S+)\s+(.*)", value):
                value = {"cron": _checked_cron(zoned[2]), "timezone": checked_zone(zoned[1])}
            else:
                value = {"cron": _checked_cron(value)}
        if not isinstance(value, dict | Schedule):
            raise ValueError("must be a cron line such as '0 6 * * *', or an interval such as: every 15m")
        return value | {"every": _seconds(value["every"])} if isinstance(value, dict) and "every" in value else value

    @model_validator(mode="after")
    def _one_kind(self) -> Schedule:
        if (self.cron is None) == (self.every is None):
            raise ValueError("needs either `cron` or `every`")
        if self.every is not None and self.every > LONGEST_INTERVAL:
            raise ValueError("the interval is longer than the limit of 366 days. Write a shorter one, or a cron line")
        return self


def checked_notify_url(url: str) -> str:
    if not re.fullmatch(r"[A-Za-z][\w+.-]*://[^\x00-\x1f]*", url.strip()):
        raise ValueError("must be an Apprise URL, such as json://localhost:9000/hook or slack://TOKEN/channel")
    return url.strip()
