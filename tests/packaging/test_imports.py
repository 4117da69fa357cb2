import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PARTS_OF = {"starlette": "fastapi", "pydantic_core": "pydantic", "markupsafe": "jinja2", "referencing": "jsonschema"}
"""Packages whose types are part of another's interface, and whose version that one sets."""


def imported(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_every_package_that_the_source_imports_is_a_dependency():
    """A developer's environment holds more than a user's."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [lines for name, lines in project["optional-dependencies"].items() if name not in ("bench", "dev")]
    declared = {
        canonicalize_name(Requirement(line).name) for lines in (project["dependencies"], *extras) for line in lines
    }
    modules = {module for path in (ROOT / "scraper_agent").rglob("*.py") for module in imported(path)}
    owners = packages_distributions()
    needed = {PARTS_OF.get(module, module) for module in modules - sys.stdlib_module_names - {"scraper_agent"}}
    assert [name for name in sorted(needed) if not declared & set(map(canonicalize_name, owners.get(name, ())))] == []
