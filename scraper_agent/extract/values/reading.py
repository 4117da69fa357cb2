"""One text as one value of a given kind."""

from __future__ import annotations

from datetime import datetime
from typing import Any

from scraper_agent.extract.values.booleans import read_boolean
from scraper_agent.extract.values.links import read_link
from scraper_agent.extract.values.moments import DateContext, read_date, read_datetime
from scraper_agent.extract.values.numbers import read_number
from scraper_agent.extract.values.text import SUPERSCRIPT_MARK, Unreadable
from scraper_agent.extract.values.zones import zones_named
from scraper_agent.plan import Notation
from scraper_agent.target.shape import Kind


def read_value(raw: str, kind: Kind, notation: Notation, *, base_url: str, now: datetime) -> Any:
    """The JSON value that `raw` spells. Raises Unreadable unless it holds exactly one, with one meaning.

    Text keeps its inner spacing, so that lines stay lines.
    """
    match kind:
        case "number" | "integer":
            return read_number(raw, notation, whole=kind == "integer")
        case "boolean":
            return read_boolean(raw)
        case "date":
            return read_date(raw, notation, DateContext(now, zones_named(notation.zones, None)))
        case "datetime":
            return read_datetime(raw, notation, DateContext(now, zones_named(notation.zones, None)))
        case "link":
            return read_link(raw, base_url)
        case "object":
            raise Unreadable(raw, "is text, not an object")
    if text := raw.replace(SUPERSCRIPT_MARK, "").strip():
        return text
    raise Unreadable(raw, "is empty")
