"""Renders the templates. Every value is HTML-escaped, and characters that could reorder text are shown as escapes."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextvars import ContextVar
from functools import cache
from typing import Any
from urllib.parse import quote

from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from scraper_agent.console import phrases
from scraper_agent.printable import as_text, counted, format_time, printable
from scraper_agent.target.shape import Field, Record

SIGNED_IN = ContextVar("SIGNED_IN", default=False)
"""Whether the request being answered has a session, from which it can sign out."""


def page(template: str, code: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(fragment(template, **values), code)


def fragment(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)


def target_path(name: str, section: str = "targets") -> str:
    return f"/{section}/{quote(name, safe='')}"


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
        "state_name": phrases.state_name,
        "run_state": phrases.run_state,
        "prose": _prose,
        "verbatim": escape,
    }
    environment.globals |= {"target_path": target_path, "run_path": run_path, "value_in": _value_in}
    environment.globals |= {"headline": phrases.headline, "next_step": phrases.next_step, "signed_in": SIGNED_IN.get}
    return environment


def _display_value(value: Any) -> Any:
    if isinstance(value, str) and not isinstance(value, Markup):
        return printable(value)
    if value is None:
        return "–"
    return f"{value:,}" if type(value) is int else value


def _prose(message: str, fields: Iterable[str] = ()) -> Markup:
    """A message with its backticks as code, and the field names that open its statements marked as such."""
    text = printable(message).replace("`scrape approve`", "approval")
    parts = text.split("`") if text.count("`") % 2 == 0 else [text.replace("`", "")]
    names = "|".join(map(re.escape, sorted(fields, key=len, reverse=True))) or "(?!)"
    opening = re.compile(rf"(?:^|(?<=[.;:] )|(?<=looks like )|(?<= no )|(?<=their )|(?<=field ))({names})(?![\w-])")
    pieces: list[str] = []
    for place, part in enumerate(parts):
        for inner, piece in enumerate([part] if place % 2 else opening.split(part)):
            markup = "<code>{}</code>" if place % 2 else '<code class="name">{}</code>' if inner % 2 else "{}"
            pieces.append(Markup(markup).format(piece))
    return Markup().join(pieces)


def _value_in(record: Record, name: str) -> Any:
    return record.get(name, Field(tuple(name.split("."))).of(record))
