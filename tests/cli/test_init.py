import json
import re
import subprocess

import pytest

from fixtures_sites import serve
from scraper_agent.target.load import load_target


def records_of(scrape, file):
    ran = scrape("--target", file, "--summary", file.with_suffix(".summary"))
    assert json.loads(file.with_suffix(".summary").read_text())["status"] == "learned", ran.stderr
    return [json.loads(line) for line in ran.stdout.splitlines()]


def test_the_file_learns_what_was_previewed_behind_a_wall_and_in_a_frame(scrape, tmp_path):
    with serve("pricing", "consent-iframe-table") as site:
        made = scrape("init", site.url, cwd=tmp_path)
        assert made.returncode == 0, made.stderr
        assert sorted(path.name for path in tmp_path.iterdir()) == ["pricing.yaml", "target.schema.json"]
        records = records_of(scrape, file := tmp_path / "pricing.yaml")
    assert [{"plan": each["plan"], "price": each["monthly_price"]} for each in records] == site.records
    table = [re.split(r"\s{2,}", line) for line in made.stdout.splitlines()[: len(records) + 1]]
    assert table == [list(records[0]), *([str(value) for value in each.values()] for each in records)]

    text = file.read_text()
    assert text.startswith("# yaml-language-server: $schema=target.schema.json\n")
    file.write_text(re.sub(r"(?m)^# (?=[a-z]+: )", "", text))
    assert load_target(file).pages == "all"


def test_examples_name_the_fields(scrape, tmp_path):
    file = tmp_path / "my plans.yaml"
    file.write_text("old")
    with serve("pricing") as site:
        made = scrape("init", site.url, file, "--force", "--example", "plan=Pro", "--example", "price=$79")
    assert made.returncode == 0, made.stderr
    target = load_target(file)
    assert target.shape.many and target.examples == [{"plan": "Pro", "price": 79}]
    assert re.search(r"Enterprise +199", made.stdout)


@pytest.mark.full
@pytest.mark.parametrize(
    ("name", "version"),
    [
        *((name, "original") for name in ("pricing", "court", "shop", "rates", "product", "article", "recipe")),
        *(("pricing", version) for version in ("late", "closed-shadow", "tab", "hidden-tab", "disclosure", "redirect")),
        ("court", "disclosure-iframe"),
    ],
)
def test_every_site_gives_a_working_file(scrape, tmp_path, name, version):
    with serve(name, version) as site:
        made = scrape("init", site.url, tmp_path / "t.yaml")
        assert made.returncode == 0, made.stderr
        records = records_of(scrape, tmp_path / "t.yaml")
    for got, wanted in zip(records, site.records, strict=True):
        assert next(iter(wanted.values())) in got.values()


def test_a_blocked_page_writes_nothing(scrape, tmp_path):
    with serve("pricing", "challenge") as site:
        made = scrape("init", site.url, cwd=tmp_path)
    assert made.returncode == 3 and "challenge" in made.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["kept.yaml"], "--force"),
        (["--example", "{name: [unclosed"], "is not a record"),
        (["--example", "name=Pro", "--example", "79"], "needs a name"),
    ],
)
def test_mistakes_are_refused_before_the_site_is_visited(ask, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "kept.yaml").write_text("mine")
    with serve("pricing") as site:
        ended = ask("init", site.url, *arguments)
    assert ended.returncode == 2 and message in ended.stderr
    assert not site.requests and (tmp_path / "kept.yaml").read_text() == "mine"


def test_schema_prints_the_schema_of_target_files(ask):
    assert "examples" in json.loads(ask("schema").stdout)["properties"]


def test_bash_completes_commands(command, tmp_path):
    (tmp_path / "scrape").write_text(f'#!/bin/sh\nexec "{command[0]}" -m scraper_agent "$@"\n')
    (tmp_path / "scrape").chmod(0o755)
    typing = 'COMP_WORDS=(scrape hi); COMP_CWORD=1; _scrape_completion scrape; echo "${COMPREPLY[@]}"'
    script = f'PATH="$1:$PATH"; eval "$(scrape completion bash)"; {typing}'
    completed = subprocess.run(["bash", "-c", script, "bash", tmp_path], capture_output=True, text=True, check=True)
    assert completed.stdout.split() == ["history"]
