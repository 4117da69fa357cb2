"""The types of the keys that give a target many addresses: `urls`, `for_each` and `sitemap`."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, PlainValidator

from scraper_agent.target.addresses import checked_url
from scraper_agent.target.regexes import checked_regex
from scraper_agent.target.sections import Refresh, Section, Text, Url

TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods", ".numbers")


def _is_table(text: str) -> bool:
    if "://" in text or "\0" in text:
        return False
    if text.lower().endswith(WORKBOOK_SUFFIXES):
        raise ValueError("names a workbook. Save its sheet as CSV")
    return text.lower().endswith(TABLE_SUFFIXES)


def _checked_url_or_table(text: str) -> str:
    return text.strip() if _is_table(text.strip()) else checked_url(text)


def _checked_for_each(given: Any) -> str | dict[str, tuple[str, ...]]:
    if isinstance(given, str) and _is_table(given):
        return given
    if not isinstance(given, dict) or not given:
        raise ValueError("must list each variable's values, as in `{term: [oak, ash]}`, or name a .csv file")
    listed = {name: values if isinstance(values, list) else [values] for name, values in given.items()}
    for name, values in listed.items():
        if not values or any(isinstance(one, list | dict | None) or not str(one).strip() for one in values):
            raise ValueError(f"{name!r} must be a list of values, none of them empty")
    return {name: tuple(dict.fromkeys(map(str, values))) for name, values in listed.items()}


class Sitemap(Section):
    """A sitemap, or an index of sitemaps, that lists the pages to read."""

    url: Url
    """Its address. It may be compressed with gzip."""
    match: Annotated[Text, AfterValidator(checked_regex)] | None = None
    """A regular expression. Only the pages whose address contains a match are read."""
    refresh: Refresh = "always"
    """With `changed`, a page is read only if it is new, its `lastmod` differs, or its reading is old."""


UrlOrTable = Annotated[str, AfterValidator(_checked_url_or_table)]
ForEach = Annotated[
    str | dict[str, tuple[str, ...]],
    PlainValidator(_checked_for_each, json_schema_input_type=str | dict[str, list[str | float] | str | float]),
]
SitemapOrUrl = Annotated[
    Sitemap,
    BeforeValidator(lambda v: {"url": v} if isinstance(v, str) else v, json_schema_input_type=Sitemap | str),
]
