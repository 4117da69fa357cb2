"""The escalation report: one HTML page, its JSON and Markdown twins, and what reproduces its verdicts offline."""

from __future__ import annotations

import json
from typing import Any

from scraper_agent.deliver.incident import Incident
from scraper_agent.deliver.report.case import CASE_FILE, case_of
from scraper_agent.deliver.report.compose import compose
from scraper_agent.deliver.report.formats import as_html, as_markdown
from scraper_agent.deliver.report.pictures import Album
from scraper_agent.page.redaction import scrub

__all__ = ["REPORT_FILE", "render_report"]

REPORT_FILE = "report.html"
OUR_OWN = frozenset({"started_at", "taken_at", "pictured_at", "screenshot", "snapshot", "outcome", "kind", "run_id"})
"""Keys whose values we write ourselves, and that a short secret such as `2026` would break."""
SCRAPED = frozenset({"records", "examples"})
"""Below these, the keys are the user's field names and mean nothing to us."""


def render_report(incident: Incident) -> dict[str, bytes]:
    """The files of the report's folder, by name. `REPORT_FILE` needs none of the others."""
    album, fields, secrets = Album(), incident.target.shape.fields, incident.target.secrets
    report = _scrubbed(compose(incident, album).model_dump(mode="json"), secrets)
    case, snapshots = case_of(incident)
    twins = {"report.json": _json(report), "report.md": as_markdown(report, fields).encode()}
    return {
        REPORT_FILE: as_html(report, fields, album.files, [*twins]).encode(),
        **twins,
        **album.files,
        CASE_FILE: _json(_scrubbed(case.model_dump(mode="json"), secrets)),
        **snapshots,
    }


def _scrubbed(value: Any, secrets: tuple[str, ...], spared: frozenset[str] = OUR_OWN) -> Any:
    """Done before anything is escaped or cut short, which would hide a secret from the search for it."""
    if isinstance(value, dict):
        return {
            key: item if key in spared else _scrubbed(item, secrets, frozenset() if key in SCRAPED else spared)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_scrubbed(item, secrets, spared) for item in value]
    return scrub(value, secrets) if isinstance(value, str) else value


def _json(value: Any) -> bytes:
    return (json.dumps(value, indent=2) + "\n").encode()
