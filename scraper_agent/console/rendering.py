"""Renders the templates. Every value is HTML-escaped, and characters that could reorder text are shown as escapes."""

from __future__ import annotations

from functools import cache
from typing import Any
from urllib.parse import quote

from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from scraper_agent.console import phrases
from scraper_agent.printable import as_text, counted, format_time, printable
from scraper_agent.target.shape import Field, Record


def page(template: str, code: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(_environment().get_template(template).render(**values), code)


def target_path(name: str) -> str:
    return f"/targets/{quote(name, safe='')}"


def run_path(run_id: str, file: str | None = None) -> str:
    return f"/runs/{quote(run_id, safe='')}" + (f"/files/{quote(file)}" if file else "")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_display_value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "counted": counted,
        "format_time": format_time,
        "as_text": as_text,
        "relative": phrases.relative,
    }
    environment.globals |= {"target_path": target_path, "run_path": run_path, "value_in": _value_in}
    environment.globals |= {"headline": phrases.headline, "next_step": phrases.next_step}
    return environment


def _display_value(value: Any) -> Any:
    if isinstance(value, str) and not isinstance(value, Markup):
        return printable(value)
    if value is None:
        return "–"
    return f"{value:,}" if type(value) is int else value


def _value_in(record: Record, name: str) -> Any:
    return record.get(name, Field(tuple(name.split("."))).of(record))
