"""`scrape export`, on a state that holds a run's records."""

import csv
import json
import shutil
from datetime import datetime
from io import StringIO

import pytest
from openpyxl import load_workbook

from scraper_agent.deliver.last_records import LastRecords
from scraper_agent.deliver.spool import Spool
from scraper_agent.redactor import Redactor
from scraper_agent.store import Store
from scraper_agent.target.load import load_target

TARGET = """\
url: https://shop.example/
key: id
schema:
  type: array
  items:
    properties:
      id: {type: integer}
      name: {type: string}
      added: {type: string, format: date}
      tags: {type: array, items: {type: string}}
      maker: {properties: {code: {type: string}}}
"""
RECORDS = [
    {"id": 12345678901234567890, "name": "=1+1", "added": "2025-06-01", "tags": ["é"], "maker": {"code": "007"}},
    {"id": 123456789012, "name": "#N/A"},
    *({"id": number, "name": f"Desk\x1b _x0041_ {number}"} for number in range(150)),
]
HEADER = ["id", "name", "added", "tags", "maker.code"]


def keep(file, records, held=None):
    target = load_target(file)
    with Store(file.parent / ".scrape") as store, Spool(target) as spool:
        store.claim(target)
        for record in records:
            spool.add(record, f"https://shop.example/{record['id']}")
        if held is not None:
            spool.hold(f"https://shop.example/{held['id']}")
        LastRecords(store, target.name).replace_with(spool, Redactor(), "run")


@pytest.fixture
def target(tmp_path):
    (file := tmp_path / "shop.yaml").write_text(TARGET)
    keep(file, RECORDS)
    return file


def test_every_record_is_printed_and_a_held_one_keeps_its_last_values(target, ask):
    keep(target, RECORDS[1:], held=RECORDS[0])

    assert list(map(json.loads, ask("export", target).stdout.splitlines())) == [*RECORDS[1:], RECORDS[0]]


@pytest.mark.parametrize("has_file", [True, False])
def test_csv_has_no_formula_and_every_digit(target, ask, has_file):
    if not has_file:
        target.unlink()

    ended = ask("export", "shop", "--state", target.parent / ".scrape", "--format", "csv")

    header, first, *others = csv.reader(StringIO(ended.stdout))
    assert (header, first, len(others)) == (
        HEADER,
        ["12345678901234567890", "'=1+1", "2025-06-01", '["é"]', "007"],
        151,
    )


def test_a_workbook_has_no_formula_and_every_digit(target, ask):
    file = target.parent / "out" / "shop.XLSX"
    assert ask("export", target, "--output", file).returncode == 0

    header, first, second, third, *others = load_workbook(file).active
    assert ([cell.value for cell in header], len(others)) == (HEADER, 149)
    assert [cell.value for cell in first] == ["12345678901234567890", "=1+1", datetime(2025, 6, 1), '["é"]', "007"]
    assert [first[0].data_type, first[1].data_type, second[1].data_type] == ["s", "s", "s"]
    assert (second[0].value, second[0].number_format) == (123456789012, "0")
    assert third[1].value == "Desk_x001B_ _x005F_x0041_ 0"  # the format's escapes, which this reader leaves as they are


def test_a_text_that_no_cell_can_hold_is_refused_and_the_old_file_stays(target, ask):
    keep(target, [{"id": 1, "name": "x" * 40_000}])
    (file := target.with_suffix(".xlsx")).write_text("old")

    ended = ask("export", target, "--output", file)

    assert (ended.returncode, file.read_text()) == (2, "old")
    assert "name in record 1 has 40,000 characters" in ended.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--output", "shop.xls"], "shop.xls names no format"),
        (["--output", "shop.csv", "--format", "xlsx"], "does not fit the name shop.csv"),
        ([], "'shop' has no verified run"),
    ],
)
def test_a_mistake_is_named(target, ask, options, message):
    shutil.rmtree(target.parent / ".scrape")

    ended = ask("export", target, *options)

    assert (ended.returncode, ended.stdout) == (2, "") and message in ended.stderr
