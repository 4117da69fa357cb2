"""A target file's text with a placeholder for each secret, and the way back. It works on broken files too. Pure."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from scraper_agent.errors import InvalidTarget
from scraper_agent.target.addresses import credentials_in, is_credential_name
from scraper_agent.target.entry import NAMED_BY_USERS
from scraper_agent.target.model import TargetFile

SECRET_KEYS = ("headers", "cookies", "proxy", "browser", "notify", "password", "login", "fill")
"""Everything under these keys is masked."""
_KNOWN_KEYS = {"schema", *TargetFile.model_fields}
SHORTEST_SEARCHED = 4
PLACEHOLDER = re.compile(r"<secret-(\d{1,6})>")
_LINE = re.compile(r"(?P<indent>[ \t]*(?:#+ ?)?[ \t]*(?:- +)*)(?:(?P<key>[^:#{\[\n]{1,80}):(?: +|$))?(?P<value>.*)")
_INNER_KEY = re.compile(r"([\w-]+)[\"']?\s*:\s*(?!//)")
_VARIABLE = re.compile(r"""["']?(?:Bearer )?\$\{\w+\}["']?(?:\s+#.*)?|[|>][-+]?""")
_SERVICE = re.compile(r"\b(?!https?:|sqlite:|postgres)[a-z][\w+.-]*://([^\s\"']+)", re.I)
_QUERY = re.compile(r"[?&]\w*passw\w*=([^\s\"'&]+)", re.I)
_ACCOUNT = re.compile(r"://[^\s/:@]*:(\S+)@")

TextRange = tuple[int, int]


def masked(text: str, known: Iterable[str] | None) -> tuple[str, list[str]]:
    """The text with placeholders, and what each stands for. `known` is None if the file does not load."""
    spans = [*_by_key(text, is_broken=known is None), *(found.span() for found in PLACEHOLDER.finditer(text))]
    parts = (found for pattern in (_ACCOUNT, _SERVICE, _QUERY) for found in pattern.finditer(text))
    spans += [found.span(1) for found in parts if not _VARIABLE.fullmatch(found[1])]
    searched = {*(known or ())}
    for url in re.findall(r"\w+://[^\s\"']+", text):
        with suppress(ValueError):
            searched |= {secret for secret in credentials_in(url) if not _VARIABLE.fullmatch(secret)}
    for secret in (one for one in searched if len(one) >= SHORTEST_SEARCHED):
        spans += [found.span() for found in re.finditer(re.escape(secret), text)]
    pieces, secrets, end = [], [], 0
    for start, stop in _merged(spans):
        secrets.append(text[start:stop])
        pieces += [text[end:start], f"<secret-{len(secrets)}>"]
        end = stop
    return "".join([*pieces, text[end:]]), secrets


def unmasked(text: str, secrets: list[str]) -> str:
    """Raises InvalidTarget for a placeholder that stands for nothing."""

    def secret(found: re.Match[str]) -> str:
        if not 1 <= int(found[1]) <= len(secrets):
            raise InvalidTarget(f"{found[0]} stands for nothing in this file. Write the value, or a variable.")
        return secrets[int(found[1]) - 1]

    return PLACEHOLDER.sub(secret, text)


def _by_key(text: str, *, is_broken: bool) -> Iterator[TextRange]:
    """The values under keys that hold secrets, also in lines that are commented out.

    In a broken file, an unknown key may be a misspelt or misplaced one of those.
    """
    section, secret_indent, offset = "", None, 0
    for line in text.split("\n"):
        parts, start = _LINE.match(line), offset
        assert parts is not None
        offset += len(line) + 1
        indent, key = len(re.sub("#+ ?", "", parts["indent"])), (parts["key"] or "").strip("\"' ")
        is_comment = "#" in parts["indent"]
        if not line.strip() or (is_comment and not key and not indent):
            continue
        if key and not indent and not is_comment:
            section = key
        is_inside = secret_indent is not None and indent > secret_indent
        if not is_inside and not is_comment:
            secret_indent = None
        is_field = section in NAMED_BY_USERS and indent > 0 and not is_comment and not is_broken
        is_unknown = is_broken and key and not indent and not is_comment and key not in _KNOWN_KEYS
        if not is_inside and (is_unknown or (not is_field and _is_secret(key))):
            is_inside, secret_indent = True, indent
        inner = (found.end() for found in _INNER_KEY.finditer(line, parts.start("value")) if _is_secret(found[1]))
        first = parts.start("value") if is_inside else None if is_field else next(inner, None)
        if first is not None and key != "url" and (value := line[first:].rstrip()) and not _VARIABLE.fullmatch(value):
            yield start + first, start + first + len(value)


def _is_secret(key: str) -> bool:
    return key in SECRET_KEYS or (key != "key" and not key.endswith("tokens") and is_credential_name(key))


def _merged(spans: list[TextRange]) -> list[TextRange]:
    merged: list[TextRange] = []
    for start, stop in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(stop, merged[-1][1])
        else:
            merged.append((start, stop))
    return merged
