"""Access control for the console.

A request needs an allowed Host header, and a POST must not come from another site. Unless the console listens on
loopback only, a token is required too.
"""

from __future__ import annotations

import hmac
import ipaddress
import re
import time
from collections.abc import Iterable, Mapping
from urllib.parse import urlsplit

from scraper_agent.errors import InvalidTarget

SHORTEST_TOKEN = 16
SESSION_SECONDS = 30 * 86_400
_HOST = re.compile(r"(?:\[(?P<six>[0-9a-f:.]+)\]|(?P<name>[a-z0-9_.-]+))(?::\d{1,5})?")


def token_for(host: str, token: str | None) -> str | None:
    """The token to require when listening on `host`. Raises InvalidTarget if it is unfit, or needed and missing."""
    token = (token or "").strip()
    make = "python -c 'import secrets; print(secrets.token_urlsafe())'"
    if not token and not _is_loopback(host.strip("[]").lower()):
        raise InvalidTarget(f"Other machines can reach {host!r}, so set SCRAPER_TOKEN to a secret. Make one: {make}")
    if token and (len(token) < SHORTEST_TOKEN or not token.isascii()):
        raise InvalidTarget(f"SCRAPER_TOKEN needs at least {SHORTEST_TOKEN} ASCII characters. Make one: {make}")
    return token or None


class AccessControl:
    """Checks a request's host, origin and token, and issues session cookies."""

    def __init__(self, token: str | None, hosts: Iterable[str]) -> None:
        self._token, self._hosts = token, {_host_name(host) or host.lower() for host in hosts}
        self.cookie = f"scrape_{self._signed('name')[:8]}"
        """The cookie's name. It depends on the token, because consoles on different ports share their cookies."""

    @property
    def requires_token(self) -> bool:
        return self._token is not None

    def allows_host(self, header: str) -> bool:
        """Whether the Host header is allowed.

        This stops DNS rebinding, in which another site points its own name at us to read our pages. An IP address
        cannot be rebound, so any is allowed when a token is set.
        """
        name = _host_name(header)
        return name is not None and (
            name in self._hosts or _is_loopback(name) or (self.requires_token and _is_address(name))
        )

    def is_cross_site(self, headers: Mapping[str, str]) -> bool:
        """Whether a browser sent the request from another site.

        A client that gives no origin, such as curl, is allowed, because it does not carry a user's cookies.
        """
        if "sec-fetch-site" in headers:
            return headers["sec-fetch-site"] not in ("same-origin", "none")
        if (origin := headers.get("origin", headers.get("referer"))) is None:
            return False
        try:
            return urlsplit(origin).netloc.lower() != headers.get("host", "").lower()
        except ValueError:
            return True

    def is_authorised(self, headers: Mapping[str, str], cookies: Mapping[str, str]) -> bool:
        """Whether the request has the token or a valid session cookie, or needs neither."""
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        by_token = scheme.lower() == "bearer" and self.is_token(bearer)
        return not self.requires_token or by_token or self._is_session(cookies.get(self.cookie, ""))

    def is_token(self, text: str) -> bool:
        return self._token is not None and _same(text.strip(), self._token)

    def session(self) -> str:
        """A new value for the session cookie. It does not reveal the token, and is void once the token changes."""
        expiry = str(int(time.time()) + SESSION_SECONDS)
        return f"{expiry}.{self._signed(expiry)}"

    def _is_session(self, value: str) -> bool:
        expiry, _, signature = value.partition(".")
        is_ours = re.fullmatch(r"[0-9]{1,12}", expiry) and _same(signature, self._signed(expiry))
        return bool(is_ours) and int(expiry) > time.time()

    def _signed(self, text: str) -> str:
        return hmac.new((self._token or "").encode(), text.encode(), "sha256").hexdigest()


def _same(one: str, other: str) -> bool:
    return hmac.compare_digest(one.encode(errors="replace"), other.encode())


def _host_name(host: str) -> str | None:
    found = _HOST.fullmatch(host.lower())
    return (found["six"] or found["name"]).removesuffix(".") if found else None


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


def _is_loopback(name: str) -> bool:
    return name == "localhost" or (_is_address(name) and ipaddress.ip_address(name).is_loopback)
