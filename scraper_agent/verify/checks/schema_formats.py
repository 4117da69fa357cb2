"""Checking the formats that jsonschema skips or checks loosely, unless optional packages are installed."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import datetime, time
from functools import cache, partial
from ipaddress import ip_address
from urllib.parse import urlsplit

from jsonschema import FormatChecker

from scraper_agent.page.urls import absolute_url
from scraper_agent.target.patterns import searcher

DATE_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)")
SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:")
LONGEST_HOSTNAME = 253
HOST_LABEL = re.compile(r"(?!-)[a-zA-Z0-9-]{1,63}(?<!-)")
ATOM = r"[a-zA-Z0-9!#$%&'*+/=?^_`{|}~\xa1-\U0010ffff-]+"
LOCAL_PART = re.compile(rf'{ATOM}(?:\.{ATOM})*|"(?:[ !#-\[\]-~]|\\[ -~])*"')
DURATION = re.compile(r"P(\d+W|(?!$)(\d+Y)?(\d+M)?(\d+D)?(T(?!$)(\d+H)?(\d+M)?(\d+(\.\d+)?S)?)?)", re.ASCII)
"""As in ISO 8601, which also lets seconds have a fraction, and a unit between two others be left out."""
POINTER = r"(?:/(?:[^~/]|~[01])*)*"


@cache
def format_checker() -> FormatChecker:
    checker = FormatChecker()
    checker.checks("date-time", raises=ValueError)(_is_date_time)
    checker.checks("time", raises=ValueError)(_is_time)
    for name in ("uri", "iri"):
        checker.checks(name)(_is_address)
        checker.checks(f"{name}-reference")(_is_reference)
    for name, is_valid in _TEXT_FORMATS.items():
        checker.checks(name, raises=ValueError)(partial(_is_other_or, is_valid))
    return checker


def _is_other_or(is_valid: Callable[[str], object], value: object) -> bool:
    return not isinstance(value, str) or bool(is_valid(value))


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


_TEXT_FORMATS: dict[str, Callable[[str], object]] = {
    "email": lambda text: text.isascii() and _is_email(text),
    "idn-email": _is_email,
    "hostname": _is_hostname,
    "idn-hostname": _is_international_hostname,
    "duration": DURATION.fullmatch,
    "regex": searcher,
    "json-pointer": re.compile(POINTER).fullmatch,
    "relative-json-pointer": re.compile(f"(?:0|[1-9][0-9]*)(?:#|{POINTER})").fullmatch,
    "uri-template": re.compile(r"(?:[^\s{}]|\{[^\s{}]+\})*").fullmatch,
}


def _is_date_time(value: object) -> bool:
    return not isinstance(value, str) or bool(DATE_TIME.fullmatch(value) and datetime.fromisoformat(value))


def _is_time(value: object) -> bool:
    """As Pydantic means it. RFC 3339 also wants seconds and an offset, which no timetable prints."""
    return not isinstance(value, str) or bool(":" in value and time.fromisoformat(value))


def _is_address(value: object) -> bool:
    return not isinstance(value, str) or bool(SCHEME.match(value) and _is_reference(value))


def _is_reference(value: object) -> bool:
    return not isinstance(value, str) or not re.search(r"\s", value)
