"""`python -m tests.release` records what this version promises: its public surface, and a state that it wrote."""

import tomllib
from pathlib import Path

from tests.release.keeping import STATES, keep
from tests.release.surface import PROMISED, present, promised

version = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]["version"]
before = promised()
after = before | present()
PROMISED.write_text("".join(f"{line}\n" for line in sorted(after)))
keep(STATES / version)
print(f"Added {len(after - before)} lines to {PROMISED.name}, and wrote {STATES.name}/{version}.")
