"""Cookies for plain HTTP, converted to and from Playwright's format."""

from __future__ import annotations

from collections.abc import Iterable
from http import cookiejar

import httpx2

from scraper_agent.fetch.connection import Cookie

_POLICY = cookiejar.DefaultCookiePolicy(strict_ns_domain=cookiejar.DefaultCookiePolicy.DomainStrictNonDomain)
LOCAL_SUFFIX = ".local"
"""What the standard library's jar appends to a host with no dot in its name."""


class CookieJar:
    """The cookies of a series of plain HTTP requests."""

    def __init__(self, cookies: Iterable[Cookie] = ()) -> None:
        self._cookies = httpx2.Cookies(cookiejar.CookieJar(_POLICY))
        self._suffixed_hosts: set[str] = set()
        for cookie in cookies:
            self._cookies.jar.set_cookie(self._imported(cookie))

    def attach(self, request: httpx2.Request) -> None:
        self._stored_name(request.url.host)
        if self._cookies:
            self._cookies.set_cookie_header(request)

    def store_from(self, reply: httpx2.Response) -> None:
        self._cookies.extract_cookies(reply)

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
            for cookie in self._cookies.jar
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
