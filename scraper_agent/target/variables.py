"""The variables of `for_each`: finding and filling `{name}`, and telling apart readings that share an address."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode

from scraper_agent.target.session import UserStep

Values = dict[str, str]

NAME = r"[^\W\d_]\w*"
RESERVED = ("url", "scraped_at", "change", "previous")
"""Records already get these names, with a `_` in front."""

_PLACEHOLDER = re.compile(rf"\{{({NAME})\}}")
_LABEL = ":~:for_each:"


def names_in(value: Any) -> Iterator[str]:
    """The variables in a text, or in the keys and values of a mapping."""
    if isinstance(value, str):
        yield from _PLACEHOLDER.findall(value)
    elif isinstance(value, dict):
        yield from (name for pair in value.items() for part in pair for name in names_in(part))


def filled_url(url: str, values: Mapping[str, str]) -> str:
    return _PLACEHOLDER.sub(lambda match: quote(values[match[1]], safe=""), url)


def filled_step(step: UserStep, values: Mapping[str, str]) -> UserStep:
    def filled(value: Any) -> Any:
        if isinstance(value, dict):
            return {filled(key): filled(item) for key, item in value.items()}
        if isinstance(value, str):
            return _PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), value)
        return value

    return step.model_copy(update={verb: filled(given) for verb, given in step}) if values else step


def labelled(url: str, values: Mapping[str, str]) -> str:
    """The address with the values for its `steps` in the fragment. A run knows each reading by its address."""
    return f"{url}{'' if '#' in url else '#'}{_LABEL}{urlencode(values)}" if values else url


def split_label(address: str) -> tuple[str, Values]:
    """The address to open, and the values that `labelled` put in it."""
    url, label, values = address.partition(_LABEL)
    return (url.removesuffix("#"), dict(parse_qsl(values))) if label else (address, {})
