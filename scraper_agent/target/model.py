"""The keys of a target file, and the checked target that a run works from.

The docstrings under the keys are what editors show, through schemas/target.schema.json.
"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, SkipValidation

from scraper_agent.target.addresses import checked_host, checked_url
from scraper_agent.target.selectors import checked_css, checked_field_selector
from scraper_agent.target.shape import Record, Shape

OUTPUT_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv")


def checked_output(path: str) -> str:
    """The path, if records can be written to it. Raises ValueError with the fix."""
    if "://" in path or "\0" in path:
        raise ValueError("must be the path of a file")
    if Path(path).suffix.lower() not in OUTPUT_SUFFIXES:
        raise ValueError(f"{path!r} names no known format. End it with .jsonl, .json or .csv")
    if {"{", "}"} & set(path.replace("{date}", "").replace("{run_id}", "")):
        raise ValueError(f"{path!r} has an unknown placeholder. Use {{date}} or {{run_id}}")
    return path


def _checked_name(name: str) -> str:
    if not name.isprintable():
        raise ValueError("must be one line, with no control characters")
    return name


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | dict) else value


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("must be a number, not true or false")
    return value


def _share(value: Any) -> Any:
    if isinstance(value, str) and value.endswith("%") and value[:-1].strip().replace(".", "", 1).isdecimal():
        return float(value[:-1]) / 100
    return _not_boolean(value)


Url = Annotated[str, AfterValidator(checked_url)]
Css = Annotated[str, AfterValidator(checked_css)]
Host = Annotated[str, AfterValidator(checked_host)]
Output = Annotated[str, AfterValidator(checked_output)]
Name = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(_checked_name)]
Annotation = Literal["url", "scraped_at"]
Share = Annotated[float, Field(ge=0, le=1), BeforeValidator(_share)]
Count = Annotated[int, Field(ge=0), BeforeValidator(_not_boolean)]
Positive = Annotated[int, Field(ge=1), BeforeValidator(_not_boolean)]
Seconds = Annotated[float, Field(gt=0), BeforeValidator(_not_boolean)]


def _one_or_list(item: Any) -> BeforeValidator:
    return BeforeValidator(_listed, json_schema_input_type=item | list[item])


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,
        json_schema_extra={"patternProperties": {"^x-": {}}},
    )


class Selectors(Section):
    """An existing scraper's CSS selectors, tried as the first plan."""

    record: Css | None = None
    """Matches each record. Leave it out when the page is one record."""
    fields: dict[str, Annotated[str, AfterValidator(checked_field_selector)]] = Field(min_length=1)
    """A selector for each field, inside the record. End one with `::attr(name)` to read an attribute."""


class Checks(Section):
    """What a run must satisfy, beyond the schema, to be published."""

    min_records: Count = 1
    """The fewest records in a run. 0 lets an honestly empty list succeed."""
    max_invalid: Share = 0
    """The share of records that may be set aside, with reasons, in a rejects file."""
    max_drop: Share | None = None
    """The share by which the number of records may fall since the last verified run."""
    min_coverage: dict[str, Share] = {}
    """For optional fields: the share of records that must have each."""


class Limits(Section):
    """The budget of one run."""

    trials: Count = 3
    """Attempts at a repair before a person is asked."""
    steps: Positive = 10
    """Actions in each trial."""
    seconds: Seconds = 600
    """Time for repair."""
    tokens: Count = 50_000
    """Model tokens for repair."""
    run_seconds: Seconds = 21_600
    """Time for the whole run."""


class Retry(Section):
    """What to do about timeouts, dropped connections, 429 and 5xx."""

    attempts: Positive = 4
    """Tries for each page, the first included."""


class Politeness(Section):
    """How hard each host is pressed."""

    robots: bool = True
    """Whether to obey robots.txt."""
    delay: Annotated[float, Field(ge=0), BeforeValidator(_not_boolean)] = 1
    """Seconds between pages from one host. On loopback the default is 0."""
    concurrency: Positive = 4
    """Pages open at once on one host."""

    @property
    def delay_is_default(self) -> bool:
        """Whether the user left `delay` out, so that loopback hosts need none."""
        return "delay" not in self.model_fields_set


class Settings(Section):
    """The keys that a run uses as they are written."""

    version: Literal[1] = 1
    """The version of this file format."""
    goal: str = ""
    """What to collect, in a sentence."""
    examples: Annotated[list[Record], _one_or_list(Record)] = []
    """Records as seen today on the first address. Used for learning only."""
    selectors: Selectors | None = None
    """An existing scraper's CSS selectors, tried as the first plan."""
    key: Annotated[tuple[str, ...], _one_or_list(str)] = ()
    """The fields that identify a record. Repeats are dropped."""
    checks: Checks = Field(default_factory=Checks)
    """What a run must satisfy, beyond the schema, to be published."""
    heal: Annotated[Literal["auto", "approve", "off"], BeforeValidator(lambda v: "off" if v is False else v)] = "auto"
    """`auto` publishes verified repairs, `approve` holds each for a person, `off` only detects."""
    allow_hosts: Annotated[tuple[Host, ...], _one_or_list(str)] = ()
    """Hosts that may be visited, beyond the target's own site."""
    allow_requests: Annotated[tuple[str, ...], _one_or_list(str)] = ()
    """Patterns of the addresses that the agent's clicks may POST to."""
    redact: Annotated[tuple[Css, ...], _one_or_list(str)] = ()
    """CSS selectors of elements to blank in whatever is stored."""
    limits: Limits = Field(default_factory=Limits)
    """The budget of one run."""
    retry: Retry = Field(default_factory=Retry)
    """What to do about timeouts, dropped connections, 429 and 5xx."""
    politeness: Politeness = Field(default_factory=Politeness)
    """How hard each host is pressed."""
    output: Annotated[tuple[Output, ...], _one_or_list(str)] = ()
    """Files to replace: .jsonl, .json or .csv. Paths may hold {date} and {run_id}. Default: standard output."""
    annotate: Annotated[tuple[Annotation, ...], _one_or_list(Annotation)] = ()
    """Adds `_url` and `_scraped_at` to each record."""


class TargetFile(Settings):
    """A scraper-agent target. It needs `url` or `urls`, and one of `schema`, `examples` and `selectors`."""

    extends: str | None = None
    """A file of shared settings, merged under this file's."""
    name: Name | None = None
    """The name under which plans and runs are stored. Default: the file's name, without its suffix."""
    url: Url | None = None
    """The page to read."""
    urls: Annotated[tuple[Url, ...], _one_or_list(str)] = ()
    """Several pages of one template, in place of `url`."""
    json_schema: Any = Field(None, alias="schema", json_schema_extra={"type": ["string", "object"]})
    """A JSON Schema, inline or as a path. `type: array` is many records a page; `type: object` is one."""


class Target(Settings):
    """A checked target. `output` holds absolute paths, with their placeholders still in."""

    name: str
    name_is_default: bool = False
    urls: tuple[str, ...]
    shape: SkipValidation[Shape]
    may_be_single: bool = False
    """One example and no schema do not say whether it is one of a list or the page's only record.
    `shape.many` is then true, and the page has to decide."""
    path: Path | None = None
    secrets: tuple[str, ...] = Field((), repr=False)
    """Strings that must never be stored or logged, longest first."""
    teaching: str = ""
    """A digest of `examples` and `selectors`. When it changes, the plan is learned afresh."""
