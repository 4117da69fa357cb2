import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from fixtures_sites import serve

ROOT = Path(__file__).parents[2]


def run(*words, cwd, check=True):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    ended = subprocess.run(list(map(str, words)), cwd=cwd, env=environment, capture_output=True, text=True, check=False)
    assert ended.returncode == 0 or not check, ended.stderr
    return ended


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder, cwd=ROOT)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_the_whole_package_and_its_licence(wheel):
    packed = set(zipfile.ZipFile(wheel).namelist())
    files = (path for path in (ROOT / "scraper_agent").rglob("*") if path.is_file() and path.suffix != ".pyc")
    metadata = {name for name in packed if ".dist-info/" in name}
    assert packed - metadata == {path.relative_to(ROOT).as_posix() for path in files}
    assert "scraper_agent/py.typed" in packed and any(name.endswith("/LICENSE") for name in metadata)


def test_the_extra_all_holds_every_other():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert extras["all"] == [f"scraper-agent[{','.join(sorted(extras.keys() - {'all', 'bench', 'dev'}))}]"]


@pytest.fixture(scope="module")
def git_url(tmp_path_factory):
    """A repository of the working files, so that what is not yet committed is tested too."""
    folder = tmp_path_factory.mktemp("repository")
    shutil.copytree(ROOT / "scraper_agent", folder / "scraper_agent")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    run("git", *identity, "commit", "--message", "All", cwd=folder)
    return f"git+{folder.as_uri()}"


def test_a_git_url_installs_what_the_wheel_holds(git_url, wheel, tmp_path):
    alone = ["--no-deps", "--no-build-isolation", "--no-compile", "--target", tmp_path]
    run(sys.executable, "-m", "pip", "install", *alone, git_url, cwd=tmp_path)
    installed = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*") if path.is_file()}
    assert {"bin/scrape", *zipfile.ZipFile(wheel).namelist()} <= installed


@pytest.mark.full
@pytest.mark.parametrize("source", ["wheel", "git_url"])
def test_installed_elsewhere_with_no_extras_it_learns_heals_and_reports(source, request, tmp_path):
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    run(tmp_path / "env/bin/pip", "install", "--quiet", request.getfixturevalue(source), cwd=tmp_path)
    scrape, summaries = tmp_path / "env/bin/scrape", []
    with serve("pricing") as site:
        run(scrape, "init", site.url, "made.yaml", cwd=tmp_path)
        target = site.write_target(tmp_path)
        for version in ("original", "iframe", "hopeless"):
            site.switch(version)
            ended = run(scrape, "--target", target, "--summary", "summary.json", cwd=tmp_path, check=False)
            assert [json.loads(line) for line in ended.stdout.splitlines()] == site.records, ended.stderr
            summaries.append(json.loads((tmp_path / "summary.json").read_text()))
    assert [summary["status"] for summary in summaries] == ["learned", "healed", "escalated"]
    assert "pricing" in Path(summaries[-1]["report"]).read_text()
    assert "1 target needs you" in run(scrape, "status", cwd=tmp_path).stdout
    run(tmp_path / "env/bin/python", "-c", "import scraper_agent.console.app", cwd=tmp_path)

    with serve("pricing") as site:
        parquet = [scrape, "--target", site.write_target(tmp_path), "--output", "plans.parquet"]
        refused = run(*parquet, cwd=tmp_path, check=False)
        assert (refused.returncode, site.requests) == (1, []), refused.stderr
        advice = re.search(r"pip install '\.\[\w+\]'", refused.stderr)
        assert advice, refused.stderr
        run(tmp_path / "env/bin/python", "-m", *shlex.split(advice[0]), cwd=ROOT)
        run(*parquet, cwd=tmp_path)
    assert (tmp_path / "plans.parquet").read_bytes().startswith(b"PAR1")
