"""Learning what a field's dates leave out: their zone, their year, and whether "2d" is past or to come."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime
from itertools import pairwise
from typing import Any, NamedTuple

from scraper_agent.extract.values import Unreadable
from scraper_agent.extract.values.calendars import Direction
from scraper_agent.extract.values.likeness import example_moments, is_same_moment
from scraper_agent.extract.values.moments import DateContext, interval_in, lacks_direction, lacks_year, read_moment
from scraper_agent.extract.values.page_dates import date_context
from scraper_agent.extract.values.surroundings import headings_above
from scraper_agent.extract.values.zones import TARGET_ZONE, learn_zones
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import Notation, YearSource
from scraper_agent.target.shape import Field

HALF_A_YEAR = 183


class DateExample(NamedTuple):
    """A text on the page, and the moment that the user gave for it."""

    node: Node
    text: str
    wanted: datetime


class DateLearner:
    """Completes the notation of one field, from its texts in the order of the page and from its examples."""

    def __init__(
        self,
        snapshot: Snapshot,
        field: Field,
        found: Sequence[tuple[Node, str]],
        given: Sequence[tuple[Node, str, Any]],
    ) -> None:
        self.snapshot, self.field, self.language = snapshot, field, snapshot.language
        self.timed = field.kind == "datetime"
        self.found = sorted(found, key=lambda pair: pair[0].index)
        self.yearless = [(node, text) for node, text in self.found if lacks_year(text, self.language)]
        context = DateContext(snapshot.taken_at)
        meant = (
            (node, text, set(example_moments(one, self.language, context, self.timed))) for node, text, one in given
        )
        self.examples = [DateExample(node, text, moments.pop()) for node, text, moments in meant if len(moments) == 1]

    def completed(self, notation: Notation) -> Notation:
        if self.timed or self.field.timezone:
            notation = notation.model_copy(update={"zones": (TARGET_ZONE,)})
        if self.yearless:
            notation = self._with_year(notation)
        if self.timed:
            notation = notation.model_copy(update={"zones": self._zones(notation)})
        if any(interval_in(text, self.language) for _, text in self.found):
            notation = notation.model_copy(update={"direction": self._direction(notation)})
        return notation

    def _zones(self, notation: Notation) -> tuple[str, ...]:
        clocks = ((self._read(node, text, notation), wanted) for node, text, wanted in self.examples if wanted.tzinfo)
        sightings = [(clock, wanted) for clock, wanted in clocks if clock and not clock.tzinfo]
        return learn_zones(sightings, self.field.timezone, self.language)

    def _direction(self, notation: Notation) -> Direction | None:
        """The one that gives the examples. If none of them is like "2d", the side of today that all dates are on."""
        directions: tuple[Direction, ...] = ("past", "future")
        fitting = [
            way
            for way in directions
            if self._gives_examples(notation.model_copy(update={"direction": way}), lacks_direction)
        ]
        if len(fitting) < 2 or not self.examples:
            return fitting[0] if len(fitting) == 1 else None
        now = self.snapshot.taken_at
        moments = [self._read(node, text, notation) for node, text in self.found]
        moments += [one.wanted for one in self.examples if lacks_direction(one.text, self.language)]
        ahead = {moment > now if moment.tzinfo else moment.date() > now.date() for moment in moments if moment}
        return directions[ahead.pop()] if len(ahead) == 1 else None

    def _with_year(self, notation: Notation) -> Notation:
        """The page's own evidence first. Dates are placed by their distance from today only if examples show how.

        Of the rules that give the examples, those win that read the most dates and leave them in order.
        """
        for option in self._stated_years(notation):
            if self._fits(option):
                return option
        if not self.examples:
            return notation
        sources: tuple[YearSource, ...] = ("near", "past", "future", "around")
        options = {source: notation.model_copy(update={"year": source}) for source in sources}
        readings = {source: self._days(option) for source, option in options.items() if self._fits(option)}
        ranks = {source: (len(days), sorted(days) in (days, days[::-1])) for source, days in readings.items()}
        best = {source: days for source, days in readings.items() if ranks[source] == max(ranks.values())}
        if len(set(map(tuple, best.values()))) != 1:
            return notation
        if ("past" in best) != ("future" in best):
            best.pop("near", None)
        return options[next(iter(best))]

    def _stated_years(self, notation: Notation) -> Iterator[Notation]:
        """A heading with other words, such as "Events in 2027", counts only if an example confirms it."""
        confirmed = [one.node for one in self.examples if lacks_year(one.text, self.language)]
        headings = list(headings_above(self.snapshot, (confirmed or [self.yearless[0][0]])[0]))
        for heading in sorted(headings, key=lambda heading: not heading.is_plain):
            if heading.is_plain or (confirmed and (heading.is_titled or not heading.wording)):
                yield notation.model_copy(update={"year": "heading", "heading": heading.wording})
        yield notation.model_copy(update={"year": "weekday"})

    def _fits(self, notation: Notation) -> bool:
        """Whether it gives the examples, reads most dates, and does not break a sorted list at New Year."""
        days = self._days(notation)
        steps = [(later - earlier).days for earlier, later in pairwise(days) if later != earlier]
        rising = sum(step > 0 for step in steps)
        against = [step for step in steps if (step > 0) != (2 * rising > len(steps))]
        broken = 0 < 2 * len(against) < len(steps) and all(abs(step) > HALF_A_YEAR for step in against)
        read = sum(self._read(node, text, notation) is not None for node, text in self.yearless)
        return 2 * read > len(self.yearless) and not broken and self._gives_examples(notation, lacks_year)

    def _gives_examples(self, notation: Notation, is_chosen: Callable[[str, str | None], bool]) -> bool:
        zone = self.field.timezone
        return all(
            (seen := self._read(node, text, notation))
            and is_same_moment(text, seen, wanted, self.language, zone, self.timed)
            for node, text, wanted in self.examples
            if is_chosen(text, self.language)
        )

    def _days(self, notation: Notation) -> list[date]:
        return [moment.date() for node, text in self.found if (moment := self._read(node, text, notation))]

    def _read(self, node: Node, text: str, notation: Notation) -> datetime | None:
        try:
            return read_moment(
                text, notation, date_context(self.snapshot, self.field, node, notation), timed=self.timed
            )
        except Unreadable:
            return None
