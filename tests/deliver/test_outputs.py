import csv
import io
import json
import os
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from scraper_agent.deliver.delivery import Delivery
from scraper_agent.deliver.outputs import print_lines
from scraper_agent.deliver.spool import Spool
from scraper_agent.deliver.staging import Staging, replace_file
from scraper_agent.errors import InvalidTarget, MachineError
from scraper_agent.target.destinations import Destination
from scraper_agent.target.load import target_from
from scraper_agent.verify.verdict import Reject

URL = "https://example.com/plans"
NOW = datetime(2026, 3, 4, 9, 30, tzinfo=UTC)
RECORDS = [
    {"plan": 'Café, "big"\nplan', "price": -7, "new": True, "tags": ["a", "b"], "by": {"name": "X"}},
    {"plan": "Pro \x1b\x9b\u2028", "price": 79.5},
]
CHILD = """
import sys
from pathlib import Path
from datetime import datetime
from scraper_agent.deliver.delivery import Delivery
from scraper_agent.deliver.outputs import print_lines
from scraper_agent.deliver.spool import Spool
from scraper_agent.errors import MachineError
from scraper_agent.target.load import target_from
spool = Spool(target_from({"url": "https://example.com", "examples": {"a": "x"}}))
def fill(count):
    for _ in range(count):
        spool.add({"a": "x" * 100}, "")
try:
    %s
except MachineError as error:
    sys.exit(str(error))
"""


def spool_of(records, **keys):
    spool = Spool(target_from({"url": URL, "examples": RECORDS, **keys}))
    for record in records:
        spool.add(record, spool.target.urls[0], NOW)
    return spool


def staged(spool, paths):
    places = [Destination(path=str(path)) for path in paths]
    return Delivery.of(spool.target.model_copy(update={"destinations": places}), None, "r", NOW).staged(
        spool, None, print
    )


def publish(spool, *paths):
    with spool, staged(spool, paths) as outputs:
        outputs.commit()


def rows(path):
    return list(csv.reader(io.StringIO(path.read_bytes().decode(), newline="")))


def test_every_format_reads_back(tmp_path):
    paths = [f"{tmp_path}/{{date}}/{{run_id}}.{suffix}" for suffix in ("jsonl", "json", "CSV")]
    publish(spool_of(RECORDS), *paths)
    folder = tmp_path / "2026-03-04"
    assert [json.loads(line) for line in (folder / "r.jsonl").read_bytes().decode().splitlines()] == RECORDS
    assert json.loads((folder / "r.json").read_bytes()) == RECORDS
    assert rows(folder / "r.CSV") == [
        ["plan", "price", "new", "tags", "by.name"],
        [RECORDS[0]["plan"], "-7", "true", '["a", "b"]', "X"],
        [RECORDS[1]["plan"], "79.5", "", "", ""],
    ]
    assert len(list(folder.iterdir())) == 3


def test_no_records_is_still_a_whole_file(tmp_path):
    publish(spool_of([], annotate="url"), tmp_path / "a.json", tmp_path / "a.csv")
    assert json.loads((tmp_path / "a.json").read_text()) == []
    assert rows(tmp_path / "a.csv") == [["plan", "price", "new", "tags", "by.name", "_url"]]


def test_an_unknown_format_is_refused():
    with pytest.raises(InvalidTarget, match="no known format"):
        Delivery.of(spool_of([]).target, "a.xlsx", "r", NOW)


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+A1", "@SUM(A1)", "\tx", " =1"])
def test_formulas_stay_text(tmp_path, text):
    publish(spool_of([{"plan": text}]), tmp_path / "a.csv")
    assert rows(tmp_path / "a.csv")[1][0] == f"'{text}"


def test_repeats_are_dropped_by_key_only():
    records = [{"plan": "A", "price": 1}, {"plan": "B", "price": 1.0}, {"plan": "C"}, {"plan": "C"}]
    with spool_of(records, key="price") as keyed, spool_of(records) as plain:
        assert [record["plan"] for record in keyed] == ["A", "C", "C"]
        assert "other values were dropped, such as 1.0" in keyed.key_clash
        assert list(plain) == records


def test_annotations_hold_no_secret():
    with spool_of([{"plan": "A"}], url=f"{URL}?token=abcdefgh12", annotate=["url", "scraped_at"]) as spool:
        assert list(spool) == [{"plan": "A", "_url": f"{URL}?token=***", "_scraped_at": "2026-03-04T09:30:00Z"}]


def test_a_spool_larger_than_its_memory_keeps_its_order():
    with spool_of({"plan": "x" * 500, "price": number} for number in range(5000)) as spool:
        assert [record["price"] for record in spool] == list(range(5000))


def test_the_rejects_file_belongs_to_the_latest_run(tmp_path):
    spool = spool_of(RECORDS)
    spool.reject(Reject(2, {"plan": "C"}, ("price is missing",)), URL)
    publish(spool, tmp_path / "a.csv")
    reject = json.loads((tmp_path / "a.rejects.jsonl").read_text())
    assert (reject["record"], reject["reasons"], reject["url"]) == ({"plan": "C"}, ["price is missing"], URL)
    publish(spool_of(RECORDS), tmp_path / "a.csv")
    assert not (tmp_path / "a.rejects.jsonl").exists()


def test_no_output_changes_unless_all_can(tmp_path):
    good, bad = tmp_path / "a.jsonl", tmp_path / "b.csv"
    good.write_text("old")
    bad.mkdir()
    with pytest.raises(MachineError, match="Name a file, not a folder"):
        publish(spool_of(RECORDS), good, bad)
    with pytest.raises(KeyboardInterrupt), spool_of(RECORDS) as spool, staged(spool, [good]):
        raise KeyboardInterrupt
    assert (good.read_text(), sorted(tmp_path.iterdir())) == ("old", [good, bad])


def test_replacing_keeps_links_and_modes_and_clears_old_drafts(tmp_path):
    real, link, draft = tmp_path / "real.json", tmp_path / "link.json", tmp_path / ".real.json.scrape-00.part"
    real.touch(0o600)
    link.symlink_to(real)
    draft.touch()
    os.utime(draft, (0, 0))
    replace_file(link, b"new")
    assert (real.read_text(), real.stat().st_mode & 0o777, link.is_symlink()) == ("new", 0o600, True)
    assert not draft.exists()


def test_a_draft_is_swept_once_its_run_is_gone_and_not_before(tmp_path):
    file, killed, dated = tmp_path / "a.json", tmp_path / ".a.json.scrape-00.part", tmp_path / ".1.json.scrape-00.part"
    with Staging() as live:
        live.write(file, [b"slow"])
        killed.touch()
        dated.touch()
        os.utime(dated, (0, 0))
        replace_file(file, b"quick")
        live.swap()
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], "slow")


def test_the_stream_is_utf8_with_no_control_characters():
    stream = io.TextIOWrapper(io.BytesIO(), encoding="ascii")
    with spool_of([*RECORDS, {"plan": "\ud83d"}]) as spool:
        print_lines(spool.lines, stream)
    lines = stream.buffer.getvalue().decode().splitlines()
    assert [json.loads(line) for line in lines] == [*RECORDS, {"plan": "\ud83d"}]
    assert all(line.isprintable() for line in lines)


def failure_of(statement, folder, **options):
    command = [sys.executable, "-c", CHILD % statement]
    done = subprocess.run(command, cwd=folder, stderr=subprocess.PIPE, text=True, **options)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1), done.stderr
    return done.stderr


def test_a_closed_pipe_is_one_message(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        assert "closed the pipe" in failure_of("fill(3); print_lines(spool.lines, sys.stdout)", tmp_path, stdout=pipe)


@pytest.mark.parametrize(("count", "expected"), [(100, "Cannot write"), (20_000, "set TMPDIR")])
def test_a_disk_that_takes_no_more_leaves_the_old_output(tmp_path, count, expected):
    (tmp_path / "a.jsonl").write_text("old")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))"
    stage = "Delivery.of(spool.target, 'a.jsonl', 'r', datetime.now()).staged(spool, None, print).__enter__()"
    statement = f"{limit}\n    with spool: fill({count}); {stage}"
    assert expected in failure_of(statement, tmp_path)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a.jsonl": "old"}


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "out").touch()
    with pytest.raises(MachineError, match=r"out/a\.csv.*A file stands where"):
        publish(spool_of(RECORDS), Path(tmp_path, "out", "a.csv"))
