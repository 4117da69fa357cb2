"""Async tests in this folder run on one loop in a thread, where they share a warm browser."""

import asyncio
import inspect
import threading
import time
from contextlib import AsyncExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from scraper_agent.fetch.access import Access
from scraper_agent.fetch.chromium.browser import Browser
from scraper_agent.fetch.permissions import Permissions


class Site(ThreadingHTTPServer):
    """Answers under two names: `url` is the target's site, and `foreign` is another one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.replies, self.requests, self.agents = {}, [], set()
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.foreign = f"http://localhost:{self.server_port}"

    def serve(self, path, body="", status=200, delay=0, headers=None, cut=False):
        """Adds a reply. Several for one path are given in turn, and the last for ever. Status 0 drops the line."""
        kind = "application/json" if body.startswith(("[", "{")) else "text/html; charset=utf-8"
        body = body if kind == "application/json" or not body.startswith("<") else f"<!doctype html>{body}"
        reply = (body.encode(), status, delay, {"Content-Type": kind, **(headers or {})}, cut)
        self.replies.setdefault(path, []).append(reply)
        return self.url + path


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.partition("?")[0]
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.command, path))
        self.server.agents.add(self.headers["User-Agent"])
        queue = self.server.replies.get(path, [(b"Not found", 404, 0, {}, False)])
        body, status, delay, headers, cut = queue.pop(0) if len(queue) > 1 else queue[0]
        self.server.closing.wait(delay)
        if status:
            with suppress(ConnectionError):
                self.send_response(status)
                for name, value in {**headers, "Content-Length": len(body) + 1000 * cut}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)
                time.sleep(0.2 * cut)

    do_POST = do_DELETE = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    with Site() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture(scope="package")
def on_loop():
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    yield lambda coroutine: asyncio.run_coroutine_threadsafe(coroutine, loop).result(120)
    loop.call_soon_threadsafe(loop.stop)


@pytest.fixture(autouse=True)
def _loop_for_async_tests(on_loop):
    """Makes the loop available to `pytest_pyfunc_call`."""


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    if not inspect.iscoroutinefunction(pyfuncitem.obj):
        return None
    arguments = {name: pyfuncitem.funcargs[name] for name in inspect.signature(pyfuncitem.obj).parameters}
    raised = []

    async def test():
        try:
            await pyfuncitem.obj(**arguments)
        except pytest.fail.Exception as failure:  # not an Exception, so it would stop the loop
            raised.append(failure)

    pyfuncitem.funcargs["on_loop"](test())
    if raised:
        raise raised[0]
    return True


@pytest.fixture(scope="package")
def chromium(on_loop):
    browser = Browser()
    yield browser
    on_loop(browser.close())


@pytest.fixture
def access(site):
    return Access(Permissions([site.url], allow_requests=["/api/allowed*"]))


@pytest.fixture
def tab(on_loop, chromium, access):
    stack = AsyncExitStack()
    yield on_loop(stack.enter_async_context(chromium.tab(access)))
    on_loop(stack.aclose())


@pytest.fixture
def show(site, tab):
    """Serves a page, opens it, and gives its snapshot."""

    async def show(body, **reply):
        await tab.open(site.serve("/", body, **reply))
        return (await tab.settle(lambda _: True)).snapshot

    return show
