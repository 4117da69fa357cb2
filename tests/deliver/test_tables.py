"""A table never changes a value. Its columns are widened, or the run is refused with the statement that mends it."""

import random
import re
from decimal import Decimal

import pytest
from pyarrow.parquet import read_table

from scraper_agent.errors import MachineError
from tests.deliver.conftest import query, schema_of

IDS = [1234567890123456781, 1234567890123456782]


@pytest.fixture
def write(deliver, database):
    def write(rows, key="id", output=database, **types):
        records = [dict(zip(types, row, strict=True)) for row in rows]
        deliver(records, output, key=key, examples=None, schema=schema_of(**types))

    return write


def run_the_advice(database, write, *arguments, **keys):
    """Writes, expects a refusal that changes nothing, runs its statement, and writes again."""
    before = query(database, "SELECT * FROM plans")
    with pytest.raises(MachineError) as refusal:
        write(*arguments, **keys)
    assert query(database, "SELECT * FROM plans") == before
    query(database, re.search("ALTER TABLE.*;$", str(refusal.value))[0].replace(":", r"\:"))
    write(*arguments, **keys)
    return str(refusal.value)


@pytest.mark.parametrize("schema", [None, schema_of(id="number"), schema_of(id="integer")], ids=repr)
def test_long_ids_keep_their_digits(deliver, database, tmp_path, schema):
    records = [{"id": number} for number in IDS]
    deliver(records, [database, "a.parquet"], key="id", examples=records, schema=schema)
    assert query(database, "SELECT id FROM plans ORDER BY id") == [(number,) for number in IDS]
    assert read_table(tmp_path / "a.parquet").to_pylist() == records


def test_a_long_id_arrives_in_a_column_of_doubles(write, database):
    write([("a", 0.1 + 0.2)], id="string", size="number")
    if database.startswith("sqlite"):
        run_the_advice(database, write, [("b", IDS[0])], id="string", size="number")
        assert query(database, "SELECT size_old, size FROM plans ORDER BY id") == [(0.1 + 0.2, None), (None, IDS[0])]
    else:
        write([("b", IDS[0])], id="string", size="number")
        assert query(database, "SELECT size FROM plans ORDER BY id") == [(Decimal("0.30000000000000004"),), (IDS[0],)]


def test_an_integer_becomes_a_number(write, database):
    write([("a", IDS[0])], id="string", price="integer")
    write([("b", 19.99)], id="string", price="number")
    assert [str(price) for (price,) in query(database, "SELECT price FROM plans ORDER BY id")] == [str(IDS[0]), "19.99"]


@pytest.mark.parametrize("key", ["id", "zip"])
@pytest.mark.parametrize(
    ("before", "after"), [((1067, "integer"), ("01067", "string")), (("n/a", "string"), (19.99, "number"))]
)
def test_a_field_of_another_type_is_refused_with_the_statement(write, database, key, before, after):
    write([("a", before[0])], key, id="string", zip=before[1])
    message = run_the_advice(database, write, [("b", after[0])], key, id="string", zip=after[1])
    assert f"which would change {after[0]}" in message
    assert query(database, "SELECT zip FROM plans WHERE id = 'b'") == [(after[0],)]


@pytest.mark.parametrize(
    ("column", "kind", "fits", "needs_more"),
    [
        ("numeric(6,2)", "number", 19.99, 19.999),
        ("real", "number", 19.99, 1234567.89),
        ("smallint", "integer", 300, 70_000),
        ("varchar(4)", "string", "Oak", "Oak  "),
    ],
)
def test_a_narrow_column_is_widened_only_when_it_must_be(deliver, postgres_url, column, kind, fits, needs_more):
    query(postgres_url, f"CREATE TABLE plans (id text PRIMARY KEY, size {column})")
    kinds = "SELECT atttypid, atttypmod FROM pg_attribute WHERE attrelid = 'plans'::regclass AND attnum = 2"
    declared = query(postgres_url, kinds)
    keys = {"key": "id", "examples": None, "schema": schema_of(id="string", size=kind)}
    deliver([{"id": "a", "size": fits}], postgres_url, **keys)
    assert query(postgres_url, kinds) == declared
    deliver([{"id": "b", "size": needs_more}], postgres_url, **keys)
    assert query(postgres_url, "SELECT size::text FROM plans ORDER BY id") == [(str(fits),), (str(needs_more),)]


@pytest.mark.parametrize(("old", "new"), [(["id"], ["id", "size"]), (["id", "size"], ["id"])])
def test_a_changed_key_is_refused_with_the_statement(write, database, old, new):
    rows = {1: [("a", "S")], 2: [("a", "S"), ("a", "L")]}
    write(rows[len(old)], old, id="string", size="string")
    assert "`key`" in run_the_advice(database, write, rows[len(new)], new, id="string", size="string")
    assert sorted(query(database, "SELECT * FROM plans")) == sorted(rows[len(new)])
    assert sorted(query(database, "SELECT * FROM plans_old")) == sorted(rows[len(old)])


def test_names_that_the_database_would_cut_or_confuse(write, database):
    names = ["é" * 40, "x" * 70 + "1", "x" * 70 + "2", "Price", "price", "50% :off"]
    for number in (1, 2):
        row = ("a", *(f"{name} {number}" for name in names))
        write([row], id="string", **dict.fromkeys(names, "string"))
        assert query(database, "SELECT * FROM plans") == [row]


def test_a_very_long_key(write, database):
    long = random.Random(1).randbytes(5000).hex() + "\\"
    write([("short", 1, 1)], ["id", "n"], id="string", n="integer", price="integer")
    for price in (2, 3):
        write([(long, 1, price), (long + "x", 1, price)], ["id", "n"], id="string", n="integer", price="integer")
    write([("short", 1, 4)], ["id", "n"], id="string", n="integer", price="integer")
    assert sorted(query(database, "SELECT id, price FROM plans")) == [(long, 3), (long + "x", 3), ("short", 4)]


def test_postgresql_is_given_a_mark_for_nul_and_the_run_says_so(deliver, postgres_url):
    deliver([{"plan": "a\0b", "tags": ["\0"]}, {"plan": r"\u0000"}], postgres_url)
    assert set(map(repr, query(postgres_url, "SELECT plan, tags FROM plans"))) == {
        repr(("a\ufffdb", ["\ufffd"])),
        repr((r"\u0000", None)),
    }
    assert len(deliver.warnings) == 1 and "NUL" in deliver.warnings[0]


def test_another_constraint_is_not_blamed_on_the_key(write, database):
    query(database, "CREATE TABLE plans (serial int DEFAULT 1 PRIMARY KEY, id text UNIQUE, shop text NOT NULL)")
    with pytest.raises(MachineError, match="shop") as refusal:
        write([("a",)], id="string")
    assert "`key`" not in str(refusal.value)


def test_parquet_takes_fractions_beside_a_large_round_number(write, tmp_path):
    write([("a", 1.5), ("b", 2 * 10**16)], output="a.parquet", id="string", size="number")
    assert read_table(tmp_path / "a.parquet")["size"].to_pylist() == [1.5, 2e16]
