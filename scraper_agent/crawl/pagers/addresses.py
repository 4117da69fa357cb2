"""Reading page numbers, offsets, cursors and filters from the addresses of a list's pages."""

from __future__ import annotations

import re
from urllib.parse import parse_qsl, quote, unquote_plus, urlsplit

from scraper_agent.page.routes import unfolded

PAGE = re.compile(r"(?:\w+[-_])?page(?:[-_]?(?:no|nr|num|number|index))?|page\[number\]|pg|p|paged|pagina|seite", re.I)
OFFSET = re.compile(r"offset|start(?:[-_]?(?:index|at|row))?|\$?skip|page\[offset\]", re.I)
SIZE = re.compile(r".*(?:per|size).*", re.I)
CURSOR = re.compile(r".*(?:cursor|token|after|before|next|continu|marker).*", re.I)
TRACKING = re.compile(r"utm_\w+|\w*clid|ref|_", re.I)
PAGE_IN_PATH = re.compile(r"(?<![a-z])(?:page|pg|p|seite|pagina)[-_/=]?(\d{1,9})(?=/?$|\.\w+$)", re.I)


def query_of(address: str) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(address).query, keep_blank_values=True))


def normalised_address(address: str) -> str:
    """A form of the address that ignores its scheme, its anchor, the host's case and the order of parameters."""
    parts = urlsplit(unfolded(address))
    return f"{parts.netloc.lower()}{parts.path or '/'}?{sorted(parse_qsl(parts.query))}"


def with_parameter(address: str, name: str, value: object) -> str:
    """The address with one parameter set. The others keep their exact spelling."""
    parts = urlsplit(address)
    kept = [pair for pair in parts.query.split("&") if pair and unquote_plus(pair.partition("=")[0]) != name]
    added = f"{quote(name, safe='[]$', errors='replace')}={quote(str(value), safe='', errors='replace')}"
    return parts._replace(query="&".join([*kept, added]), fragment="").geturl()


def counter_in(address: str, names: re.Pattern[str]) -> tuple[str, int] | None:
    """The parameter that counts pages (PAGE) or records (OFFSET), and its value."""
    for name, value in query_of(address).items():
        if names.fullmatch(name) and not SIZE.fullmatch(name) and value.isdecimal() and len(value) < 10:
            return name, int(value)
    return None


def page_number(address: str) -> int | None:
    if counter := counter_in(address, PAGE):
        return counter[1]
    return int(match[1]) if (match := PAGE_IN_PATH.search(urlsplit(address).path)) else None


def is_paged(address: str) -> bool:
    """Whether the address has a page number, an offset or a cursor."""
    named = (names.fullmatch(name) for name in query_of(address) for names in (OFFSET, CURSOR))
    return page_number(address) is not None or any(named)


def next_in_path(address: str) -> str | None:
    """The address with the page number in its path raised by one: `/page/3/` for `/page/2/`."""
    parts = urlsplit(address)
    if match := PAGE_IN_PATH.search(parts.path):
        path = f"{parts.path[: match.start(1)]}{int(match[1]) + 1}{parts.path[match.end(1) :]}"
        return parts._replace(path=path).geturl()
    return None


def follows(here: str, there: str, rows: int) -> bool:
    """Whether `there` is the page after `here`: its page number is one higher, or its offset is `rows` higher."""
    number, (_, offset) = page_number(here), counter_in(here, OFFSET) or ("", 0)
    turned = page_number(there) == (1 if number is None else number) + 1
    skipped = (counter := counter_in(there, OFFSET)) is not None and rows > 0 and counter[1] == offset + rows
    return (turned or skipped) and _path_without_page(here) == _path_without_page(there)


def step_between(here: str, there: str) -> int | None:
    """How far `there` counts on from `here`, if they differ in one number: 1 from `/list-4.html` to `/list-5.html`.

    A first page usually has no number, so a number that only `there` has is counted from 1.
    """
    if (number := page_number(there)) is not None and _path_without_page(here) == _path_without_page(there):
        current = page_number(here)
        return number - current if current is not None else number - 1 if number > 1 else None  # pages may count from 0
    before, after = (re.split(r"(\d{1,9})", _path_and_query(address)) for address in (here, there))
    if before[::2] == after[::2]:
        steps = [int(b) - int(a) for a, b in zip(before[1::2], after[1::2], strict=True) if a != b]
        return sum(steps) if len(steps) <= 1 else None
    if len(after) == len(before) + 2 and after[1:-2:2] == before[1::2]:
        stem = re.sub(r"(?:index)?\.\w+$", "", _path_and_query(here))
        return int(after[-2]) - 1 if "".join(after[:-2]).startswith(stem.rstrip("/")) and int(after[-2]) > 1 else None
    return None


def same_list(here: str, there: str) -> bool:
    """Whether two addresses differ only in their query, or in a number at the end of their path."""
    return len({re.sub(r"[-_/]?(?<!\d)\d+$", "", _path_without_page(address)) for address in (here, there)}) == 1


def dropped_filters(here: str, there: str) -> list[tuple[str, str]]:
    """The parameters that narrow this page's list, and that the next page's address has lost."""
    before, after, kept = urlsplit(here), urlsplit(there), query_of(there)
    if before.netloc != after.netloc:  # one host's parameters must not be sent to another
        return []
    renamed = {value for name, value in kept.items() if name not in query_of(here) and _is_filter(name, value)}
    moved = set(unquote_plus(after.path).casefold().split("/")) - set(unquote_plus(before.path).casefold().split("/"))
    filled = {name for name, _ in parse_qsl(after.query)}
    return [
        (name, value)
        for name, value in parse_qsl(before.query)
        if _is_filter(name, value) and name not in filled and value not in renamed
        if value.isdecimal() or value.casefold() not in moved
    ]


def with_filters(here: str, there: str) -> str:
    """The next page's address, with the filters that it lost put back."""
    lost = dropped_filters(here, there)
    parts, names = urlsplit(there), {name for name, _ in lost}
    pairs = [pair for pair in parts.query.split("&") if pair and unquote_plus(pair.partition("=")[0]) not in names]
    pairs += [f"{quote(name, safe='[]')}={quote(value, safe='')}" for name, value in lost]
    return parts._replace(query="&".join(pairs)).geturl() if lost else there


def leaves_section(start: str, here: str, there: str) -> bool:
    """Whether the next address leaves the path of the first page, although the current page lies under it."""
    section = urlsplit(start).path.rstrip("/") + "/"
    inside, after = ((urlsplit(address).path + "/").startswith(section) for address in (here, there))
    return normalised_address(start) != normalised_address(here) and inside and not after


def _is_filter(name: str, value: str) -> bool:
    """Whether a parameter narrows the list. `start` and `after` do if they hold a date, not an offset or a cursor."""
    is_counter = value.isdecimal() and bool(PAGE.fullmatch(name) or OFFSET.fullmatch(name)) and not SIZE.fullmatch(name)
    is_cursor = bool(CURSOR.fullmatch(name)) and not re.fullmatch(r"\d{4}-\d\d(?:-\d\d)?", value)
    return not (is_counter or is_cursor or TRACKING.fullmatch(name))


def _path_and_query(address: str) -> str:
    return urlsplit(address)._replace(scheme="", netloc="", fragment="").geturl()


def _path_without_page(address: str) -> str:
    return re.sub(r"(?:/index)?(?:\.\w+)?$", "", PAGE_IN_PATH.sub("", urlsplit(address).path).rstrip("/")).rstrip("/")
