"""Serves the console from a thread of its own, so that it answers however busy the runs are."""

from __future__ import annotations

import errno
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import uvicorn

from scraper_agent.errors import MachineError

DEFAULT_PORT = 8470


def open_listener(host: str, port: int | None) -> socket.socket:
    """Opens the console's listening socket. With no `port`, it uses the default, or any free one if that is taken."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, DEFAULT_PORT if port is None else port), family=family)
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return open_listener(host, 0)
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise MachineError(
            f"Cannot listen on {host}, port {port or DEFAULT_PORT}: {cause}. See --host and --port."
        ) from None


@contextmanager
def serving(app: Callable[..., Any], listener: socket.socket) -> Iterator[None]:
    config = uvicorn.Config(app, log_config=None, access_log=False, server_header=False, timeout_graceful_shutdown=2)
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), name="console", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join(5)
