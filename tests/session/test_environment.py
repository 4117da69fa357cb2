"""`SSL_CERT_FILE` and the proxy variables apply to the browser and to plain HTTP alike."""

from base64 import b64encode

import pytest

import scraper_agent
from scraper_agent.errors import MachineError
from scraper_agent.fetch.connection import Connection
from tests.certificates import server_tls
from tests.raw_server import RawServer, raw_reply

PAGE = raw_reply("<!doctype html><ul><li><b>Oak</b> <i>240</i><li><b>Ash</b> <i>255</i></ul>")
DESKS = [{"name": "Oak", "price": 240}, {"name": "Ash", "price": 255}]
BOTH = pytest.mark.parametrize("fetch", ["http", "browser"])


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def run(url, fetch):
        keys = {"retry": {"attempts": 1}, "politeness": {"delay": 0, "robots": False}}
        return scraper_agent.run({"url": url, "examples": DESKS, "fetch": fetch, **keys}, state=tmp_path / "state")

    return run


@pytest.fixture
def private_site(tmp_path):
    """An HTTPS server whose certificate is for 127.0.0.1, from the authority in ca.pem."""
    with RawServer(tls=server_tls(tmp_path)) as server:
        server.replies["/"] = PAGE
        yield server


@BOTH
def test_a_private_authority(private_site, run, fetch, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "other.pem"))
    assert run(private_site.origin, fetch).failure.kind == "blocked"
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    assert run(private_site.origin, fetch).records == DESKS
    assert run(f"https://localhost:{private_site.port}", fetch).failure.kind == "blocked"
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "gone.pem"))
    with pytest.raises(MachineError, match="SSL_CERT_FILE cannot be read"):
        run(private_site.origin, fetch)


class Proxy(RawServer):
    """Asks for a password, and then answers for every site."""

    def __init__(self):
        super().__init__()
        self.replies = self

    def get(self, *_):
        if b64encode(b"me:p@ssw0rd-1") in self.requests[-1]:
            return PAGE
        return raw_reply("", "Proxy-Authenticate: Basic realm=x", status="407 Who")


@BOTH
def test_a_password_in_the_proxy_variable(raw, run, fetch, monkeypatch):
    for name in ("no_proxy", "NO_PROXY", "HTTP_PROXY"):
        monkeypatch.delenv(name, raising=False)
    with Proxy() as proxy:
        monkeypatch.setenv("http_proxy", f"http://me:p%40ssw0rd-1@127.0.0.1:{proxy.port}")
        assert run("http://shop.test/", fetch).records == DESKS
        raw.replies["/"], asked = PAGE, len(proxy.requests)
        assert run(raw.origin, fetch).records == DESKS and len(proxy.requests) == asked


@pytest.mark.parametrize(
    ("entry", "direct", "proxied"),
    [
        ("10.0.0.0/8", "10.1.2.3", "11.1.2.3"),
        ("*.corp.example", "wiki.corp.example", "mycorp.example"),
        ("a.example, .corp.example", "corp.example", "example"),
        ("http://wiki.example", "wiki.example", "shop.example"),
        ("wiki.example:8080", "wiki.example:8080", "wiki.example"),
        ("fd00::/8", "[fd00::1]", "[fe00::1]"),
    ],
)
def test_the_forms_of_no_proxy(monkeypatch, entry, direct, proxied):
    monkeypatch.setenv("http_proxy", "proxy.example:3128")
    monkeypatch.setenv("no_proxy", entry)
    chosen = [Connection().proxy_for(f"http://{host}/") for host in (direct, proxied)]
    assert chosen == [None, "http://proxy.example:3128"]
