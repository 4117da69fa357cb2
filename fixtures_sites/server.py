"""A loopback server for one site, whose version and health can change while it runs."""

from __future__ import annotations

import json
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from fixtures_sites.site import ORIGIN, OTHER_ORIGIN, Record, Reply, Site, Version
from fixtures_sites.sites import SITES

ROBOTS = Reply("User-agent: *\nDisallow: /account/\n", content_type="text/plain")


@dataclass(frozen=True)
class Fault:
    """Waits `stall` seconds; then hangs up if `drop`, else answers with `status`, else answers as usual."""

    status: int | None = None
    retry_after: int | None = None
    drop: bool = False
    stall: float = 0


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    """With its query."""
    headers: dict[str, str]
    """Names are in lower case."""
    status: int | None
    """None if the connection was dropped."""
    body: bytes = b""


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, site: Site, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.site = site
        self.version: Version = site.versions["original"]
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = self.origin + site.path
        self.requests: list[Request] = []
        self.stopping = threading.Event()
        self._faults: dict[str, list[tuple[Fault, int | None]]] = {}
        self._lock = threading.Lock()

    @property
    def records(self) -> list[Record]:
        records: list[Record] = json.loads(self.localised(json.dumps(self.version.records)))
        return records

    def switch(self, version: str) -> None:
        if version not in self.site.versions:
            raise ValueError(f"{self.site.name} has no version {version!r}; it has {', '.join(self.site.versions)}")
        self.version = self.site.versions[version]

    def write_target(self, folder: Path, extra: str = "") -> Path:
        """Writes the site's target file, followed by the YAML in `extra`."""
        path = Path(folder) / f"{self.site.name}.yaml"
        path.write_text(self.localised(self.site.target) + extra, encoding="utf-8")
        return path

    def inject(self, fault: Fault, times: int | None = 1, path: str | None = None) -> None:
        """Queues a fault for the next requests to `path` (the page; it may have a query), or all if `times` is None."""
        with self._lock:
            queued = [(fault, None)] if times is None else [(fault, 1)] * times
            self._faults.setdefault(path or self.site.path, []).extend(queued)

    def recover(self) -> None:
        with self._lock:
            self._faults.clear()

    def localised(self, text: str) -> str:
        return text.replace(ORIGIN, self.origin).replace(OTHER_ORIGIN, f"http://localhost:{self.server_port}")

    def next_fault(self, *paths: str) -> Fault:
        with self._lock:
            queue = next(filter(None, map(self._faults.get, paths)), None)
            if not queue:
                return Fault()
            return (queue.pop(0) if queue[0][1] else queue[0])[0]

    def reply_to(self, path: str, fault: Fault) -> Reply:
        if fault.status:
            return _error(fault.status, {} if fault.retry_after is None else {"Retry-After": str(fault.retry_after)})
        version = self.version
        routes = {"/robots.txt": ROBOTS, "/favicon.ico": Reply(status=204), self.site.path: version.page}
        return (routes | version.routes).get(path) or (_picture(path) if path.endswith(".svg") else _error(404, {}))


@contextmanager
def serve(site: str | Site, version: str = "original", port: int = 0) -> Iterator[Server]:
    with Server(SITES[site] if isinstance(site, str) else site, port) as server:
        server.switch(version)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.stopping.set()
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        server, path = self.server, urlsplit(self.path).path
        body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        headers = {name.lower(): value for name, value in self.headers.items()}
        fault, answer = server.next_fault(self.path, path), server.version.answer
        reply = (answer(self.path, headers) if answer and not fault.status else None) or server.reply_to(path, fault)
        server.requests.append(Request(self.command, self.path, headers, None if fault.drop else reply.status, body))
        if not server.stopping.wait(fault.stall) and not fault.drop:
            self._send(reply)

    do_POST = do_HEAD = do_GET

    def handle(self) -> None:
        with suppress(ConnectionError):  # browsers hang up whenever they like
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """Requests go to `Server.requests`, not to standard error."""

    def _send(self, reply: Reply) -> None:
        body = self.server.localised(reply.body).encode(reply.encoding)
        usual = {"Content-Type": reply.content_type, "Content-Length": str(len(body)), "Cache-Control": "no-store"}
        self.send_response(reply.status)
        for name, value in (usual | reply.headers).items():
            self.send_header(name, self.server.localised(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)


def _error(status: int, headers: dict[str, str]) -> Reply:
    title = f"{status} {next((known.phrase for known in HTTPStatus if known == status), 'Error')}"
    return Reply(f"<!doctype html><title>{title}</title><h1>{title}</h1>", status, headers=headers)


def _picture(path: str) -> Reply:
    hue = zlib.crc32(path.encode()) % 360
    shapes = f'<rect width="320" height="180" fill="hsl({hue} 45% 90%)"/>'
    shapes += f'<circle cx="160" cy="90" r="52" fill="hsl({hue} 40% 58%)"/>'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="320" height="180">{shapes}</svg>'
    return Reply(svg, content_type="image/svg+xml")
