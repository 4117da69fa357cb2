"""A loopback server that sends exactly the bytes that it is given, and then hangs up."""

import socketserver
import threading
from contextlib import suppress

import pytest


def raw_reply(body=b"", *headers, status="200 OK", media="text/html; charset=utf-8", length=True):
    body = body.encode() if isinstance(body, str) else body
    lines = [f"HTTP/1.1 {status}", f"Content-Type: {media}", "Connection: close", *headers]
    lines += [f"Content-Length: {len(body)}"] if length else []
    return b"\r\n".join([*(line.encode() if isinstance(line, str) else line for line in lines), b"", body])


class RawServer(socketserver.ThreadingTCPServer):
    """`replies` has the bytes for each path. `requests` has the head of each request, and `paths` its target."""

    daemon_threads, request_queue_size = True, 64

    def __init__(self, host="127.0.0.1", port=0, tls=None):
        super().__init__((host, port), _Handler)
        self.replies, self.requests, self.tls, self.port = {}, [], tls, self.server_address[1]
        self.origin = f"{'https' if tls else 'http'}://{host}:{self.port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @property
    def paths(self):
        return [request.split()[1].decode("latin-1") for request in self.requests]


class _Handler(socketserver.BaseRequestHandler):
    def handle(self):
        server = self.server
        with suppress(OSError), server.tls.wrap_socket(self.request, True) if server.tls else self.request as line:
            if request := line.recv(1 << 16):
                server.requests.append(request)
                path = request.split()[1].decode("latin-1")
                line.sendall(server.replies.get(path, raw_reply(status="404 Not Found")))


@pytest.fixture
def raw():
    with RawServer() as server:
        yield server
