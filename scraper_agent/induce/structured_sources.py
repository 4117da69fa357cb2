"""Finding meta tags and JSON that state the same value as a field, so that later runs can check it against them."""

from __future__ import annotations

from scraper_agent.extract.scopes import whole_page
from scraper_agent.induce.locations import typed
from scraper_agent.induce.notation import with_notation
from scraper_agent.induce.page_locations import page_locations, written
from scraper_agent.induce.rating import location_in_use, rate
from scraper_agent.induce.search_spec import FieldSpec, SearchSpec
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import FieldRule
from scraper_agent.verify.profile.appearance import Appearance
from scraper_agent.verify.profile.context import address_of, is_ancillary
from scraper_agent.verify.profile.model import FieldProfile

MAX_SOURCES = 8
MAX_DIFFERING = 150


def with_structured_sources(
    snapshot: Snapshot, spec: SearchSpec, wanted: FieldSpec, appearance: Appearance
) -> FieldProfile:
    """The memory of a field on a page that is one record: where else its value stood, and where it did not."""
    scopes = [whole_page(snapshot)]
    own = location_in_use(snapshot, spec, wanted, scopes)
    if own is None:
        return FieldProfile(appearance=appearance)
    locations = [
        *page_locations(snapshot, wanted, stated=True),
        *page_locations(snapshot, wanted, own.texts[0], not appearance.address),
    ]
    locations = [location for location in locations if typed(snapshot, wanted.field, location)]
    agreeing = [location for location in locations if location.key == own.key]
    members = rate(snapshot, spec, wanted, scopes, agreeing)[0].members
    structured_sources: dict[str, FieldRule] = {}
    for member in sorted(members, key=lambda member: -member.standing):
        address = member.appearance.address
        if (
            address
            and address not in structured_sources
            and len(structured_sources) < MAX_SOURCES
            and not is_ancillary(member.location.nodes[0])
        ):
            rule = written(snapshot, wanted.field, member.location)
            structured_sources |= (
                {address: with_notation(snapshot, wanted.field, rule, member.location, {})} if rule else {}
            )
    stated = (address_of(location.nodes[0]) for location in locations if not is_ancillary(location.nodes[0]))
    agreed = {address_of(location.nodes[0]) for location in agreeing}
    differing_sources = [
        name for name in dict.fromkeys(stated) if name.startswith(("ld:", "meta:")) and name not in agreed
    ]
    # The same text may be drawn in other pieces, as when a list's items are read group by group.
    twins = (
        member for member in members if not member.appearance.address and member.appearance.items == appearance.items
    )
    drawn = max(twins, key=lambda member: member.score, default=None)
    shown = drawn.appearance if appearance.address and drawn else appearance
    return FieldProfile(
        appearance=shown,
        structured_sources=structured_sources,
        differing_sources=tuple(differing_sources[:MAX_DIFFERING]),
    )
