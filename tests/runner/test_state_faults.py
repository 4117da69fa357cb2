"""Targets that clash, are renamed or have a damaged plan, and runs whose outputs fail: each is heard of."""

import json
import sqlite3
from contextlib import closing

import pytest

import scraper_agent
from benchmarks.shops import Shops
from scraper_agent.errors import InvalidTarget, MachineError
from scraper_agent.store import Store
from scraper_agent.store.roster import ServedFile
from tests.deliver.conftest import query
from tests.raw_server import raw_reply

FEED = {"path": "feed.jsonl", "changes_only": True}


def listing(*prices, tag="li"):
    rows = (
        f'<{tag} class="{tag}"><b>{name}</b> <i>{price}</i></{tag}>'
        for name, price in zip("AB" * 2, prices, strict=False)
    )
    return raw_reply(f"<!doctype html><main>{''.join(rows)}</main>".replace("<b>", "<b>Desk "))


@pytest.fixture
def shops():
    with Shops() as shops:
        yield shops


@pytest.fixture
def write(raw, tmp_path):
    raw.replies = {"/a": listing(240, 255), "/b": listing(240, 255)}

    def write(stem, path="/a", **keys):
        examples = [{"name": "Desk A", "price": 240}, {"name": "Desk B", "price": 255}]
        target = {"url": raw.origin + path, "examples": examples, "fetch": "http"} | keys
        (file := tmp_path / f"{stem}.yaml").write_text(json.dumps(target))
        return file

    return write


def change_state(folder, statement):
    with closing(sqlite3.connect(folder / ".scrape" / "state.db", isolation_level=None)) as database:
        return database.execute(statement).fetchall()


def test_two_files_with_one_name_may_not_compare_their_records(write, ask):
    one, other = write("one", name="shop", output=FEED), write("other", "/b", name="shop")
    assert "is also the name of" in ask("check", one.parent).stderr
    scraper_agent.run(one)
    with pytest.raises(InvalidTarget, match=r"other.yaml: name: 'shop' is also the name of .*one.yaml"):
        scraper_agent.run(other)
    assert ask("check", other).returncode == 2


def test_two_files_that_only_share_a_plan_are_warned(write):
    scraper_agent.run(write("one", name="shop"))
    result = scraper_agent.run(write("other", "/b", name="shop"))
    assert result.status == "ok" and "share plans and history" in result.warnings[0]


def test_two_targets_with_one_output(write, ask):
    one, other = write("one", output="out.csv"), write("other", "/b", output="./out.csv")
    assert "also writes" in ask("check", one, other).stdout
    assert not scraper_agent.run(one).warnings
    assert "one.yaml also writes" in scraper_agent.run(other).warnings[0]
    assert "other.yaml also writes" in ask("check", one).stdout
    write("other", "/b", output="other.csv")
    assert not scraper_agent.run(one).warnings


def test_a_renamed_file_is_noticed_and_can_keep_its_state(write, ask, tmp_path):
    scraper_agent.run(old := write("old", output=FEED))
    with Store(tmp_path / ".scrape") as store:
        store.roster.add_file(ServedFile("old", "old.yaml"), None)
        store.roster.set_paused("old", True)
    new = old.rename(tmp_path / "new.yaml")
    assert "scrape rename old new" in ask("check", new).stdout
    assert "scrape rename old new" in scraper_agent.run(new).warnings[0]
    assert "--replace" in ask("rename", "old", new).stderr
    assert ask("rename", "old", new, "--replace").returncode == 0
    result = scraper_agent.run(new)
    assert (result.status, result.warnings, (tmp_path / "feed.jsonl").read_text()) == ("ok", [], "")
    with Store(tmp_path / ".scrape") as store:
        assert [run.summary["target"] for run in store.runs.history()] == ["new", "new"]
        store.roster.add_file(ServedFile("new", "new.yaml"), None)
        assert list(store.targets()) == ["new"] and store.roster.get("new").paused


@pytest.mark.parametrize("pages", [1, "all"])
def test_different_records_with_one_key(write, raw, pages):
    raw.replies["/a"] = listing(240, 255, 240, 270)
    (warning,) = scraper_agent.run(write("shop", key="name", pages=pages)).warnings
    assert "other values were dropped" in warning and "Desk B" in warning


@pytest.mark.parametrize("damage", ["plan = substr(plan, 1, 30)", "plan = '[]'", "profiles = '[7]'"])
@pytest.mark.parametrize(("versions", "then"), [("version = 2", "healed"), ("version > 0", "learned")])
def test_a_damaged_plan_is_recorded_alerted_and_recovered(write, raw, shops, ask, tmp_path, damage, versions, then):
    file = write("shop", notify=f"json://{shops.address}/hook")
    scraper_agent.run(file)
    raw.replies["/a"] = listing(240, 255, tag="p")
    assert scraper_agent.run(file).plan_version == 2
    change_state(tmp_path, f"UPDATE scrape_plans SET {damage} WHERE {versions}")
    with pytest.raises(MachineError, match="scrape plan recover"):
        scraper_agent.run(file)
    status = ask("status", file, "--check")
    assert status.returncode == 3 and "damaged" in status.stdout and shops.alerts[-1]["title"] == "shop error"
    assert "Set aside plan 2" in ask("plan", "recover", file).stdout
    assert scraper_agent.run(file).status == then and ask("status", file, "--check").returncode == 0
    assert change_state(tmp_path, "SELECT key FROM scrape_notes WHERE kind = 'damaged-plan'")


def test_a_file_that_has_become_invalid_shows_in_the_status(write, ask, tmp_path):
    scraper_agent.run(file := write("shop"))
    file.write_text("url: [")
    with pytest.raises(InvalidTarget):
        scraper_agent.run(file)
    status = ask("status", tmp_path, "--check")
    assert status.returncode == 3 and "not valid YAML" in status.stdout


def test_a_plan_stamped_in_the_future_hides_no_escalation(write, raw, ask, tmp_path):
    scraper_agent.run(file := write("shop", heal="off"))
    change_state(tmp_path, "UPDATE scrape_plans SET created_at = '2999-01-01 00:00:00'")
    raw.replies["/a"] = raw_reply("<p>Closed</p>")
    assert scraper_agent.run(file).status == "escalated" and ask("status", file, "--check").returncode == 3


def test_no_alert_says_published_if_the_table_s_commit_fails(write, raw, shops, postgres_url, tmp_path):
    outputs, notify = [postgres_url, "out.jsonl"], f"json://{shops.address}/hook"
    file = write("shop", key="name", output=outputs, notify=notify, watch={"field": "price", "when": "changes"})
    scraper_agent.run(file)
    before = (tmp_path / "out.jsonl").read_text()
    query(postgres_url, "ALTER TABLE shop ADD CONSTRAINT apart UNIQUE (price) DEFERRABLE INITIALLY DEFERRED")
    raw.replies["/a"] = listing(255, 255, tag="p")
    with pytest.raises(MachineError, match="Cannot write the table shop"):
        scraper_agent.run(file)
    assert [alert["title"] for alert in shops.alerts] == ["shop error"]
    assert (tmp_path / "out.jsonl").read_text() == before
    query(postgres_url, "ALTER TABLE shop DROP CONSTRAINT apart")
    scraper_agent.run(file)
    assert [alert["title"] for alert in shops.alerts[1:]] == ["shop healed and recovered", "shop: 1 change"]
