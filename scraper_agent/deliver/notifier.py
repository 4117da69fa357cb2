"""Sending one alert to one address through Apprise, in a size that the service takes."""

from __future__ import annotations

import logging
import re
import time
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from apprise import Apprise

Outcome = Literal[
    "delivered",
    "down",  # it could not be reached, or takes nothing at present
    "refused",  # it answered that it does not take this alert
    "unanswered",  # it may have received the alert, but did not say so in time
]
ANSWER_SECONDS = 25.0
SEND_SECONDS = 60
SHORTEST_BODY = 100
_REFUSAL = re.compile(r"\b(?:error|status|code)\W+(?:400|413|414|422|431)\b", re.I)
"""How Apprise logs a status that blames the request. It has no other way of giving the status."""


def is_usable(address: str) -> bool:
    return bool(_client(address))


def notify(address: str, title: str, body: str, tone: str, *, may_shorten: bool) -> tuple[Outcome, str]:
    """Sends an alert, and also returns what is left to send of its body.

    One that is too long for the service is shortened, or else sent in parts. A service that refuses it may have a limit
    that Apprise does not know, so half the size is tried.
    """
    from apprise import OverflowMode
    from tenacity import Retrying, retry_if_result

    if not (client := _client(address)):
        return "down", body
    service = client[0]
    if not re.search("[?&]rto=", address):
        service.socket_read_timeout = max(service.socket_read_timeout, ANSWER_SECONDS)
    if service.overflow_mode == OverflowMode.UPSTREAM:
        service.overflow_mode = OverflowMode.TRUNCATE if may_shorten else OverflowMode.SPLIT
    room = service.body_maxlen - len(title) - 4  # some services count the title as part of the body

    def attempt() -> Outcome:
        nonlocal body, room
        texts = [_shortened(body, room)] if may_shorten else _parts(body, room, service.body_max_line_count - 1)
        room = max(map(len, texts)) // 2
        for text in texts:
            if (outcome := _send(client, title, text, tone)) != "delivered":
                return outcome
            body = body.removeprefix(text).lstrip("\n")
        return "delivered"

    result = Retrying(retry=retry_if_result(lambda outcome: outcome == "refused" and room >= SHORTEST_BODY))(attempt)
    return result, body


def _send(client: Apprise, title: str, body: str, tone: str) -> Outcome:
    started = time.monotonic()
    # The "text" format makes Apprise escape text from pages for services that accept markup.
    with client.notify(body, title, tone, "text", timeout=SEND_SECONDS) as result:
        if result:
            return "delivered"
        if any(_REFUSAL.search(entry.message) for entry in result.logs()):
            return "refused"
    # A connection that is never made fails sooner than that, unless the address sets its own timeouts.
    waited, service = time.monotonic() - started, client[0]
    return "unanswered" if waited >= service.socket_read_timeout > service.socket_connect_timeout else "down"


def _shortened(body: str, room: int) -> str:
    """The start of the body, and the lines that name its report and its run if those leave room."""
    if len(body) <= room:
        return body
    ending = "".join(re.findall(r"\n(?:Report:|Run) .*", body))
    ending = ending if 2 * len(ending) < room else ""
    return f"{body[: max(room, SHORTEST_BODY // 2) - len(ending) - 1]}…{ending}"


def _parts(body: str, room: int, most_lines: int) -> list[str]:
    """The body in parts, split between its lines where that is enough."""
    room, parts = max(room, SHORTEST_BODY // 2), list[str]()
    for piece in (line[start : start + room] for line in body.split("\n") for start in range(0, len(line), room)):
        if parts and len(parts[-1]) + len(piece) < room and parts[-1].count("\n") + 1 != most_lines:
            parts[-1] += f"\n{piece}"
        else:
            parts.append(piece)
    return parts


def _client(address: str) -> Apprise:
    """A client for the address. It is empty, and so false, if Apprise cannot use the address."""
    from apprise import Apprise

    logging.getLogger("apprise").propagate = False  # its lines quote addresses, which are credentials
    client = Apprise()
    client.add(address)
    return client
