"""Cookies for plain HTTP, converted to and from Playwright's format."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from http import cookiejar
from http.client import HTTPResponse
from typing import cast
from urllib.request import Request

from scraper_agent.fetch.connection import Cookie
from scraper_agent.fetch.urls import host_of

_POLICY = cookiejar.DefaultCookiePolicy(strict_ns_domain=cookiejar.DefaultCookiePolicy.DomainStrictNonDomain)
LOCAL_SUFFIX = ".local"
"""What the standard library's jar appends to a host with no dot in its name."""


@dataclass
class _SetCookies:
    """As much of a reply as the standard library's jar reads. Its own class for headers takes only ASCII."""

    values: list[str]

    def info(self) -> _SetCookies:
        return self

    def get_all(self, name: str, default: list[str]) -> list[str]:
        return self.values if name == "Set-Cookie" else default


class CookieJar:
    """The cookies of a series of plain HTTP requests."""

    def __init__(self, cookies: Iterable[Cookie] = ()) -> None:
        self._cookies = cookiejar.CookieJar(_POLICY)
        self._suffixed_hosts: set[str] = set()
        for cookie in cookies:
            self._cookies.set_cookie(self._imported(cookie))

    def header_for(self, url: str) -> str | None:
        """The Cookie header. Bytes that were not UTF-8 are in it as surrogate escapes."""
        self._stored_name(host_of(url))
        if not self._cookies:
            return None
        self._cookies.add_cookie_header(request := Request(url))
        return request.get_header("Cookie")

    def store(self, url: str, set_cookies: Iterable[bytes]) -> None:
        reply = _SetCookies([value.decode(errors="surrogateescape") for value in set_cookies])
        if reply.values:
            self._cookies.extract_cookies(cast("HTTPResponse", reply), Request(url))

    def cookies(self) -> list[Cookie]:
        return [
            {
                "name": cookie.name,
                "value": cookie.value or "",
                "domain": cookie.domain.removesuffix(LOCAL_SUFFIX)
                if cookie.domain in self._suffixed_hosts
                else cookie.domain,
                "path": cookie.path,
                "expires": cookie.expires or -1,
                "httpOnly": any(map(cookie.has_nonstandard_attr, ("HttpOnly", "httponly"))),
                "secure": cookie.secure,
                "sameSite": "Lax",
            }
            for cookie in self._cookies
        ]

    def _stored_name(self, domain: str) -> str:
        if "." in domain:
            return domain
        self._suffixed_hosts.add(domain + LOCAL_SUFFIX)
        return domain + LOCAL_SUFFIX

    def _imported(self, cookie: Cookie) -> cookiejar.Cookie:
        domain, expires = cookie.get("domain", ""), cookie.get("expires", -1)
        return cookiejar.Cookie(
            version=0,
            name=cookie["name"],
            value=cookie["value"],
            port=None,
            port_specified=False,
            domain=self._stored_name(domain),
            domain_specified=domain.startswith("."),
            domain_initial_dot=domain.startswith("."),
            path=cookie.get("path", "/"),
            path_specified=True,
            secure=cookie.get("secure", False),
            expires=int(expires) if expires > 0 else None,
            discard=expires <= 0,
            comment=None,
            comment_url=None,
            rest={"HttpOnly": ""} if cookie.get("httpOnly") else {},
        )
