"""Hosts, origins and sites of URLs."""

from __future__ import annotations

from functools import cache, lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Any
from urllib.parse import urlsplit

from publicsuffixlist import PublicSuffixList

from scraper_agent.page.urls import absolute_url


@lru_cache(maxsize=256)
def host_of(url: str) -> str:
    """The host as a browser would send it, without its port. Empty when there is none."""
    try:
        host = (urlsplit(url.replace("\\", "/")).hostname or "").rstrip(".")
        if host.isascii():
            return host
        return urlsplit(absolute_url(f"http://{host}/") or "").hostname or ""
    except ValueError:
        return ""


def origin_of(url: str) -> tuple[str, str, int]:
    """The scheme, host and port."""
    try:
        parts = urlsplit(url.replace("\\", "/"))
        return parts.scheme, host_of(url), parts.port or (443 if parts.scheme == "https" else 80)
    except ValueError:
        return "", "", 0


def written_origin(url: str) -> str:
    """The origin as the address spells it, as in `https://shop.example:8443`. It has no user or password."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


@lru_cache(maxsize=256)
def as_ip(host: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(host)
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


def is_loopback(host: str) -> bool:
    address = as_ip(host)
    return address.is_loopback if address else host == "localhost" or host.endswith(".localhost")


def same_site(one: str, other: str) -> bool:
    """Whether two hosts share a registrable domain. An IP address or a bare name is a site of its own."""
    if one == other or not one or not other:
        return one == other != ""
    return one.split(".")[-2:] == other.split(".")[-2:] and _site(one) == _site(other)


@lru_cache(maxsize=4096)
def _site(host: str) -> str:
    return host if as_ip(host) else _suffixes().privatesuffix(host) or host


@cache
def _suffixes() -> Any:
    return PublicSuffixList()


def resolved(base: str, link: str) -> str | None:
    """The http(s) address that a link leads to, with no fragment."""
    address = absolute_url(link.strip(), base) or ""
    return address.partition("#")[0] if address.startswith(("http://", "https://")) else None
