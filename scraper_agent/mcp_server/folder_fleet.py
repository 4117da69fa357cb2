"""A folder's targets, whether or not `scrape serve` is running on it."""

from __future__ import annotations

from pathlib import Path

from scraper_agent.errors import InvalidTarget
from scraper_agent.fleet.control import Fleet, ServedTarget
from scraper_agent.fleet.folder import is_target_file
from scraper_agent.target.load import load_target


class FolderFleet(Fleet):
    """The served targets, and those files of the folder that no worker has listed. It writes nothing to the roster."""

    def targets(self) -> list[ServedTarget]:
        assert self.folder is not None
        files = {path.name: path for path in sorted(self.folder.iterdir()) if is_target_file(path.name)}
        served = [one for one in super().targets() if one.file in files]
        listed = {one.file for one in served}
        return [*served, *(_unlisted(path) for name, path in files.items() if name not in listed)]

    def get(self, name: str) -> ServedTarget | None:
        return next((one for one in self.targets() if one.name == name), None)


def _unlisted(path: Path) -> ServedTarget:
    try:
        name, problem = load_target(path).name, None
    except InvalidTarget as mistake:
        name, problem = path.stem, str(mistake)
    return ServedTarget(name, path.name, problem, None, None, False, "idle", None)
