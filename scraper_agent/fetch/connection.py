"""How a target's site is reached, by the browser and by plain HTTP alike."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib import metadata
from ipaddress import ip_network
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies

from scraper_agent.fetch.urls import as_ip, is_loopback, origin_of, same_site, written_origin
from scraper_agent.target.addresses import is_credential_name
from scraper_agent.target.connection import cookie_pairs
from scraper_agent.target.credentials import SHORTEST_TOKEN
from scraper_agent.target.model import Target

PRODUCT = "scraper-agent"
VIEWPORT = (1280, 800)
SESSION_NAME = re.compile("sess|sid|jwt|auth|login|remember", re.I)
WEB_TOKEN = re.compile(r"eyJ[\w-]+\.[\w-]+\.[\w-]+")

Cookie = dict[str, Any]
StorageState = dict[str, list[dict[str, Any]]]
"""Playwright's storage state: `cookies`, and the local storage of `origins`."""


@cache
def user_agent() -> str:
    """The User-Agent of both the browser and plain HTTP. It names this product."""
    try:
        return f"Mozilla/5.0 (compatible; {PRODUCT}/{metadata.version(PRODUCT)})"
    except metadata.PackageNotFoundError:
        return f"Mozilla/5.0 (compatible; {PRODUCT})"


@dataclass(frozen=True, repr=False)
class Connection:
    """A target's connection settings. `endpoint` is the address of a remote browser."""

    urls: Sequence[str] = ()
    """The target's own addresses. They decide which hosts get its headers and cookies."""
    proxy: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    cookies: Mapping[str, str] = field(default_factory=dict)
    locale: str | None = None
    timezone: str | None = None
    viewport: tuple[int, int] = VIEWPORT
    endpoint: str | None = None
    allows_unclosed: bool = False
    """The target's `checks.allow_unclosed`."""

    @classmethod
    def for_target(cls, target: Target) -> Connection:
        # The browser writes the Cookie header itself, from its jar.
        headers = {name: value for name, value in target.headers.items() if name.lower() != "cookie"}
        pasted = "; ".join(value for name, value in target.headers.items() if name not in headers)
        cookies = cookie_pairs(pasted) | target.cookies
        size = (target.viewport.width, target.viewport.height) if target.viewport else VIEWPORT
        browser = target.locale, target.timezone, size, target.browser
        return cls(target.own_urls, target.proxy, headers, cookies, *browser, target.checks.allow_unclosed)

    def proxy_for(self, url: str) -> str | None:
        """The target's proxy, or else the environment's for this address. That is never used for loopback."""
        if self.proxy or not self._environment:
            return self.proxy
        scheme, host, port = origin_of(url)
        is_exempt = is_loopback(host) or any(_covers(entry, host, port) for entry in self._no_proxy)
        return None if is_exempt else self._environment_proxy(scheme)

    @property
    def is_direct(self) -> bool:
        """Whether the browser runs here, and no proxy is set for addresses like the target's."""
        return not (self.endpoint or self.proxy or any(self._environment_proxy(scheme) for scheme, *_ in self._origins))

    def headers_for(self, url: str) -> dict[str, str]:
        """The target's headers if this address is its own, and otherwise none."""
        return dict(self.headers) if self.headers and self._is_own(url) else {}

    def http_headers(self, url: str) -> dict[str, str]:
        """The headers that plain HTTP adds to one request. Call it again for each redirect."""
        headers = {"accept-language": self.locale} if self.locale else {}
        return headers | {name.lower(): value for name, value in self.headers_for(url).items()}

    def cookies_with(self, state: StorageState | None) -> list[Cookie]:
        """The target's cookies merged with those of `state`, which take precedence."""
        return merge_cookies(self._target_cookies, (state or {}).get("cookies", []))

    def context_options(self, state: StorageState | None = None) -> dict[str, Any]:
        """For Playwright's `new_context`. Headers are not among them, as it would send those to every host.

        Nor are cookies, as it would fail for one that Chromium refuses.
        """
        options = {
            "viewport": {"width": self.viewport[0], "height": self.viewport[1]},
            "user_agent": user_agent(),
            "locale": self.locale,
            "timezone_id": self.timezone,
            "proxy": self._browser_proxy(),
            "storage_state": {"cookies": [], "origins": state["origins"]} if state and state.get("origins") else None,
        }
        return {name: value for name, value in options.items() if value is not None}

    def _browser_proxy(self) -> dict[str, str] | None:
        """Chromium reads the environment's proxies itself, but not their passwords."""
        if self.proxy or self.endpoint:
            return _proxy_settings(self.proxy) if self.proxy else None
        schemes = sorted({scheme for scheme, _, _ in self._origins}, reverse=True)
        proxy = next((one for one in map(self._environment_proxy, schemes) if one and "@" in one), None)
        bypass = [
            "127.0.0.0/8",
            "[::1]",
            *(rule for host in ("localhost", *self._no_proxy) for rule in (host, f"*.{host}")),
        ]
        return _proxy_settings(proxy) | {"bypass": ",".join(bypass)} if proxy else None

    def _environment_proxy(self, scheme: str) -> str | None:
        proxy = self._environment.get(scheme) or self._environment.get("all")
        return proxy if proxy is None or "://" in proxy else f"http://{proxy}"

    @cached_property
    def _no_proxy(self) -> list[str]:
        """Each entry of `NO_PROXY`: a host with its subdomains, a host and port, a network, or `*`."""
        entries = re.split(r"[\s,]+", self._environment.get("no", "").lower())
        return [bare for entry in entries if (bare := re.sub(r"^(?:\w+://)?(?:\*?\.)?|/$", "", entry))]

    @cached_property
    def _environment(self) -> dict[str, str]:
        return getproxies()

    @cached_property
    def _origins(self) -> set[tuple[str, str, int]]:
        return set(map(origin_of, self.urls))

    def _is_own(self, url: str) -> bool:
        """Whether the URL is on one of the target's origins, or elsewhere on their site over HTTPS on port 443.

        Another port may be someone else's service.
        """
        scheme, host, port = origin = origin_of(url)
        secure = (scheme, port) == ("https", 443)
        return origin in self._origins or (secure and any(same_site(host, own) for _, own, _ in self._origins))

    @cached_property
    def _target_cookies(self) -> list[Cookie]:
        http_hosts = {host for scheme, host, _ in self._origins if scheme == "http"}
        fixed = {"path": "/", "expires": -1, "httpOnly": False, "sameSite": "Lax"}
        return [
            {"name": name, "value": value, "domain": _domain(host, name), "secure": host not in http_hosts, **fixed}
            for host in {host for _, host, _ in self._origins}
            for name, value in self.cookies.items()
        ]


def cookie_id(cookie: Cookie) -> tuple[str, str, str]:
    return cookie["name"], cookie.get("domain", ""), cookie.get("path", "/")


def secrets_in(state: StorageState) -> set[str]:
    """The values in a storage state that could sign someone in. Preferences, such as a language, are left out."""
    stored = [item for origin in state.get("origins", []) for item in origin.get("localStorage", [])]
    values = [
        str(item.get("value", ""))
        for item in (*state.get("cookies", []), *stored)
        if item.get("httpOnly") or is_credential_name(name := str(item.get("name"))) or SESSION_NAME.search(name)
    ]
    tokens = [token for value in (*values, *map(str, stored)) for token in WEB_TOKEN.findall(value)]
    return {
        secret for value in (*values, *tokens) for secret in (value, unquote(value)) if len(secret) >= SHORTEST_TOKEN
    }


def merge_cookies(older: Sequence[Cookie], newer: Sequence[Cookie]) -> list[Cookie]:
    return list({cookie_id(cookie): cookie for cookie in (*older, *newer)}.values())


def _domain(host: str, name: str) -> str:
    """The domain for a target's cookie. Where possible it covers subdomains, to survive a redirect to or from www."""
    bare = host.removeprefix("www.")
    if as_ip(host) or "." not in bare or name.startswith("__Host-") or not same_site(host, bare):
        return f"[{host}]" if ":" in host else host
    return f".{bare}"


def _covers(entry: str, host: str, port: int) -> bool:
    if address := as_ip(host):
        with suppress(ValueError):
            return address in ip_network(entry.strip("[]"), strict=False)
    return entry == "*" or f".{host}".endswith(f".{entry}") or f".{host}:{port}".endswith(f".{entry}")


def _proxy_settings(url: str) -> dict[str, str]:
    parts = urlsplit(url)
    server = {"server": written_origin(url)}
    account = {"username": unquote(parts.username or ""), "password": unquote(parts.password or "")}
    return server | account if parts.username else server
