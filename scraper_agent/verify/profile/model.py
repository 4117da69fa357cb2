"""What verified runs of one template looked like. Only verified runs write it."""

from __future__ import annotations

import zlib
from datetime import date, datetime
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field
from pydantic.json_schema import SkipJsonSchema

from scraper_agent.plan import FieldRule, Template
from scraper_agent.verify.profile.appearance import Appearance

_ONLY_IF_GIVEN = Field(exclude_if=lambda value: value is None)


def fingerprint(text: str) -> int:
    """Enough to know a text again, and too little to recover it."""
    return zlib.crc32(text.encode("utf-8", "replace")) & 0xFFFFFF


class ProfilePart(BaseModel):
    """Base of the profile's models. An alias is the key under which a field is stored."""

    model_config = ConfigDict(frozen=True, defer_build=True, validate_by_name=True, serialize_by_alias=True)


class AgreeingRule(ProfilePart):
    """A rule that gave a field's value on a page that is one record."""

    rule: FieldRule
    weight: float
    """What its vote counts, from 0 to 1. The plan's own rule counts 1."""


class FieldProfile(ProfilePart):
    """What one field looked like in verified runs."""

    appearance: Annotated[Appearance, Field(alias="portrait")]
    """The field's visible element, even if the plan reads the value from structured data."""
    structured_sources: Annotated[dict[str, FieldRule], Field(alias="witnesses")] = {}
    """By address: meta tags and JSON that stated the same value."""
    differing_sources: Annotated[tuple[str, ...], Field(alias="dissenters")] = ()
    """The addresses that stated something else."""
    agreeing_rules: Annotated[tuple[AgreeingRule, ...] | None, _ONLY_IF_GIVEN] = None
    """The rules that read the same value from what is drawn. None until they have been looked for."""
    had_rival: bool = False
    """Written by version 0.1.0, and no longer used."""
    partner: str | None = None
    """For a link: the field whose text it wraps."""


class ListProfile(ProfilePart):
    """What a list looked like in verified runs: its length, its markup and its share of the page."""

    count: int
    words: tuple[str, ...]
    """The names on the records and their containers."""
    share: float
    """Of the page's text."""
    size: float
    """Characters in a record."""
    aside: bool
    title: str = ""
    """The heading above the list."""
    ignored: tuple[str, ...] = ()
    """The signatures of look-alike rows that were not records."""


class WordingProfile(ProfilePart):
    """What stood in and beside a field's values in verified runs. Words are kept as fingerprints."""

    values: int
    """The most values that one page had."""
    words: tuple[int, ...] = ()
    """Those that are read together with a value: its label, unit, currency and the like."""
    notes: tuple[int, ...] = ()
    """The other phrases beside it, such as badges."""
    constant: tuple[int, ...] = ()
    """The words that every value had."""
    signs: tuple[str, ...] = ()
    """The shortest words beside a figure, as they are written. Its currency is among them."""
    second_figures: tuple[int, ...] = ()
    """The markup and words of like figures near it."""
    references: tuple[tuple[int, int], ...] = ()
    """The scales and quantities in its wording, such as "out of 5": the words, and the figure."""
    sections: tuple[int, ...] = ()
    """On a page that is one record: the headings that a figure has stood under."""
    echoes: tuple[str, ...] = ()
    """The attributes that stated the same figure in every record."""
    markup: tuple[int, ...] = ()
    """The tags and classes of the values' elements."""
    parts: tuple[int, ...] = ()
    """The elements that began or ended a text."""
    second_match: bool = False
    """Whether a text's rule also found a sibling of it."""
    clipped: bool = False
    """Whether a text ended in an ellipsis."""
    zero: bool = False
    """Whether a figure was 0."""
    controls: tuple[int, ...] = ()
    """For a yes or no from metadata: each answer with the button that the page showed for it."""


class EvidenceProfile(ProfilePart):
    """What verified and approved pages have shown. Anything else on a later page needs an explanation."""

    fields: dict[str, WordingProfile] = {}
    subject: int = 0
    """A fingerprint of the headline of the page that `Profile.records` are from."""
    approved_subjects: tuple[int, ...] = ()
    """Fingerprints of the new headlines that a person has accepted, at any of the target's addresses."""
    goes_on: bool = False
    """Whether every page had something after its data."""
    headings: tuple[int, ...] = ()
    """Fingerprints of the headings that a list has stood under."""
    dividers: tuple[str, ...] = ()
    """What a list has had between its records: `heading`, `line` of text, or both."""
    counts: tuple[int, ...] | None = None
    """Fingerprints of the markup of texts that stated the number of records. None while no list was long enough."""
    notices: tuple[int, ...] | None = None
    """Fingerprints of the words and the markup of the lines around a list. None if the page is one record."""
    links: tuple[int, ...] | None = None
    """Fingerprints of the words of the links around a list. None if that is not known."""
    currencies: tuple[str, ...] = ()
    """The codes that the page's metadata has given."""
    differing: tuple[str, ...] = ()
    """The fields whose metadata may differ from what is shown: it did in the first run, or a person approved it."""


class Borrowed(NamedTuple):
    """What stands in for evidence at the later addresses of a first run after an upgrade from version 0.1.0."""

    evidence: EvidenceProfile
    """That of the first address."""
    records: list[dict[str, Any]]
    """Those of the last verified run, from all addresses."""


Pieces = tuple[str | tuple[str, ...], ...]
"""A text in pieces. Each is constant, or lists the variables that may fill it: see `fetch/data_requests.py`."""


class DataRequest(ProfilePart):
    """A request that a page makes for its data, and how it follows from the page."""

    method: str
    url: Pieces
    body: Pieces = ()
    headers: dict[str, Pieces] = {}


class ComparedPages(ProfilePart):
    """What the pages had on which plain HTTP gave the browser's records. See `fetch/http_proof/fingerprints.py`."""

    day: date
    """That of the latest comparison, in the target's time zone."""
    lasting: tuple[int, ...]
    """The fingerprints that all of them had."""
    values: dict[int, tuple[int, ...]]
    """The values that each slot has had, until it is known to vary."""
    varying: tuple[int, ...]
    suspect: tuple[int, ...]
    """The slots that had a new value on a page whose records differed. They never count as varying."""


class HttpRecipe(ProfilePart):
    """What plain HTTP needs besides the page and the plan."""

    requests: tuple[DataRequest, ...] = ()
    asset_hosts: tuple[str, ...] = ()
    """The other hosts from which the browser got scripts or style sheets."""
    is_drawn: bool = False
    """Whether the data is read from JSON that a script draws, or fetches."""
    headline: str | None = ""
    """CSS for the member of that JSON which is the headline. Empty if the page has its own, and None if neither."""
    containers: tuple[str, ...] = ()
    """CSS for the elements that the script draws into."""
    drawn_names: tuple[str, ...] = ()
    """The tags and classes that it draws."""


class HttpProof(ProfilePart):
    """Whether plain HTTP gives the records that the browser does, and how."""

    since: datetime
    runs: int = 0
    refuted: bool = False
    fingerprints: Annotated[tuple[int, ...], Field(alias="marks")] = ()
    """Those that any of the compared pages had."""
    fruitless: int = 0
    """Runs in a row in which every page needed the browser after all."""
    recipe: Annotated[HttpRecipe | None, _ONLY_IF_GIVEN] = None
    """None in a proof from version 0.1.0, which no longer counts."""
    compared: Annotated[ComparedPages | None, _ONLY_IF_GIVEN] = None
    template: Annotated[Template | None, _ONLY_IF_GIVEN] = None
    profile: Annotated[Profile | None, _ONLY_IF_GIVEN] = None
    """With `template`, what reads and checks the plain page if the plan's own cannot."""


class Profile(ProfilePart):
    """What a template's pages and values looked like in verified runs."""

    format_version: Literal[1] = 1
    template: int = 0
    """A fingerprint of the template that this was drawn with."""
    language: str | None = None
    fields: dict[str, FieldProfile] = {}
    listing: ListProfile | None = None
    records: list[dict[str, Any]] = []
    """The first records of the last verified run."""
    skeleton: tuple[int, ...] = ()
    """Fingerprints of the markup around the data."""
    outline: tuple[int, ...] = ()
    """Fingerprints of the kinds of element on the whole page."""
    others: tuple[int, ...] = ()
    """Fingerprints of the labels of the values beside the fields, which no field wanted."""
    other_texts: Annotated[tuple[int, ...], Field(alias="bystanders")] = ()
    """Fingerprints of the page's other texts."""
    evidence: Annotated[EvidenceProfile | None, _ONLY_IF_GIVEN] = None
    """None in a profile from version 0.1.0."""
    borrowed: Annotated[SkipJsonSchema[Borrowed | None], Field(exclude=True)] = None
    http_proof: Annotated[HttpProof | None, Field(alias="plain")] = None
