"""How a page's request for its data follows from the page's address and markup. Pure.

A request is stored in pieces. A piece that the first page can explain lists every variable that gave it there, and
that it may be constant. Each later page that the browser reads rules some out. While those that are left would give
different requests for a page, no request is made for it.

| Variable | Gives |
|---|---|
| `=text` | That text |
| `segment 2`, `query id`, and the like | A part of the address |
| `after text` | The word that follows this text in the page |
| `clock` | The time, or a random number, with which a script gets past caches |
"""

from __future__ import annotations

import json
import re
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, product
from urllib.parse import quote, unquote, unquote_plus, urlsplit

from scraper_agent.fetch.urls import written_origin
from scraper_agent.lazy_regex import lazy_regex
from scraper_agent.page.telemetry import SECRET_HEADER, SentRequest
from scraper_agent.verify.profile.model import DataRequest, Pieces

WORD = lazy_regex(r"[\w-]+", re.ASCII)
VALUE = lazy_regex(r"""(?:=|": ?"?)([\w-]+)""", re.ASCII)
"""A word that is a value in a query, or in JSON."""
CLOCK = lazy_regex(r"0\.\d{8,}|1\d{9}(?:\d{3})?(?!\d)")
TIME_OF_DAY = lazy_regex(r"\dT\d\d(?::|%3A)", re.I)
OWN_HEADERS = lazy_regex(r"sec-|user-agent$|referer$|origin$|accept-(?:language|encoding)$|cookie$|content-length$")
"""Those that the client writes, and not the page."""
GRAPHQL_QUERY = lazy_regex(r"\s*(?:#.*\s*)*(?:query\b|fragment\b|\{)")
SECRET_KEY = lazy_regex(
    r"(?i)(?:token|secret|session|nonce|csrf|xsrf|signature|password|auth\b)[\w-]{0,9}\"?[=:]\"?([^&\",}\s]+)"
)
"""Finds a credential in a query or a body. An API key that a page gives to everybody is none."""
LEAD_LENGTHS = (8, 16, 32)
MOST_GUESSES = 256
LONGEST_REQUEST = 20_000


def is_query(sent: SentRequest) -> bool:
    """Whether the request only reads, by its own account: a GET, or a GraphQL query."""
    with suppress(ValueError, RecursionError):
        body = json.loads(sent.body or "") if sent.method == "POST" else None
        texts = [one.get("query") if isinstance(one, dict) else None for one in _listed(body)]
        if all(isinstance(text, str) and GRAPHQL_QUERY.match(text) and "{" in text for text in texts):
            return not re.search(r"\b(?:mutation|subscription)\b", " ".join(map(str, texts)))
    return sent.method == "GET"


def learn(sent: SentRequest, address: str, page: bytes, shown: bytes = b"") -> DataRequest | None:
    """None if the request cannot be made again: it is too long, would go stale, or has a credential from elsewhere.

    `page` came by plain HTTP. `shown` is the browser's markup, whose tokens may be other ones.
    """
    if sent.body is None or len(whole := f"{sent.url} {sent.body}") > LONGEST_REQUEST or TIME_OF_DAY.search(whole):
        return None
    variables, secrets = _Variables(address, page, shown), [one for one in SECRET_KEY.findall(whole) if len(one) > 7]
    url, body = variables.explain(sent.url, secrets), variables.explain(sent.body, secrets)
    constants = " ".join(piece for piece in (*url, *body) if isinstance(piece, str))
    if any(_age(stamp) < 7 * 86_400 for stamp in CLOCK.findall(constants)) or any(one in constants for one in secrets):
        return None
    headers = {}
    for name, value in _page_headers(sent).items():
        is_secret = SECRET_HEADER.search(name) is not None
        pieces = variables.explain(value, [value] * is_secret)
        if not is_secret or all(isinstance(piece, tuple) or piece in ("Bearer ", ".") for piece in pieces):
            headers[name] = pieces
    return DataRequest(method=sent.method, url=url, body=body, headers=headers)


def narrow(
    request: DataRequest, sent: SentRequest, address: str, page: bytes, shown: bytes = b""
) -> DataRequest | None:
    """The request with only those variables that give what the browser sent for this page. None if none do."""
    variables, given = _Variables(address, page, shown), _page_headers(sent)
    url = variables.narrow(request.url, sent.url) if sent.method == request.method else None
    if url is None or (body := variables.narrow(request.body, sent.body or "")) is None:
        return None
    # A header that follows from nothing, such as a request's id, is left out. The comparison shows if it is needed.
    narrowed = {name: variables.narrow(pieces, given.get(name, "")) for name, pieces in request.headers.items()}
    headers = {name: pieces for name, pieces in narrowed.items() if pieces is not None}
    return DataRequest(method=request.method, url=url, body=body, headers=headers)


def fill(request: DataRequest, address: str, page: bytes) -> SentRequest | None:
    """The request for this page. None if its variables disagree, or the page has no value for one."""
    variables = _Variables(address, page)
    url, body = variables.fill(request.url), variables.fill(request.body)
    headers = {name: text for name, pieces in request.headers.items() if (text := variables.fill(pieces)) is not None}
    if url is None or body is None or len(headers) < len(request.headers):
        return None
    return SentRequest(url, "fetch", request.method, headers, body)


def may_be_constant(request: DataRequest) -> bool:
    """Whether no page has yet shown that the request differs from page to page."""
    variables = (piece for piece in (*request.url, *request.body) if isinstance(piece, tuple))
    return all(any(name == "clock" or name.startswith("=") for name in names) for names in variables)


class _Variables:
    """The values of the variables for one page."""

    def __init__(self, address: str, page: bytes, shown: bytes = b"") -> None:
        self._of_address, self._page, self._shown = dict(_address_variables(address)), page, shown

    def explain(self, text: str, secrets: Sequence[str]) -> Pieces:
        """Splits off, from left to right, the longest parts that a variable gives. No such part of a secret is kept."""
        names, passing = defaultdict(list), set()
        for name, value in self._of_address.items():
            names[value].append(name)
        values = set(VALUE.findall(text))
        for word in dict.fromkeys(WORD.findall(text)):
            is_secret = any(word in secret for secret in secrets)
            if is_secret or word in values or (len(word) > 2 and any(map(str.isdigit, word))):
                leads = self._leads_to(word, self._page)
                names[word] += leads or self._leads_to(word, self._shown)
                passing |= (
                    {word}
                    if is_secret or (names[word] and not leads and word not in self._of_address.values())
                    else set()
                )
        for stamp in CLOCK.findall(text):
            names[stamp] += ["clock"] if stamp.startswith("0") or _age(stamp) < 300 else []
        known = sorted((value for value in names if value and names[value]), key=len, reverse=True)
        # The host is no part to explain piecemeal: 127.0.0.1 has nothing to do with page 1.
        start = len("/".join(text.split("/", 3)[:3])) if text.startswith(("http://", "https://")) else 0
        pattern = rf"(?:(?<![a-zA-Z\d%])|(?<=%[\dA-F]{{2}}))({'|'.join(map(re.escape, known))})(?![a-zA-Z\d])"
        parts = ["", text[:start], *re.split(pattern, text[start:])] if start else re.split(pattern, text)
        pieces: list[str | tuple[str, ...]] = []
        for number, part in enumerate(parts):
            if number % 2 and names[part]:
                is_constant = part not in passing and "clock" not in names[part]
                pieces.append((*names[part], *[f"={part}"] * is_constant))
            elif part:
                pieces.append(part)
        return tuple(pieces)

    def narrow(self, pieces: Pieces, text: str) -> Pieces | None:
        fitting: dict[int, set[str]] = defaultdict(set)
        options = [[piece] if isinstance(piece, str) else self._values(piece) for piece in pieces]
        has_fit = False
        for guess in islice(product(*options), MOST_GUESSES):
            if re.fullmatch("".join(f"(?:{CLOCK.pattern})" if one == "\0" else re.escape(one) for one in guess), text):
                has_fit = True
                for place, value in enumerate(guess):
                    fitting[place].add(value)
        narrowed = (
            piece
            if isinstance(piece, str)
            else tuple(name for name in piece if not fitting[place].isdisjoint(self._values((name,))))
            for place, piece in enumerate(pieces)
        )
        return tuple(narrowed) if has_fit else None

    def fill(self, pieces: Pieces) -> str | None:
        texts = []
        for piece in pieces:
            value, *others = {piece} if isinstance(piece, str) else {self._value(name, self._page) for name in piece}
            if value is None or others:
                return None
            texts.append(str(time.time_ns() // 1_000_000) if value == "\0" else value)
        return "".join(texts)

    def _values(self, names: tuple[str, ...]) -> list[str]:
        """What the variables may have given in the browser."""
        found = (self._value(name, page) for name in names for page in (self._page, self._shown))
        return [value for value in dict.fromkeys(found) if value is not None]

    def _value(self, name: str, page: bytes) -> str | None:
        """The clock gives NUL, which no request has."""
        if name.startswith("after "):
            place = page.find(lead := name.removeprefix("after ").encode("latin-1"))
            word = WORD.match(page[place + len(lead) : place + 2000].decode("latin-1"))
            return word[0] if place >= 0 and word else None
        return "\0" if name == "clock" else name[1:] if name.startswith("=") else self._of_address.get(name)

    def _leads_to(self, word: str, page: bytes) -> list[str]:
        """Variables that find a word in a page by what stands before it, and find some word in the plain page."""
        places = islice(re.finditer(rb"(?<![\w-])%b(?![\w-])" % re.escape(word).encode(), page), 5)
        leads = (page[max(0, place.start() - size) : place.start()] for place in places for size in LEAD_LENGTHS)
        names = dict.fromkeys(f"after {lead.decode('latin-1')}" for lead in leads if lead)
        return [name for name in names if self._value(name, page) == word and self._value(name, self._page)]


def _address_variables(address: str) -> Iterator[tuple[str, str]]:
    """Each part of an address as it is written, and as a script would put it into a query or into JSON."""
    parts = urlsplit(address)
    found = {"address": address.partition("#")[0], "origin": written_origin(address)}
    found |= {"path": parts.path.strip("/"), "query": parts.query}
    route, _, route_query = parts.fragment.partition("?")
    segments = [segment for segment in f"{parts.path}/{route}".split("/") if segment]
    for number, segment in enumerate(segments):
        stem = segment.rpartition(".")[0] or segment
        forms = {"segment": segment, "stem": stem, "head": stem.partition("-")[0], "tail": stem.rpartition("-")[2]}
        forms |= {"number": figures[-1]} if (figures := re.findall(r"\d+", stem)) else {}
        found |= {f"{form} {place}": text for form, text in forms.items() for place in (number, number - len(segments))}
    pairs = (pair.partition("=") for pair in f"{parts.query}&{route_query}".split("&") if pair)
    found |= {f"query {key}": value for key, _, value in pairs}
    for name, text in found.items():
        meant = unquote_plus(text) if name.startswith("query ") else unquote(text)
        yield name, text
        yield f"{name}, encoded", quote(meant, safe="!'()*")
        yield f"{name}, in JSON", json.dumps(meant, ensure_ascii=False)[1:-1]


def _page_headers(sent: SentRequest) -> dict[str, str]:
    return {name.lower(): value for name, value in sent.headers.items() if not OWN_HEADERS.match(name.lower())}


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) and value else [value]


def _age(stamp: str) -> float:
    """Seconds from now to a Unix time in seconds or milliseconds."""
    return abs(float(stamp[:10]) - time.time())
