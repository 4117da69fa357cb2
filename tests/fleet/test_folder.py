from threading import Event

import pytest

from scraper_agent.errors import InvalidTarget, MachineError
from scraper_agent.fleet import folder as watching
from scraper_agent.fleet.control import Fleet
from scraper_agent.fleet.folder import FolderWatcher
from scraper_agent.store import Store


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "state") as store:
        yield store


@pytest.fixture
def folder(tmp_path, store):
    (tmp_path / "targets").mkdir()
    return FolderWatcher(tmp_path / "targets", store, Event())


def served(folder, store):
    folder.sync()
    return {one.name: one for one in Fleet(store).targets()}


def test_edits_take_effect_and_only_a_new_schedule_moves_the_next_run(shops, folder, store):
    (folder.path / "_defaults.yaml").write_text("schedule: every 1h")
    shops.write_target(folder.path, "shop", extends="_defaults.yaml")
    first = served(folder, store)["shop"]
    shops.write_target(folder.path, "shop", extends="_defaults.yaml", goal="edited")
    assert served(folder, store) == served(FolderWatcher(folder.path, store, Event()), store) == {"shop": first}
    (folder.path / "_defaults.yaml").write_text("schedule: 0 6 * * *")
    changed = served(folder, store)["shop"]
    assert changed.schedule == "0 6 * * * (UTC)" and changed.next_run.hour == 6


def test_a_name_stays_with_its_file(shops, folder, store):
    shops.write_target(folder.path, "z", name="shop")
    folder.sync()
    shops.write_target(folder.path, "shop")
    found = served(folder, store)
    assert found["shop"].file == "z.yaml" and "belongs to z.yaml" in found["./shop.yaml"].problem
    (folder.path / "z.yaml").write_text("nonsense")
    assert served(FolderWatcher(folder.path, store, Event()), store)["shop"].file == "z.yaml"
    (folder.path / "z.yaml").unlink()
    assert [(one.file, one.problem) for one in served(folder, store).values()] == [("shop.yaml", None)]


def test_a_lasting_mistake_is_alerted_once_and_stops_only_its_target(shops, folder, store, monkeypatch):
    monkeypatch.setattr(watching, "RETRY_SECONDS", -1)
    file = shops.write_target(folder.path, "shop", schedule="every 1h")
    shops.write_target(folder.path, "other", schedule="every 1h")
    due = served(folder, store)["other"].next_run
    file.write_bytes(b"\xff\0")
    assert served(folder, store)["shop"].problem and shops.alerts == []
    for _ in range(3):
        folder.sync()
    assert [alert["title"] for alert in shops.alerts] == ["shop invalid"]
    assert [post.listing.name for post in store.roster.scheduled_by(due.replace(year=2100), 9)] == ["other"]
    with pytest.raises(InvalidTarget, match=r"shop\.yaml"):
        Fleet(store).run_now("shop")


def test_files_that_the_roster_cannot_hold_are_reported(shops, folder, store):
    shops.write_target(folder.path, "endless", schedule="every 99999999999d")
    shops.write_target(folder.path, "deaf", notify="nosuchservice://token")
    shops.write_target(folder.path, "shop")
    found = served(folder, store)
    assert "366 days" in found["endless"].problem and "Apprise" in found["deaf"].problem
    assert found["shop"].problem is None


def test_a_missing_or_empty_copy_of_the_folder_loses_nothing(shops, folder, store, tmp_path):
    shops.write_target(folder.path, "shop")
    folder.sync()
    with pytest.raises(MachineError, match="Cannot read the folder"):
        FolderWatcher(tmp_path / "missing", store, Event()).sync()
    (tmp_path / "empty").mkdir()
    stray = FolderWatcher(tmp_path / "empty", store, Event())
    stray.sync()
    folder.sync()
    assert list(served(stray, store)) == ["shop"]


def test_pause_and_resume_from_the_command_line(shops, folder, store, scrape):
    file = shops.write_target(folder.path, "shop", schedule="every 1h")
    folder.sync()
    assert scrape("pause", file, "--state", store.folder).returncode == 0
    assert served(folder, store)["shop"].paused
    assert scrape("resume", "shop", "--state", store.folder).returncode == 0
    assert not served(folder, store)["shop"].paused
    assert scrape("pause", file).returncode == 2 and not (folder.path / ".scrape").exists()


def test_a_renamed_file_stays_paused(shops, folder, store):
    file = shops.write_target(folder.path, "shop", schedule="every 1h")
    folder.sync()
    Fleet(store).pause("shop")
    file.rename(folder.path / "store.yaml")
    shops.write_target(folder.path, "other", schedule="every 2h")
    assert {name: one.paused for name, one in served(folder, store).items()} == {"store": True, "other": False}
