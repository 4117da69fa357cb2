"""Meta tags and JSON that state the same value as a field, and so can vouch for it later."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from scraper_agent.extract.records import read_rows
from scraper_agent.extract.result import Extraction
from scraper_agent.extract.scopes import whole_page
from scraper_agent.induce.locations import typed
from scraper_agent.induce.notation import with_notation
from scraper_agent.induce.page_locations import page_spots, written
from scraper_agent.induce.rating import rate, spot_in_use
from scraper_agent.induce.search_spec import Brief, Wanted
from scraper_agent.page.regions import HEADINGS
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import plain
from scraper_agent.plan import FieldRule, Template
from scraper_agent.target.shape import Shape
from scraper_agent.verify.profile.appearance import Portrait
from scraper_agent.verify.profile.context import address_of, is_ancillary
from scraper_agent.verify.profile.model import FieldMemory, Profile
from scraper_agent.verify.verdict import Finding

MAX_WITNESSES = 8
MAX_DISSENTERS = 150


def gist(value: Any) -> Any:
    """A value without what varies between two tellings of it."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return plain("".join(value)) or None
    return plain(value) or value if isinstance(value, str) else value


def witnessed(snapshot: Snapshot, brief: Brief, wanted: Wanted, portrait: Portrait) -> FieldMemory:
    """The memory of a field on a page that is one record: where else its value stood, and where it did not."""
    scopes = [whole_page(snapshot)]
    own = spot_in_use(snapshot, brief, wanted, scopes)
    if own is None:
        return FieldMemory(portrait=portrait)
    spots = [
        *page_spots(snapshot, wanted, stated=True),
        *page_spots(snapshot, wanted, own.texts[0], not portrait.address),
    ]
    spots = [spot for spot in spots if typed(snapshot, wanted.field, spot)]
    agreeing = [spot for spot in spots if spot.key == own.key]
    members = rate(snapshot, brief, wanted, scopes, agreeing)[0].members
    witnesses: dict[str, FieldRule] = {}
    for member in sorted(members, key=lambda member: -member.standing):
        address = member.portrait.address
        if (
            address
            and address not in witnesses
            and len(witnesses) < MAX_WITNESSES
            and not is_ancillary(member.spot.nodes[0])
        ):
            rule = written(snapshot, wanted.field, member.spot)
            witnesses |= {address: with_notation(snapshot, wanted.field, rule, member.spot, {})} if rule else {}
    stated = (address_of(spot.nodes[0]) for spot in spots if not is_ancillary(spot.nodes[0]))
    agreed = {address_of(spot.nodes[0]) for spot in agreeing}
    dissenters = [name for name in dict.fromkeys(stated) if name.startswith(("ld:", "meta:")) and name not in agreed]
    # The same text may be drawn in other pieces, as when a list's items are read group by group.
    twins = (member for member in members if not member.portrait.address and member.portrait.items == portrait.items)
    drawn = max(twins, key=lambda member: member.score, default=None)
    shown = drawn.portrait if portrait.address and drawn else portrait
    return FieldMemory(portrait=shown, witnesses=witnesses, dissenters=tuple(dissenters[:MAX_DISSENTERS]))


def dissent(shape: Shape, snapshot: Snapshot, extraction: Extraction, profile: Profile) -> Iterator[Finding]:
    """A warning for each field that all of its witnesses now contradict.

    If it was the main heading, and is now read from a lesser one, the record is another item's, and that is a failure.
    """
    for field in shape.fields:
        memory = profile.fields.get(field.name)
        value = field.of(extraction.records[0]) if memory and memory.witnesses and extraction.rows else None
        if memory is None or value is None:
            continue
        stated: dict[str, Any] = {}
        for address, rule in memory.witnesses.items():
            rows = read_rows(snapshot, [field], Template(fields={field.name: rule}), [whole_page(snapshot)])
            if rows and field.name in rows[0].sources:
                stated[address] = field.of(rows[0].record)
        if stated and gist(value) not in map(gist, stated.values()):
            address, other = next(iter(stated.items()))
            observation = (
                f"{field.name} reads {repr(value)[:60]}, but {address} says {repr(other)[:60]}; they used to agree"
            )
            node = next((node for node, _ in extraction.rows[0].found.get(field.name, ())), None)
            demoted = memory.portrait.tag == "h1" and node is not None and node.closest(*HEADINGS[1:]) is not None
            yield Finding("discontinuity" if demoted else "odd_values", observation, field.name, fatal=demoted)
