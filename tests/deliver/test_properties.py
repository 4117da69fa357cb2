"""Seeded properties: every output gives back every record, and the change feed adds up to the latest records."""

import csv
import io
import json
import random
import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import openpyxl
import pytest
import sqlalchemy as sa
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape
from pyarrow.parquet import read_table

from scraper_agent.deliver.columns import columns_of
from scraper_agent.deliver.workbook import workbook
from scraper_agent.target.load import target_from
from tests.deliver.conftest import query, schema_of

TRICKY = ["01067", "1e5", "=1+1", "'=1", "-5", "null", "true", " a ", "a\r\nb", "\\", "_x0041_", "2026-03-04", "[1]"]
TEXT = st.sampled_from(TRICKY) | st.text(st.characters(exclude_categories=["Cs"], min_codepoint=1), min_size=1)
INTEGER = st.integers(-(2**63), 2**63 - 1)
FLOAT = st.floats(allow_nan=False, allow_infinity=False)
VALUES = {
    "text": TEXT,
    "number": FLOAT | st.integers(-(2**53), 2**53),
    "long": INTEGER,
    "whole": INTEGER,
    "yes": st.booleans(),
    "day": st.dates().map(date.isoformat),
    "tags": st.lists(TEXT, max_size=3),
    "parts": st.lists(st.fixed_dictionaries({"size": INTEGER, "name": TEXT}), max_size=2),
}
SCHEMA = schema_of(
    id="string",
    text="string",
    number="number",
    long="number",
    whole="integer",
    yes="boolean",
    day={"type": "string", "format": "date"},
    tags={"type": "array", "items": {"type": "string"}},
    parts=schema_of(size="number", name="string"),
)
NAMES = ["id", *VALUES]
RECORDS = st.lists(st.fixed_dictionaries({"id": TEXT}, optional=VALUES), max_size=4, unique_by=lambda one: one["id"])


def plain(name, value):
    """A value as JSON has it, from whichever type a reader gives. Numbers and lists may come as text."""
    if isinstance(value, date):
        return value.isoformat()[:10]
    if isinstance(value, Decimal):
        return int(value)
    return json.loads(value) if isinstance(value, str) and name not in ("id", "text", "day") else value


def records_in(rows):
    return [{name: plain(name, v) for name, v in zip(NAMES, row, strict=True) if v not in (None, "")} for row in rows]


def unescaped(cell):
    """Undoes what the manual says is done to a CSV cell that looks like a formula."""
    return cell[1:] if re.match(r"'+(?:[\t\r]|\s*[=+\-@＝＋－＠])", cell) else cell


@settings(max_examples=40, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(records=RECORDS)
def test_any_valid_record_comes_back_from_every_output(deliver, tmp_path, postgres_url, records):
    databases = [postgres_url, f"sqlite:///{tmp_path}/out.db"]
    for database in databases:
        query(database, "DROP TABLE IF EXISTS plans")
    deliver(records, ["a.jsonl", "a.json", "a.csv", "a.parquet", *databases], key="id", examples=None, schema=SCHEMA)
    assert list(map(json.loads, (tmp_path / "a.jsonl").read_bytes().splitlines())) == records
    assert json.loads((tmp_path / "a.json").read_bytes()) == records
    _, *rows = csv.reader(io.StringIO((tmp_path / "a.csv").read_bytes().decode(), newline=""))
    assert records_in(map(unescaped, row) for row in rows) == records
    assert records_in(row.values() for row in read_table(tmp_path / "a.parquet").to_pylist()) == records
    for database in databases:
        found = records_in(query(database, "SELECT * FROM plans"))
        assert {one["id"]: one for one in found} == {one["id"]: one for one in records}
    columns = columns_of(target_from({"url": "https://example.com", "schema": SCHEMA}))
    sheet = openpyxl.load_workbook(io.BytesIO(b"".join(workbook(records, columns)))).active
    cells = sheet.iter_rows(min_row=2, max_col=len(NAMES), values_only=True)
    assert records_in([unescape(cell) if isinstance(cell, str) else cell for cell in row] for row in cells) == records


class Crash(Exception):
    pass


@pytest.mark.parametrize("seed", [*range(6), *(pytest.param(seed, marks=pytest.mark.full) for seed in range(6, 60))])
def test_replaying_the_feed_gives_the_latest_records(deliver, tmp_path, seed):
    """A run may fail before its feed shows, or after. The reader may or may not have seen a feed that then failed."""
    chance, feed, copy, expected = random.Random(seed), tmp_path / "feed.jsonl", {}, {}

    def read():
        for change in map(json.loads, feed.read_bytes().splitlines()):
            if change["_change"] == "removed":
                copy.pop(change["plan"], None)
            else:
                copy[change["plan"]] = change["price"]

    def crash(is_read=False):
        if is_read:
            read()
        raise Crash

    for run in range(25):
        site = {plan: chance.randint(1, 2) for plan in "ABCD" if chance.random() < 0.7}
        held = [plan for plan in "AB" if chance.random() < 0.15]
        records = [{"plan": plan, "price": price} for plan, price in site.items() if plan not in held]
        fault = chance.choice([{}, {}, {"during": crash}, {"after": crash}, {"after": lambda: crash(is_read=True)}])
        with suppress(Crash):
            output = {"path": feed.name, "changes_only": True}
            deliver(records, output, str(run), held=[{"plan": plan} for plan in held], **fault)
            expected = {one["plan"]: one["price"] for one in records} | {one: copy[one] for one in held if one in copy}
            read()
            assert copy == expected
        _jump_clock(tmp_path, chance)
    for _ in range(2):
        deliver(records, output, "last")
    assert feed.read_bytes() == b""


def _jump_clock(folder, chance):
    """Restamps the notes, as if each had been written under another clock."""
    engine = sa.create_engine(f"sqlite:///{folder}/state/state.db", poolclass=sa.NullPool)
    with engine.begin() as connection:
        for (key,) in connection.execute(sa.text("SELECT key FROM scrape_notes ORDER BY key")).all():
            moment = f"{datetime.now(UTC) + timedelta(days=chance.randint(-400, 400)):%Y-%m-%d %H:%M:%S}"
            restamp = "UPDATE scrape_notes SET created_at = :moment, updated_at = :moment WHERE key = :key"
            connection.execute(sa.text(restamp), {"moment": moment, "key": key})
