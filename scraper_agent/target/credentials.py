"""The strings in a target that must never be stored, logged or sent to a model."""

from __future__ import annotations

import os
import re
from base64 import b64encode
from collections.abc import Iterable
from urllib.parse import unquote, urlsplit

from scraper_agent.target.addresses import credentials_in, is_credential_name
from scraper_agent.target.destinations import SQLITE
from scraper_agent.target.model import TargetFile

SHORTEST_TOKEN = 8
"""A shorter cookie or header, such as `lang=en`, is not a secret. Redacting it everywhere would ruin reports."""


def credentials_of(file: TargetFile, addresses: Iterable[str]) -> set[str]:
    """`addresses` are those of the pages to read."""
    login, model = file.login, file.model
    urls = [*addresses, file.proxy, file.browser, login and login.url, model and model.base_url]
    urls += [place.database for place in file.output if place.database and not place.database.startswith(SQLITE)]
    proxies = (value for name, value in os.environ.items() if name.lower().endswith("_proxy"))
    urls += [f"//{account[0]}host" for proxy in proxies if (account := re.search(r"[^/:@\[\]]*:[^/\[\]]*@", proxy))]
    found = {secret for url in urls if isinstance(url, str) for secret in credentials_in(url) | _basic_auth(url)}
    found |= {*file.notify, *filter(None, [file.proxy, file.browser, login.password if login else None])}
    tokens = [
        os.environ.get("OPENAI_API_KEY", ""),
        *file.cookies.values(),
        *(part for url in file.notify for part in _tokens_in(url)),
    ]
    for name, value in file.headers.items():
        if is_credential_name(name):
            tokens += [value, *re.split(r"[\s;=]+", value)]
    for step in file.steps:
        found |= {text for label, text in (step.fill or {}).items() if text and re.search("passw", label, re.I)}
    return found | {token for token in tokens if len(token) >= SHORTEST_TOKEN}


def _basic_auth(url: str) -> set[str]:
    """The address's user name and password as a Basic Authorization header encodes them, if it has a password."""
    parts = urlsplit(url)
    pair = unquote(f"{parts.username}:{parts.password}")
    return {b64encode(pair.encode()).decode()} if parts.password else set()


def _tokens_in(url: str) -> list[str]:
    """The parts of a notification address that may be keys: its password, and any long part without a dot."""
    password = re.findall(r"://[^/:@]*:([^/@]+)@", url)
    return password + [part for part in re.split(r"[/:@?&=#]", url) if len(part) >= 12 and "." not in part]
