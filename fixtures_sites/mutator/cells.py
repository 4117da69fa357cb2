"""A record's values as a design spells and labels them."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from html import escape
from typing import Any

from fixtures_sites.mutator.model import EDIT, Column, Dataset, Design, Edit
from fixtures_sites.site import ORIGIN, Record

DATE_STYLES = {
    "en-US": ("{0:%m/%d/%Y}", "{0:%B} {0.day}, {0.year}", "{0}", "{0:%b} {0.day}, {0.year}"),
    "en-GB": ("{0:%d/%m/%Y}", "{0.day} {0:%B %Y}", "{0}", "{0:%a} {0.day} {0:%b %Y}"),
}
MONEY_STYLES = {
    "en-US": ("${0}.{1}", "{0}.{1} USD", "<span>$</span><span>{0}.{1}</span>", "${0}<sup>{1}</sup>"),
    "en-GB": ("£{0}.{1}", "GBP {0}.{1}", "<span>£</span><span>{0}.{1}</span>", "£{0}<sup>.{1}</sup>"),
    "de": ("{0},{1} €", "EUR {0},{1}", "<span>{0},{1}</span>&nbsp;<span>€</span>", "{0},<sup>{1}</sup> €"),
}
BLANK_IMAGE = "data:image/gif;base64,R0lGODlhAQABAAAAACw="


@dataclass(frozen=True)
class Cell:
    column: Column
    label: str
    html: str
    """Inline content; empty if the record lacks the value."""
    attributes: str
    edit: Edit

    def element(self, tag: str, attributes: str) -> str:
        """The value in an element of its own, with what stands beside it."""
        first = f"<{tag}{attributes}>{self.edit.first}</{tag}> " if self.edit.first else ""
        return f"{self.edit.before}{first}<{tag}{attributes}>{self.html}</{tag}>{self.edit.after}"

    @property
    def inline(self) -> str:
        """The value with what stands beside it, for a table cell."""
        first = f"<div>{self.edit.first}</div> " if self.edit.first else ""
        return f"{self.edit.before}{first}{self.html}{self.edit.after}"


def shown_columns(dataset: Dataset, design: Design) -> list[Column]:
    """The columns that get a cell of their own."""
    known = {column.name: column for column in (*dataset.columns, dataset.lookalike)}
    absorbed = {dataset.group if design.grouped else None, dataset.pair[1] if design.merged and dataset.pair else None}
    columns = [known[name] for name in design.order if name not in absorbed]
    return [column for column in columns if column.kind != "link" or design.link_apart]


def cells_of(dataset: Dataset, design: Design, record: Record, *, units: bool = False) -> list[Cell]:
    cells = []
    for column in shown_columns(dataset, design):
        parts = [column]
        if design.merged and dataset.pair and column.name == dataset.pair[0]:
            parts += [other for other in dataset.columns if other.name == dataset.pair[1]]
        html = " - ".join(content(dataset, design, part, record) for part in parts)
        edit = _edit_of(record, column)
        if html and units and column.unit and edit.keeps_unit:
            html += f" {column.unit}"
        label = edit.label or " / ".join(label_of(design, part) for part in parts)
        cells.append(Cell(column, label, html, design.class_of(column.labels, dataset.nouns), edit))
    return cells


def _edit_of(record: Record, column: Column) -> Edit:
    edit: Edit | None = record.get(EDIT)
    return edit if edit and edit.column is column else Edit(column, "")


def label_of(design: Design, column: Column) -> str:
    return column.labels[design.wording % len(column.labels)]


def content(dataset: Dataset, design: Design, column: Column, record: Record) -> str:
    value, edit = record.get(column.name), _edit_of(record, column)
    if value is None and not edit.html:
        return ""
    html = edit.html or spelled(dataset, design, column, value)
    tooltip = f' title="{escape(edit.tooltip)}"' if edit.tooltip else ""
    if design.structured == "microdata" and column.property:
        html = f'<span itemprop="{column.property}">{html}</span>'
    link = dataset.column("link")
    if column.kind == "title" and link and link.name in record and not design.link_apart:
        return f'<a href="{record[link.name].removeprefix(ORIGIN)}"{tooltip}>{html}</a>'
    if edit.html or value is None:
        return f"<span{tooltip}>{html}</span>" if tooltip else html
    on_sale = not dataset.many or len(record[dataset.columns[0].name]) % 3
    if design.struck and column is dataset.column("money") and on_sale:
        return f"<del>{_money(dataset, design, round(value * 1.2) + 1)}</del> {html}"
    return html


def spelled(dataset: Dataset, design: Design, column: Column, value: Any) -> str:
    match column.kind:
        case "money":
            return _money(dataset, design, value)
        case "rate":
            return f"{value:.4f}"
        case "count":
            return f"{value:,}"
        case "date":
            return DATE_STYLES[dataset.language][design.date_style].format(date.fromisoformat(value))
        case "flag":
            return "In stock" if value else "Out of stock"
        case "link":
            return f'<a href="{value.removeprefix(ORIGIN)}">{label_of(design, column)}</a>'
        case "image":
            source = f'src="{BLANK_IMAGE}" data-src' if design.lazy_images else "src"
            return f'<img alt="" width="80" height="45" {source}="{value.removeprefix(ORIGIN)}">'
    return escape(value)


def _money(dataset: Dataset, design: Design, value: float) -> str:
    units, cents = f"{value:,.2f}".split(".")
    if dataset.language == "de":
        units = units.replace(",", ".")
    style = MONEY_STYLES[dataset.language][design.money_style]
    if isinstance(value, int):
        for fraction in ("<sup>{1}</sup>", "<sup>.{1}</sup>", ".{1}", ",{1}"):
            style = style.replace(fraction, "")
        style = style.replace("{0},", "{0}")
    return style.format(units, cents)
