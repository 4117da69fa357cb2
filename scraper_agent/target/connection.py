"""The settings for reaching a site: proxy, remote browser, headers, cookies, locale and viewport.

Messages about an address, a header or a cookie never quote its value, which may be a secret.
"""

from __future__ import annotations

import re
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from scraper_agent.target.sections import Positive, Section

_TOKEN = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_CONNECTION_HEADERS = {"host", "content-length", "connection", "transfer-encoding", "upgrade", "te", "trailer"}


def _checked_server(url: str, schemes: tuple[str, ...], example: str) -> str:
    try:
        parts = urlsplit(url := url.strip())
        valid = parts.port != 0 and parts.hostname and parts.scheme in schemes and not re.search(r"\s", url)
    except ValueError:
        valid = False
    if not valid:
        starts = ", ".join(f"{scheme}://" for scheme in schemes)
        raise ValueError(f"must be an address like {example} ({starts}), with any password percent-encoded")
    return url


def _checked_proxy(url: str) -> str:
    url = _checked_server(url if "://" in url else f"http://{url}", ("http", "https", "socks5"), "http://proxy:3128")
    if url.startswith("socks5") and urlsplit(url).username:
        raise ValueError("Chromium cannot sign in to a SOCKS proxy. Use its http:// address")
    return url


def _checked_endpoint(url: str) -> str:
    return _checked_server(url, ("ws", "wss", "http", "https"), "http://localhost:9222")


def _checked_headers(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not _TOKEN.fullmatch(name):
            raise ValueError("a header's name has no spaces or colons. Write each as `Name: value`")
        if name.lower() in _CONNECTION_HEADERS or name.lower().startswith("proxy-"):
            raise ValueError(f"{name} is set by the connection itself. Remove it")
        if name.lower() == "cookie":
            _checked_cookies(cookie_pairs(value))
        if not re.fullmatch(r"[\t -~]*", value.strip()):
            raise ValueError(f"the value of {name} must be one line of ASCII")
    return {name: value.strip() for name, value in headers.items()}


def cookie_pairs(value: Any) -> Any:
    """The cookies in the text of a Cookie header, by name. Anything but text is left as it is."""
    if not isinstance(value, str):
        return value
    pairs = [pair.strip().partition("=") for pair in value.split(";") if pair.strip()]
    if not all(equals for _, equals, _ in pairs):
        raise ValueError("must map names to values, or be text like 'name=value; other=value'")
    return {name: text for name, _, text in pairs}


def _checked_cookies(cookies: dict[str, str]) -> dict[str, str]:
    for name, value in cookies.items():
        if not re.fullmatch(r"[!-:<>-~]+", name):
            raise ValueError("a cookie's name has no spaces, semicolons or equals signs")
        if not re.fullmatch(r"[ -:<-~]*", value):
            raise ValueError(f"the value of {name} must be one line of ASCII with no semicolon. Percent-encode it")
    return cookies


def _checked_locale(locale: str) -> str:
    if not re.fullmatch(r"[A-Za-z]{2,3}(?:[-_][A-Za-z0-9]{2,8})*", locale):
        raise ValueError(f"{locale!r} is not a language tag. Write one such as de or en-GB")
    return locale.replace("_", "-")


class Viewport(Section):
    """The size of the browser's window, in pixels."""

    width: Annotated[Positive, Field(ge=100, le=10_000)]
    """From 100 to 10,000."""
    height: Annotated[Positive, Field(ge=100, le=10_000)]
    """From 100 to 10,000."""

    @model_validator(mode="before")
    @classmethod
    def _expand_shorthand(cls, value: Any) -> Any:
        sides = re.split(r"\s*[x×X,]\s*", value.strip()) if isinstance(value, str) else value
        if not isinstance(sides, list):
            return value
        if len(sides) != 2:
            raise ValueError("must be a width and a height, such as 1280x800")
        return {"width": sides[0], "height": sides[1]}


Proxy = Annotated[str, AfterValidator(_checked_proxy)]
Endpoint = Annotated[str, AfterValidator(_checked_endpoint)]
Locale = Annotated[str, AfterValidator(_checked_locale)]
Headers = Annotated[dict[str, str], AfterValidator(_checked_headers)]
Cookies = Annotated[
    dict[str, str],
    AfterValidator(_checked_cookies),
    BeforeValidator(cookie_pairs, json_schema_input_type=dict[str, str] | str),
]
