"""Data grids as their makers ship them."""

import json
import subprocess
from contextlib import ExitStack
from dataclasses import replace

import pytest

from fixtures_sites import Reply, Site, Version, serve
from fixtures_sites.catalogue import item, stock
from tests.front_ends.installed import HERE, npm_file
from tests.paging.warm import short_waits, warm  # noqa: F401

TARGET = """\
url: http://127.0.0.1:8000/grid
examples: [{name: Alder stool 1, maker: Elm Works, price: 20.5}]
pages: all
"""
FIELDS = ("name", "maker", "price")


def rows(count):
    return [{name: (item(number) | stock(number))[name] for name in FIELDS} for number in range(1, count + 1)]


def page(data, body, script, library, style=""):
    html = f"""<!doctype html><html lang="en"><meta charset="utf-8"><title>Stock</title><style>{style}</style>
        <h1>Stock</h1>{body}<script src="/library.js"></script><script>
        const data = {json.dumps(data)}, fields = {json.dumps(FIELDS)};
        const title = (field) => field[0].toUpperCase() + field.slice(1); {script}</script>"""
    return Version(Reply(html), data, (), {"/library.js": Reply(library, content_type="text/javascript")})


def ag_grid(data, options=""):
    script = f"""agGrid.createGrid(document.querySelector("#grid"),
        {{rowData: data, columnDefs: fields.map((field) => ({{field}})), {options}}});"""
    library = npm_file("ag-grid-community/dist/ag-grid-community.min.js").read_text()
    return page(data, '<div id="grid" style="height:700px"></div>', script, library)


def datatables(data):
    script = 'new DataTable("#grid", {data, order: [], columns: fields.map((f) => ({data: f, title: title(f)}))});'
    return page(data, '<table id="grid"></table>', script, npm_file("datatables.net/js/dataTables.min.js").read_text())


def tabulator(data):
    script = """new Tabulator("#grid", {data, pagination: true, paginationSize: 12,
        columns: fields.map((field) => ({field, title: title(field)}))});"""
    library = npm_file("tabulator-tables/dist/js/tabulator.min.js").read_text()
    style = npm_file("tabulator-tables/dist/css/tabulator.min.css").read_text()
    return page(data, '<div id="grid"></div>', script, library, style)


def vaadin(data):
    command = [npm_file(".bin/esbuild"), "--bundle", "--minify", npm_file("@vaadin/grid/vaadin-grid.js")]
    library = subprocess.run(command, cwd=HERE, capture_output=True, text=True, check=True).stdout
    columns = "".join(f'<vaadin-grid-column path="{field}"></vaadin-grid-column>' for field in FIELDS)
    body = f'<vaadin-grid style="height:600px">{columns}</vaadin-grid>'
    return page(data, body, 'document.querySelector("vaadin-grid").items = data;', library)


@pytest.fixture
def grid(tmp_path, warm):  # noqa: F811
    """Gives a function that serves a version of one site, and requires a run to read all of its rows."""
    with ExitStack() as stack:
        server = stack.enter_context(serve(Site("stock", "/grid", TARGET, {"original": Version(Reply(), [], ())})))
        target = server.write_target(tmp_path)

        def expect(status, version):
            server.version = replace(version)
            result = warm(target)
            assert result.status == status, result.failure
            assert result.records == version.records
            return result

        yield expect


def test_all_rows_of_a_virtual_ag_grid(grid):
    assert grid("learned", ag_grid(rows(1000))).paging[0].stated_total == 1000


@pytest.mark.full
def test_an_ag_grid_whose_every_page_is_virtual(grid):
    paged = ag_grid(rows(130), "pagination: true, paginationPageSize: 50")
    grid("learned", paged)
    grid("ok", paged)


def test_the_pager_of_datatables_and_its_plan_healed_onto_tabulator(grid):
    assert grid("learned", datatables(rows(34))).paging[0].stated_total == 34
    grid("healed", tabulator(rows(34)))


def test_a_vaadin_grid_in_shadow_dom(grid):
    grid("learned", vaadin(rows(90)))
