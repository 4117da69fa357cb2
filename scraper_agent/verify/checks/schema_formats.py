"""Checking the formats that jsonschema skips or checks loosely, unless optional packages are installed."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import datetime, time
from functools import partial
from ipaddress import ip_address
from urllib.parse import urlsplit

from scraper_agent.lazy_regex import lazy_regex
from scraper_agent.page.urls import absolute_url
from scraper_agent.target.patterns import searcher

DATE_TIME = lazy_regex(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)")
SCHEME = lazy_regex(r"[a-zA-Z][a-zA-Z0-9+.-]*:")
LONGEST_HOSTNAME = 253
HOST_LABEL = lazy_regex(r"(?!-)[a-zA-Z0-9-]{1,63}(?<!-)")
ATOM = r"[a-zA-Z0-9!#$%&'*+/=?^_`{|}~\xa1-\U0010ffff-]+"
LOCAL_PART = lazy_regex(rf'{ATOM}(?:\.{ATOM})*|"(?:[ !#-\[\]-~]|\\[ -~])*"')
DURATION = lazy_regex(r"P(\d+W|(?!$)(\d+Y)?(\d+M)?(\d+D)?(T(?!$)(\d+H)?(\d+M)?(\d+(\.\d+)?S)?)?)", re.ASCII)
"""As in ISO 8601, which also lets seconds have a fraction, and a unit between two others be left out."""
POINTER = r"(?:/(?:[^~/]|~[01])*)*"


def _holds(check: Callable[[str], object], text: str) -> bool:
    try:
        return bool(check(text))
    except ValueError:
        return False


def _is_hostname(text: str) -> bool:
    return len(text) <= LONGEST_HOSTNAME and all(map(HOST_LABEL.fullmatch, text.split(".")))


def _is_international_hostname(text: str) -> bool:
    url = None if re.search(r"[\s/\\:@?#%]", text) else absolute_url(f"http://{text}")
    return url is not None and _is_hostname(urlsplit(url).hostname or "")


def _is_email(text: str) -> bool:
    """A mailbox of RFC 5321 or, with letters outside ASCII, of RFC 6531."""
    local, _, domain = text.rpartition("@")
    if literal := re.fullmatch(r"\[(IPv6:)?(.*)\]", domain):
        is_domain = ip_address(literal[2]).version == (6 if literal[1] else 4)
    else:
        is_domain = _is_hostname(domain) if domain.isascii() else _is_international_hostname(domain)
    return is_domain and LOCAL_PART.fullmatch(local) is not None


def _is_reference(text: str) -> bool:
    return not re.search(r"\s", text)


_CHECKS: dict[str, Callable[[str], object]] = {
    "date-time": lambda text: DATE_TIME.fullmatch(text) and datetime.fromisoformat(text),
    # As Pydantic means it. RFC 3339 also wants seconds and an offset, which no timetable prints.
    "time": lambda text: ":" in text and time.fromisoformat(text),
    **dict.fromkeys(("uri", "iri"), lambda text: SCHEME.match(text) and _is_reference(text)),
    **dict.fromkeys(("uri-reference", "iri-reference"), _is_reference),
    "email": lambda text: text.isascii() and _is_email(text),
    "idn-email": _is_email,
    "hostname": _is_hostname,
    "idn-hostname": _is_international_hostname,
    "duration": lambda text: DURATION.fullmatch(text),
    "regex": searcher,
    "json-pointer": partial(re.fullmatch, POINTER),
    "relative-json-pointer": partial(re.fullmatch, f"(?:0|[1-9][0-9]*)(?:#|{POINTER})"),
    "uri-template": partial(re.fullmatch, r"(?:[^\s{}]|\{[^\s{}]+\})*"),
}
FORMATS: dict[str, Callable[[str], bool]] = {name: partial(_holds, check) for name, check in _CHECKS.items()}
