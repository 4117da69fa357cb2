"""What can go wrong on a site, named for what the caller should do about it.

FetchError
├── Transient      back off and try again
│   └── CutOff     only a part of the reply came
├── Blocked        stop and tell a person
│   ├── Forbidden  by our own permissions
│   └── SignedOut  unless signing in again helps
└── Gone           the address leads to no page
ActionFailed       a click, fill, select or scroll did not happen; the tab is still usable
├── Covered        something lies over the element
└── Refused        our permissions forbid it
"""

from __future__ import annotations

from scraper_agent.errors import ScraperError
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.telemetry import FailedRequest


class FetchError(ScraperError):
    """A page could not be fetched. `snapshot` shows what came instead, if anything did."""

    def __init__(self, kind: str, message: str, snapshot: Snapshot | None = None) -> None:
        super().__init__(message)
        self.kind, self.message, self.snapshot = kind, message, snapshot
        self.request: FailedRequest | None = None
        """Set when the page itself loaded, but this request of the page failed and probably explains missing data."""
        self.screenshot: bytes | None = None
        """A redacted picture of what came instead, where a report will need one."""


class Transient(FetchError):
    """An error that may pass. `kind` is `timeout`, `network`, `rate_limited`, `server_error` or `browser_crash`."""

    def __init__(
        self, kind: str, message: str, snapshot: Snapshot | None = None, retry_after: float | None = None
    ) -> None:
        super().__init__(kind, message, snapshot)
        self.retry_after = retry_after
        self.url = ""
        """The address that gave `retry_after`."""


class CutOff(Transient):
    """A reply ended before its body did."""

    def __init__(self, url: str, evidence: str) -> None:
        super().__init__("network", f"{url} is cut off: {evidence}")


class Blocked(FetchError):
    """The site, or one of our own rules, denies access.

    `kind` is `challenge`, `unauthorized`, `forbidden`, `login`, `robots`, `permission` or `certificate`. It is
    `sign_in` or `step` when the target's own login or one of its steps did not work.
    """


class Forbidden(Blocked):
    """The target's own permissions forbid a request."""

    def __init__(self, message: str) -> None:
        super().__init__("permission", message)


class SignedOut(Blocked):
    """A page looks as it does to a visitor who is not signed in."""

    def __init__(self, message: str, snapshot: Snapshot) -> None:
        super().__init__("login", message, snapshot)


class Gone(FetchError):
    """There is no usable page. `kind` is `not_found`, `http_error`, `redirect_loop`, `download` or `too_large`."""


class ActionFailed(ScraperError):
    """An action did not happen."""


class Covered(ActionFailed):
    """A click would have landed on `cover`. It is from a newer snapshot if it appeared after the caller's."""

    def __init__(self, message: str, cover: Node | None) -> None:
        super().__init__(message)
        self.cover = cover


class Refused(ActionFailed):
    """The action, or a request that it made, is not permitted."""
