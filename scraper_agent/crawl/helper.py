"""A second process that verifies some of a run's plain pages, so that the run uses two cores.

It does no input or output of its own. Whatever it is too busy for, fails on or finds unhealthy, the run does itself.
"""

from __future__ import annotations

import asyncio
import gc
import os
import pickle
import struct
import sys
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from io import BytesIO
from typing import IO, Any, TypeVar, cast

from loguru import logger

from scraper_agent.fetch.urls import host_of, is_loopback
from scraper_agent.target.model import Target

T = TypeVar("T")

LEAST_ADDRESSES = 50
"""Fewer are read before the process has started."""
MOST_WAITING = 4
"""Calls at a time. It needs a few in hand, as it gets no more while the run reads a page itself."""
PIPE_BYTES = 1 << 20
SHARED_TYPES = frozenset({"Target", "PlainReader", "Template", "Profile"})
"""Objects of these types never change, and are sent once."""
LENGTH = struct.Struct("!Q")


@asynccontextmanager
async def helper_for(target: Target) -> AsyncIterator[Helper | None]:
    """Starts one if the run has many plain pages, and nothing but the processor to wait for."""
    process = None
    if _would_help(target):
        command = (sys.executable, "-P", "-c", f"from {__name__} import serve; serve()")
        environment = os.environ | {"PYDANTIC_DISABLE_PLUGINS": "__all__", "PYTHONPATH": os.pathsep.join(sys.path)}
        pipes: dict[str, Any] = {"stdin": asyncio.subprocess.PIPE, "stdout": asyncio.subprocess.PIPE}
        with suppress(OSError):  # Ctrl-C is for the run. The process ends when the run does, however that comes about.
            process = await asyncio.create_subprocess_exec(
                *command,
                **pipes,
                stderr=asyncio.subprocess.DEVNULL,
                env=environment,
                pipesize=PIPE_BYTES,
                start_new_session=True,
            )
    helper = Helper(process) if process else None
    try:
        yield helper
    finally:
        if helper is not None:
            await helper.close()


class Helper:
    """The run's end of the pipes."""

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin is not None and process.stdout is not None
        self._process, self._input, self._output = process, process.stdin, process.stdout
        self._waiting: deque[asyncio.Future[Any]] = deque()
        self._shared: dict[int, object] = {}
        self._is_ready = False
        self._listening = asyncio.create_task(self._listen())

    async def call(self, function: Callable[..., T | None], *arguments: object) -> T | None:
        """The function's result. None if it raises, or if the process is starting, busy or gone."""
        if not self._is_ready or len(self._waiting) >= MOST_WAITING:
            return None
        pickler = _Pickler(message := BytesIO(), self._shared)
        pickler.dump((function, arguments))
        for part in (pickle.dumps(pickler.new), message.getvalue()):
            self._input.writelines((LENGTH.pack(len(part)), part))
        self._waiting.append(result := asyncio.get_running_loop().create_future())
        return cast("T | None", await result)

    async def close(self) -> None:
        self._listening.cancel()
        self._input.close()
        with suppress(ProcessLookupError):
            self._process.kill()
        await asyncio.wait([self._listening])
        await self._process.communicate()

    async def _listen(self) -> None:
        try:
            await self._receive()
            self._is_ready = True
            while True:
                result = await self._receive()
                if not (waiting := self._waiting.popleft()).done():
                    waiting.set_result(result)
        except (asyncio.IncompleteReadError, OSError):
            logger.debug("The second process has ended, so the run reads all pages itself")
        finally:
            self._is_ready = False
            for waiting in (one for one in self._waiting if not one.done()):
                waiting.set_result(None)

    async def _receive(self) -> object:
        (size,) = LENGTH.unpack(await self._output.readexactly(LENGTH.size))
        return pickle.loads(await self._output.readexactly(size))


def serve() -> None:
    """The other end: answers calls on standard input until that is closed."""
    gc.disable()
    import scraper_agent.crawl.plain_reader  # noqa: F401 - it is ready only once this is loaded

    gc.freeze()
    gc.set_threshold(10_000, 5, 10)
    gc.enable()
    calls, replies, shared, result = sys.stdin.buffer, sys.stdout.buffer, {}, None
    while True:
        reply = pickle.dumps(result)
        replies.write(LENGTH.pack(len(reply)) + reply)
        replies.flush()
        shared.update(pickle.loads(_read(calls)))
        function, arguments = _Unpickler(BytesIO(_read(calls)), shared).load()
        try:
            result = function(*arguments)
        except Exception:  # the run meets it again, and reports it
            result = None


class _Pickler(pickle.Pickler):
    def __init__(self, file: IO[bytes], shared: dict[int, object]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._shared = shared
        self.new: dict[int, object] = {}

    def persistent_id(self, value: object) -> int | None:
        if type(value).__name__ not in SHARED_TYPES:
            return None
        if id(value) not in self._shared:
            self._shared[id(value)] = self.new[id(value)] = value
        return id(value)


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: IO[bytes], shared: dict[int, object]) -> None:
        super().__init__(file)
        self._shared = shared

    def persistent_load(self, key: int) -> object:
        return self._shared[key]


def _read(stream: IO[bytes]) -> bytes:
    if len(head := stream.read(LENGTH.size)) < LENGTH.size:
        sys.exit()
    return stream.read(LENGTH.unpack(head)[0])


def _would_help(target: Target) -> bool:
    politeness = target.politeness
    is_unpaced = is_loopback(host_of(target.urls[0])) if politeness.delay_is_default else not politeness.delay
    has_many = len(target.urls) >= LEAST_ADDRESSES or (
        target.sitemap is not None and target.sitemap.refresh != "changed"
    )
    needs_snapshots = target.redact or target.secrets or target.login or target.steps or target.pages != 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return has_many and is_unpaced and cores > 1 and target.fetch != "browser" and not needs_snapshots
