"""The keys of a target file, and the checked target that a run works from.

The docstrings under the keys are what editors show, through schemas/target.schema.json.
"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, SkipValidation

from scraper_agent.target.address_keys import ForEach, SitemapOrUrl, UrlOrTable
from scraper_agent.target.connection import Cookies, Endpoint, Headers, Locale, Proxy, Viewport
from scraper_agent.target.destinations import Destination
from scraper_agent.target.old_scraper import Selectors as Selectors
from scraper_agent.target.sections import (
    Amount,
    Count,
    Css,
    Host,
    Positive,
    Refresh,
    Seconds,
    Section,
    Share,
    Text,
    Url,
    one_or_list,
)
from scraper_agent.target.session import Login, UserStep
from scraper_agent.target.shape import Record, Shape
from scraper_agent.target.timing import Schedule, Zone, checked_notify_url
from scraper_agent.target.variables import split_label
from scraper_agent.target.watch import WatchRule


def _checked_name(name: str) -> str:
    if not name.isprintable():
        raise ValueError("must be one line, with no control characters")
    return name


def _checked_pages(value: Any) -> Any:
    if str(value).strip().lower() == "all":
        return "all"
    if not str(value).isdecimal() or int(value) < 1:
        raise ValueError("must be a number of pages, from 1 up, or `all`")
    return int(value)


def _model_by_name(value: Any) -> Any:
    return {"name": value} if isinstance(value, str) else value


Name = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(_checked_name)]
Annotation = Literal["url", "scraped_at"]
Pages = Annotated[
    int | Literal["all"], PlainValidator(_checked_pages, json_schema_input_type=Positive | Literal["all"])
]
NotifyUrl = Annotated[str, AfterValidator(checked_notify_url)]


class Checks(Section):
    """What a run must satisfy, beyond the schema, to be published."""

    min_records: Count = 1
    """The fewest records in a run. 0 lets a list that is really empty succeed."""
    max_invalid: Share = 0
    """The share of records that may be set aside, with reasons, in a rejects file."""
    max_drop: Share | None = None
    """The share by which the number of records may fall since the last verified run."""
    max_dead: Share = 0.1
    """The share of `urls`, or of detail links, that may be dead. If unset, one of four or more may also be dead."""
    max_held: Share = 0
    """The share of pages, and of records, that may be held back while the verified rest is published."""
    allow_unclosed: bool = False
    """Whether to read a page whose markup breaks off, although its server does not say that all of it came."""
    min_coverage: dict[str, Share] = Field(default={})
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
    """Limits on the load that is put on each host."""

    robots: bool = True
    """Whether to obey robots.txt."""
    delay: Amount = 1
    """Seconds between pages from one host. On loopback the default is 0."""
    concurrency: Positive = 4
    """Pages open at once on one host."""

    @property
    def delay_is_default(self) -> bool:
        """Whether the user left `delay` out, so that loopback hosts need none."""
        return "delay" not in self.model_fields_set


class Detail(Section):
    """Fields that are read on the page that each record links to."""

    link: Text
    """The field that holds the address of that page."""
    fields: Annotated[tuple[str, ...], Field(min_length=1), one_or_list(str)]
    """The fields to read there."""
    refresh: Refresh = "always"
    """With `changed`, a detail page is read only if its row is new or differs, or its reading is old."""


class Prices(Section):
    """What a million tokens cost, in any one currency."""

    input: Amount
    """For the prompt."""
    output: Amount
    """For the reply."""


class ModelSettings(Section):
    """The model that helps where the built-in policy is stuck or in doubt."""

    name: Text | None = None
    """As the server knows it. `--model` overrides it; with no name anywhere, no model is used."""
    base_url: Url | None = None
    """An OpenAI-compatible server. Default: OPENAI_BASE_URL, or else OpenAI."""
    critic: bool = False
    """Whether the model also reviews repairs. It can add doubt, never remove it."""
    screenshot: bool = False
    """Whether a model that takes images is also shown a redacted screenshot when it reads a page."""
    max_calls: Count = 30
    """Calls in one run."""
    prices: Prices | None = None
    """What a million tokens cost, for `max_cost` and for reports."""
    max_cost: Amount | None = None
    """The most that one run may cost. Needs `prices`."""
    context_tokens: Positive | None = None
    """The size of the model's context window. Prompts and replies are kept within it."""
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] | None = None
    """How long a reasoning model thinks. Each model takes only some of the values. Default: the server's."""
    timeout: Seconds = 120
    """Seconds to wait for one reply."""


class Settings(Section):
    """The keys that a run uses as they are written."""

    version: Literal[1] = 1
    """The version of this file format."""
    goal: str = ""
    """What to collect, in a sentence."""
    examples: Annotated[list[Record], one_or_list(Record)] = Field(default=[])
    """Records as seen today on the first address, or on the page that `_url` names. Used for learning only."""
    sitemap: SitemapOrUrl | None = None
    """A sitemap that lists the pages to read, in place of `url`."""
    selectors: Selectors | None = None
    """An existing scraper's selectors, in CSS or XPath, tried as the first plan."""
    key: Annotated[tuple[str, ...], one_or_list(str)] = ()
    """The fields that identify a record. Repeats are dropped."""
    checks: Checks = Field(default_factory=Checks)
    """What a run must satisfy, beyond the schema, to be published."""
    heal: Annotated[Literal["auto", "approve", "off"], BeforeValidator(lambda v: "off" if v is False else v)] = "auto"
    """`auto` publishes verified repairs, `approve` holds each for a person, `off` only detects."""
    pages: Pages = 1
    """How many pages of a list to read, or `all`. How to get the next one is learned."""
    detail: Detail | None = None
    """Fields that are read on the page that each record links to."""
    fetch: Literal["auto", "browser", "http"] = "auto"
    """`auto` uses plain HTTP while it is proven to give the browser's records. `browser` and `http` force one."""
    login: Login | None = None
    """How to sign in."""
    steps: Annotated[tuple[UserStep, ...], one_or_list(UserStep)] = ()
    """Your own actions before reading: fill, select, click and wait."""
    proxy: Proxy | None = Field(None, repr=False)
    """The proxy for every request, as http://user:password@host:port or socks5://host:port."""
    headers: Headers = Field({}, repr=False)
    """Headers for requests to the target's own hosts. No other host gets them."""
    cookies: Cookies = Field({}, repr=False)
    """Cookies for the target's own hosts, by name."""
    locale: Locale | None = None
    """The browser's language, such as de-DE."""
    timezone: Zone | None = None
    """The time zone of the browser, of `schedule` and of the page's clocks, such as Europe/Berlin."""
    viewport: Annotated[Viewport, BeforeValidator(lambda v: v, json_schema_input_type=Viewport | str)] | None = None
    """The size of the browser's window, such as 1280x800."""
    browser: Endpoint | None = Field(None, repr=False)
    """The address of a remote Chromium (DevTools or a Playwright server), to use in place of a local one."""
    model: (
        Annotated[ModelSettings, BeforeValidator(_model_by_name, json_schema_input_type=ModelSettings | str)] | None
    ) = None
    """The model that helps with repairs: its name, or its settings."""
    allow_hosts: Annotated[tuple[Host, ...], one_or_list(str)] = ()
    """Hosts that may be visited, beyond the target's own site."""
    allow_requests: Annotated[tuple[str, ...], one_or_list(str)] = ()
    """Patterns of the addresses that the agent's clicks may POST to."""
    redact: Annotated[tuple[Css, ...], one_or_list(str)] = ()
    """CSS selectors of elements to blank in whatever is stored."""
    limits: Limits = Field(default_factory=Limits)
    """The budget of one run."""
    retry: Retry = Field(default_factory=Retry)
    """What to do about timeouts, dropped connections, 429 and 5xx."""
    politeness: Politeness = Field(default_factory=Politeness)
    """Limits on the load that is put on each host."""
    annotate: Annotated[tuple[Annotation, ...], one_or_list(Annotation)] = ()
    """Adds `_url` and `_scraped_at` to each record."""
    schedule: Annotated[Schedule, BeforeValidator(lambda v: v, json_schema_input_type=Schedule | str)] | None = None
    """When `scrape serve` runs the target: a cron line such as "0 6 * * *", or `every 15m`."""
    notify: Annotated[tuple[NotifyUrl, ...], one_or_list(str)] = Field((), repr=False)
    """Apprise URLs to alert when the target's state changes, and to send the digests of `watch` to."""
    watch: Annotated[tuple[WatchRule, ...], one_or_list(WatchRule)] = ()
    """The changes to send to `notify`: `added`, `removed`, or a rule such as `{field: price, when: falls}`."""


class TargetFile(Settings):
    """A scraper-agent target. It needs `url`, `urls` or `sitemap`, and `schema`, `examples` or `selectors`."""

    extends: str | None = None
    """A file of shared settings, merged under this file's."""
    name: Name | None = None
    """The name under which plans and runs are stored. Default: the file's name, without its suffix."""
    url: Url | None = None
    """The page to read."""
    urls: Annotated[tuple[UrlOrTable, ...], one_or_list(str)] = ()
    """Several pages, in place of `url`: a list, or a .csv or .txt file of addresses."""
    for_each: ForEach | None = None
    """The values of each `{name}` in `url` and `steps`, or a CSV file whose header names them."""
    json_schema: Any = Field(None, alias="schema", json_schema_extra={"type": ["string", "object"]})
    """A JSON Schema, inline or as a path. `type: array` is many records a page; `type: object` is one."""
    output: Annotated[tuple[Destination, ...], one_or_list(Destination | str)] = ()
    """Files to replace (.jsonl, .json, .csv, .parquet) and tables to update. Default: standard output."""


class Target(Settings):
    """A checked target."""

    name: str
    name_is_default: bool = False
    urls: tuple[str, ...]
    """With `sitemap`, only its address, until a run has put the pages that it lists here."""
    last_modified: dict[str, str] = Field(default={}, repr=False)
    """The sitemap's `lastmod` for each of `urls`, where it has one that would show a further change."""
    variables: dict[str, dict[str, str]] = Field(default={}, repr=False)
    """The values of `for_each` for each of `urls`."""
    key_variables: tuple[str, ...] = ()
    """The variables in the file's `key`, such as `_term`. `key` itself has only the schema's fields."""
    example_pages: dict[str, list[Record]] = Field(default={})
    """The examples by the address that shows them. Empty unless one of them names its page."""
    warnings: tuple[str, ...] = ()
    """What is probably a mistake in the file, though it can be run."""
    shape: SkipValidation[Shape]
    may_be_single: bool = False
    """Whether the page may be either a list or one record, as when the target has one example and no schema.

    `shape.many` is then true, and learning decides from the page.
    """
    destinations: tuple[Destination, ...] = ()
    """The outputs. Paths are absolute but still contain their placeholders, and each table's name is filled in."""
    path: Path | None = None
    secrets: tuple[str, ...] = Field((), repr=False)
    """Strings that must never be stored or logged, longest first."""
    next_selector: str | None = None
    """The file's `selectors.next`. It is kept apart, as `selectors` is None for a page with no selector of a field."""
    teaching: str = ""
    """A digest of `examples` and `selectors`. When it changes, the plan is learned afresh."""

    @property
    def own_urls(self) -> tuple[str, ...]:
        """The addresses that decide the permissions, and who gets the headers. A sitemap cannot add to them."""
        return (self.sitemap.url,) if self.sitemap else self.urls

    @property
    def variable_names(self) -> list[str]:
        """The names under which records get the values of `for_each`."""
        return [f"_{name}" for name in next(iter(self.variables.values()), ())]

    @property
    def has_step_variables(self) -> bool:
        return bool(self.variables and split_label(self.urls[0])[1])

    @property
    def output(self) -> tuple[str, ...]:
        """The files among the destinations."""
        return tuple(place.path for place in self.destinations if place.path)
