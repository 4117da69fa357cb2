"""What happened while a page loaded."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

SECRET_HEADER = re.compile("cookie|authorization|authentication|token|secret|api-?key|session")


@dataclass(frozen=True)
class Redirect:
    url: str
    status: int
    """0 when a script or a meta refresh left the page."""


@dataclass(frozen=True)
class ConsoleLine:
    level: str
    text: str
    location: str = ""


@dataclass(frozen=True)
class PageError:
    message: str
    stack: str = ""


@dataclass(frozen=True)
class FailedRequest:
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
    url: str
    body: str
    method: str = "GET"


@dataclass
class Telemetry:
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
    return {name: value for name, value in headers.items() if not SECRET_HEADER.search(name)}
