"""Checks on the addresses and hosts in a target, and the credentials that they carry."""

from __future__ import annotations

import re
from urllib.parse import unquote, urlsplit

_CREDENTIAL_WORD = re.compile(
    r"(?:^|[^a-z])(?:key|pass|pwd|auth|authorization|sig|signature|session|sessionid|cookies?|credentials?)(?:$|[^a-z])"
    r"|token|secret|passw|api.?key|access.?key",
    re.IGNORECASE,
)


def checked_url(url: str) -> str:
    """The address without surrounding space. Raises ValueError with the fix."""
    url = url.strip()
    try:
        parts = urlsplit(url)
        _ = parts.port
    except ValueError:
        raise ValueError("is not a valid address: check its host and port, and percent-encode any password") from None
    if "://" not in url and may_hold_secret(url):
        raise ValueError("must be a whole address, which starts with https://")
    if "://" not in url:
        raise ValueError(f"must be a whole address. Did you mean 'https://{url.lstrip('/')}'?")
    if parts.scheme not in ("http", "https"):
        raise ValueError("must start with http:// or https://")
    if not parts.hostname or " " in parts.hostname or re.search(r"[\x00-\x1f\x7f]", url):
        raise ValueError("must be one address with a host, such as https://example.com/plans")
    return url


def typed_url(text: str) -> str:
    """As `checked_url`, for an address that may have been typed without its scheme."""
    text = text.strip()
    if "://" not in text:
        text = ("http://" if re.match(r"(?:localhost|127\.|\[::1)", text) else "https://") + text
    return checked_url(text)


def checked_host(host: str) -> str:
    """The host in lower case. Raises ValueError with the fix."""
    host = host.strip().lower()
    if not host or re.search(r"[/\s@]", host):
        bare = None if "@" in host else re.match(r"(?:\w*:?//)?([\w.-]+)", host)
        raise ValueError(f"must be a bare host name, such as {bare[1] if bare else 'example.com'!r}")
    return host


def is_credential_name(name: str) -> bool:
    """Whether a variable or query parameter of this name probably holds a credential."""
    return bool(_CREDENTIAL_WORD.search(name))


def credentials_in(url: str) -> set[str]:
    """The password and the credential-like query values of an address, as written and decoded."""
    parts = urlsplit(url)
    pairs = (pair.partition("=") for pair in parts.query.split("&"))
    # A short value, as in ?key=price, is not a secret; redacting that word everywhere would ruin reports.
    found = {value for name, _, value in pairs if is_credential_name(name) and len(value) >= 8}
    if parts.password:
        found.add(parts.password)
    return found | {unquote(value) for value in found}


def may_hold_secret(text: str) -> bool:
    """Whether a text has the form of an account, or of a query or settings with values, and so must not be quoted."""
    return "@" in text or "=" in text or bool(re.search(r"://.*/|\w:[^\s\d/]", text))
