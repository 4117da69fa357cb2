"""Records as HTML: cards, runs of siblings, and the many kinds of table."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from fixtures_sites.mutator.cells import Cell, cells_of, content, shown_columns
from fixtures_sites.mutator.model import HEADING, NOTE, Column, Dataset, Design
from fixtures_sites.site import Record

CARDS = ("cards", "runs", "definitions")
TABLES = ("table", "bare-table", "aspnet", "layout-table", "two-rows", "div-table")
SINGLES = ("cards", "definitions", "facts")
GROUPABLE = ("cards", "definitions", "table", "bare-table", "aspnet")
ADVERT = '<small>Advertisement</small> <a href="/out/partner">Switch your broadband today and save</a>'
LISTS = ("list", "results", "grid", "items")

Records = Sequence[Record]


def render_records(dataset: Dataset, design: Design, records: Records) -> str:
    if not records:
        return ""
    if design.layout in (*CARDS, "facts"):
        html = _cards(dataset, design, records)
    else:
        html = {"columns": _columns, "div-table": _div_table}.get(design.layout, _table)(dataset, design, records)
    for depth in range(design.wrappers):
        html = f"<div{design.class_of((('inner', 'panel'), ('container', 'wrap'))[depth % 2])}>{html}</div>"
    return html


def _sequence(
    dataset: Dataset,
    design: Design,
    records: Records,
    item: Callable[[Record, int], str],
    aside: Callable[[str], str],
) -> Iterator[tuple[str, str]]:
    """Each group's heading, which is empty without groups, and its items with any adverts among them."""
    group = next((column for column in dataset.columns if design.grouped and column.name == dataset.group), None)

    def heading(entry: tuple[int, Record]) -> str:
        return content(dataset, design, group, entry[1]) if group and group.name in design.order else ""

    for title, members in groupby(enumerate(records), heading):
        yield (
            title,
            "".join(
                (aside(record[HEADING]) if HEADING in record else "")
                + item(record, place)
                + (aside(ADVERT) if design.adverts and place % 6 == 1 else "")
                for place, record in members
            ),
        )


def _is_featured(design: Design, place: int) -> bool:
    return design.featured and place % 7 == 1


def _cards(dataset: Dataset, design: Design, records: Records) -> str:
    listed = design.record_tag == "li" and design.layout != "runs"
    outer, inner = ("ul", "li") if listed else ("div", "div")
    groups = _sequence(
        dataset,
        design,
        records,
        lambda record, place: _card(dataset, design, record, place),
        lambda advert: f"<{inner}{design.class_of(('promo', 'sponsored'))}>{advert}</{inner}>",
    )
    if not dataset.many and not listed:
        return "".join(items for _, items in groups)
    return "".join(
        (f"<h2>{title}</h2>" if title else "") + f"<{outer}{design.class_of(LISTS)}>{items}</{outer}>"
        for title, items in groups
    )


def _card(dataset: Dataset, design: Design, record: Record, place: int) -> str:
    cells = [cell for cell in cells_of(dataset, design, record, units=not _labels_all(design)) if cell.html]
    # A card leads with its title, or a reader could not tell where a run of siblings starts.
    title = next(cell for cell in cells if cell.column.kind == "title" or _holds_title(dataset, design, cell))
    body = _values(design, [cell for cell in cells if cell is not title]) + str(record.get(NOTE, ""))
    head = f"<{design.title_tag}{title.attributes}>{title.html}</{design.title_tag}>"
    if design.layout == "runs":
        return head + body
    if design.wrappers:
        head = f"<div{design.class_of(('head', 'top'), dataset.nouns)}>{head}</div>"
        body = f"<div{design.class_of(('body', 'meta'), dataset.nouns)}>{body}</div>"
    html, tag, attributes = head + body, design.record_tag, design.class_of(dataset.nouns)
    if _is_featured(design, place):
        badge = "Empfohlen" if dataset.language == "de" else "Featured"
        html = f"<em>{badge}</em><div>{html}</div>"
        attributes = design.class_of(("featured", "highlight", "spotlight"))
    if design.structured == "microdata":
        attributes += f' itemscope itemtype="https://schema.org/{dataset.schema_type}"'
    if design.shadow_records:
        html = f'<record-card><template shadowrootmode="open">{html}</template></record-card>'
    return f"<{tag}{attributes}>{html}</{tag}>"


def _holds_title(dataset: Dataset, design: Design, cell: Cell) -> bool:
    return design.merged and dataset.pair == (cell.column.name, dataset.columns[0].name)


def _labels_all(design: Design) -> bool:
    return design.labels or design.layout in ("definitions", "facts")


def _values(design: Design, cells: list[Cell]) -> str:
    if design.layout == "definitions":
        return f"<dl>{''.join(map(_definition, cells))}</dl>"
    if design.layout == "facts":
        rows = "".join(f"<tr><th>{cell.label}</th><td{cell.attributes}>{cell.inline}</td></tr>" for cell in cells)
        return f"<table>{rows}</table>"
    values = [_value(design, cell) for cell in cells]
    return f"<p>{' · '.join(values)}</p>" if design.value_tag == "span" else "".join(values)


def _definition(cell: Cell) -> str:
    before, after = (f"<dd>{html}</dd>" if html else "" for html in (cell.edit.before, cell.edit.after))
    cell = replace(cell, edit=replace(cell.edit, before=before, after=after))
    return f"<dt>{cell.label}</dt>{cell.element('dd', cell.attributes)}"


def shows_label(design: Design, column: Column) -> bool:
    return design.layout not in CARDS or _labels_all(design) or column.labelled


def _value(design: Design, cell: Cell) -> str:
    tag = design.value_tag
    if (design.labels or cell.column.labelled) and cell.column.kind not in ("link", "image"):
        return f"<{tag}><b>{cell.label}:</b> {cell.element('span', cell.attributes)}</{tag}>"
    return cell.element(tag, cell.attributes)


def _table(dataset: Dataset, design: Design, records: Records) -> str:
    width = len(shown_columns(dataset, design))
    if design.layout == "two-rows":
        width = (width + 1) // 2
    groups = _sequence(
        dataset,
        design,
        records,
        lambda record, place: _rows(dataset, design, record, place, width),
        lambda advert: f'<tr><td colspan="{width}">{advert}</td></tr>',
    )
    body = "".join((f'<tr><th colspan="{width}">{title}</th></tr>' if title else "") + rows for title, rows in groups)
    labels = [cell.label for cell in cells_of(dataset, design, records[0])[:width]]
    if design.layout == "aspnet":
        return _grid_view(design, labels, body)
    if design.layout == "layout-table":
        head = "".join(f"<td><b>{label}</b></td>" for label in labels)
        inner = f'<table cellpadding="3"><tr bgcolor="#cccccc">{head}</tr>{body}</table>'
        menu = '<a href="/">Home</a><br><a href="/index">Index</a><br><a href="/contact">Contact</a>'
        return f'<table width="100%"><tr><td width="120" valign="top">{menu}</td><td>{inner}</td></tr></table>'
    head = f"<tr>{''.join(f'<th>{label}</th>' for label in labels)}</tr>"
    rows = head + body if design.layout == "bare-table" else f"<thead>{head}</thead><tbody>{body}</tbody>"
    return f"<table{design.class_of(LISTS)}>{rows}</table>"


def _rows(dataset: Dataset, design: Design, record: Record, place: int, width: int) -> str:
    cells = cells_of(dataset, design, record)
    attributes = design.class_of(dataset.nouns) if design.layout in ("table", "two-rows") else ""
    if design.layout == "aspnet":
        attributes = f' class="{("GridRow", "GridAltRow")[place % 2]}"'
    featured = _is_featured(design, place)
    if featured:
        attributes = design.class_of(("featured", "highlight", "spotlight"))
    row = ""
    for number, cell in enumerate(cells[:width]):
        if featured and cell.html:
            cell = replace(cell, html=f"<strong>{cell.html}</strong>")
        html = cell.inline
        if design.layout == "aspnet":
            name = f' id="{_grid_id(design)}_ctl{place + 2:02}_Label{number + 1}"'
            html = replace(cell, html=cell.html or "&nbsp;").element("span", name)
        elif design.layout == "layout-table":
            html = cell.element("font", ' size="2"')
        tag = "th" if number == 0 and design.title_tag == "h4" and design.layout == "table" else "td"
        row += f"<{tag}{cell.attributes if design.layout == 'table' else ''}>{html}</{tag}>"
    if NOTE in record:
        row += f"<td>{record[NOTE]}</td>"
    if design.layout != "two-rows":
        return f"<tr{attributes}>{row}</tr>"
    inline = replace(design, value_tag="span", labels=True)
    rest = " · ".join(_value(inline, cell) for cell in cells[width:] if cell.html)
    rows = f'<tr{attributes}>{row}</tr><tr><td colspan="{width}">{rest}</td></tr>'
    return f"</tbody><tbody>{rows}" if design.record_tag == "article" else rows


def _grid_id(design: Design) -> str:
    return f"ctl00_{('Main', 'Content', 'Body')[design.names % 3]}_GridView{design.names % 4 + 1}"


def _grid_view(design: Design, labels: list[str], body: str) -> str:
    name = _grid_id(design)
    head = "".join(
        f"""<th scope="col"><a href="javascript:__doPostBack('{name}','Sort${number}')">{label}</a></th>"""
        for number, label in enumerate(labels)
    )
    pager = (
        f'<tr class="GridPager"><td colspan="{len(labels)}"><table><tr><td><span>1</span></td></tr></table></td></tr>'
    )
    return (
        '<form method="post" id="aspnetForm"><input type="hidden" name="__VIEWSTATE" value="/wEPDwUKMTY1NDU2MTA1Mg==">'
        f'<table id="{name}" rules="all" border="1"><tr class="GridHeader">{head}</tr>{body}{pager}</table></form>'
    )


def _div_table(dataset: Dataset, design: Design, records: Records) -> str:
    rows = [cells_of(dataset, design, record) for record in records]
    head = "".join(f'<div role="columnheader" style="flex:1">{cell.label}</div>' for cell in rows[0])
    body = "".join(
        record.get(HEADING, "")
        + f'<div role="row" style="display:flex"{design.class_of(dataset.nouns)}>'
        + "".join(f'<div role="cell" style="flex:1"{cell.attributes}>{cell.inline}</div>' for cell in row)
        + "</div>"
        for record, row in zip(records, rows, strict=True)
    )
    return f'<div role="table"{design.class_of(LISTS)}><div role="row" style="display:flex">{head}</div>{body}</div>'


def _columns(dataset: Dataset, design: Design, records: Records) -> str:
    lines = zip(*(cells_of(dataset, design, record) for record in records), strict=True)
    rows = ""
    for line in sorted(lines, key=lambda line: line[0].column.kind != "title"):
        tag = "th" if line[0].column.kind == "title" else "td"
        rows += f"<tr><th>{line[0].label}</th>{''.join(f'<{tag}>{cell.inline}</{tag}>' for cell in line)}</tr>"
    return f"<table{design.class_of(LISTS)}>{rows}</table>"
