import json
import sys
from datetime import date

import pytest
import sqlalchemy as sa

from scraper_agent.errors import InvalidTarget, MachineError
from tests.deliver.conftest import A, B, query, schema_of


def fail():
    raise KeyboardInterrupt


def test_a_table_is_updated_by_key_and_only_if_the_run_is_stored(deliver, database):
    assert deliver([A, B], database) is None
    deliver([A | {"price": 9}, {"plan": "C", "price": 3}], database)
    with pytest.raises(KeyboardInterrupt):
        deliver([A | {"price": 0}], database, during=fail)
    assert query(database, "SELECT plan, price FROM plans ORDER BY price") == [(B["plan"], 2), ("C", 3), ("A", 9)]
    ((day, tags),) = query(database, """SELECT "on", CAST(tags AS TEXT) FROM plans WHERE plan = 'A'""")
    assert (str(day), json.loads(tags)) == ("2026-03-04", ["x"])


def test_an_existing_table_keeps_its_own_columns(deliver, database):
    query(database, "CREATE TABLE mine (plan TEXT, note TEXT)")
    query(database, "INSERT INTO mine VALUES ('A', 'keep me')")
    deliver([A], [{"database": database, "table": "mine"}, database])
    assert query(database, "SELECT plan, note, price FROM mine") == [("A", "keep me", 1.5)]


def test_a_database_that_refuses_leaves_the_files_alone(deliver, postgres_url, tmp_path):
    wrong = sa.make_url(postgres_url).set(password="pass-w0rd", database="missing").render_as_string(False)
    with pytest.raises(MachineError, match="Cannot write the table plans") as raised:
        deliver([A], ["a.jsonl", wrong])
    assert "pass-w0rd" not in str(raised.value)
    assert not (tmp_path / "a.jsonl").exists()


def test_a_table_needs_a_key(deliver):
    with pytest.raises(InvalidTarget, match="Add `key"):
        deliver([A], "out.db", key=None)


def test_parquet_is_typed(deliver, tmp_path):
    from pyarrow.parquet import read_table

    deliver([A, B], "a.parquet")
    assert read_table(tmp_path / "a.parquet").to_pylist() == [A | {"on": date(2026, 3, 4)}, dict.fromkeys(A) | B]
    deliver([], "a.parquet")
    assert read_table(tmp_path / "a.parquet").column_names == list(A)


def test_a_missing_extra_is_named(deliver, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(MachineError, match=r"pip install '\.\[parquet\]'"):
        deliver([A], "a.parquet")


def test_only_changes(deliver, tmp_path):
    def changes(records, run_id, **keys):
        outputs = [{"changes_only": True}, {"path": "c.csv", "changes_only": True}]
        return [(it["_change"], it["price"]) for it in deliver(records, outputs, run_id, annotate="url", **keys)]

    later = [A | {"price": 7}, {"plan": "C", "price": 3}]
    assert changes([A, B], "1") == [("added", 1.5), ("added", 2)]
    assert changes([B | {"price": 2.0}, A], "2") == []
    with pytest.raises(KeyboardInterrupt):
        changes(later, "3", during=fail)
    with pytest.raises(KeyboardInterrupt):  # a run that is done twice, as it was not stored
        changes(later, "4", after=fail)
    assert changes(later, "4") == [("changed", 7), ("added", 3), ("removed", 2)]
    assert (tmp_path / "c.csv").read_text().startswith("_change,plan,")
    assert changes([later[1]] * 2, "5", key=None) == [("added", 3), ("removed", 7)]


def test_files_change_back_if_the_run_cannot_be_stored(deliver, tmp_path):
    deliver([A], "a.jsonl")
    before = (tmp_path / "a.jsonl").read_bytes()
    with pytest.raises(KeyboardInterrupt):
        deliver([B], ["a.jsonl", "b.csv"], after=fail)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()} == {"a.jsonl": before}


def test_parquet_keeps_a_removed_record_from_before_a_retype(deliver, tmp_path):
    from pyarrow.parquet import read_table

    feed = {"path": "c.parquet", "changes_only": True}
    deliver([{"plan": "A", "zip": "n/a", "price": 19.99}], feed, examples={"plan": "A", "zip": "x", "price": 1})
    now = {"plan": "B", "zip": 1067, "price": 20}
    deliver([now], feed, examples=None, schema=schema_of(plan="string", zip="integer", price="integer"))
    added, removed = read_table(tmp_path / "c.parquet").to_pylist()
    assert added == {"_change": "added", **now, "_previous": None}
    assert json.loads(removed.pop("_previous")) == {"zip": "n/a", "price": 19.99}
    assert removed == {"_change": "removed", "plan": "A", "zip": None, "price": None}
