"""Deciding whether a failure is transient, a block, or the page's own structure. Pure."""

from __future__ import annotations

from scraper_agent.fetch.backoff import parse_retry_after
from scraper_agent.fetch.errors import Blocked, FetchError, Gone, Transient
from scraper_agent.fetch.permissions import IS_PRIVATE
from scraper_agent.fetch.traffic import is_account_request, is_background
from scraper_agent.fetch.truncation import UNCLOSED
from scraper_agent.fetch.urls import host_of, same_site
from scraper_agent.fetch.walls import challenge_on, login_wall_on, lone_captcha_on
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.telemetry import FailedRequest
from scraper_agent.page.wording import seen_text

TRANSIENT_ERRORS = (
    "TIMED_OUT", "CONNECTION_", "EMPTY_RESPONSE", "NETWORK_", "INTERNET_DISCONNECTED", "CONTENT_LENGTH_MISMATCH",
    "INCOMPLETE_CHUNKED", "HTTP2_", "QUIC_", "ADDRESS_UNREACHABLE", "NAME_", "SOCKET_",
    "CONTENT_DECODING", UNCLOSED,
)  # fmt: skip
EMPTY_PAGE_CHARACTERS = 200
"""Characters of visible text below which a page is an empty shell that a script was to fill."""


def triage(snapshot: Snapshot, *, has_data: bool, walls: bool = True) -> FetchError | None:
    """The error that kept us from the data. None if the page is healthy, or if only its structure can be to blame.

    With `has_data`, only the page's status and a bot challenge count, so a failed side request never fails a healthy
    page. Pass `walls=False` for a page that is meant to be a sign-in form.
    """
    error = _page_error(snapshot) or (
        None if has_data else (walls and _wall(snapshot)) or _data_request_error(snapshot)
    )
    if error is not None:
        error.snapshot = snapshot
    return error


def status_error(status: int, url: str, retry_after: float | None = None, name: str = "") -> FetchError | None:
    """`name` stands for the address in the message."""
    message = f"{name or url} answered HTTP {status}"
    if status in (408, 425, 429) or 500 <= status < 600:
        kind = {408: "timeout", 429: "rate_limited"}.get(status, "server_error")
        error = Transient(kind, message, retry_after=retry_after)
        error.url = url
        return error
    if status in (401, 407):
        return Blocked("unauthorized", message)
    if status in (402, 403, 451) or status >= 600:
        return Blocked("forbidden", message)
    if status >= 400:
        return Gone("not_found" if status in (404, 410) else "http_error", message)
    return None


def network_error(error: str, url: str) -> FetchError:
    """The meaning of one of Chromium's network errors on the page itself."""
    message = f"{url} could not be loaded: {error}"
    if "ERR_CERT_" in error or "ERR_SSL_VERSION" in error:
        return Blocked("certificate", message)
    if "_AUTH_" in error:
        return Blocked("unauthorized", message)
    if "ERR_UNSAFE_" in error or "ERR_UNKNOWN_URL_SCHEME" in error or IS_PRIVATE in error:
        return Blocked("permission", message)
    if "TOO_MANY_REDIRECTS" in error:
        return Gone("redirect_loop", message)
    if "Download is starting" in error:
        return Gone("download", f"{url} is a download, not a page")
    if "ERR_ABORTED" in error or "ERR_INVALID_" in error:
        return Gone("http_error", message)
    return Transient("timeout" if "TIMED_OUT" in error else "network", message)


def _page_error(snapshot: Snapshot) -> FetchError | None:
    if evidence := challenge_on(snapshot):
        return Blocked("challenge", f"{snapshot.url} is a bot challenge: {evidence}")
    telemetry = snapshot.telemetry
    return status_error(telemetry.status or 200, snapshot.url, parse_retry_after(telemetry.headers.get("retry-after")))


def _wall(snapshot: Snapshot) -> FetchError | None:
    if evidence := login_wall_on(snapshot):
        return Blocked("login", f"{snapshot.url} wants a login: {evidence}")
    if lone_captcha_on(snapshot):
        return Blocked("challenge", f"{snapshot.url} is a bot challenge: it holds a CAPTCHA and nothing else")
    return None


def _data_request_error(snapshot: Snapshot) -> FetchError | None:
    found = [
        error
        for request in snapshot.telemetry.failed_requests
        if _may_carry_data(request, snapshot) and (error := _request_error(request, snapshot.url))
    ]
    # Waiting is cheaper than calling a person, and the longest wait satisfies every request.
    transient = [error for error in found if isinstance(error, Transient)]
    return max(transient, key=lambda error: error.retry_after or 0) if transient else next(iter(found), None)


def _request_error(request: FailedRequest, page_url: str) -> FetchError | None:
    name = f"the page's request for {request.url}"
    error = status_error(request.status or 200, request.url, request.retry_after, name)
    if error is None and any(code in request.error for code in TRANSIENT_ERRORS):
        error = network_error(request.error, name)
    if error is None or isinstance(error, Gone):
        return None
    if isinstance(error, Blocked) and (request.resource == "script" or is_account_request(request.url, page_url)):
        return None
    error.request = request
    return error


def _may_carry_data(request: FailedRequest, snapshot: Snapshot) -> bool:
    """Whether the failed request could have supplied the page's data."""
    if request.refused or is_background(request.url, request.method, snapshot.url):
        return False
    own = same_site(host_of(request.url), host_of(snapshot.url))
    if not own and "NAME_NOT_RESOLVED" in request.error:  # a vendor that has closed, or a filtering resolver
        return False
    if request.resource == "script":
        has_reference_error = any(error.message.startswith("ReferenceError") for error in snapshot.telemetry.errors)
        return (
            own
            or has_reference_error
            or len(seen_text(snapshot.page.root, EMPTY_PAGE_CHARACTERS)) < EMPTY_PAGE_CHARACTERS
        )
    if request.resource == "document":
        return any(node.is_frame and not node.hidden for node in snapshot.page.nodes)
    return request.resource in ("fetch", "xhr")
