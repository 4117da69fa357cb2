"""Reading a date where it stands on a page, which may give what its text leaves out."""

from __future__ import annotations

from contextlib import suppress

from scraper_agent.extract.values.moments import DateContext, interval_in, lacks_year, read_date, read_datetime
from scraper_agent.extract.values.surroundings import headings_above, is_also_given_in_full
from scraper_agent.extract.values.text import Unreadable
from scraper_agent.extract.values.zones import zones_named
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import Notation
from scraper_agent.target.shape import Field


def read_page_date(snapshot: Snapshot, field: Field, node: Node, text: str, notation: Notation) -> str:
    """The value of a `date` or `datetime` field. Raises Unreadable."""
    if notation.tentative and (lacks_year(text, notation.language) or interval_in(text, notation.language)):
        return _tentative(snapshot, field, node, text, notation)
    read = read_date if field.kind == "date" else read_datetime
    return read(text, notation, date_context(snapshot, field, node, notation))


def date_context(snapshot: Snapshot, field: Field, node: Node, notation: Notation) -> DateContext:
    heading = next(headings_above(snapshot, node, notation.heading), None) if notation.year == "heading" else None
    zones = zones_named(notation.zones, field.timezone)
    return DateContext(snapshot.taken_at, zones, heading.periods if heading else ())


def _tentative(snapshot: Snapshot, field: Field, node: Node, text: str, notation: Notation) -> str:
    """A likely value. The text is refused where the page also has the date in full, so that this wins."""
    for year in ("heading", "weekday", "around", "past"):
        with suppress(Unreadable):
            attempt = notation.model_copy(update={"tentative": False, "year": year, "direction": "past"})
            value = read_page_date(snapshot, field, node, text, attempt)
            if not is_also_given_in_full(snapshot, node, value[:10]):
                return value
            break
    raise Unreadable(text, "is not a date with a day, a month and a year")
