"""A loopback server that speaks Chat Completions, and answers as a script says. It is no model."""

from __future__ import annotations

import json
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

USAGE = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}


@dataclass(frozen=True)
class Raw:
    """An HTTP reply, sent after `stall` seconds."""

    body: Any
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    stall: float = 0


@dataclass(frozen=True)
class Call:
    body: dict[str, Any]
    path: str
    headers: dict[str, str]

    @property
    def name(self) -> str:
        return self.body["response_format"]["json_schema"]["name"]

    @property
    def prompt(self) -> str:
        content = self.body["messages"][-1]["content"]
        return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)

    @property
    def images(self) -> list[str]:
        """The address of each image."""
        content = self.body["messages"][-1]["content"]
        return [] if isinstance(content, str) else [part["image_url"]["url"] for part in content if "image_url" in part]

    @property
    def cap(self) -> int:
        """The most tokens that the reply may take."""
        return self.body.get("max_tokens") or self.body["max_completion_tokens"]

    def number_of(self, text: str) -> int | None:
        """Of the first element or option whose line has this text."""
        found = re.search(rf"^(?:\[|Option )(\d+)\b.*{re.escape(text)}", self.prompt, re.M)
        return int(found[1]) if found else None


Script = Callable[[Call], Raw | dict[str, Any] | str]
"""Gives a whole HTTP reply, or only the answer."""


def completion(content: Any, finish: str = "stop", usage: Any = USAGE, refusal: str | None = None) -> Raw:
    message = {"role": "assistant", "content": content, "refusal": refusal}
    return Raw({"choices": [{"index": 0, "finish_reason": finish, "message": message}], "usage": usage})


def error(status: int, headers: dict[str, str] | None = None, **details: str) -> Raw:
    return Raw({"error": {"message": "No.", **details}}, status, headers or {})


class ModelServer(ThreadingHTTPServer):
    def __init__(self, script: Script) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.url = script, f"http://127.0.0.1:{self.server_port}/v1"
        self.calls: list[Call] = []
        self.stopping = threading.Event()


@contextmanager
def serve_model(script: Script) -> Iterator[ModelServer]:
    with ModelServer(script) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.stopping.set()
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: ModelServer

    def do_POST(self) -> None:
        call = Call(
            json.loads(self.rfile.read(int(self.headers["Content-Length"]))),
            self.path,
            {name.lower(): value for name, value in self.headers.items()},
        )
        self.server.calls.append(call)
        reply = self.server.script(call)
        if not isinstance(reply, Raw):
            reply = completion(reply if isinstance(reply, str) else json.dumps(reply))
        if self.server.stopping.wait(reply.stall):
            return
        body = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        with suppress(ConnectionError):
            self.send_response(reply.status)
            usual = {"Content-Type": "application/json", "Content-Length": str(len(body))}
            for name, value in (usual | reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Requests go to `ModelServer.calls`."""
