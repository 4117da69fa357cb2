"""Where a target's run may go and what it may send. The rules only: the browser and plain HTTP both apply them."""

from __future__ import annotations

import asyncio
import socket
from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from ipaddress import IPv4Address, IPv6Network
from typing import TypeVar
from urllib.parse import urlsplit

from scraper_agent.fetch.errors import Forbidden
from scraper_agent.fetch.urls import as_ip, host_of, is_loopback, origin_of, same_site

Resolver = Callable[[str], Awaitable[Sequence[str]]]

SAFE_METHODS = frozenset({"GET", "HEAD", "OPTIONS"})
IS_PRIVATE = "is a private address, which a public site may not make us request"
CONNECT_TIMEOUT = 2.0
"""Seconds after which a host's next address is tried."""
T = TypeVar("T")
NAT64 = IPv6Network("64:ff9b::/96")


async def system_resolver(host: str) -> Sequence[str]:
    """The host's addresses; none when it cannot be resolved."""
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return ()
    return [str(entry[4][0]) for entry in found]


def is_private_address(text: str) -> bool:
    """Whether this is an IP address, in any spelling, that is not on the public internet."""
    address = as_ip(text)
    if address is None:
        with suppress(OSError, ValueError):
            address = IPv4Address(socket.inet_aton(text))  # one number, octal and hexadecimal spellings
    if address is not None and address in NAT64:
        address = IPv4Address(address.packed[-4:])
    return address is not None and (not address.is_global or address.is_multicast)


@dataclass
class Permissions:
    """The addresses that one target may open and request, and the requests that its clicks may send."""

    urls: Sequence[str]
    """The target's own addresses."""
    allow_hosts: Sequence[str] = ()
    allow_requests: Sequence[str] = ()
    login_url: str | None = None
    resolver: Resolver = system_resolver
    _private: dict[str, bool] = field(default_factory=dict, init=False, repr=False)
    _unreachable: set[str] = field(default_factory=set, init=False, repr=False)
    _unresolved: set[str] = field(default_factory=set, init=False, repr=False)

    def __post_init__(self) -> None:
        self._hosts = {host_of(url) for url in (*self.urls, self.login_url) if url}

    def why_not_navigate(self, url: str) -> str | None:
        """The reason why the top document may not go there, if any."""
        host = host_of(url)
        if not url.lower().startswith(("http://", "https://")) or not host:
            return f"{url[:200]} is not an http(s) address"
        if host in self._hosts or self._is_allowed(host) or any(same_site(host, own) for own in self._hosts):
            return None
        return f"{url[:200]} is outside the target's site; if it belongs there, add {host} to allow_hosts"

    async def require(self, url: str) -> None:
        """Raises Forbidden if the address may not be requested."""
        if reason := await self.why_not_request(url):
            raise Forbidden(reason)

    async def why_not_request(self, url: str) -> str | None:
        """The reason why a page may not make us request this address, if any."""
        host = host_of(url)
        if not host or host in self._hosts or host in map(_named_host, self.allow_hosts):
            return None
        if await self.is_public() and await self._is_private(host):
            return f"{host} {IS_PRIVATE}"
        return None

    async def is_public(self) -> bool:
        """Whether any of the target's own hosts is on the public internet."""
        for host in self._hosts:
            if not await self._is_private(host):
                return True
        return False

    async def connect(self, host: str, open_connection: Callable[[str], Awaitable[T]]) -> T:
        """Connects to an address of the host that has just been checked, as its name may resolve otherwise next time.

        Raises Forbidden, or OSError, which `open_connection` must also raise.
        """
        *others, last = sorted(await self._checked_addresses(host), key=self._unreachable.__contains__)
        for address in others:
            with suppress(OSError):
                return await asyncio.wait_for(open_connection(address), CONNECT_TIMEOUT)
            self._unreachable.add(address)
        return await open_connection(last)

    async def _checked_addresses(self, host: str) -> Sequence[str]:
        name = host.rstrip(".")
        if name in self._hosts and name in self._unresolved:  # a failed look-up did not show that it is public
            self._unresolved.discard(name)
            self._private.pop(name, None)
        is_own_private = name in self._hosts and await self._is_private(name)
        if is_own_private or name in map(_named_host, self.allow_hosts) or not await self.is_public():
            return [host]
        addresses = [host] if as_ip(name) or is_loopback(name) else await self.resolver(host)
        if is_loopback(name) or any(map(is_private_address, addresses)):
            raise Forbidden(f"{name} {IS_PRIVATE}")
        if not addresses:
            raise socket.gaierror(socket.EAI_NONAME, "its name cannot be resolved")
        return sorted(addresses, key=lambda address: ":" in address)  # IPv6 is the likelier to be broken

    def why_not_send(self, method: str, url: str, endpoints: Collection[str]) -> str | None:
        """The reason why a click on an unrecognised control may not send this request, if any.

        `endpoints` are the addresses that the page called while it loaded. A POST to one of those is allowed.
        """
        bare = url.partition("?")[0]
        if method in SAFE_METHODS or (method == "POST" and bare in endpoints):
            return None
        spellings = (url, bare, urlsplit(url).path, bare.partition("://")[2])
        if any(text == pattern or fnmatchcase(text, pattern) for pattern in self.allow_requests for text in spellings):
            return None
        return f"the click would send {method} {bare[:200]}; if that changes nothing, add it to allow_requests"

    def may_type_password(self, document_url: str) -> bool:
        """True only on the login's host, and never on a page that is less secure than the login's own."""
        (scheme, host, _), (own_scheme, own_host, _) = origin_of(document_url), origin_of(self.login_url or "")
        return bool(own_host) and host == own_host and scheme in (own_scheme, "https")

    def _is_allowed(self, host: str) -> bool:
        """Whether `allow_hosts` lists the host or a domain above it."""
        names = (_named_host(entry.removeprefix("*.")) for entry in self.allow_hosts)
        return any(host == name or (host.endswith(f".{name}") and not as_ip(host)) for name in names)

    async def _is_private(self, host: str) -> bool:
        if host not in self._private:
            addresses = [host] if as_ip(host) or is_loopback(host) else await self.resolver(host)
            self._private[host] = is_loopback(host) or any(map(is_private_address, [host, *addresses]))
            self._unresolved.update(() if addresses else [host])
        return self._private[host]


def _named_host(entry: str) -> str:
    return entry if as_ip(entry) else host_of(entry if "//" in entry else f"//{entry}")
