"""Sites made by other people's programs."""

import re
import sqlite3
import subprocess
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from fixtures_sites import Reply, Site, Version, serve
from fixtures_sites.catalogue import item, stock
from tests.front_ends.installed import program
from tests.paging.warm import short_waits, warm  # noqa: F401

WARES = [{"name": item(n)["name"], "maker": stock(n)["maker"], "price": item(n)["price"]} for n in range(1, 38)]
TYPES = {".html": "text/html; charset=utf-8", ".css": "text/css", ".js": "text/javascript", ".json": "application/json"}


@pytest.fixture(scope="module")
def datasette(tmp_path_factory):
    path = tmp_path_factory.mktemp("datasette") / "shop.db"
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("create table wares (name text, maker text, price real)")
        database.executemany("insert into wares values (:name, :maker, :price)", WARES)
    command = [program("datasette"), path, "--host", "127.0.0.1", "--port", "0", "--setting", "default_page_size", "10"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield next(found[0] for line in server.stderr if (found := re.search(r"http://127\.0\.0\.1:\d+", line)))
        finally:
            server.terminate()


@pytest.mark.parametrize("view", ["wares?price__gt=30", "wares.json?price__gt=30&_shape=objects"])
def test_a_filtered_datasette_table_and_its_json_twin(datasette, tmp_path, warm, view):  # noqa: F811
    wanted, target = [ware for ware in WARES if ware["price"] > 30], tmp_path / "wares.yaml"
    target.write_text(f"url: {datasette}/shop/{view}\nexamples: [{wanted[0]}]\npages: all\n")

    result = warm(target)

    assert (result.status, result.records) == ("learned", wanted), result.failure
    assert (result.paging[0].stated_total, result.warnings) == (len(wanted), [])


def built(folder, theme):
    """A manual of three chapters, each with a table."""
    (folder / "docs").mkdir(exist_ok=True)
    chapters = {"index": WARES[:5], "spring": WARES[5:10], "summer": WARES[10:14]}
    for name, wares in chapters.items():
        table = "".join("| {name} | {maker} | {price} |\n".format(**ware) for ware in wares)
        text = f"# {name.title()} range\n\nWhat we make.\n\n| Name | Maker | Price |\n|---|---|---|\n{table}"
        (folder / "docs" / f"{name}.md").write_text(text)
    (folder / "mkdocs.yml").write_text(f"site_name: Workshop\nplugins: []\ntheme: {theme}\n")
    subprocess.run([program("mkdocs"), "build", "--quiet"], cwd=folder, check=True, capture_output=True)
    files = {
        "/" + path.relative_to(folder / "site").as_posix().removesuffix("index.html"): path
        for path in (folder / "site").rglob("*")
        if path.suffix in TYPES
    }
    replies = {address: Reply(path.read_text(), content_type=TYPES[path.suffix]) for address, path in files.items()}
    return Version(Reply(), [], (), answer=lambda address, _: replies.get(urlsplit(address).path))


def test_an_mkdocs_site_is_healed_across_a_change_of_theme(tmp_path, warm):  # noqa: F811
    # Both themes are told to ask no other host for fonts or highlighting.
    plain = built(tmp_path, "{name: mkdocs, highlightjs: false}")
    material = built(tmp_path, "{name: material, font: false, features: [navigation.footer]}")
    text = f"url: http://127.0.0.1:8000/\nexamples: [{WARES[0]}]\npages: all\n"
    # A plan learned from the examples alone survives this change, so start from a scraper's brittle selectors.
    cells = {name: f"td:nth-child({place})" for place, name in enumerate(WARES[0], 1)}
    text += f"selectors: {{record: .col-md-9 tbody tr, fields: {cells}}}\n"
    with serve(Site("manual", "/", text, {"original": plain})) as server:
        target = server.write_target(tmp_path)
        for server.version, status in ((plain, "learned"), (material, "healed")):
            result = warm(target)
            assert (result.status, result.records) == (status, WARES[:14]), result.failure
