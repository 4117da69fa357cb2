"""What happened while a page loaded."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

SECRET_HEADER = re.compile("cookie|authorization|authentication|token|secret|api-?key|session")


@dataclass(frozen=True)
class Redirect:
    """An address that led on to another."""

    url: str
    status: int
    """0 when a script or a meta refresh left the page."""


@dataclass(frozen=True)
class ConsoleLine:
    """A message in the browser's console."""

    level: str
    text: str
    location: str = ""


@dataclass(frozen=True)
class PageError:
    """An uncaught exception in one of the page's scripts."""

    message: str
    stack: str = ""


@dataclass(frozen=True)
class FailedRequest:
    """A request of the page that got an error status or no complete reply."""

    url: str
    method: str = "GET"
    resource: str = ""
    """Playwright's resource type, such as `document`, `fetch` or `script`."""
    status: int | None = None
    error: str = ""
    retry_after: float | None = None
    refused: bool = False
    """Whether our own permissions stopped it."""


@dataclass(frozen=True)
class JsonReply:
    """A JSON document that the page fetched, or that is the page itself."""

    url: str
    body: str
    method: str = "GET"


@dataclass
class SentRequest:
    """A request for a script, a style sheet or data that a browser's top document made. It is never saved."""

    url: str
    resource: str
    method: str = "GET"
    headers: Mapping[str, str] = field(default_factory=dict)
    body: str | None = ""
    """None if the browser did not report it."""
    is_answered: bool = False
    json: str | None = None
    """The reply, if it was JSON."""


@dataclass
class Telemetry:
    """The status, redirects, logs and requests of one page load."""

    status: int | None = None
    headers: dict[str, str] = field(default_factory=dict)
    """The main reply's headers, in lower case, without cookies."""
    redirects: list[Redirect] = field(default_factory=list)
    """The addresses passed through before the final one."""
    console: list[ConsoleLine] = field(default_factory=list)
    errors: list[PageError] = field(default_factory=list)
    failed_requests: list[FailedRequest] = field(default_factory=list)
    json_replies: list[JsonReply] = field(default_factory=list)


def public_headers(headers: Mapping[str, str]) -> dict[str, str]:
    """The headers without those that may hold a credential."""
    return {name: value for name, value in headers.items() if not SECRET_HEADER.search(name)}
