import json
import os
import subprocess
import sys
import zlib
from contextlib import suppress
from functools import partial

import pytest
from loguru import logger

from scraper_agent.fetch.chromium.executable import find_browser
from scraper_agent.runner.manual_login import reset_login
from scraper_agent.target.load import load_target
from tests.session.club import PASSWORD, RECORDS, USER, Club, cards

TWO_STEPS = """<div id=box><p>E-mail or member name</p><input id=x1>
<div role=button onclick="next()">Continue</div></div>
<div style="position:fixed;inset:0;background:#fff" id=notice>We use cookies.
<button onclick="notice.remove()">Reject all</button></div>
<script>
function next() {
  window.user = x1.value
  box.innerHTML = `<input id=x2 type=password><button>Show</button><button onclick="send()">Log in</button>`
}
async function send() {
  await fetch("/login", {method: "POST", body: new URLSearchParams({user, pass: x2.value})})
  localStorage.theme = "dark"
  location = "/home"
}
</script>"""
GUEST_PRICES = "<header><a href=/login>Sign in</a></header>" + cards(10)


@pytest.fixture
def club():
    return Club()


@pytest.fixture
def origin(serve, club):
    return serve(club).origin


@pytest.fixture
def member(run, origin):
    login = {"url": f"{origin}/login", "username": USER, "password": PASSWORD}
    return lambda password=PASSWORD, **keys: run(
        **{"urls": [f"{origin}/plans"], "login": login | {"password": password}} | keys
    )


def test_a_session_is_kept_privately_and_renewed_through_a_rebuilt_form(member, club, tmp_path):
    assert member().records == member().records == RECORDS
    assert len(club.passwords_sent) == 1
    (kept,) = (tmp_path / ".scrape" / "sessions").iterdir()
    assert kept.stat().st_mode & 0o077 == 0

    club.sessions.clear()
    club.form = TWO_STEPS
    result = member()
    assert (result.status, result.records, club.passwords_sent) == ("healed", RECORDS, [PASSWORD] * 2)
    assert [(one.correction.kind, one.held) for one in result.reflections] == [("login", True)]
    assert member().status == "ok"
    assert len(club.passwords_sent) == 2
    club.sessions.clear()
    assert (member().status, len(club.passwords_sent)) == ("ok", 3)


@pytest.mark.parametrize(
    "guest_page", [pytest.param(None, marks=pytest.mark.full), GUEST_PRICES], ids=["wall", "guest prices"]
)
def test_a_session_that_ends_mid_run_is_renewed(member, club, origin, guest_page):
    club.guest_page, club.pages_per_session = guest_page, 3
    result = member(urls=[f"{origin}/plans?page={page}" for page in range(5)])
    assert (result.failure, result.records) == (None, RECORDS * 5)
    assert len(club.passwords_sent) > 1


@pytest.mark.full
def test_paging_survives_a_session_that_held_the_steps_choice(run, serve, club):
    chosen = set()

    def answer(request):
        token, number = request.cookie("sid"), int(request.address.partition("page=")[2] or 1)
        if request.path == "/choose":
            chosen.add(token)
            return 303, "", {"Location": "/plans"}
        if number == 3 and len(club.passwords_sent) == 1:
            club.sessions.clear()
        form = "<form method=post action=/choose><button>Trade prices</button></form>"
        onward = f"<nav><a rel=next href='/plans?page={number + 1}'>Next</a></nav>" * (number < 4)
        club.member_page = lambda _: form + cards(100 * number + (0 if token in chosen else 10)) + onward
        return club(request)

    origin = serve(answer).origin
    login = {"url": f"{origin}/login", "username": USER, "password": PASSWORD}
    result = run(url=f"{origin}/plans", login=login, steps={"click": "Trade prices"}, pages="all")
    assert (result.failure, len(club.passwords_sent)) == (None, 2)
    assert result.records == [it | {"price": it["price"] + 100 * page} for page in (1, 2, 3, 4) for it in RECORDS]


def test_where_nothing_shows_who_we_are_each_run_signs_in(member, club):
    club.header, club.guest_page = "", cards(10)
    assert member().records == RECORDS
    club.sessions.clear()
    assert member().records == RECORDS


def test_a_wrong_password_is_tried_once_until_something_changes(member, club, tmp_path):
    club.guest_page = GUEST_PRICES
    for result in (member("wrong-one"), member("wrong-one"), member("wrong-one", name="another")):
        assert (result.status, result.failure.kind, result.records) == ("escalated", "login", [])
        assert "scrape login --reset" in result.failure.message
    assert club.passwords_sent == ["wrong-one"]

    club.password = "wrong-one"
    reset_login(load_target(tmp_path / "t.yaml"), None)
    assert member("wrong-one").records == RECORDS


@pytest.mark.full
def test_a_corrected_password_is_tried_at_once(member):
    assert [member("wrong-one").status, member().status] == ["escalated", "learned"]


def test_a_password_that_gets_no_answer_is_not_sent_for_ever(run, serve, club):
    server = serve(lambda request: (503, "Down", {}) if request.method == "POST" else club(request))
    login = {"url": f"{server.origin}/login", "username": USER, "password": PASSWORD}
    again = partial(run, url=f"{server.origin}/plans", login=login, retry={"attempts": 2})
    assert [again().status, again().status] == ["unavailable", "escalated"]
    assert sum(request.method == "POST" for request in server.requests) == 3


def test_a_password_is_typed_on_the_login_host_only(run, serve, club, origin):
    elsewhere = origin.replace("127.0.0.1", "localhost")
    home = serve(lambda request: "" if "robots" in request.path else (302, "", {"Location": f"{elsewhere}/login"}))
    login = {"url": f"{home.origin}/login", "username": USER, "password": PASSWORD}
    result = run(url=f"{home.origin}/plans", login=login, allow_hosts="localhost")
    assert "outside the login host" in result.failure.message
    assert club.passwords_sent == []


def test_signing_in_by_hand_and_its_expiry(run, club, origin, tmp_path):
    by_hand = partial(run, url=f"{origin}/plans", login={"url": f"{origin}/login", "storage_state": "me.json"})
    assert "scrape login" in by_hand().failure.message

    # The page plays the person, and holds the window up until the site has answered.
    form = json.dumps({"user": USER, "pass": PASSWORD})
    club.form = f"<script>x = new XMLHttpRequest; x.open('POST', '/login', false); x.send(new URLSearchParams({form}))"
    club.form += "</script>"
    command = [sys.executable, "-m", "scraper_agent", "login", tmp_path / "t.yaml"]
    subprocess.run(command, input=b"\n", env=os.environ | {"SCRAPER_BROWSER": find_browser()}, check=True, timeout=120)
    assert (tmp_path / "me.json").stat().st_mode & 0o077 == 0
    club.guest_page = GUEST_PRICES
    assert by_hand().records == RECORDS

    club.sessions.clear()
    result = by_hand()
    assert (result.status, result.records) == ("escalated", [])
    assert "scrape login" in result.failure.message


def unpacked(data):
    """The bytes, and whatever gzip streams lie in them."""
    yield data
    for start in (index for index in range(len(data)) if data.startswith(b"\x1f\x8b\x08", index)):
        with suppress(zlib.error):
            yield zlib.decompressobj(31).decompress(data[start:])


def test_secrets_are_in_no_stored_file_log_prompt_or_report(member, club, serve, tmp_path, monkeypatch):
    model = serve(lambda _: (400, "{}", {}))
    monkeypatch.setenv("OPENAI_API_KEY", "sk-model-key-1")
    keys = {
        "headers": {"X-Api-Key": "header-key-1"},
        "cookies": {"pref": "cookie-value-1"},
        "model": {"name": "m", "base_url": model.origin},
    }
    given = ["battery", "header-key-1", "cookie-value-1", "sk-model-key-1", "mistyped-1"]

    def echo(token):
        said = f"{token} header-key-1 cookie-value-1"
        return f"<p title='{said}'>{said}</p><script>console.error({json.dumps(f'{said} {PASSWORD}')})</script>"

    log = []
    logger.enable("scraper_agent")
    sink = logger.add(log.append, level="DEBUG")
    try:
        club.member_page = lambda token: cards() + echo(token)
        results = [member(**keys)]
        club.member_page = lambda token: "<h1>Plans</h1><a href=/more>Elsewhere</a>" + echo(token)
        results.append(member(**keys))
        tokens = list(club.sessions)
        club.sessions.clear()
        results.append(member("mistyped-1", **keys))
    finally:
        logger.remove(sink)

    assert [result.status for result in results] == ["learned", "escalated", "escalated"]
    assert model.requests
    files = [path for path in (tmp_path / ".scrape").rglob("*") if path.is_file() and path.parent.name != "sessions"]
    places = {path: b"".join(unpacked(path.read_bytes())) for path in files}
    places |= {"log": str(log).encode(), "summaries": "".join(it.model_dump_json() for it in results).encode()}
    places["prompts"] = b"".join(request.body for request in model.requests)
    assert [(place, it) for place, data in places.items() for it in given + tokens if it.encode() in data] == []
