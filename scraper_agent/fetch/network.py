"""The connections of plain HTTP. They go only to permitted addresses, and accept the headers that Chromium does."""

from __future__ import annotations

import re
import ssl
from typing import Any

import httpcore2

from scraper_agent.fetch.permissions import Permissions

LONGEST_HEAD = 256 * 1024
_END_OF_HEAD = re.compile(rb"\r?\n\r?\n")
_INTERIM = re.compile(rb"HTTP/\S+ 1\d\d")
_HEADER = re.compile(rb"([\w!#$%&'*+.^`|~-]+)[ \t]*:(.*)", re.S)


class Network(httpcore2.AsyncNetworkBackend):
    """Opens httpcore's connections. Those to a proxy have no `permissions`, as the user chose its address."""

    def __init__(self, permissions: Permissions | None) -> None:
        self._permissions = permissions

    async def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore2.AsyncNetworkStream:
        async def connect(address: str) -> httpcore2.AsyncNetworkStream:
            try:
                return _LenientStream(await httpcore2.AnyIOBackend().connect_tcp(address, port))
            except httpcore2.ConnectError as error:
                raise OSError(str(error)) from error

        return await (self._permissions.connect(host, connect) if self._permissions else connect(host))


class _LenientStream(httpcore2.AsyncNetworkStream):
    """Tidies the head of each reply, for one bad line of which httpcore's parser would refuse the whole."""

    def __init__(self, stream: httpcore2.AsyncNetworkStream) -> None:
        self._stream, self._awaits_head, self._unread = stream, False, b""

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._awaits_head |= buffer.startswith((b"GET ", b"POST "))
        await self._stream.write(buffer, timeout)

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        data, self._unread = self._unread or await self._stream.read(max_bytes, timeout), b""
        if not self._awaits_head:
            return data
        while not (end := _END_OF_HEAD.search(data)):
            if not data or len(data) > LONGEST_HEAD or not (more := await self._stream.read(max_bytes, timeout)):
                self._awaits_head = False
                return data
            data += more
        self._awaits_head, self._unread = bool(_INTERIM.match(data)), data[end.end() :]
        return tidied_head(data[: end.start()])

    async def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore2.AsyncNetworkStream:
        return _LenientStream(await self._stream.start_tls(ssl_context, server_hostname, timeout))

    async def aclose(self) -> None:
        await self._stream.aclose()

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)


def tidied_head(head: bytes) -> bytes:
    """A status line and headers, without the lines that are no header, and with none of them twice."""
    status, *lines = re.split(rb"\r?\n(?![ \t])", head.lstrip())
    headers = (header for line in lines if (header := _HEADER.fullmatch(line)))
    pairs = ((header[1].lower(), re.sub(rb"[\0\n-\r]+", b" ", header[2]).strip()) for header in headers)
    usable = (pair for pair in pairs if pair[0] != b"transfer-encoding" or pair[1].lower() != b"identity")
    latest = reversed(dict.fromkeys(reversed(list(usable))))  # the last of several cookies counts
    return b"\r\n".join([b" ".join(status.split()), *map(b": ".join, latest), b"", b""])
