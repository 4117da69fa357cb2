"""Whether the records were read from a consent notice."""

from __future__ import annotations

from scraper_agent.extract.result import value_nodes
from scraper_agent.page.overlay import find_overlays
from scraper_agent.page.regions import regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.verify.candidate import Candidate
from scraper_agent.verify.verdict import Doubt


def check_not_in_consent_notice(candidate: Candidate, snapshot: Snapshot) -> list[Doubt]:
    """Doubts records that lie inside a consent notice. Its list of partners can look like the wanted list."""
    nodes = value_nodes(snapshot, candidate.extraction)
    headline = regions_of(snapshot).headline
    if candidate.template.records is None and headline and any(map(headline.contains, nodes)):
        return []  # the page's own subject, inside a wrapper that is merely named like an overlay
    notices = [overlay.node for overlay in find_overlays(snapshot) if overlay.kind == "consent" and overlay.blocking]
    inside = any(notice.contains(node) for notice in notices for node in nodes)
    return [Doubt("consent_notice", "the records lie in a consent notice")] if inside else []
