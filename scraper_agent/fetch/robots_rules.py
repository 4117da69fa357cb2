"""The rules of a robots.txt for one crawler, as RFC 9309 defines them. Pure."""

from __future__ import annotations

import math
import re
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import quote, urlsplit

# Section 3.1 allows a lenient reading of mistakes: here a missing colon or hyphen, and misspellings of "disallow".
_LINE = re.compile(
    r"\s*(?:(?P<agent>user[- ]?agent)|(?P<allow>allow)|(?P<disallow>di[as]+l+[ao]w)|(?P<delay>crawl[- ]?delay))"
    r"(?:\s*:|\s)\s*(?P<value>[^#]*)",
    re.I,
)
_PRODUCT_TOKEN = re.compile(r"[A-Za-z_-]+|\*(?!\S)")
_UNRESERVED = re.compile(r"[\w.~-]", re.ASCII)


@dataclass
class RobotsRules:
    """Each rule is a pattern, and whether it allows what it matches."""

    rules: list[tuple[str, bool]] = field(default_factory=list)
    crawl_delay: float = 0.0

    def allows(self, url: str) -> bool:
        """The longest matching pattern decides, and `allow` wins a tie."""
        parts = urlsplit(url)
        query = f"?{parts.query}" if "?" in url.partition("#")[0] else ""
        path = _normalised((parts.path or "/") + query).replace("*", "%2A").replace("$", "%24")
        matching = ((len(pattern), is_allowed) for pattern, is_allowed in self.rules if _matches(pattern, path))
        return path == "/robots.txt" or max(matching, default=(0, True))[1]


def parse_robots(text: str, product: str) -> RobotsRules:
    """The rules of all the groups that name the product, or else of those for `*`."""
    found: dict[str, RobotsRules] = {}
    group: dict[str, RobotsRules] = {}
    has_rules = False
    for line in filter(None, map(_LINE.match, re.split("[\r\n]", text))):  # any other line ends no group
        value = line["value"].strip()
        if line["agent"]:
            group, has_rules = {} if has_rules else group, False
            token = _PRODUCT_TOKEN.match(value)
            if token and (name := token[0].lower()) in (product.lower(), "*"):
                group[name] = found.setdefault(name, RobotsRules())
        elif line["delay"]:
            for rules in group.values():
                rules.crawl_delay = _seconds(value) or rules.crawl_delay
        else:
            has_rules = True
            for rules in group.values() if value else ():
                rules.rules.append((re.sub(r"\$(?!$)", "%24", _normalised(value)), bool(line["allow"])))
    return found.get(product.lower()) or found.get("*") or RobotsRules()


def _seconds(value: str) -> float | None:
    with suppress(ValueError):
        return seconds if math.isfinite(seconds := float(value)) and seconds > 0 else None
    return None


def _normalised(text: str) -> str:
    """Percent-encoded alike for comparison. The escapes of reserved characters, such as %2F, stay."""

    def plain(escape: re.Match[str]) -> str:
        character = chr(int(escape[1], 16))
        return character if _UNRESERVED.match(character) else escape[0].upper()

    return re.sub("%([0-9A-Fa-f]{2})", plain, quote(text, safe="%:/?#[]@!$&()*+,;=", errors="replace"))


def _matches(pattern: str, path: str) -> bool:
    """Not by a regular expression, which many wildcards would make backtrack."""
    first, *others = pattern.removesuffix("$").split("*")
    is_anchored, position = pattern.endswith("$"), len(first)
    if not path.startswith(first):
        return False
    for part in others:
        if (start := path.find(part, position)) < 0:
            return False
        position = start + len(part)
    return not is_anchored or (path.endswith(others[-1]) if others else position == len(path))
