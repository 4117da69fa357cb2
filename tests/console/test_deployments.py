"""The console as it is deployed: two workers on PostgreSQL, and behind a proxy that ends TLS."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle

import httpx2
from playwright.sync_api import expect

from benchmarks.shops import Serving
from tests.certificates import server_tls
from tests.console import desks
from tests.console.screens import point_at, press
from tests.raw_server import RawServer

TOKEN = "a-token-for-the-tests"


@contextmanager
def proxy(consoles, tls=None):
    """Gives each request to the next console."""
    turns = cycle(consoles)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            headers = {**self.headers, "X-Forwarded-Proto": "https" if tls else "http"}
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = httpx2.request(
                self.command, next(turns).url + self.path, headers=headers, content=body, trust_env=False, timeout=90
            )
            self.send_response_only(reply.status_code)
            for name, value in reply.headers.multi_items():
                if name not in ("transfer-encoding", "connection"):
                    self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.content)

        do_POST = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True) if tls else server.socket
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        server.shutdown()


def escalate(http, site, name):
    desks.run(http, name)
    site.replies["/desks"] = desks.two_prices()
    assert desks.run(http, name)["status"] == "escalated"


def fix(page):
    press(page, "Fix it")
    point_at(page, "$392")
    press(page, "Save and run")
    expect(page.locator(".hero .pill")).to_have_text("ok")


def test_two_workers_on_postgresql_share_every_step(postgres_url, page, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with (
        RawServer() as site,
        Serving(tmp_path, postgres_url, "--allow-write") as one,
        Serving(tmp_path, postgres_url, "--allow-write") as other,
        proxy([one, other]) as url,
        httpx2.Client(base_url=url, trust_env=False, timeout=60) as http,
    ):
        one.ready(), other.ready()
        site.replies["/desks"] = desks.first()
        page.goto(f"{url}/new")
        page.get_by_label("address").fill(f"{site.origin}/desks")
        press(page, "Read the page")
        page.locator("#fields nav a", has_text="link").click()
        press(page, "Drop")
        press(page, "Next")
        press(page, "Save and run")
        expect(page.locator(".hero .pill")).to_have_text("ok")
        press(page, "Edit")
        page.locator("textarea").fill(page.locator("textarea").input_value() + "heal: 'off'\n")
        press(page, "Save")
        escalate(http, site, "desks")
        page.reload()
        fix(page)
        assert [[*one.values()] for one in desks.records(http, "desks")] == [[*one.values()] for one in desks.DEARER]
        assert http.get("/api/targets").json()["workers"] == 2


def test_behind_a_tls_proxy_with_a_token(new_context, tmp_path, monkeypatch):
    monkeypatch.setenv("SCRAPER_TOKEN", TOKEN)
    tls, page = server_tls(tmp_path), new_context(ignore_https_errors=True).new_page()
    with RawServer() as site, Serving(tmp_path, tmp_path / ".scrape") as console, proxy([console], tls) as url:
        site.replies["/desks"] = desks.first()
        desks.write_target(tmp_path, "desks", site.origin, "heal: 'off'\n")
        console.ready()
        with httpx2.Client(base_url=console.url, trust_env=False, headers={"Authorization": f"Bearer {TOKEN}"}) as http:
            escalate(http, site, "desks")
        page.goto(f"{url}/targets/desks")
        page.get_by_label("The token").fill(TOKEN)
        press(page, "Sign in")
        fix(page)  # which needs no --allow-write
        assert page.url.startswith(url) and [cookie["secure"] for cookie in page.context.cookies()] == [True]
        press(page, "Search and download")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download CSV").click()
        assert "Oak desk,322" in download.value.path().read_text()
        press(page, "Sign out")
        page.goto(f"{url}/records/desks")
        expect(page.locator("h1")).to_have_text("Sign in")
