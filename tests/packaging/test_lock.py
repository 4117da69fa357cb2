"""requirements.lock is what make installs. When one of these fails, run `make lock`."""

import subprocess
import sys
import tomllib
from importlib.metadata import requires
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from scraper_agent.fetch.chromium.capture import TESTED_PLAYWRIGHT

ROOT = Path(__file__).parents[2]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
PROJECT = PYPROJECT["project"]
LINES = [line for line in (ROOT / "requirements.lock").read_text().splitlines() if not line.startswith("#")]
PYTHONS = [version for line in PROJECT["classifiers"] if (version := line.split(" :: ")[-1]).startswith("3.")]


def applying(lines, **environment):
    return [each for each in map(Requirement, lines) if not each.marker or each.marker.evaluate(environment)]


def pins(**environment):
    return {canonicalize_name(pin.name): next(iter(pin.specifier)).version for pin in applying(LINES, **environment)}


def unmet(needs, pinned):
    versions = [(need, pinned.get(canonicalize_name(need.name))) for need in needs]
    return [str(need) for need, version in versions if version is None or version not in need.specifier]


def declared():
    extras = [lines for name, lines in PROJECT["optional-dependencies"].items() if name not in ("all", "bench")]
    groups = [PROJECT["dependencies"], PYPROJECT["build-system"]["requires"], *extras]
    return [line for lines in groups for line in lines]


def test_it_holds_exact_versions_and_no_address_or_path():
    assert [line for line in LINES if line.startswith("-") or "/" in line or "@" in line] == []
    assert {tuple(each.operator for each in Requirement(line).specifier) for line in LINES} == {("==",)}


def test_the_classifiers_start_at_the_oldest_python():
    assert PROJECT["requires-python"] == f">={PYTHONS[0]}"


@pytest.mark.parametrize("python", PYTHONS)
def test_it_satisfies_pyproject(python):
    environment = {"python_version": python, "python_full_version": f"{python}.0"}
    assert unmet(applying(declared(), **environment), pins(**environment)) == []


def test_it_holds_all_that_the_dependencies_need_in_turn():
    pinned, waiting, seen = pins(), applying(declared()), set()
    while waiting:
        need = waiting.pop()
        assert unmet([need], pinned) == []
        for extra in {"", *need.extras}:
            if (need.name, extra) not in seen:
                seen.add((need.name, extra))
                waiting += applying(requires(need.name) or [], extra=extra)


def test_the_locked_playwright_is_one_whose_private_call_is_tested():
    assert pins()["playwright"].startswith(TESTED_PLAYWRIGHT)


def test_every_dependency_has_a_lower_bound():
    needs = map(Requirement, [*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["parquet"]])
    assert [need.name for need in needs if not {">=", "=="} & {one.operator for one in need.specifier}] == []


@pytest.mark.full
def test_it_can_be_installed_beside_the_newest_airflow(tmp_path):
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--target", tmp_path, "uv"], check=True)

    def resolved(lines):
        command = [tmp_path / "bin" / "uv", "pip", "compile", "-q", "--python", sys.executable, "--no-annotate", "-"]
        return subprocess.run(
            command, input="\n".join(lines), text=True, capture_output=True, check=True
        ).stdout.split()

    (airflow,) = (line for line in resolved(["apache-airflow"]) if line.startswith("apache-airflow=="))
    assert airflow in resolved([airflow, *PROJECT["dependencies"]])
