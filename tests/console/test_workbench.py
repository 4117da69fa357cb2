"""Fixing, adding, reviewing and downloading in a browser, against `scrape serve` as a real process."""

import csv
import json
from types import SimpleNamespace

import httpx2
import openpyxl
import pytest
from playwright.sync_api import expect

from benchmarks.shops import Serving
from fixtures_sites import serve
from tests.console import desks, screens
from tests.console.desks import DEARER, DESKS, records, run
from tests.console.screens import EACH_SIZE, SIZES, point_at, press, rows, saved_page
from tests.raw_server import RawServer


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    with RawServer() as site, Serving(folder, folder / ".scrape", "--allow-write") as console:
        console.ready()
        with httpx2.Client(base_url=console.url, trust_env=False, timeout=60) as http:
            yield SimpleNamespace(folder=folder, site=site, url=console.url, http=http)


def broken(served, name, page, extra=""):
    """A target that has learned the first design, and has then escalated on this page."""
    served.site.replies[f"/{name}"] = desks.first()
    file = desks.write_target(served.folder, name, served.site.origin, extra)
    assert run(served.http, name)["status"] == "learned"
    served.site.replies[f"/{name}"] = page
    assert run(served.http, name)["status"] == "escalated"
    return file


def wait_until_well(page):
    expect(page.locator(".hero .pill")).to_have_text("ok")


@EACH_SIZE
def test_a_click_on_the_saved_page_fixes_a_target(served, page, size):
    name, requests = f"fix-{size}", []
    file = broken(served, name, desks.two_prices(), "heal: 'off'\n")
    written = file.read_text()
    page.set_viewport_size(SIZES[size])
    page.on("request", lambda request: requests.append(request.url))
    page.goto(served.url)
    screens.audit(page)
    page.locator(".needy article", has_text=name).get_by_role("link", name="Fix it").click()
    expect(page.locator("#fields")).to_contain_text("value for price")
    screens.audit(page)
    assert [frame.evaluate("window.origin") for frame in page.frames[1:] if "/saved/" in frame.url] == ["null"]

    expect(page.get_by_role("button", name="Accept this guess")).to_be_visible()
    point_at(page, "$401")
    assert rows(page)[0] == ["Oak desk", "331"]
    page.go_back()
    if size == "phone":
        press(page, "Text only")
        point_at(page, "$392")
    else:
        saved_page(page).get_by_role("link", name="Pine desk").focus()
        with page.expect_navigation():
            page.keyboard.press("Tab")
            page.keyboard.press("Enter")
    assert rows(page) == [[one["name"], str(one["price"])] for one in DEARER]
    screens.audit(page)
    expect(page.get_by_role("button", name="Save and run")).to_be_in_viewport()
    later = [one | {"price": one["price"] + 3} for one in DEARER]  # so the example is no longer on the live page
    served.site.replies[f"/{name}"] = desks.two_prices(later)
    press(page, "Save and run")
    wait_until_well(page)
    expect(page.locator(".notice")).to_contain_text("Saved")
    screens.audit(page)
    assert (records(served.http, name), file.read_text()) == (later, written)
    assert all(url.startswith((served.url, "data:")) for url in requests)


@pytest.mark.parametrize(("button", "schema"), [("It is gone", False), ("It is optional", True)])
def test_a_field_is_gone_or_optional(served, page, button, schema):
    name = button.split()[-1]
    file = broken(served, name, desks.no_prices())
    page.goto(f"{served.url}/targets/{name}")
    press(page, "Fix it")
    page.get_by_text("Type the value instead").click()
    page.get_by_label("The value of price").fill("999")
    press(page, "Use it")
    expect(page.locator("#result")).to_contain_text("No verified records yet")
    press(page, button)
    press(page, "Save and run")
    wait_until_well(page)
    assert records(served.http, name) == [{"name": one["name"]} for one in DESKS]
    text = file.read_text()
    assert "# Desks, for the buyers." in text and "# both matter" in text and ("price: {type" in text) == schema


def test_a_fix_keeps_the_steps_that_led_to_its_page(served, page):
    with serve("pricing") as site:
        site.write_target(served.folder, "heal: approve\n")
        run(served.http, "pricing")
        site.switch("consent-iframe-table")
        run(served.http, "pricing")
        page.goto(f"{served.url}/targets/pricing")
        press(page, "Point at the page")
        point_at(page, "Pro")
        screens.audit(page)
        press(page, "Save and run")
        wait_until_well(page)
        assert records(served.http, "pricing") == site.records


@EACH_SIZE
def test_a_repair_is_reviewed_beside_the_last_good_records(served, page, size):
    name = f"review-{size}"
    broken(served, name, desks.table(DEARER), "heal: approve\n")
    page.set_viewport_size(SIZES[size])
    page.goto(f"{served.url}/targets/{name}")
    assert (len(rows(page, "#proposed")), rows(page, "#last-good")[0]) == (5, ["Oak desk", "210"])
    expect(page.get_by_role("button", name="Approve")).to_be_in_viewport()
    screens.audit(page)
    press(page, "Read the report")
    report = page.url
    expect(page.locator(".status")).to_contain_text("is current")
    expect(page.get_by_role("link", name="Review and approve")).to_be_in_viewport()
    press(page, "Review and approve")
    press(page, "Reject")
    expect(page.locator(".hero .pill")).to_have_text("escalated")
    press(page, "Run now")
    expect(page.locator("main")).to_contain_text("rejected this repair before")
    approve = page.locator("form[action*='/approve']").get_attribute("action")
    press(page, "Approve")
    assert "Approved" in served.http.post(approve, follow_redirects=True).text
    page.goto(served.url + approve)
    press(page, "Run now")
    wait_until_well(page)
    page.goto(report)
    expect(page.locator(".status")).to_contain_text("out of date")
    page.goto("about:blank")  # the report's sandbox would stop the audit's script
    page.set_content(served.http.get(report).text)
    screens.audit(page)


@EACH_SIZE
def test_a_target_is_added_from_its_address(served, page, size):
    name = f"add-{size}"
    card = '<li class="card"><h3>{name}</h3> <span class="price">${price}</span> <em>Ships in {0} days</em></li>'
    served.site.replies[f"/{name}"] = desks.document(
        f"<ul>{''.join(card.format(n, **one) for n, one in enumerate(DESKS, 2))}</ul>"
    )
    page.set_viewport_size(SIZES[size])
    page.goto(served.url)
    press(page, "Add a target")
    screens.audit(page)
    page.get_by_label("address").fill(f"{served.site.origin}/{name}")
    press(page, "Read the page")
    expect(page.locator("#result h2")).to_have_text("5 records")
    while page.locator("#fields nav a").count() > 2:
        page.locator("#fields nav a").last.click()
        press(page, "Drop")
    with page.expect_navigation():  # or the name may be typed into a page that is still loading
        page.locator("#fields nav a").first.click()
    page.get_by_label("The field’s name").fill("desk")
    press(page, "Rename")
    page.get_by_label("A new field’s name").fill("delivery")
    press(page, "Add")
    point_at(page, "Ships in 3 days")
    assert rows(page)[0] == ["Oak desk", "210", "Ships in 2 days"]
    screens.audit(page)
    press(page, "Next")
    page.get_by_label("Name").fill("../outside")
    page.get_by_label("Send alerts to").fill(f"json://127.0.0.1:{served.site.port}/hook")
    page.get_by_label("identified by").select_option("desk")
    page.get_by_label("when the records change").check()
    press(page, "Save and run")
    expect(page.get_by_role("alert")).to_contain_text("A name starts with")
    screens.audit(page)
    page.get_by_label("Name").fill(name)
    press(page, "Save and run")
    wait_until_well(page)
    expect(page.locator(".hero")).to_contain_text("At 06:00 every day (UTC)")
    assert (served.folder / "out" / f"{name}.csv").read_text(encoding="utf-8-sig").splitlines()[:2] == [
        "desk,price,delivery",
        "Oak desk,210,Ships in 2 days",
    ]
    assert "watch: [added" in (served.folder / f"{name}.yaml").read_text() and "/hook" not in page.content()


@EACH_SIZE
def test_all_records_are_paged_searched_compared_and_downloaded(served, page, size):
    name, many = f"data-{size}", [*DESKS, *({"name": f"Model {n} desk", "price": 200 + n} for n in range(145))]
    changed = [DESKS[0] | {"price": 199}, *many[1:-1], {"name": "=Teak desk", "price": 300}]
    desks.write_target(served.folder, name, served.site.origin, "fetch: http\n")
    for shown in (many, changed):
        served.site.replies[f"/{name}"] = desks.first(shown)
        assert run(served.http, name)["records"] == 150
    page.set_viewport_size(SIZES[size])
    page.goto(f"{served.url}/targets/{name}")
    expect(page.locator("main")).to_contain_text(f"{served.site.origin}/{name}")
    press(page, "Search and download")
    press(page, "Next")
    assert len(rows(page, ".data")) == 50
    page.get_by_role("searchbox").fill("DESK teak ")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert rows(page, ".data") == [["=Teak desk", "300"]]

    saved = {}
    for label in ("CSV", "XLSX", "JSON Lines"):
        with page.expect_download() as download:
            page.get_by_role("link", name=f"Download {label}").click()
        download.value.save_as(path := served.folder / "downloads" / download.value.suggested_filename)
        saved[path.suffix] = path
    assert list(map(json.loads, saved[".jsonl"].read_text().splitlines())) == changed
    assert len(list(csv.reader(saved[".csv"].read_text().splitlines()))) == 151
    assert openpyxl.load_workbook(saved[".xlsx"]).active["A151"].data_type == "s"

    page.goto(f"{served.url}/records/{name}?show=changes")
    expect(page.locator("tbody .pill")).to_have_text(["changed", "added", "removed"])
    expect(page.locator("del")).to_have_text("210")
    screens.audit(page)
    press(page, "History")
    expect(page.locator("circle title").first).to_contain_text("210,")
    expect(page.locator("circle title").last).to_contain_text("199,")
    screens.audit(page)


def test_held_pages_are_listed_and_can_be_fixed(served, page):
    origin = served.site.origin
    for number in range(3):
        served.site.replies[f"/held/{number}"] = desks.first(
            [one | {"name": f"{one['name']} {number}"} for one in DESKS]
        )
    keys = {"urls": [f"{origin}/held/{number}" for number in range(3)], "checks": {"max_held": 0.5}, "heal": "off"}
    (served.folder / "held.yaml").write_text(json.dumps(keys | {"examples": [{"name": "Ash desk 0", "price": 245}]}))
    run(served.http, "held")
    served.site.replies["/held/2"] = desks.two_prices()
    run(served.http, "held")
    page.goto(f"{served.url}/targets/held")
    press(page, "held 1 page")
    expect(page.locator(".toned")).to_contain_text("/held/2")
    expect(page.locator("tbody .pill")).to_have_count(5)
    screens.audit(page)
    page.go_back()
    press(page, "Fix it")
    point_at(page, "$392")
    press(page, "Save and run")
    expect(page.locator(".toned")).to_have_count(0)
    assert records(served.http, "held")[9:11] == [{"name": "Birch desk 1", "price": 350}, DEARER[0]]
