"""A court's table of opinions: dates, links, and columns that move."""

from datetime import date

from fixtures_sites.obstacles import behind_disclosure, in_frame
from fixtures_sites.pages import Brand, Part, card_styles, table
from fixtures_sites.site import ESCALATED, HEALED, OK, ORIGIN, RESTYLED

PATH = "/opinions"
BRAND = Brand(
    "Westmark Court of Appeals",
    "#1e3a5f",
    ("Calendar", "Opinions", "Rules", "Forms"),
    "<h1>Recent opinions</h1><p>Slip opinions are subject to revision before they are published.</p>",
    "Opinions",
)
OPINIONS = [
    {"docket": docket, "case": case, "filed": filed, "pdf": f"{ORIGIN}/files/{docket}.pdf"}
    for docket, case, filed in [
        ("26-0412", "Okafor v. Lakeside Transit Authority", "2026-04-21"),
        ("26-0388", "State v. Brandvold", "2026-04-14"),
        ("25-1730", "In re Estate of Quill", "2026-04-02"),
        ("25-1654", "Harlow Mills LLC v. Dunmore", "2026-03-24"),
        ("25-1601", "State v. Ferreira", "2026-03-17"),
        ("25-1577", "Nakamura v. City of Alder Falls", "2026-03-04"),
        ("25-1498", "Pruitt v. Northgate Insurance Co.", "2026-02-26"),
        ("25-1420", "In re Marriage of Voss", "2026-02-10"),
        ("25-1366", "Tillery v. Board of Education", "2026-02-03"),
    ]
]
FIRST, LATER = OPINIONS[3:], OPINIONS[:7]


def cells(record, spelling="%m/%d/%Y"):
    link = f'<a href="{record["pdf"].removeprefix(ORIGIN)}">{record["case"]}</a>'
    return record["docket"], link, date.fromisoformat(record["filed"]).strftime(spelling)


def listing(records, headers=("Docket", "Case", "Filed"), order=(0, 1, 2), name="opinions"):
    return table(headers, [[cells(record)[place] for place in order] for record in records], name)


def cards(records):
    html = "".join(
        f'<li class="decision"><h3>{link}</h3><dl><dt>Docket no.</dt><dd>{docket}</dd><dt>Filed</dt><dd>{filed}</dd>'
        "</dl></li>"
        for docket, link, filed in (cells(record, "%B %d, %Y") for record in records)
    )
    return Part(f'<ul class="decisions">{html}</ul>', card_styles(".decisions"))


def merged(records):
    rows = [(filed, f"{docket} - {link}") for docket, link, filed in map(cells, records)]
    return table(("Filed", "Docket and case"), rows, "results")


version = BRAND.version

VERSIONS = {
    "original": version(listing(FIRST), FIRST, OK),
    "new-opinions": version(listing(LATER), LATER, OK),
    "columns-moved": version(listing(LATER, ("Filed", "Docket", "Case"), (2, 0, 1)), LATER, RESTYLED),
    "headers-renamed": version(listing(LATER, ("Title", "Date", "Case No."), (1, 2, 0), "grid"), LATER, HEALED),
    "cards": version(cards(LATER), LATER, HEALED),
    "merged-cells": version(merged(LATER), LATER, HEALED),
    "disclosure-iframe": version(
        behind_disclosure(in_frame(cards(LATER), "/portal/opinions", "Opinions", height=560), "View opinions"),
        LATER,
        HEALED,
    ),
    "dates-removed": version(listing(LATER, ("Docket", "Case"), (0, 1)), [], ESCALATED),
}
