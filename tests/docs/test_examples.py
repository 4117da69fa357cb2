"""What the manual shows is what the product takes."""

import json
import re
import shlex
import subprocess
import sys

import click
import pytest

from fixtures_sites import serve
from scraper_agent.cli.scrape import scrape
from scraper_agent.target.load import load_target
from tests.docs.manual import PAGES, ROOT, blocks, spans
from tests.release.surface import commands

REST = "url: https://example.com/plans\nexamples: [{plan: Starter, price: 29}, {plan: Pro, price: 79}]\n"
VARIABLES = {
    "DATABASE_URL": "postgresql://scrape@db.example.com/shop",
    "SLACK_URL": "json://example.com/hook",
    "USER_NAME": "ada",
    "PASSWORD": "correct horse",
}
COMMAND = re.compile(r"(?:^(?:\$ |\w+=\S+ )*|bin/|\$\()scrape( [^|>)#\n]*)", re.MULTILINE)


def each(found):
    return [pytest.param(one, id=f"{page.stem}-{n}") for page in PAGES for n, one in enumerate(found(page), 1)]


@pytest.mark.parametrize("text", each(lambda page: blocks(page, "yaml")))
def test_a_target_loads(text, tmp_path, monkeypatch):
    """One with an address is a whole file. Any other shows keys to add to one."""
    for name, value in VARIABLES.items():
        monkeypatch.setenv(name, value)
    is_whole = re.search("^(?:urls?|sitemap):", text, re.M)
    (tmp_path / "products.csv").write_text("url\nhttps://example.com/product/7\n")
    (tmp_path / "searches.csv").write_text("term\nbell\n")
    (tmp_path / "target.yaml").write_text(text if is_whole else REST + text, encoding="utf-8")
    assert load_target(tmp_path / "target.yaml").shape.fields


@pytest.fixture
def parse(monkeypatch):
    """The real command line, with nothing carried out and no path looked for."""
    for _, command in commands():
        monkeypatch.setattr(command, "callback", None)
    monkeypatch.setattr(click.Path, "convert", lambda self, value, *_: value)
    return lambda words: scrape.main(words, prog_name="scrape", standalone_mode=False)


def test_every_command_line_parses(parse):
    whole = [(page, line, True) for page in PAGES for block in blocks(page) for line in COMMAND.findall(block)]
    named = [(page, line, False) for page in PAGES for span in spans(page) for line in COMMAND.findall(span)]
    assert len(whole) > 20 and len(named) > 40
    refused = []
    for page, line, is_whole in whole + named:
        words = ["1" if word == "N" else word for word in shlex.split(re.sub(r"\[(--.*?)\]", r"\1", line))]
        try:
            parse(words)
        except (click.MissingParameter, click.BadOptionUsage) as error:  # a sentence may name a command or an option
            refused += [(page.name, line, error.format_message())] if is_whole else []
        except click.UsageError as error:
            refused.append((page.name, line, error.format_message()))
    assert refused == []


@pytest.fixture(scope="module")
def readme(tmp_path_factory):
    """A folder in which the README's first example has run, against a local site. Also what that printed."""
    folder, page = tmp_path_factory.mktemp("readme"), ROOT / "README.md"
    target, (command, *shown) = blocks(page, "yaml")[0], blocks(page, "console")[0].splitlines()
    with serve("pricing") as site:
        (folder / target.splitlines()[0].removeprefix("# ")).write_text(
            target.replace("https://example.com", site.origin)
        )
        yield folder, shown, python("-m", "scraper_agent", *shlex.split(command.removeprefix("$ scrape")), cwd=folder)


def python(*words, cwd):
    ended = subprocess.run([sys.executable, *words], cwd=cwd, capture_output=True, text=True, timeout=120, check=False)
    assert ended.returncode == 0, ended.stderr
    return ended.stdout.splitlines()


def test_the_first_example_prints_what_the_readme_shows(readme):
    _, shown, printed = readme
    assert printed == shown


@pytest.mark.parametrize("code", each(lambda page: blocks(page, "python")))
def test_a_python_example_prints_the_records(readme, code):
    folder, shown, _ = readme
    for line, record in zip(python("-c", code, cwd=folder), map(json.loads, shown), strict=True):
        assert record["plan"] in line
