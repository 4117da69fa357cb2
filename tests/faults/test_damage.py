"""A state that is damaged, or was written by a later release, is named and left as it is."""

import sqlite3
from contextlib import closing

import pytest

from tests.faults.shop import OFFER, edition
from tests.session.club import PASSWORD, USER, Club, serving

full = pytest.mark.full


def query(job, statement):
    with closing(sqlite3.connect(job.state / "state.db", isolation_level=None)) as database:
        return database.execute(statement).fetchall()


@full
@pytest.mark.parametrize(
    "damage",
    [lambda data: b"Not this." + data[9:], lambda data: data[:5000], lambda data: data[:4096].ljust(len(data), b"?")],
    ids=["header", "cut short", "pages"],
)
def test_a_damaged_database(job, damage):
    damaged = job("healthy")
    old, file = damaged.outputs(), damaged.state / "state.db"
    file.write_bytes(content := damage(file.read_bytes()))
    assert f"{file} is damaged" in damaged.run().complaint(1)
    assert (file.read_bytes(), damaged.outputs()) == (content, old)


@pytest.mark.parametrize(
    ("table", "change"),
    [
        ("scrape_plans", "plan = json_set(plan, '$.format_version', 2)"),
        pytest.param("scrape_plans", "plan = substr(plan, 1, 30)", marks=full),
        pytest.param("scrape_plans", "profiles = json_set(profiles, '$[0].format_version', 2)", marks=full),
        pytest.param("scrape_plans", "profiles = '[7]'", marks=full),
        pytest.param("scrape_plans", "profiles = 'null'", marks=full),
        pytest.param("scrape_plans", "created_at = 'never'", marks=full),
        pytest.param("scrape_revision", "version_num = '9999'", marks=full),
    ],
)
def test_a_damaged_or_newer_plan_profile_or_revision(job, table, change):
    damaged = job("healthy")
    query(damaged, f"UPDATE {table} SET {change}")
    old, rows = damaged.outputs(), query(damaged, f"SELECT * FROM {table}")
    complaint = damaged.run().complaint(1)
    assert "damaged" in complaint or "newer" in complaint
    assert (query(damaged, f"SELECT * FROM {table}"), damaged.outputs()) == (rows, old)


@full
@pytest.mark.parametrize("key", ["format_version", "route"])
def test_a_damaged_or_newer_lesson_costs_only_its_advice(job, key):
    taught = job("healing")
    assert taught.assert_recovers()["status"] == "healed"
    changed = f"CAST(json_set(CAST(content AS TEXT), '$.{key}', 2) AS BLOB)"
    query(taught, f"UPDATE scrape_notes SET content = {changed} WHERE kind = 'lesson'")
    lessons = query(taught, "SELECT key, content FROM scrape_notes WHERE kind = 'lesson'")
    taught.site.version = edition(2, card=OFFER)
    summary = taught.assert_recovers()
    assert summary["status"] == "healed" and lessons[0][0] in " ".join(summary["warnings"])
    assert set(lessons) <= set(query(taught, "SELECT key, content FROM scrape_notes WHERE kind = 'lesson'"))


@full
@pytest.mark.parametrize(
    ("kind", "change"),
    [("delivered", "content = substr(content, 1, 20)"), ("delivered", "version = 99"), ("alert-%", "content = x'37'")],
)
def test_a_damaged_or_newer_record_of_what_was_delivered(job, kind, change):
    damaged = job("healthy")
    keys = f"output: {{path: out/plans.jsonl, changes_only: true}}\nnotify: json{damaged.site.origin[4:]}/hook\n"
    damaged.target.write_text(damaged.target.read_text().partition("output:")[0] + keys)
    assert damaged.run().code == 0
    query(damaged, f"UPDATE scrape_notes SET {change} WHERE kind LIKE '{kind}'")
    old, notes = damaged.outputs(), query(damaged, f"SELECT * FROM scrape_notes WHERE kind LIKE '{kind}'")
    ended = damaged.run()
    assert ended.code == 1 and "is damaged or from a newer" in ended.summary["failure"]["message"]
    assert (query(damaged, f"SELECT * FROM scrape_notes WHERE kind LIKE '{kind}'"), damaged.outputs()) == (notes, old)


@full
@pytest.mark.parametrize("content", ['{"format_version": 2}', '{"format_ver'])
def test_a_damaged_or_newer_session_file(job, content):
    member = job("learning")
    with serving(Club()) as club:
        login = f"login: {{url: '{club.origin}/login', username: {USER}, password: '{PASSWORD}'}}\n"
        member.target.write_text(member.target.read_text().replace(member.site.origin, club.origin) + login)
        assert member.run().code == 0
        (file,) = (member.state / "sessions").iterdir()
        file.write_text(content)
        assert str(file) in member.run().log
    assert file.read_text() == content
