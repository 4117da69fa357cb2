"""The furniture and looks that the sites share."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fixtures_sites.site import ESCALATED, Record, Reply, Version

THEME = (Path(__file__).parent / "theme.css").read_text(encoding="utf-8")


@dataclass(frozen=True)
class Part:
    """A piece of a page, with all that it needs."""

    html: str
    css: str = ""
    routes: dict[str, Reply] = field(default_factory=dict)
    clicks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Brand:
    name: str
    accent: str
    menu: tuple[str, ...]
    intro: str = ""
    """What stands above the data."""
    title: str = ""
    language: str = "en-US"

    def version(self, part: Part, records: list[Record], outcomes: tuple[str, ...], head: str = "") -> Version:
        return Version(self.page(self.intro + part.html, part.css, head), records, outcomes, part.routes, part.clicks)

    def page(self, main: str, css: str = "", head: str = "") -> Reply:
        menu = " ".join(f'<a href="/{item.lower().replace(" ", "-")}">{item}</a>' for item in self.menu)
        return Reply(
            f'<!doctype html><html lang="{self.language}"><head><meta charset="utf-8">'
            f"<title>{f'{self.title} | ' if self.title else ''}{self.name}</title>{head}"
            f"<style>:root{{--accent:{self.accent}}}{THEME}{css}</style></head>"
            f'<body><header><a href="/">{self.name}</a><nav>{menu}</nav></header><main>{main}</main>'
            f"<footer>© 2026 {self.name}</footer></body></html>"
        )


def card_styles(grid: str, figure: str = "") -> str:
    """Lays out the children of `grid` as cards, with `figure` in large type."""
    return (
        f"{grid}{{display:grid;grid-template-columns:repeat(auto-fit,minmax(220px,1fr));gap:20px;padding:0}}"
        f"{grid}>*{{display:block;padding:24px;background:#fff;border:1px solid #e3e6ee;border-radius:14px}}"
        + (f"{figure}{{font-size:28px;font-weight:700}}" if figure else "")
    )


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], name: str) -> Part:
    head = "".join(f"<th>{header}</th>" for header in headers)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return Part(f'<table class="{name}"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>')


def json_ld(data: Record) -> str:
    return f'<script type="application/ld+json">{script_value({"@context": "https://schema.org", **data})}</script>'


def script_value(value: object) -> str:
    return json.dumps(value).replace("<", "\\u003c")


def challenge(status: int) -> Version:
    body = (
        '<!doctype html><html lang="en"><title>Just a moment...</title>'
        '<body style="font:18px system-ui;max-width:640px;margin:15vh auto"><h1>Checking your browser</h1>'
        "<p>Verify you are human by completing the action below.</p>"
        '<form id="challenge-form" method="post" action="/challenge"><div class="captcha">'
        '<label><input type="checkbox" name="human"> I am not a robot</label></div></form>'
        "<p>This site needs to review the security of your connection before proceeding.</p></body></html>"
    )
    return Version(Reply(body, status), [], ESCALATED)
