"""Making a first template from the selectors of an existing scraper."""

from __future__ import annotations

from scraper_agent.extract.fields import found_texts, matches
from scraper_agent.extract.records import is_numeric
from scraper_agent.extract.scopes import Scope, record_scopes, whole_page
from scraper_agent.induce.locations import ValueLocation
from scraper_agent.induce.notation import with_notation
from scraper_agent.induce.selectors import boundaries_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import FieldRule, RecordRule, Template
from scraper_agent.target.model import Selectors
from scraper_agent.target.selectors import split_selector
from scraper_agent.target.shape import Field, Shape
from scraper_agent.verify.profile.appearance import spread_out


def template_from(selectors: Selectors, shape: Shape, snapshot: Snapshot) -> Template:
    """Adds what CSS cannot say: the frames around the matches, what is hidden, and how values are spelled."""
    records = None
    if selectors.record:
        within, hidden = _whereabouts(snapshot, selectors.record)
        records = RecordRule(selector=selectors.record, within=within, hidden=hidden)
    scopes = spread_out(record_scopes(snapshot, records), 300) if records else [whole_page(snapshot)]
    given = [field for field in shape.fields if field.name in selectors.fields]
    return Template(
        records=records, fields={f.name: _rule(snapshot, f, selectors.fields[f.name], scopes) for f in given}
    )


def _rule(snapshot: Snapshot, field: Field, written: str, scopes: list[Scope]) -> FieldRule:
    selector, read = split_selector(written)
    whole = bool(scopes) and scopes[0].layout == "page"
    rule = FieldRule(
        selector=selector, read=read, within=_whereabouts(snapshot, selector)[0] if whole and selector else ()
    )
    everything = rule.model_copy(update={"hidden": True})
    if any(matches(snapshot, everything, scope) and not matches(snapshot, rule, scope) for scope in scopes):
        rule = everything
    first = next((node for scope in scopes for node in matches(snapshot, rule, scope)), None)
    if first is not None and read == "text":
        implied = {"meta": "@content", "img": "image", "a": "@href" if field.kind == "link" else "text"}
        timed = "datetime" in first.attrs and field.kind in ("date", "datetime")
        rule = rule.model_copy(update={"read": "@datetime" if timed else implied.get(first.tag, "text")})
    found = [found_texts(snapshot, rule, scope, field.many, is_numeric(field)) for scope in scopes]
    return with_notation(snapshot, field, rule, ValueLocation(rule, found), {})


def _whereabouts(snapshot: Snapshot, selector: str) -> tuple[tuple[str, ...], bool]:
    """The frames and shadow hosts around the outermost matches, and whether all of those are hidden."""
    found = snapshot.page.select(selector)
    shown = [node for node in found if not node.hidden] or found
    if not shown:
        return (), False
    least = min(len(node.boundaries()) for node in shown)
    return boundaries_of(snapshot, *(node for node in shown if len(node.boundaries()) == least)), shown[0].hidden
