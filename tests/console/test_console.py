import json

import pytest
from playwright.sync_api import expect

from fixtures_sites import Reply, Site, Version, serve
from scraper_agent.cli import main
from scraper_agent.console.access import token_for
from scraper_agent.errors import InvalidTarget
from scraper_agent.runner.entry import execute
from scraper_agent.runner.options import RunOptions
from scraper_agent.store.roster import ServedFile
from tests.console.screens import press

TOKEN = "a-token-for-the-tests"
ODD_NAME = "<i>a/b</i> ü?"


def test_the_front_page_leads_with_what_needs_a_person_and_keeps_up(console, page):
    page.goto(console.url)
    expect(page.locator("h1")).to_have_text("2 targets need you")
    expect(page.locator(".needy h2")).to_have_text(["shop", "court"])
    console.store.roster.add_file(ServedFile("typo", "typo.yaml", "typo.yaml:2: unknown key"), None)
    expect(page.locator(".needy")).to_contain_text("typo.yaml:2: unknown key")
    page.get_by_role("link", name="Healthy").click()
    page.get_by_role("searchbox").fill("PRIC")
    page.keyboard.press("Enter")
    expect(page.locator("tbody th a")).to_have_text(["pricing"])


def test_a_targets_page_shows_sources_plans_and_lessons_and_its_buttons_work(console, page):
    page.goto(f"{console.url}/targets/pricing")
    expect(page.locator(".counts a")).to_have_count(2)
    expect(page.locator(".plot .field")).to_have_text(["plan", "price"])
    expect(page.locator("#plan-2 ins").first).to_contain_text("iframe")
    expect(page.locator(".lesson").first).to_contain_text("frame")
    page.locator(".value").nth(1).click()
    expect(page.locator(":popover-open q")).to_contain_text("$")
    page.keyboard.press("Escape")

    page.get_by_text("Version 1", exact=True).click()
    press(page, "Roll back to version 1")
    expect(page.locator("#plan-3")).to_contain_text("in force")
    assert console.store.plans.current("pricing").plan == console.store.plans.version("pricing", 1).plan
    press(page, "Pause")
    press(page, "Resume")
    press(page, "Run now")
    expect(page.get_by_role("button", name="Run now")).to_be_disabled()
    served = console.fleet.get("pricing")
    assert (served.paused, served.activity) == (False, "queued")


def test_approval_adopts_the_repair_that_was_shown_and_no_other(console, page):
    shown = console.store.plans.proposal("shop")
    page.goto(f"{console.url}/targets/shop")
    waiting = console.http.get("/api/targets/shop").json()["proposal"]
    assert waiting["id"] in console.http.get(f"/runs/{waiting['run_id']}/files/report.html").text
    assert console.http.post("/api/targets/shop/approve?id=another").status_code == 409
    with console.store.lock("shop"):
        assert console.http.post("/api/targets/shop/approve").status_code == 409
    press(page, "Approve")
    expect(page.locator(".notice")).to_contain_text("Approved")
    assert console.store.plans.current("shop").plan == shown.plan
    assert console.http.get("/api/targets/shop").json()["target"]["needs_you"] is False


def test_pages_fit_a_phone_load_nothing_from_elsewhere_and_show_markup_as_text(console, page):
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.set_viewport_size({"width": 360, "height": 700})
    runs = [f"/runs/{run.run_id}" for run in console.store.runs.history("pricing")]
    for path in ["/targets/shop", "/targets/court", "/targets/pricing", *runs, "/"]:
        assert page.goto(console.url + path).ok
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path
    page.get_by_role("link", name=ODD_NAME).click()
    press(page, "Pause")
    expect(page.locator("h1")).to_have_text(ODD_NAME)
    expect(page.locator(".value").first).to_have_text("<img src=x onerror=alert(1)>")
    assert page.locator("main img, h1 i").count() == 0
    assert console.fleet.get(ODD_NAME).paused
    assert not complaints and all(url.startswith(console.url) for url in requests)


def test_reports_open_from_the_store_and_cannot_act_as_the_console(console, page):
    page.goto(console.url)
    page.get_by_role("link", name="Read the report").click()
    expect(page.locator("body")).to_contain_text("court")
    assert page.evaluate("getComputedStyle(document.body).marginTop") == "0px"
    run = console.store.runs.history("court", 1)[0]
    scripted = b"<title>still</title><script>document.title = 'ran'</script>"
    console.store.runs.save("court", run.run_id, run.summary, verified=False, files={"report.html": scripted})
    page.reload()
    assert (page.title(), page.evaluate("window.origin")) == ("still", "null")


def test_a_form_on_another_site_is_refused(console, page):
    form = f'<form method="post" action="{console.url}/targets/pricing/pause"><button>Go</button></form>'
    with serve(Site("other", "/", "", {"original": Version(Reply(form), [], ())})) as other:
        page.goto(other.url)
        press(page, "Go")
        expect(page.locator("h1")).to_have_text("Forbidden")
    for headers in ({"Origin": "http://other.test"}, {"Origin": "null"}, {"Referer": "http://other.test/"}):
        assert console.http.post("/api/targets/pricing/pause", headers=headers).status_code == 403
    assert not console.fleet.get("pricing").paused


def test_only_its_own_names_are_answered(start):
    http = start(hosts=["Scrape.Test"]).http
    codes = {"localhost:1": 200, "[::1]": 200, "scrape.test:8470": 200, "other.test": 400, "127.0.0.1.other.test": 400}
    assert {host: http.get("/api/targets", headers={"Host": host}).status_code for host in codes} == codes


def test_a_token_guards_all_but_the_health_check(start, page):
    console = start(token=TOKEN)
    run = console.store.runs.history("court", 1)[0].run_id
    for path in ("/", "/api/targets", "/api/openapi.json", "/metrics", f"/runs/{run}/files/report.html"):
        assert console.http.get(path, headers={"Authorization": "Bearer wrong"}).status_code == 401
        assert console.http.get(path, headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
    assert console.http.post("/api/targets/shop/approve").status_code == 401
    assert (
        console.http.get("/healthz").status_code == console.http.head("/healthz").status_code == 503
    )  # it has no worker
    assert console.http.post("/login", data={"token": TOKEN, "next": "//other.test"}).headers["location"] == "/"

    page.goto(f"{console.url}/targets/shop")
    for typed, heading in (("wrong", "Sign in"), (TOKEN, "shop")):
        page.get_by_label("The token").fill(typed)
        press(page, "Sign in")
        page.wait_for_load_state()
        expect(page.locator("h1")).to_have_text(heading)
    (cookie,) = page.context.cookies()
    assert cookie["httpOnly"] and TOKEN not in cookie["value"]
    console.http.cookies.clear()
    assert console.http.get("/", headers={"Cookie": f"{cookie['name']}=9{cookie['value']}"}).status_code == 401


def test_listening_beyond_loopback_needs_a_good_token():
    assert token_for("127.0.0.1", None) is token_for("::1", "") is None
    assert token_for("0.0.0.0", TOKEN) == TOKEN
    for host, token in (("0.0.0.0", None), ("", None), ("::", " "), ("0.0.0.0", "short")):
        with pytest.raises(InvalidTarget, match="SCRAPER_TOKEN"):
            token_for(host, token)


def test_the_api_and_scrape_status_agree(console, capsys):
    http = console.http
    listed = http.get("/api/targets").json()
    states = [(each["name"], each["state"]) for each in listed["targets"]]
    assert states == [("shop", "approval"), ("court", "escalated"), ("pricing", "healed"), (ODD_NAME, "ok")]
    with pytest.raises(SystemExit, match="3"):
        main(["status", str(console.folder), "--json", "--check"])
    assert json.loads(capsys.readouterr().out) == listed
    with pytest.raises(SystemExit, match="0"):
        main(["status", str(console.folder)])
    assert capsys.readouterr().out.startswith("2 targets need you\n")

    (run,) = http.get("/api/runs?target=pricing&limit=1").json()
    assert http.get(f"/api/runs/{run['summary']['run_id']}").json() == run
    assert http.get("/api/targets/pricing").json()["latest"]["rows"][0]["sources"]["plan"][0]["raw"] == "Starter"
    assert http.post("/api/targets/pricing/run").json() == {"run_id": console.store.roster.get("pricing").run_id}
    assert "pricing" in http.get("/metrics").text
    mistakes = {"nobody/run": 404, "pricing/explode": 400, "pricing/rollback?to=9": 409, "pricing/approve": 409}
    replies = {path: http.post(f"/api/targets/{path}") for path in mistakes}
    assert {path: reply.status_code for path, reply in replies.items()} == mistakes
    assert all(reply.json()["error"] for reply in replies.values())


def test_an_outage_needs_a_person_only_once_it_lasts(console):
    last, needed = console.store.runs.history("pricing", 1)[0].summary, []
    down = last | {"status": "unavailable", "records": 0, "failure": {"kind": "transient", "message": "503"}}
    for run_id in "abc":
        console.store.runs.save("pricing", run_id, down | {"run_id": run_id}, verified=False)
        needed.append(console.http.get("/api/targets/pricing").json()["target"]["needs_you"])
    assert needed == [False, False, True]


def test_a_screenshot_that_is_older_than_the_records_says_so(console, run_async):
    with serve("pricing") as site:
        (folder := console.folder / "quiet").mkdir()
        file, notes = site.write_target(folder, "name: quiet\n"), []
        console.store.roster.add_file(ServedFile("quiet", "quiet/pricing.yaml"), None)
        for _ in range(2):
            run_async(execute(file, RunOptions(state=str(console.folder / ".scrape"))))
            notes.append("as an earlier run saw it" in console.http.get("/targets/quiet").text)
    assert notes == [False, True]
