"""The console says what is so: which plan is in force, what has gone, and whether it is still updating."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from scraper_agent.console.phrases import relative
from scraper_agent.fleet.timetable import schedule_in_words
from scraper_agent.store.roster import ServedFile
from tests.console import desks, screens
from tests.console.screens import press
from tests.raw_server import RawServer

TOKEN = "a-token-for-the-tests"


def test_a_rollback_is_noted_for_good_and_the_plan_that_it_replaced_needs_approval(console, page, warm):
    with RawServer() as site:
        file = desks.write_target(console.folder, "desks", site.origin, "fetch: http\n")
        for site.replies["/desks"] in (desks.first(), desks.table(desks.DESKS)):
            assert warm(file).failure is None
        console.http.post("/targets/desks/rollback?to=1")
        page.goto(f"{console.url}/targets/desks")
        expect(page.locator("#in-force")).to_contain_text("Plan 3 is in force. It is version 1 again")
        result = warm(file)
        assert (result.failure.kind, result.plan_version) == ("approval", 3)

        assert "nothing has changed" in console.http.post("/targets/desks/rollback?to=1", follow_redirects=True).text
        page.reload()
        page.get_by_text("Version 2", exact=True).click()
        press(page, "Roll back to version 2")
        expect(page.locator("h1")).to_have_text("A repair is waiting")
        screens.audit(page)
        press(page, "Cancel")
        press(page, "Approve")
        assert (warm(file).status, console.store.plans.latest_version("desks")) == ("ok", 4)


def test_a_report_shows_the_page_that_the_last_good_records_came_from(warm, tmp_path, page):
    with RawServer() as site:
        file = desks.write_target(tmp_path, "desks", site.origin)
        for site.replies["/desks"] in (desks.first(), desks.first(), desks.first(desks.DEARER), desks.no_prices()):
            result = warm(file)
    page.goto(f"file://{result.report}")
    expect(page.locator("#last-good .saved mark").nth(1)).to_have_text("$322")
    assert page.locator("#last-good svg").count() == 0


def test_the_front_page_fits_a_tablet(console, page):
    page.set_viewport_size({"width": 740, "height": 900})
    page.goto(f"{console.url}/?q=+court+")
    expect(page.locator("tbody th a")).to_have_text(["court"])
    page.goto(console.url)
    screens.audit(page)
    assert page.locator(".reason").evaluate_all("all => all.every(one => one.scrollHeight <= one.clientHeight + 1)")


def test_the_page_updates_around_the_focus_and_says_when_it_does_not(console, page):
    page.goto(f"{console.url}/targets/pricing?done=run")
    page.locator(".value").first.focus()
    page.keyboard.press("Enter")
    expect(page.locator("#held")).to_be_visible()
    page.keyboard.press("Escape")
    console.fleet.pause("pricing")
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    expect(page.locator(".value").first).to_be_focused()
    expect(page.locator("#said")).to_contain_text("A run was asked for")


def test_a_target_whose_file_is_gone_can_be_dismissed(console, page, warm):
    with RawServer() as site:
        site.replies["/desks"] = desks.no_prices()
        file = desks.write_target(console.folder, "desks", site.origin, "fetch: http\n")
        assert warm(file).status == "escalated"
    file.unlink()
    page.goto(console.url)
    expect(page.locator(".needy")).to_contain_text("Its file is gone")
    press(page, "Dismiss")
    expect(page.locator("h1")).to_have_text("2 targets need you")
    assert "desks" not in page.content() and console.store.runs.history("desks")
    assert console.http.post("/api/targets/shop/dismiss").status_code == 409
    console.store.roster.add_file(ServedFile("desks", "desks.yaml"), None)
    assert console.http.get("/api/targets/desks").json()["target"]["needs_you"]


def test_a_report_that_was_pruned_has_no_link(console):
    run = console.store.runs.history("court", 1)[0]
    for number in range(11):
        summary = run.summary | {"run_id": f"r{number}"}
        console.store.runs.save("court", f"r{number}", summary, verified=False, files={"report.html": b"<header>"})
    links = set(re.findall(r'href="(/runs/[^"]+/report.html)"', console.http.get("/targets/court").text))
    assert [console.http.get(link).status_code for link in links] == [200] * 10


def test_after_a_new_token_signing_in_returns_to_the_page(start, page):
    console = start(token=TOKEN)
    page.goto(f"{console.url}/login?next=/targets/shop")
    screens.audit(page)
    page.get_by_label("The token").fill(TOKEN)
    press(page, "Sign in")
    page.context.clear_cookies()  # as a new token does
    page.get_by_role("link", name="sign in again").click()
    page.get_by_label("The token").fill(TOKEN)
    press(page, "Sign in")
    expect(page.locator("h1")).to_have_text("shop")


def test_times_that_are_far_off_name_their_day():
    now = datetime.now(UTC)
    assert relative(later := now + timedelta(hours=46)) == f"{later:%a} {later.day} {later:%b, %H:%M} UTC"
    assert (relative(now - timedelta(hours=46)), relative(now + timedelta(hours=2, minutes=1))) == (
        "46 h ago",
        "in 2 h",
    )


@pytest.mark.parametrize(
    ("cron", "every", "words"),
    [
        ("0 6 * * 1-5", None, "At 06:00, Monday through Friday (UTC)"),
        ("*/15 * * * *", None, "Every 15 minutes"),
        (None, 86_400, "Every day"),
    ],
)
def test_schedules_are_in_words(cron, every, words):
    assert schedule_in_words({"cron": cron, "every": every, "timezone": "UTC"}) == words
