"""Hash routes: fragments such as `#/item/7` or `#page=2`, which a script turns into pages."""

from __future__ import annotations

from urllib.parse import urlsplit


def has_route(address: str) -> bool:
    """Whether the fragment is written like a path or a query, and not like the name of a place on the page."""
    fragment = address.partition("#")[2]
    return not fragment.startswith(":~:") and (fragment.startswith("!") or "/" in fragment or "=" in fragment)


def without_anchor(address: str) -> str:
    """The address without its fragment, unless that is a route."""
    return address if has_route(address) else address.partition("#")[0]


def with_fragment_of(address: str, link: str) -> str:
    """The address, which has no fragment, with the link's."""
    fragment = link.strip().partition("#")[2]
    return f"{address}#{fragment}" if fragment else address


def unfolded(address: str) -> str:
    """The address with its route moved into its path and query: `/app/list?page=2` for `/app#/list?page=2`.

    The result is for comparing addresses, and cannot be opened.
    """
    if not has_route(address):
        return address.partition("#")[0]
    parts = urlsplit(address)
    path, _, query = parts.fragment.lstrip("!/").partition("?")
    if "=" in path and "/" not in path:
        path, query = "", path
    path = f"{parts.path.rstrip('/')}/{path}" if path else parts.path
    return parts._replace(path=path, query="&".join(filter(None, [parts.query, query])), fragment="").geturl()
