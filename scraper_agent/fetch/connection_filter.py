"""A SOCKS5 server on loopback, through which the browser reaches a public site.

It applies the rule on private addresses where a connection is made. So the rule covers WebSockets and workers, which
the browser does not let us intercept, and a name that resolves differently the second time.
"""

from __future__ import annotations

import asyncio
import socket
import struct
from contextlib import closing, suppress
from functools import partial
from ipaddress import ip_address

from scraper_agent.fetch.errors import Forbidden
from scraper_agent.fetch.permissions import Permissions
from scraper_agent.fetch.urls import host_of

NO_AUTHENTICATION = b"\5\0"
SUCCEEDED, FAILED = (b"\5%b\0\1" % code + bytes(6) for code in (b"\0", b"\1"))
IPV4, NAME = 1, 3
"""Two of RFC 1928's address types. The third is IPv6."""


class ConnectionFilter:
    """One run's server. It starts on first use."""

    def __init__(self, permissions: Permissions) -> None:
        self._permissions = permissions
        self._server: asyncio.Server | None = None
        self._starting = asyncio.Lock()
        self._relays: set[asyncio.Task[None]] = set()
        self._failures: dict[str, str] = {}

    async def address(self) -> str:
        async with self._starting:
            self._server = self._server or await asyncio.start_server(self._accept, "127.0.0.1", 0)
        return f"socks5://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    def explain(self, url: str, error: str) -> str:
        """The cause behind one of Chromium's network errors, which is the same for every failure of a SOCKS server."""
        return self._failures.get(host_of(url), error) if "ERR_SOCKS" in error else error

    async def close(self) -> None:
        if self._server is not None:
            self._server.close()
            self._server = None
        for relay in self._relays:
            relay.cancel()
        await asyncio.gather(*self._relays, return_exceptions=True)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._relays.add(relay := asyncio.create_task(self._relay(reader, writer)))
        relay.add_done_callback(self._relays.discard)

    async def _relay(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, EOFError, UnicodeError):
            host, port = await _read_request(reader, writer)
            try:
                source, sink = await self._permissions.connect(host, partial(asyncio.open_connection, port=port))
            except (Forbidden, OSError) as error:
                self._failures[host.rstrip(".")] = _cause(error)
                return writer.write(FAILED)
            with closing(sink):
                writer.write(SUCCEEDED)
                await asyncio.gather(_copy(reader, sink), _copy(source, writer))
        return None


async def _read_request(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> tuple[str, int]:
    await reader.readexactly((await reader.readexactly(2))[1])
    writer.write(NO_AUTHENTICATION)
    kind = (await reader.readexactly(4))[3]
    if kind == NAME:
        host = (await reader.readexactly((await reader.readexactly(1))[0])).decode("ascii")
    else:
        host = str(ip_address(await reader.readexactly(4 if kind == IPV4 else 16)))
    return host, int.from_bytes(await reader.readexactly(2))


async def _copy(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    """Passes a reset on as a reset, since a plain close would make a reply that is cut off look whole."""
    try:
        while data := await source.read(1 << 16):
            sink.write(data)
            await sink.drain()
    except OSError:
        with suppress(OSError):
            sink.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    sink.close()


def _cause(error: Forbidden | OSError) -> str:
    if isinstance(error, Forbidden):
        return error.message
    return "net::ERR_NAME_NOT_RESOLVED" if isinstance(error, socket.gaierror) else "net::ERR_CONNECTION_FAILED"
