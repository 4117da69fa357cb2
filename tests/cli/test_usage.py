"""Help, mistakes, and the commands that need no run."""

import json
import os
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from fixtures_sites import serve

GOOD = "url: {url}\nexamples:\n- plan: Starter\n  price: 29\n"


@pytest.fixture(scope="module")
def site():
    with serve("pricing") as server:
        yield server


@pytest.fixture(autouse=True)
def folder(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("good.yaml").write_text(GOOD.format(url=site.url))
    Path("bad.yaml").write_text(GOOD.format(url=site.url) + "ouput: a.csv\n")


def test_help_imports_nothing_heavy():
    script = "import sys, scraper_agent.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert {"playwright", "sqlalchemy", "pydantic", "jinja2", "rich", "jsonschema"} & set(loaded) == set()


def test_version_and_bare_command(ask):
    assert ask("--version").stdout == f"scraper-agent {version('scraper-agent')}\n"
    bare = ask()
    assert bare.returncode == 2 and "--target FILE" in bare.stderr


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("good.yaml", "put --target before"),
        ("--targt good.yaml", "--target"),
        ("--dry-run", "--target FILE"),
        ("histroy", "history"),
        ("--dry-run approve good.yaml", "--dry-run is for a run"),
        ("history good.yaml --target bad.yaml", "Name one target"),
        ("history missing.yaml", "missing.yaml"),
        ("history pricing", "holds no targets"),
        ("history --state mysql://db", "--state must be"),
        ("plan good.yaml", "has no plan"),
        ("plan", "Name the target"),
        ("plan rollback good.yaml", "has not run"),
        ("approve good.yaml", "has not run"),
        ("explain good.yaml", "no verified run"),
        ("reproduce .", "not a report's folder"),
        ("reproduce nowhere", "does not exist"),
        ("check", "Name a target file"),
    ],
)
def test_a_mistake_gets_a_message_and_leaves_nothing_behind(ask, arguments, said):
    ended = ask(*arguments.split())
    assert (ended.returncode, ended.stdout) == (2, "")
    assert said in ended.stderr and "Traceback" not in ended.stderr
    assert sorted(path.name for path in Path().iterdir()) == ["bad.yaml", "good.yaml"]


@pytest.mark.parametrize("arguments", ["--target good.yaml --nope --summary s.json", "--summary=s.json --target"])
def test_a_command_that_cannot_be_parsed_still_gets_its_summary(ask, arguments):
    assert ask(*arguments.split()).returncode == 2
    summary = json.loads(Path("s.json").read_text())
    assert (summary["status"], summary["failure"]["kind"], summary["records"]) == ("invalid", "invalid", 0)


def test_an_invalid_target_is_named_in_the_log_and_the_summary(scrape):
    ended = scrape("--target", "bad.yaml", "--summary", "s.json", "--log-format", "json")
    (line,) = map(json.loads, ended.stderr.splitlines())
    assert (ended.returncode, line["level"], line["status"]) == (2, "error", "invalid")
    assert "bad.yaml:5" in line["message"] and "output" in line["message"]
    assert json.loads(Path("s.json").read_text())["failure"]["message"] == line["message"]


def test_no_browser_is_an_error_that_says_how_to_get_one(scrape):
    environment = os.environ | {"SCRAPER_BROWSER": "no-such-browser"}
    ended = scrape("--target", "good.yaml", "--summary", "s.json", env=environment)
    assert ended.returncode == 1 and "playwright install" in ended.stderr and "Traceback" not in ended.stderr
    assert json.loads(Path("s.json").read_text())["status"] == "error"


def test_check_says_what_it_understood_and_goes_on_past_a_bad_file(ask):
    alone = ask("check", "good.yaml")
    assert alone.returncode == 0 and "plan (text), price (number)" in alone.stdout
    both = ask("check", "bad.yaml", "good.yaml")
    assert both.returncode == 2 and "bad.yaml:5" in both.stderr and "good.yaml is valid" in both.stdout


def test_check_refuses_an_alert_address_that_a_run_would(ask):
    Path("good.yaml").write_text(Path("good.yaml").read_text() + "notify: slak://token/channel\n")
    ended = ask("check", "good.yaml")
    assert ended.returncode == 2 and "not an address that Apprise can use" in ended.stderr


def test_serve_heeds_log_options_before_its_name(command):
    Path("empty").mkdir()
    words = [*command, "--log-format", "json", "serve", "empty", "--port", "0"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as server:
        first = server.stderr.readline()
        server.kill()
    assert json.loads(first)["message"].startswith("Serving empty")


def test_check_takes_a_folder_as_serve_would(ask):
    Path("bad.yaml").rename("_bad.yaml")
    Path("other.yml").write_text(Path("good.yaml").read_text())
    assert ask("check", ".").stdout == "good.yaml is valid.\nother.yml is valid.\n"
    Path("empty").mkdir()
    assert "holds no target files" in ask("check", "empty").stderr


def test_a_folder_of_targets_stands_for_its_state_and_no_other_folder_does(ask):
    Path("targets").mkdir()
    Path("good.yaml").rename("targets/good.yaml")
    for verb in ("status", "history"):
        assert "targets/.scrape" in ask(verb, "targets").stdout
    Path("exports").mkdir()
    assert "no target's name" in ask("history", "exports").stderr
    assert "Name the target to forget" in ask("forget", "targets", "--yes").stderr


def test_doctor_passes_here_and_names_each_fault(scrape):
    assert scrape("doctor", "good.yaml").returncode == 0
    ended = scrape("doctor", "--state", "good.yaml/state", env=os.environ | {"SCRAPER_BROWSER": "no-such-browser"})
    assert ended.returncode == 1
    assert re.findall(r"^error +(\w+)", ended.stdout, re.M) == ["browser", "state"]
    assert not Path(".scrape").exists()
