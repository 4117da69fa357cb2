"""The report, drawn from real snapshots and screenshots, and read in a real browser."""

import gzip
import json
import shlex
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import get_args

import pytest
from playwright.sync_api import expect

from fixtures_sites import serve
from scraper_agent.deliver.incident import Incident, LastGood
from scraper_agent.deliver.report import render_report
from scraper_agent.deliver.report.advice import next_steps
from scraper_agent.deliver.report.pictures import image_size
from scraper_agent.deliver.sample import Sample, SampleRow
from scraper_agent.deliver.summary import Failure, FailureKind, Summary
from scraper_agent.extract.records import extract
from scraper_agent.fetch.chromium.browser import Browser
from scraper_agent.page.telemetry import ConsoleLine, FailedRequest, PageError
from scraper_agent.plan import FieldRule, Plan, RecordRule, Template
from scraper_agent.reflection import Correction, Evidence, Reflection
from scraper_agent.target.load import load_target
from scraper_agent.trial import Action, Trial, Turn
from scraper_agent.verify.candidate import Candidate, Choice, Option
from scraper_agent.verify.checks.page import check_page
from scraper_agent.verify.verdict import Doubt, Finding, Verdict

MARKUP = '</style></pre></svg><img src="/planted" onerror="document.title=1"> ![x](/planted) | ``` \x1b[31m'


def template(records, plan, price):
    fields = {"plan": FieldRule(selector=plan), "price": FieldRule(selector=price)}
    return Template(records=RecordRule(selector=records), fields=fields)


def candidate(target, reading, snapshot, **more):
    extraction = extract(target.shape, reading, snapshot)
    return Candidate(reading, extraction, check_page(target, reading, snapshot, extraction, None), **more)


async def captured(site, versions):
    pages = []
    async with Browser() as browser, browser.tab() as tab:
        for version in versions:
            site.switch(version)
            await tab.open(site.url)
            settled = await tab.settle(lambda snapshot: len(snapshot.page.select("footer")) or None)
            pages.append((settled.snapshot, await tab.screenshot()))
    return pages


@pytest.fixture(scope="module")
def incident(run_async, tmp_path_factory):
    """The pricing page was redesigned, and the repair is in doubt."""
    with serve("pricing") as site:
        target = load_target(site.write_target(tmp_path_factory.mktemp("it's here")))
        (old, old_picture), (new, new_picture) = run_async(captured(site, ["original", "renamed"]))
    new.telemetry.console.append(ConsoleLine("error", "Plans widget is deprecated", "app.js:12"))
    new.telemetry.errors.append(PageError("TypeError: cart is undefined", "at start (app.js:40)"))
    new.telemetry.failed_requests.append(FailedRequest(f"{site.origin}/api/rates", resource="fetch", status=404))
    stored, repaired = template(".card", "h3", ".price"), template(".tier", "h4", ".tier__amount")
    rows = [SampleRow(record=row.record, sources=row.sources) for row in extract(target.shape, stored, old).rows]
    replay = candidate(target, stored, new)
    winner = Option(".tier__amount", "$35", 3.1, {"value_pattern": 1.9, "label": 1.2})
    rival = Option("li", "5 projects", 0.4, {"position": 0.9, "value_pattern": -0.5})
    best = candidate(
        target,
        repaired,
        new,
        choices=[Choice("price", winner, (rival,))],
        doubts=[Doubt("changed_value", "Every price is new")],
    )
    reflection = Reflection(
        observation=".card matches nothing",
        cause="Hypothesis: the classes were renamed",
        correction=Correction(kind="relocate", instruction="Search the page for the data"),
        validation="Each record has a plan and a price",
        scope="site",
        evidence=(Evidence(kind="selector", detail=".card matches 0 elements"),),
    )
    seen = {"snapshot": new, "screenshot": new_picture}
    first = Trial(0, site.url, verdict=replay.verdict, plan=Plan(templates=(stored,)), candidates=[replay], **seen)
    second = Trial(
        1,
        site.url,
        reflection,
        [Turn("The data is in sight.", Action("try_plan"), "4 records")],
        best.verdict,
        Plan(templates=(repaired,)),
        [best, candidate(target, template("nav a", "", ""), new, score=0.2)],
        **seen,
    )
    failure = Failure(kind="doubt", message="A plan passes the checks but is unproven.")
    summary = Summary(
        run_id="r2", target="pricing", started_at=datetime.now(UTC), status="escalated", plan_version=1, trials=1
    ).model_copy(update={"failure": failure})
    sample = Sample(run_id="r1", taken_at=old.taken_at, plan_version=1, count=len(rows), rows=rows)
    last_good = LastGood(sample, old, old_picture)
    trials = [first, second]
    return Incident(target, summary, site.url, trials, first.plan, [None], second, last_good, "my state", "a1b2")


@pytest.fixture
def show(page, tmp_path):
    """Opens the HTML alone, with none of its neighbours, and fails if it asks for anything or breaks its policy."""
    unwanted = []
    page.on("request", lambda request: request.url.endswith("/report.html") or unwanted.append(request.url))
    page.on("console", lambda message: unwanted.append(message.text))

    def open_report(incident):
        (tmp_path / "report.html").write_bytes(render_report(incident)["report.html"])
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield open_report
    assert unwanted == []


def failing(incident, kind="doubt", message="It failed."):
    return replace(
        incident, summary=incident.summary.model_copy(update={"failure": Failure(kind=kind, message=message)})
    )


def saying(incident, text):
    """The incident with this text wherever a page can put its own."""
    trial = incident.proposal
    rows = [replace(row, record={**row.record, "plan": text}) for row in trial.best.extraction.rows]
    option = Option(text, text, 1, {"label": 1})
    best = replace(trial.best, extraction=replace(trial.best.extraction, rows=rows), doubts=[Doubt("misfit", text)])
    best.choices = [Choice("plan", option, (option,))]
    telemetry = replace(trial.snapshot.telemetry, console=[ConsoleLine("log", text)], errors=[PageError(text, text)])
    trial = replace(
        trial,
        turns=[Turn(text, Action("click", text=text), text)],
        candidates=[best],
        notes=[text],
        plan=Plan(templates=(template(text, text, text),)),
        snapshot=replace(trial.snapshot, telemetry=telemetry),
    )
    return replace(failing(incident, message=text), trials=[trial], proposal=trial)


def test_the_first_screen_says_what_failed_and_what_to_do(incident, show):
    page = show(incident)
    expect(page.get_by_role("heading", level=1)).to_contain_text("needs your judgement")
    expect(page.locator("#failed")).to_contain_text("matches no record")
    expect(page.locator("#failed")).to_contain_text("Every price is new")
    command = page.locator("#next .command").first
    expect(command).to_be_in_viewport()
    words = [
        "scrape",
        "approve",
        "--target",
        str(incident.target.path.resolve()),
        "--state",
        str(Path("my state").absolute()),
    ]
    assert shlex.split(command.inner_text()) == [*words, "--id", "a1b2"]


def test_the_proposal_stands_beside_the_last_good_records(incident, show):
    page = show(incident)
    assert page.locator("#last-good td").all_inner_texts() == ["Starter", "29", "Pro", "79", "Enterprise", "199"]
    proposed = [str(value) for record in incident.proposal.best.extraction.records for value in record.values()]
    assert page.locator("#now td").all_inner_texts() == proposed
    assert "Starter" not in page.locator("#now mark").all_inner_texts()
    assert proposed[1] in page.locator("#now mark").all_inner_texts()
    assert page.locator("#last-good").bounding_box()["y"] == page.locator("#now").bounding_box()["y"]
    expect(page.locator("#why .winner")).to_contain_text("for: value pattern")
    expect(page.locator("#why .rival")).to_contain_text("5 projects")


def test_a_lone_record_is_listed_field_by_field(incident, show):
    sample = incident.last_good.sample
    lone = LastGood(sample.model_copy(update={"count": 1, "rows": sample.rows[:1]}))
    rows = show(replace(incident, last_good=lone)).locator("#last-good tr").all_inner_texts()
    assert [row.split() for row in rows] == [["plan", "Starter"], ["price", "29"]]


def test_each_mark_lies_where_the_browser_draws_its_value(incident, show):
    marks = json.loads(render_report(incident)["report.json"])["screenshot"]["marks"]
    page = show(incident)
    expect(page.locator("#now rect.mark")).to_have_count(2 * len(incident.proposal.best.extraction.rows))
    with serve("pricing", "renamed") as site:
        live = page.context.new_page()
        live.set_viewport_size({"width": 1280, "height": 800})
        live.goto(site.url)
        drawn = [price.bounding_box() for price in live.locator(".tier__amount").all()]
    for mark, box in zip([mark for mark in marks if mark["field"] == "price"], drawn, strict=True):
        assert {side: mark[side] for side in box} == pytest.approx(box, abs=1)


def test_it_shows_trials_diff_and_traffic(incident, show):
    page = show(incident)
    trial = page.locator("#trial-1")
    for text in ("Hypothesis: the classes were renamed", "The data is in sight.", ".card matches 0 elements"):
        expect(trial.get_by_text(text)).to_be_visible()
    trial.get_by_text("1 rejected candidate").click()
    expect(trial.get_by_text("nav a")).to_be_visible()
    assert page.locator("#plan del").all_inner_texts() == [".card", "h3", ".price"]
    assert page.locator("#plan ins").all_inner_texts() == [".tier", "h4", ".tier__amount"]
    for text in ("Plans widget is deprecated", "at start (app.js:40)", "/api/rates"):
        expect(page.locator("#traffic")).to_contain_text(text)


def test_it_fits_a_phone_and_follows_the_colour_scheme(incident, show):
    page = show(saying(incident, "x" * 500))
    page.set_viewport_size({"width": 360, "height": 740})
    for summary in page.locator("details details > summary").all():
        summary.click()
    assert page.locator("html").evaluate("html => html.scrollWidth") == 360
    backgrounds = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.append(page.locator("body").evaluate("body => getComputedStyle(body).backgroundColor"))
    assert backgrounds == ["rgb(246, 245, 242)", "rgb(19, 20, 23)"]


def test_markup_from_a_page_stays_text(incident, show):
    page = show(saying(incident, MARKUP))
    expect(page.locator("img, script")).to_have_count(0)
    expect(page.locator("#now td").first).to_have_text(MARKUP.replace("\x1b", "\\u001b"))


def test_markdown_from_a_page_stays_text(incident):
    from markdown_it import MarkdownIt

    markdown = render_report(saying(incident, MARKUP + "\n# Forged"))["report.md"].decode()
    drawn = MarkdownIt().enable("table").render(markdown)
    assert 'src="/planted"' not in drawn and "\x1b" not in drawn
    assert drawn.count("<h1>") == 1
    assert drawn.count("<td>") == 2 * (3 + len(incident.proposal.best.extraction.rows))


def test_half_an_emoji_does_not_cost_the_report(incident):
    assert b"cut short \\ud83d" in render_report(saying(incident, "cut short \ud83d"))["report.md"]


def test_a_secret_is_in_no_text_even_where_it_would_be_escaped_or_cut(incident):
    secret = "hunter<2>&_" + "z" * 700
    told = replace(saying(incident, f"key {secret}"), target=incident.target.model_copy(update={"secrets": (secret,)}))
    files = render_report(told)
    assert b"key [redacted]" in files["report.html"]
    assert [name for name, content in files.items() if b"hunter" in content] == []


def test_the_twins_and_the_saved_pages_lie_beside_it(incident):
    files = render_report(incident)
    twin = json.loads(files["report.json"])
    assert twin["format_version"] == json.loads(files["case.json"])["format_version"] == 1
    assert twin["proposal"]["records"] == incident.proposal.best.extraction.records
    assert files[twin["screenshot"]["file"]] == incident.proposal.screenshot
    assert sorted(name for name in files if name.endswith(".png")) == ["last-good.png", "now.png"]
    assert b"tier__amount" in gzip.decompress(files["trial-1.snapshot.json.gz"])
    assert "+ field price: .tier__amount" in files["report.md"].decode().splitlines()


@pytest.mark.parametrize("kind", get_args(FailureKind))
def test_every_failure_gets_a_command_even_with_no_page(incident, kind):
    bare = failing(Incident(incident.target, incident.summary, incident.url), kind)
    twin = json.loads(render_report(bare)["report.json"])
    assert any((step["command"] or "").startswith("scrape ") for step in twin["next_steps"])
    assert (twin["headline"] == "The run could not finish") == (kind in ("transient", "busy", "invalid", "error"))


@pytest.mark.parametrize("kind", ["png", "jpeg"])
def test_a_screenshot_is_measured_from_its_header(page, kind):
    page.set_viewport_size({"width": 321, "height": 123})
    image = page.screenshot(type=kind)
    assert image_size(image) == (321, 123)
    assert image_size(image[:12]) is None


def test_making_fields_optional_is_advised_only_while_most_of_them_are_there(incident):
    def advice(*missing):
        verdict = Verdict([Finding("missing_field", f"{name} is missing", name) for name in missing])
        failed = replace(failing(incident, "trial_cap"), trials=[replace(incident.trials[0], verdict=verdict)])
        return " ".join(step.text for step in next_steps(failed))

    assert "optional" in advice("price")
    assert "optional" not in advice("plan", "price")
