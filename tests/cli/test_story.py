"""One target is learned, redesigned and escalated; each test then uses a copy of what that left."""

import gzip
import json
import os
import shlex
import shutil
from pathlib import Path

import pytest

from fixtures_sites import serve
from scraper_agent.store import Store

TOKEN = "sesame-4711"


@pytest.fixture(scope="module")
def site():
    with serve("pricing") as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("PRICING_TOKEN", TOKEN)
        yield server


@pytest.fixture(scope="module")
def story(site, scrape, tmp_path_factory):
    folder = tmp_path_factory.mktemp("story")
    target = site.write_target(folder, "heal: approve\nredact: [nav]\n")
    target.write_text(target.read_text().replace(site.url, site.url + "?token=${PRICING_TOKEN}"))
    first, learned = site.records, scrape("--target", target)
    assert (learned.returncode, list(map(json.loads, learned.stdout.splitlines()))) == (0, first), learned.stderr
    site.switch("table")
    waiting = scrape("--target", target, "--summary", folder / "summary.json")
    summary = json.loads((folder / "summary.json").read_text())
    assert (waiting.returncode, waiting.stdout, summary["failure"]["kind"]) == (3, "", "approval"), waiting.stderr
    assert summary["report"] in waiting.stderr and TOKEN not in learned.stderr + waiting.stderr
    return target, Path(summary["report"]).parent


@pytest.fixture
def state(story, tmp_path):
    return shutil.copytree(story[0].parent / ".scrape", tmp_path / "state")


@pytest.fixture
def report(story, tmp_path):
    return shutil.copytree(story[1], tmp_path / "report")


def test_history_is_the_same_however_the_target_is_named(story, state, ask):
    target = story[0]
    spellings = [
        ["history", target],
        ["history", "--target", target],
        ["--target", target, "--state", state, "history"],
        ["history", "pricing", "--state", state],
        ["history", "--state", state],
    ]
    for words in spellings:
        assert [run["status"] for run in json.loads(ask(*words, "--json").stdout)] == ["escalated", "learned"]
    _, newest, *_, last = ask("history", target, "--limit", 1).stdout.splitlines()
    assert newest.split()[3] == "escalated" and newest.endswith("approval")
    assert last == f"Latest report: {story[1] / 'report.html'}"


def test_explain_gives_each_value_its_text_and_page(story, site, ask):
    told = ask("explain", story[0], "--field", "price").stdout
    assert f"From {site.url}" in told and "Starter" not in told
    rows = [line.split()[:4] for line in told.splitlines() if line[:1].isdigit()]
    assert rows == [["1", "price", "29", "$29"], ["2", "price", "79", "$79"], ["3", "price", "199", "$199"]]
    assert "What vouched for the values\nprice: " in told and "plan: " not in told
    assert "The latest run published nothing." in told
    (row,) = json.loads(ask("explain", story[0], "--json", "--limit", 1).stdout)["rows"]
    assert row["sources"]["plan"][0]["raw"] == "Starter"
    assert "plan, price" in ask("explain", story[0], "--field", "cost").stderr


def test_the_command_in_the_report_approves_and_the_next_run_is_ok(story, site, state, ask, scrape):
    target, report = story
    proposed = ask("plan", "diff", "--proposed", target).stdout.splitlines()[1:]
    step = json.loads((report / "report.json").read_text())["next_steps"][0]
    stale = ask("approve", target, "--state", state, "--id", "0123abcd")
    assert stale.returncode == 2 and "proposed another" in stale.stderr
    approved = ask(*shlex.split(step["command"])[1:], "--state", state)
    assert approved.returncode == 0 and proposed and set(proposed) < set(approved.stdout.splitlines())
    assert "waiting" in ask("approve", target, "--state", state).stderr
    ended = scrape("--target", target, "--state", state, "--log-format", "json")
    assert list(map(json.loads, ended.stdout.splitlines())) == site.records
    assert [json.loads(line).get("status") for line in ended.stderr.splitlines()][-1] == "ok"


def test_a_rollback_is_a_new_version_of_the_old_plan(story, state, ask):
    where = [story[0], "--state", state]
    first = ask("plan", *where, "--json").stdout
    assert ask("approve", *where).returncode == 0
    assert ask("plan", "show", *where, "--json").stdout != first
    assert "Plan 3 is in force" in ask("plan", "rollback", *where).stdout
    assert ask("plan", *where, "--json").stdout == first
    assert "They are the same" in ask("plan", *where, "diff", "--from", 1, "--to", 3).stdout
    assert "rollback" in ask("plan", *where).stdout
    assert "Its latest is 3" in ask("plan", *where, "--version", 9).stderr


def test_no_secret_or_redacted_text_is_in_a_report_or_an_answer(story, site, report, ask):
    assert "Sign in" in site.version.page.body and any(TOKEN in request.path for request in site.requests)
    saved = [
        gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes() for file in report.iterdir()
    ]
    told = [ask(verb, story[0]).stdout.encode() for verb in ("check", "explain", "history", "plan")]
    for content in saved + told:
        assert content and TOKEN.encode() not in content and b"Sign in" not in content


def test_a_held_target_is_busy(story, state, ask, scrape):
    with Store(state) as store, store.lock("pricing"):
        assert ask("approve", story[0], "--state", state).returncode == 5
        assert scrape("--target", story[0], "--state", state).returncode == 5


def test_reproduce_needs_only_the_folder(site, report, scrape):
    asked = len(site.requests)
    ended = scrape("reproduce", ".", cwd=report, env=os.environ | {"SCRAPER_BROWSER": "no-such-browser"})
    assert ended.returncode == 0, ended.stdout + ended.stderr
    failure = json.loads((report / "report.json").read_text())["trials"][0]["findings"][0]["observation"]
    assert "Trial 0: failed" in ended.stdout and failure in ended.stdout and "Trial 1: passed" in ended.stdout
    assert len(site.requests) == asked


def test_reproduce_judges_the_page_rather_than_repeat_the_report(report, ask):
    shutil.copy(report / "last-good.snapshot.json.gz", report / "trial-0.snapshot.json.gz")
    ended = ask("reproduce", report / "report.html")
    assert ended.returncode == 1 and "Trial 0: passed, 3 records" in ended.stdout


def test_reproduce_tries_an_edited_target(site, report, ask, tmp_path):
    edited = tmp_path / "edited.json"
    for examples, code in ((site.records[:2], 0), ([{"plan": "Imaginary", "price": 7}], 3)):
        edited.write_text(json.dumps({"url": site.url, "examples": examples}))
        assert ask("reproduce", report, "--target", edited).returncode == code


@pytest.mark.parametrize(
    ("file", "content", "said"),
    [
        ("case.json", b"{", "damaged"),
        ("case.json", b'{"format_version": 2}', "newer"),
        ("trial-0.snapshot.json.gz", b"", "damaged"),
    ],
)
def test_reproduce_names_a_file_that_it_cannot_read(report, ask, file, content, said):
    (report / file).write_bytes(content)
    ended = ask("reproduce", report)
    assert ended.returncode == 2 and file in ended.stderr and said in ended.stderr
