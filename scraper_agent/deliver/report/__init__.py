"""The escalation report: an HTML page, the same content as JSON and Markdown, and files to reproduce it offline."""

from __future__ import annotations

import json
from typing import Any

from scraper_agent.deliver.incident import Incident
from scraper_agent.deliver.report.case import CASE_FILE, case_of
from scraper_agent.deliver.report.compose import RECORDS_SHOWN, compose
from scraper_agent.deliver.report.formats import as_html, as_markdown
from scraper_agent.deliver.report.pictures import Screenshots, image_size, source_nodes
from scraper_agent.deliver.spool import json_line
from scraper_agent.page.lines import common_ancestor
from scraper_agent.page.plain_html import plain_html
from scraper_agent.page.redaction import scrub

__all__ = ["PROPOSED_FILE", "REPORT_FILE", "render_report"]

REPORT_FILE = "report.html"
PROPOSED_FILE = "proposed.jsonl"
MOST_TEXTS_SHOWN = 400
UNREDACTED_KEYS = frozenset(
    {"started_at", "taken_at", "pictured_at", "screenshot", "snapshot", "outcome", "kind", "run_id"}
)
"""Keys that are not redacted. We generate their values, and a short secret such as `2026` would corrupt them."""
RECORD_KEYS = frozenset({"records", "examples"})
"""Keys that hold records. Their fields are named by the user, so all are redacted, whatever they are called."""


def render_report(incident: Incident) -> dict[str, bytes]:
    """The files of the report's folder, by name. `REPORT_FILE` needs none of the others."""
    screenshots, fields, secrets = Screenshots(), incident.target.shape.fields, incident.target.secrets
    report = _scrubbed(compose(incident, screenshots).model_dump(mode="json"), secrets)
    case, snapshots = case_of(incident, screenshots)
    other_formats = {"report.json": _json(report), "report.md": as_markdown(report, fields).encode()}
    if incident.proposal and incident.proposal.best:
        records = _scrubbed(incident.proposal.best.extraction.records, secrets, frozenset())
        other_formats[PROPOSED_FILE] = b"".join(map(json_line, records))
    return {
        REPORT_FILE: as_html(report, fields, screenshots.files, [*other_formats], _last_good_page(incident)).encode(),
        **other_formats,
        **screenshots.files,
        CASE_FILE: _json(_scrubbed(case.model_dump(mode="json"), secrets)),
        **snapshots,
    }


def _last_good_page(incident: Incident) -> str:
    """The text around the last good records, as HTML, for when no screenshot shows them."""
    good = incident.last_good
    if good is None or good.snapshot is None or image_size(good.screenshot or b""):
        return ""
    sources = (row.sources for row in good.sample.rows[:RECORDS_SHOWN])
    if not (nodes := {node for _, _, node in source_nodes(sources, good.snapshot)}):
        return ""
    around = common_ancestor(sorted(nodes, key=lambda node: node.index))
    around = around.closest("table") or around.parent or around
    return plain_html(around, lambda node, text: f"<mark>{text}</mark>" if node in nodes else text, MOST_TEXTS_SHOWN)


def _scrubbed(value: Any, secrets: tuple[str, ...], unredacted: frozenset[str] = UNREDACTED_KEYS) -> Any:
    """The value without secrets. Call it before escaping or truncating, which would stop a secret from matching."""
    if isinstance(value, dict):
        return {
            key: item
            if key in unredacted
            else _scrubbed(item, secrets, frozenset() if key in RECORD_KEYS else unredacted)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_scrubbed(item, secrets, unredacted) for item in value]
    return scrub(value, secrets) if isinstance(value, str) else value


def _json(value: Any) -> bytes:
    return (json.dumps(value, indent=2) + "\n").encode()
