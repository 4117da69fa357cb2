"""Target files and pages past the real limits, with the command's memory and processor time capped."""

import itertools
import time
import zlib
from contextlib import ExitStack

import psutil
import pytest

from tests.session.club import serving

full = pytest.mark.full
URL = "url: http://127.0.0.1:1/\n"
LAUGHS = "x-0: &a0 [ha, ha]\n" + "".join(f"x-{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 30))
MERGES = "x-0: &a0 {a: b}\n" + "".join(f"x-{n}: &a{n} {{<<: [{f'*a{n - 1}, ' * 9}]}}\n" for n in range(1, 30))
FILES = {
    "aliases": (lambda: URL + LAUGHS, "200,000 values"),
    "merges": (lambda: URL + MERGES, "200,000 values"),
    "long aliases": (lambda: f"{URL}x-a: &a {'a' * 100_000}\ngoal: [{'*a, ' * 100_000}]", "200,000 values"),
    "values": (lambda: f"{URL}x-a: [{'a,' * 2_000_000}]", "200,000 values"),
    "size": (lambda: URL + "#" * (5 << 20), "4 MiB"),
    "brackets": (lambda: URL + "goal: " + "[" * 4_000_000, "64 levels"),
    "dashes": (lambda: URL + "goal:\n" + "- " * 2_000_000, "64 levels"),
    "json": (lambda: '{"a":' * 500_000 + "1" + "}" * 500_000, "64 levels"),
    "circle": (lambda: URL + "extends: plans.yaml", "circle"),
    "device": (lambda: URL + "schema: /dev/zero", "4 MiB"),
}


def cap(process, megabytes, seconds):
    process.rlimit(psutil.RLIMIT_DATA, (megabytes << 20,) * 2)
    process.rlimit(psutil.RLIMIT_CPU, (seconds,) * 2)


@pytest.mark.parametrize("name", [name if name == "aliases" else pytest.param(name, marks=full) for name in FILES])
def test_a_target_file_past_a_limit_is_refused(job, name):
    refused, (text, limit) = job("learning"), FILES[name]
    refused.target.write_text(text())
    process = refused.start()
    cap(process, 400, 30)
    assert limit in refused.finish(process).complaint(2)
    assert not refused.state.exists()


def script(code):
    return f"<!doctype html><body><script>{code}</script>"


def trickle():
    while True:
        time.sleep(0.2)
        yield b"<p>More</p>" + b" " * 2_000


def bomb():
    """A gigabyte, in about a megabyte."""
    packer = zlib.compressobj(wbits=16 + zlib.MAX_WBITS)
    yield packer.compress(b"<!--")
    yield from (packer.compress(b" " * (1 << 20)) for _ in range(1024))
    yield packer.flush()


PAGES = {
    "endless": (lambda: (200, itertools.repeat(b"<!--" + b"x" * 50_000 + b"-->"), {}), "64 MiB"),
    "compressed": (lambda: (200, bomb(), {"Content-Encoding": "gzip"}), "64 MiB"),
    "elements": (lambda: "<p>Words</p>" * 500_100, "500,000 elements"),
    "depth": (
        lambda: script("for (let i = 0, at = document.body; i < 1100; i++) at = at.appendChild(new Image)"),
        "1,000",
    ),
    "frames": (lambda: "Frames" + "<iframe hidden></iframe>" * 510, "500"),
    "redirects": (lambda: (302, "", {"Location": "/plans"}), "REDIRECTS"),
    "download": (lambda: (200, itertools.repeat(b"x" * 999), {"Content-Disposition": "attachment"}), "download"),
}
STALLS = {
    "silence": lambda: (200, (b"" for _ in trickle()), {}),
    "trickle": lambda: (200, trickle(), {}),
    "busy script": lambda: script("for (;;);"),
    "dialogs": lambda: script("for (;;) alert(1)"),
    "pop-ups": lambda: script("setInterval(() => open('/popup'), 20)"),
    "reloads": lambda: script("location.reload()"),
    "downloads": lambda: script(
        "setInterval(() => Object.assign(document.createElement('a'), {href: '/plans', download: 'a'}).click(), 20)"
    ),
    "deep markup": lambda: "<div>" * 300_000,
    "nested documents": lambda: "<div><template shadowrootmode=open>" * 20_000,
}


@pytest.fixture
def moved(job):
    """A learned job, at an address that now gives this reply."""
    with ExitStack() as servers:

        def move(reply, keys=""):
            learned = job("healthy")
            good = learned.site.version.page.body
            server = servers.enter_context(serving(lambda request: good if request.path == "/plans" else ""))
            learned.target.write_text(learned.target.read_text().replace(learned.site.origin, server.origin))
            learned.assert_recovers()
            learned.target.write_text(learned.target.read_text() + keys)

            def answer(request):
                cap(learned.started[-1], 2_000, 120)  # not before now, or the browser would inherit it
                return reply() if request.path == "/plans" else ""

            server.answer = answer
            return learned, server

        yield move


@full
@pytest.mark.parametrize("name", PAGES)
def test_a_page_past_a_limit_escalates_and_names_the_limit(moved, name):
    reply, limit = PAGES[name]
    refused, _ = moved(reply)
    ended = refused.finish(refused.start(), timeout=300)
    assert ended.code == 3 and limit in ended.summary["failure"]["message"], ended.log
    assert refused.outputs() == refused.wanted()
    refused.assert_no_process_is_left()


@full
@pytest.mark.parametrize("name", STALLS)
def test_a_page_that_never_ends_does_not_outlast_the_run(moved, name):
    stalled, server = moved(STALLS[name], "limits: {run_seconds: 8}\n")
    ended = stalled.finish(stalled.start(), timeout=60)
    assert ended.code in (3, 4), ended.log
    assert stalled.outputs() == stalled.wanted()
    assert "/popup" not in [request.path for request in server.requests]
    stalled.assert_no_process_is_left()
    assert not list(stalled.scratch.iterdir())
