"""Links and image addresses."""

from __future__ import annotations

import re

from scraper_agent.extract.values.text import SUPERSCRIPT_MARK, Unreadable
from scraper_agent.lazy_regex import lazy_regex
from scraper_agent.page.node import Node, squeeze
from scraper_agent.page.urls import absolute_url

_CONTROLS = "".join(map(chr, range(0x21)))
_DROPPED = dict.fromkeys(map(ord, "\t\n\r" + SUPERSCRIPT_MARK))
_NOT_IN_URI = str.maketrans({" ": "%20", '"': "%22"})
"""The standard leaves a space in the likes of `tel:`, and a quotation mark in a host."""
_SCHEME = lazy_regex(r"([a-z][a-z0-9+.-]*):", re.I | re.A)
_NO_DESTINATION = lazy_regex(r"(?:javascript|vbscript|data|blob|about):|#!?$|$", re.I)
_LAZY = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-original-src", "data-url", "data-image")
_LAZY_SETS = ("data-srcset", "data-lazy-srcset")
_PLACEHOLDER = lazy_regex(
    r"(?:^|/)(?:(?:blank|spacer|pixel|transparent|loading|loader|spinner|lazy|lazyload|1x1|empty|clear|gr[ae]y)"
    r"|[^/]{0,255}placeholder[^/]{0,255})\.(?:gif|png|svg|jpe?g|webp)(?:$|\?)",
    re.I,
)
_SOURCE = lazy_regex(r"([^\s,](?:\S*[^\s,])?)(?:,+(?=\s|$)|\s+([\d.]*)[^,]*|$)")
_BACKGROUND = lazy_regex(r"background(?:-image)?\s*:[^;]{0,1000}?url\(\s*['\"]?([^'\")]+)", re.I)


def read_link(raw: str, base_url: str) -> str:
    """The absolute address that a browser would go to."""
    text = raw.strip(_CONTROLS).translate(_DROPPED)
    if _NO_DESTINATION.match(text):
        raise Unreadable(raw, "is a placeholder, not an address")
    scheme = _SCHEME.match(text)
    if scheme and text[scheme.end() :][:1] in ("", " "):
        raise Unreadable(raw, "is not an address")
    if (address := absolute_url(text, base_url)) is None:
        raise Unreadable(raw, "is not an address")
    return address.translate(_NOT_IN_URI)


def as_written(node: Node, text: str) -> str:
    """An address with the spacing that it has in its attribute or JSON string, all of which a browser keeps."""
    if " " not in text:
        return text
    written = (*node.attrs.values(), *(node.content if node.tag == "item" else ()))
    return next((one for one in written if isinstance(one, str) and squeeze(one) == text), text)


def image_address(attrs: dict[str, str]) -> str | None:
    """An image's real address, as written: what a lazy loader would put in, else `src`, else the largest source."""
    background = _BACKGROUND.search(attrs.get("style", ""))
    candidates = [
        *(attrs.get(name, "") for name in _LAZY),
        *(_largest(attrs.get(name, "")) for name in _LAZY_SETS),
        attrs.get("src", ""),
        _largest(attrs.get("srcset", "")),
        attrs.get("poster", ""),
        attrs.get("data-bg", ""),
        background[1] if background else "",
    ]
    return next((candidate for candidate in map(str.strip, candidates) if _is_picture(candidate)), None)


def _is_picture(address: str) -> bool:
    flag = address.lower() in ("true", "false", "0", "1")
    return not (flag or _NO_DESTINATION.match(address) or _PLACEHOLDER.search(address))


def _largest(srcset: str) -> str:
    sources = [(_size(found[2]), found[1]) for found in _SOURCE.finditer(srcset) if _is_picture(found[1])]
    return max(sources, key=lambda source: source[0])[1] if sources else ""


def _size(descriptor: str | None) -> float:
    try:
        return float(descriptor or 1)
    except ValueError:
        return 1
