"""What a redirect says about a page: that it has moved, that it was withdrawn, or that another replaced it."""

from __future__ import annotations

import re
from urllib.parse import urlsplit

from scraper_agent.page.routes import has_route, unfolded
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.wording import normalise_words
from scraper_agent.target.shape import Record
from scraper_agent.verify.candidate import Candidate
from scraper_agent.verify.task import PageTask
from scraper_agent.verify.verdict import Doubt, Finding, Verdict

PERMANENT = (301, 308)
FRONT_PAGE = re.compile(r"(?:/[a-z]{2}(?:[-_][a-zA-Z]{2})?)?(?:/home)?")


def check_landing(task: PageTask, candidate: Candidate, snapshot: Snapshot) -> list[Doubt]:
    """Doubts the records of a front page or section page that the address newly redirects to."""
    if not redirected_to_section(task.address, snapshot) or snapshot.url == task.landing:
        return []
    if task.template is None:
        is_same_data = bool(task.target.examples)
    else:
        old, new = task.hints.records, candidate.extraction.records
        is_same_data = bool(old) and sum(record in new for record in old) >= 0.9 * len(old)
    message = f"{task.url} now leads to {snapshot.url}, which may not show the same data"
    return [] if is_same_data else [Doubt("redirect", message)]


def check_not_moved(address: str, snapshot: Snapshot) -> list[Finding]:
    """Fails a replay on a permanent redirect, so that a repair stores the new address."""
    moved = has_moved(address, snapshot)
    return [Finding("discontinuity", f"{address} redirects permanently to {snapshot.url}")] if moved else []


def why_withdrawn(url: str, snapshot: Snapshot, verdict: Verdict, *, redirects: bool) -> str | None:
    """A withdrawn page may answer 200 and say so or, if `redirects` count, lead to the front page."""
    if said := next((finding for finding in verdict.failures if finding.kind == "not_found"), None):
        return f"{url} is not there: {said.observation}"
    left_route = has_route(url) and _is_section_of(unfolded(url), unfolded(snapshot.url))
    is_withdrawn = redirects and (left_route or redirected_to_section(url, snapshot))
    return f"{url} now leads to {snapshot.url}" if is_withdrawn else None


def is_about(record: Record, snapshot: Snapshot) -> bool:
    """Whether the page's title or main heading names the record."""
    heading = normalise_words(" ".join([snapshot.title, *(node.text for node in snapshot.page.select("h1"))]))
    texts = [normalise_words(value) for value in record.values() if isinstance(value, str) and "://" not in value]
    name = next(filter(None, texts), None)
    return name is not None and f" {name} " in f" {heading} "


def has_moved(asked: str, snapshot: Snapshot) -> bool:
    """Whether the site says that the page now lives at another address, not merely another spelling of it."""
    hops = snapshot.telemetry.redirects
    direct = bool(hops) and _place(hops[0].url) == _place(asked)  # and not by way of a link that a step followed
    return direct and all(hop.status in PERMANENT for hop in hops) and _place(asked) != _place(snapshot.url)


def redirected_to_section(asked: str, snapshot: Snapshot) -> bool:
    """Whether it led to the front page or to a section above it, where sites send visitors of withdrawn pages."""
    return _is_section_of(asked, snapshot.url)


def _is_section_of(asked: str, landed: str) -> bool:
    before, after = _place(asked)[1], _place(landed)[1]
    if before == after or FRONT_PAGE.fullmatch(before):
        return False
    return bool(FRONT_PAGE.fullmatch(after)) or before.startswith(after + "/")


def _place(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    return parts.netloc.lower().removeprefix("www."), re.sub(r"/(?:(?:index|default)\.\w+)?$", "", parts.path)
