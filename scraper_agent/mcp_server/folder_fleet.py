"""A folder's targets, whether or not `scrape serve` is running on it."""

from __future__ import annotations

from pathlib import Path

from scraper_agent.errors import InvalidTarget
from scraper_agent.fleet.control import Fleet, ServedTarget, served_target
from scraper_agent.fleet.folder import is_target_file, listing_of
from scraper_agent.store.roster import RosterEntry, ServedFile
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
        listing = listing_of(load_target(path), path.name)
    except InvalidTarget as mistake:
        listing = ServedFile(path.stem, path.name, str(mistake))
    return served_target(RosterEntry(listing, False, None, "idle", None, 0, None))
