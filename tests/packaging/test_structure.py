"""What docs/architecture.md says about the code and the import linter cannot check."""

import ast
import re
import subprocess
import sys
import tomllib
from collections import defaultdict
from pathlib import Path

import grimp

from fixtures_sites import serve

ROOT = Path(__file__).parents[2]
SOURCE = ROOT / "scraper_agent"
ARCHITECTURE = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
TREES = {path.relative_to(SOURCE): ast.parse(path.read_bytes()) for path in SOURCE.rglob("*.py")}
RUN = """
import sys, scraper_agent
status = scraper_agent.run(sys.argv[1]).status
print(status, any(name.startswith("scraper_agent.heal") for name in sys.modules))
"""


def test_only_a_run_that_learns_or_repairs_imports_heal(tmp_path):
    with serve("pricing") as site:
        command = [sys.executable, "-c", RUN, site.write_target(tmp_path)]
        printed = [subprocess.run(command, capture_output=True, text=True, check=True).stdout for _ in range(2)]
    assert printed == ["learned True\n", "ok False\n"]


def test_only_verify_creates_findings_and_doubts():
    packages = {
        path.parts[0]
        for path, tree in TREES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("Finding", "Doubt")
    }
    assert packages == {"verify"}


def test_each_type_name_is_defined_once():
    homes = defaultdict(list)
    for path, tree in TREES.items():
        for node in tree.body:
            name = getattr(node.targets[0], "id", "") if isinstance(node, ast.Assign) else getattr(node, "name", "")
            if re.fullmatch(r"[A-Z]\w*[a-z]\w*", name):
                homes[name].append(str(path))
    assert "Snapshot" in homes
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


def test_the_traced_functions_are_where_the_architecture_says():
    steps = re.findall(r"^(\S+\.py) +([\w.]+)", ARCHITECTURE, re.MULTILINE)
    assert len(steps) > 15
    for file, dotted in steps:
        node = TREES[Path(file)]
        for name in dotted.split("."):
            node = next((child for child in node.body if getattr(child, "name", "") == name), None)
            assert node is not None, f"{file} has no {dotted}"


def test_the_architecture_lists_the_layers_in_the_linters_order():
    (contract,) = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"]
    table = ARCHITECTURE.partition("## Layers")[2].partition("\n## ")[0]
    cells = re.findall(r"^\| (`.+?`) \|", table, re.MULTILINE)
    assert re.findall(r"\w+", " ".join(cells)) == contract["layers"][::-1]


def test_no_two_modules_import_each_other_even_through_others():
    graph = grimp.build_graph("scraper_agent", cache_dir=None)
    imports = [(one, other) for one in graph.modules for other in graph.find_modules_directly_imported_by(one)]
    assert [(one, other) for one, other in imports if graph.chain_exists(other, one)] == []
