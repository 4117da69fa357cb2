"""What a pointing page shows, and the address that each of its controls leads to."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal
from urllib.parse import quote

from scraper_agent.console.saved_page import has_picture
from scraper_agent.deliver.report.pictures import source_nodes
from scraper_agent.errors import InvalidTarget
from scraper_agent.printable import as_text
from scraper_agent.target.shape import Field
from scraper_agent.workbench.picks import PagePicks, Preview, node_at, value_of, wider

Purpose = Literal["fix", "new"]
MOST_HIGHLIGHTS = 300


def typed_picks(
    picks: str = "", value: str = "", rename: str = "", add: str = "", kind: Literal["text", "link"] = "text"
) -> PagePicks:
    """The picks in an address, with what one of the page's forms has added to them."""
    given, value, rename, add = PagePicks.decode(picks), value.strip(), rename.strip(), add.strip()
    if add:
        return given.but(
            added=given.added | {add: kind}, dropped=[one for one in given.dropped if one != add], field=add
        )
    if given.field and rename:
        others = {old: new for old, new in given.renamed.items() if old != given.field}
        return given.but(renamed=others | {given.field: rename})
    return given.with_pick(given.field, value) if given.field and value else given


@dataclass(frozen=True)
class PointingPage:
    """The state of a pointing page. `identifier` is that of the run, or of the visit."""

    purpose: Purpose
    identifier: str
    picks: PagePicks
    preview: Preview

    @staticmethod
    def address_of(purpose: Purpose, identifier: str, picks: PagePicks) -> str:
        return f"/{purpose}/{quote(identifier, safe='')}?picks={picks.encode()}"

    def to(self, **changes: Any) -> str:
        """The address of this page with other picks."""
        return self.address_of(self.purpose, self.identifier, self.picks.but(**changes))

    def marking(self, change: Literal["dropped", "optional"]) -> str:
        """The address at which `field` is dropped or optional. What was picked for it no longer counts."""
        assert self.field is not None
        names = [*getattr(self.picks, change), self.field.name]
        return self.address_of(
            self.purpose, self.identifier, self.picks.without(self.field.name).but(**{change: names})
        )

    def label(self, name: str) -> str:
        return self.picks.renamed.get(name, name)

    @cached_property
    def field(self) -> Field | None:
        """The field that a click is for: the one that was chosen, or else the first that needs one."""
        fields = {field.name: field for field in self.preview.fields}
        wanted = [name for name in self.unsettled if name not in self.picks.latest]
        not_found = [name for name in self.picks.latest if name in self.preview.search.missing_fields]
        order = [self.picks.field, *not_found, *wanted, *reversed(self.picks.latest), *fields]
        return next((fields[name] for name in order if name in fields), None)

    @cached_property
    def unsettled(self) -> list[str]:
        """The fields that need a pick."""
        if self.purpose == "new" and self.preview.may_be_saved:
            read = {name for record in self.preview.records for name in record}
            return [field.name for field in self.preview.fields if self.label(field.name) not in read]
        return [name for name in self.preview.unsettled if name not in self.picks.optional]

    @property
    def is_guess(self) -> bool:
        """Whether a field is in doubt, and has not been pointed at."""
        doubted = {doubt.field for doubt in self.preview.search.best.doubts} if self.preview.search.best else set()
        return any(name in doubted and name not in self.picks.latest for name in self.unsettled)

    @property
    def state(self) -> str:
        """The picks, for a control that acts on `field`."""
        return self.picks.but(field=self.field and self.field.name).encode()

    @property
    def picked(self) -> str | None:
        """The value that was given for `field` in the last example."""
        if self.field is None or self.field.name not in self.picks.latest:
            return None
        try:
            return as_text(value_of(self.preview.page.snapshot, self.field, self.picks.latest[self.field.name]))
        except InvalidTarget:
            return None

    @property
    def widened(self) -> str | None:
        """The address at which the last pick for `field` takes in the text around it."""
        pick = self.picks.latest.get(self.field.name) if self.field else None
        if self.field is None or not isinstance(pick, int) or self.picked is None:
            return None
        around = wider(node_at(self.preview.page.snapshot, pick))
        return (
            self.to(examples=self.picks.with_pick(self.field.name, around.index).examples, field=self.field.name)
            if around
            else None
        )

    @property
    def has_picture(self) -> bool:
        return has_picture(self.preview.page)

    @property
    def frame(self) -> str:
        """The saved page's address. It opens at the last pick, or else at the first value that is read."""
        best = self.preview.search.best
        rows = (row.sources for row in best.extraction.rows) if best and self.preview.may_be_saved else ()
        sources = source_nodes(rows, self.preview.page.snapshot)
        read = [node.index for name, _, node in sources if name not in self.unsettled][:MOST_HIGHLIGHTS]
        places = [*reversed([pick for pick in self.picks.latest.values() if isinstance(pick, int)]), *read]
        path = f"/saved/{self.purpose}/{quote(self.identifier, safe='')}/{self.state}/{self.picks.view}"
        return f"{path}?read={','.join(map(str, read))}" + "".join(f"#n{place}" for place in places[:1])
