"""A report's content as HTML and as Markdown."""

from __future__ import annotations

import base64
import hashlib
import re
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from scraper_agent.deliver.report.pictures import window
from scraper_agent.printable import as_text, counted, format_time, one_line, printable
from scraper_agent.target.shape import Field, Record

if TYPE_CHECKING:
    from jinja2 import Environment

MARKDOWN_SIGNS = re.compile(r"[\\`*\[\]<>|~&#@$]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=^\d)[.)](?= )")


def as_html(
    report: dict[str, Any], fields: tuple[Field, ...], images: dict[str, bytes], beside: list[str], last_good_page: str
) -> str:
    """One page that loads nothing and runs no script. `last_good_page` is HTML."""
    style = (files("scraper_agent.deliver") / "templates" / "report.css").read_text(encoding="utf-8")
    page = _environment().get_template("report.html")
    return page.render(
        report,
        style=style,
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        images={name: _data_address(name, image) for name, image in images.items()},
        beside=beside,
        last_good_page=last_good_page,
        cells=_cells(fields),
    )


def as_markdown(report: dict[str, Any], fields: tuple[Field, ...]) -> str:
    text = _environment().get_template("report.md").render(report, cells=_cells(fields))
    return printable(re.sub(r"\n{3,}", "\n\n", text).strip() + "\n")


def _cells(fields: tuple[Field, ...]) -> Callable[[Record], list[str]]:
    return lambda record: [as_text(field.of(record)) for field in fields]


def _data_address(name: str, image: bytes) -> str:
    return f"data:image/{'png' if name.endswith('.png') else 'jpeg'};base64,{base64.b64encode(image).decode()}"


def _markdown_text(text: object) -> str:
    return MARKDOWN_SIGNS.sub(lambda sign: "\\" + sign[0], one_line(str(text)))


def _fence(text: str, shortest: int = 3) -> str:
    """A run of backticks longer than any in the text, so that the text cannot close it."""
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


def _markdown_code(text: str) -> str:
    fence, padding = _fence(text, 1), " " if "`" in text else ""
    return f"{fence}{padding}{one_line(text) or ' '}{padding}{fence}"


@cache
def _environment() -> Environment:
    from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

    environment = Environment(
        loader=PackageLoader("scraper_agent.deliver"),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters.update(
        counted=counted, format_time=format_time, window=window, md=_markdown_text, code=_markdown_code, fence=_fence
    )
    environment.filters["one_line"] = one_line
    return environment
