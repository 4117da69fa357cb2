"""One docket in many layouts. Unlike the mutator's pages, most of them have no label or class to go by."""

# ruff: noqa: E501

from __future__ import annotations

from collections.abc import Callable
from typing import Any

Case = tuple[str, str, str, str]
"""The docket number, the parties, the day as it is shown, and that day in ISO form."""
OLD = [
    ("24-CV-101", "Voss v. Marsh", "March 2, 2026", "2026-03-02"),
    ("24-CR-117", "State v. Holt", "March 2, 2026", "2026-03-02"),
    ("25-CV-003", "In re Estate of Quill", "March 9, 2026", "2026-03-09"),
    ("25-CR-048", "State v. Abernathy", "March 16, 2026", "2026-03-16"),
    ("25-CV-077", "Lind Marine, Inc. v. Port of Ansel", "March 16, 2026", "2026-03-16"),
]
NEW = [
    ("25-CV-210", "Okafor v. Pruitt", "June 1, 2026", "2026-06-01"),
    ("25-CR-344", "State v. Tillery", "June 8, 2026", "2026-06-08"),
    ("26-CV-012", "Haddad v. City of Westmark", "June 8, 2026", "2026-06-08"),
    ("26-CV-019", "Dunmore, LLC v. Ferreira", "June 22, 2026", "2026-06-22"),
]


def rows(template: str, cases: list[Case]) -> str:
    return "".join(
        template.format(no=no, case=case, day=day, href=f"/opinions/{no}.pdf", n=n + 2)
        for n, (no, case, day, _) in enumerate(cases)
    )


def grouped(group: str, template: str, cases: list[Case]) -> str:
    days = dict.fromkeys(case[2] for case in cases)
    return "".join(
        group.format(day=day, rows=rows(template, [case for case in cases if case[2] == day])) for day in days
    )


def spanned(cases: list[Case]) -> str:
    def row(case: Case) -> str:
        same = [other for other in cases if other[2] == case[2]]
        day = f"<td rowspan={len(same)}>{case[2]}</td>" if same[0] is case else ""
        return f"<tr>{day}{rows('<td>{no}</td><td><a href={href}>{case}</a></td>', [case])}</tr>"

    return "<table><tr><th>Released</th><th>No.</th><th>Title</th></tr>" + "".join(map(row, cases))


LAYOUTS: dict[str, Callable[[list[Case]], str]] = {
    "plain": lambda c: (
        "<table><thead><tr><th>Docket</th><th>Case name</th><th>Filed</th></tr></thead>"
        + rows("<tr><td><a href={href}>{no}</a></td><td>{case}</td><td>{day}</td></tr>", c)
    ),
    "renamed and reordered": lambda c: (
        "<table><tr><th>Date</th><th>Style</th><th>Judge</th><th>Number</th><th></th></tr>"
        + rows(
            "<tr><td>{day}</td><td>{case}</td><td>Whitlock, J.</td><td>{no}</td><td><a href={href}>PDF</a></td></tr>", c
        )
    ),
    "no headers": lambda c: (
        "<table>" + rows("<tr><td>{day}</td><td>{no}</td><td><a href={href}>{case}</a></td></tr>", c)
    ),
    "layout table": lambda c: (
        "<table width=100%><tr><td><a href=/a>Rules</a><br><a href=/b>Forms</a></td><td><table>"
        "<tr><td><b>Case No.</b></td><td><b>Caption</b></td><td><b>Date</b></td></tr>"
        + rows(
            "<tr><td><font><a href={href}>{no}</a></font></td><td><font>{case}</font></td><td>{day}</td></tr><tr><td colspan=3><hr></td></tr>",
            c,
        )
    ),
    "asp.net grid": lambda c: (
        '<form><table id="ctl00_Main_Grid"><tr class="GridHeader"><th><a href="javascript:s()">Docket #</a></th><th>Parties</th><th>Decided</th></tr>'
        + rows(
            '<tr class="GridRow"><td><span id="ctl00_Main_Grid_ctl0{n}_lblNo">{no}</span></td><td><a id="ctl00_Main_Grid_ctl0{n}_lnk" href={href}>{case}</a></td><td>{day}</td></tr>',
            c,
        )
        + '<tr class="GridPager"><td colspan=3><table><tr><td>1</td><td><a href="javascript:p(2)">2</a></td></tr></table></td></tr>'
    ),
    "grouped rows": lambda c: (
        "<table>"
        + grouped(
            "<tr><td colspan=2><b>{day}</b></td></tr>{rows}",
            "<tr><td>{no}</td><td><a href={href}>{case}</a></td></tr>",
            c,
        )
    ),
    "a table a day": lambda c: grouped(
        "<h3>Opinions of {day}</h3><table><tr><th>Docket</th><th>Case</th></tr>{rows}</table>",
        "<tr><td><a href={href}>{no}</a></td><td>{case}</td></tr>",
        c,
    ),
    "row spans": spanned,
    "one cell": lambda c: (
        "<table><tr><th>Case</th><th>Date</th></tr>"
        + rows("<tr><td><a href={href}>{no} - {case}</a></td><td>{day}</td></tr>", c)
    ),
    "lines in a cell": lambda c: (
        "<table>" + rows("<tr><td><a href={href}>{case}</a><br>{no}<br>{day}</td><td>Civil</td></tr>", c)
    ),
    "paragraphs": lambda c: rows("<p><a href={href}>{no}</a> {case} ({day})</p>", c),
    "lines under headings": lambda c: grouped(
        "<p><strong>{day}</strong></p><ul>{rows}</ul>", "<li><a href={href}>{no}</a>, {case}</li>", c
    ),
    "labelled cards": lambda c: rows(
        "<div class=views-row><h3><a href={href}>{case}</a></h3><div><b>Docket:</b> {no}</div><div><b>Filed:</b> {day}</div></div>",
        c,
    ),
    "bare lines": lambda c: (
        "<div>" + rows("<a href={href}>{no}</a> <i>{case}</i> <span>{day}</span><br>", c) + "</div>"
    ),
}
URL = "http://127.0.0.1/list"
FIELDS = {
    "docket": {"type": "string"},
    "case_name": {"type": "string"},
    "date": {"type": "string", "format": "date"},
    "link": {"type": "string", "format": "uri"},
}


def docket_page(layout: str, cases: list[Case]) -> str:
    return f"""<!doctype html><html lang="en"><head><title>Court of Appeal</title></head><body>
    <nav><a href="/">Home</a> <a href="/about">About us</a> <a href="/contact">Contact</a></nav>
    <main><h1>Opinions</h1>{LAYOUTS[layout](cases)}</main>
    <footer><a href="/terms">Terms of use</a> <a href="/privacy">Privacy</a></footer></body></html>"""


def truth(cases: list[Case]) -> list[dict[str, Any]]:
    return [
        dict(zip(FIELDS, (number, case, day, f"http://127.0.0.1/opinions/{number}.pdf"), strict=True))
        for number, case, _, day in cases
    ]


TARGET = {
    "url": URL,
    "schema": {"type": "array", "items": {"type": "object", "properties": FIELDS, "required": list(FIELDS)}},
    "examples": truth(OLD)[:3],
}
