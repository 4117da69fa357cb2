"""Telling that a reply was cut off, where its connection does not show it. Pure."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping

from scraper_agent.lazy_regex import lazy_regex
from scraper_agent.page.nesting import VOID_TAGS

UNCLOSED = "it breaks off before its end. If the site always leaves its pages so, set `checks.allow_unclosed`"
OPTIONAL_END_TAGS = frozenset(
    "body caption colgroup dd dt head html li optgroup option p rp rt tbody td tfoot th thead tr".split()  # noqa: SIM905
)
_TOKEN = lazy_regex(
    r"""<(?:
        (?P<raw>script|style|title|textarea)\b.*?(?:</(?P=raw)\s*>|(?P<cut_raw>\Z))
        | !--.*?(?:-->|(?P<cut_comment>\Z))
        | (?P<closes>/)?(?P<name>[a-z!?][^\s/>]*+)(?:=\s*+"[^"]*+"?|=\s*+'[^']*+'?|[^>])*+(?:>|(?P<cut_tag>\Z))
    )""",
    re.I | re.S | re.X,
)
LONGEST_JSON_WORD = len("\\ud83d\\ude00")


def is_framed(headers: Mapping[str, str]) -> bool:
    """Whether an HTTP/1 reply says where its body ends. Otherwise a lost connection looks like the end."""
    return "content-length" in headers or "chunked" in headers.get("transfer-encoding", "").lower()


def is_whole_by_headers(headers: Mapping[str, str]) -> bool:
    """A compressed body may be unfinished inside an intact frame, as when a proxy lost its server."""
    return is_framed(headers) and headers.get("content-encoding", "identity").lower() == "identity"


def looks_cut(text: str, media_type: str) -> bool:
    """Whether a body is JSON or HTML that stops before its end."""
    text = text.lstrip("\ufeff").strip()
    if text.startswith(("{", "[")):
        return _is_unfinished_json(text)
    return "html" in media_type and "<" in text and _is_unfinished_html(text)


def _is_unfinished_json(text: str) -> bool:
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        is_at_end = error.pos >= len(text) - LONGEST_JSON_WORD and not error.msg.startswith("Extra data")
        return is_at_end or error.msg.startswith("Unterminated string")
    except (ValueError, RecursionError):
        pass
    return False


def _is_unfinished_html(markup: str) -> bool:
    """End tags that HTML lets an author leave out count only where this author writes them."""
    if markup[-7:].lower() == "</html>":
        return False
    unclosed: list[str] = []
    opened, closed, has_ended = set[str](), set[str](), False
    for token in _TOKEN.finditer(markup):
        name = (token["name"] or "!").lower()
        if any(token[part] is not None for part in ("cut_raw", "cut_comment", "cut_tag")):
            return True
        if token["closes"]:
            if name in ("body", "html"):  # it may only end a pasted page, so what follows is judged too
                unclosed, has_ended = [], True
            closed.add(name)
            while name in unclosed[-50:] and unclosed.pop() != name:
                pass
        elif name[0].isalpha() and name not in VOID_TAGS and not token[0].endswith("/>"):
            opened.add(name)
            unclosed.append(name)
    ends_as_pages_do = markup[-9:].lower() == "</script>"
    writes_end_tags = "head" in closed or ("html" in opened and not ends_as_pages_do)
    owes_body = not has_ended and "body" in opened and writes_end_tags
    owes_other = any(name in closed or name not in OPTIONAL_END_TAGS for name in unclosed)
    is_open = bool(unclosed) or (not has_ended and markup[:9].lower() == "<!doctype")
    return owes_body or owes_other or (is_open and not markup.endswith(">"))
