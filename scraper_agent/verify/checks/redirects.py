"""What a redirect says about a page: that it has moved, that it was withdrawn, or that another replaced it."""

from __future__ import annotations

import re
from urllib.parse import urlsplit

from scraper_agent.page.regions import headline_text, regions_of
from scraper_agent.page.routes import has_route, unfolded
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.wording import normalise_words
from scraper_agent.target.model import Target
from scraper_agent.target.shape import Record
from scraper_agent.verify.candidate import Candidate
from scraper_agent.verify.checks.continuity import paired
from scraper_agent.verify.profile.evidence import subject_of
from scraper_agent.verify.profile.model import fingerprint
from scraper_agent.verify.profile.surroundings import words_in
from scraper_agent.verify.task import PageSubject, PageTask
from scraper_agent.verify.verdict import Doubt, Finding, Verdict

PERMANENT = (301, 308)
STEADY_RUNS = 3
"""An address that showed one subject in this many runs, and never another, is taken to be that subject's."""
MOST_WORDS = 12
NOTICE_REACH = 12
"""How many elements before and after the headline are searched for a notice."""
YEAR = re.compile(r"(?:19|20)\d\d")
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


def check_same_subject(task: PageTask, candidate: Candidate, snapshot: Snapshot) -> list[Doubt]:
    """Doubts a page with another headline, if a new redirect led to it, or the goal or many runs had the old one."""
    old = task.subject
    if old is None or not candidate.verdict.passed or old.headline == subject_of(snapshot):
        return []
    if snapshot.headline_source is None and not is_redirected(task.address, snapshot):
        return []
    evidence = task.profile.evidence if task.profile else None
    is_approved = evidence is not None and subject_of(snapshot) in (evidence.subject, *evidence.approved_subjects)
    if len(task.target.urls) == 1 and not is_approved and not set(old.in_goal) <= set(_headline_words(snapshot)):
        return [
            Doubt("other_item", f"the goal names {' '.join(old.in_goal)!r}, but the page's headline is now another")
        ]
    ids = re.findall(r"\d{4,}", _place(task.address)[1])
    is_same_id = bool(ids) and set(ids) <= set(re.findall(r"\d+", snapshot.url))
    before, now = task.hints.records, candidate.extraction.records
    is_same_list = len(before) > 1 and 2 * sum(record in now for record in before) >= len(before)
    if old.redirected or is_same_list:
        return []
    if not is_same_id and is_redirected(task.address, snapshot):
        return [Doubt("redirect", f"{task.url} now leads to {snapshot.url}, which has another headline")]
    if not is_approved and (notice := _notice_about(old, snapshot)):
        return [Doubt("other_item", f"the page has another headline, and says of the last one: {notice[:100]!r}")]
    is_steady = (old.runs or 0) >= STEADY_RUNS and not is_approved
    if (
        is_steady
        and _is_another(old, snapshot, is_list=task.target.shape.many)
        and not _shares_records(task, candidate)
    ):
        headline = " ".join(_headline_words(snapshot))[:60]
        return [Doubt("other_item", f"the page had one subject in {old.runs} runs, and is now about {headline!r}")]
    return []


def page_subject(target: Target, asked: str, snapshot: Snapshot, last: PageSubject | None) -> PageSubject:
    own, wanted = _headline_words(snapshot), set(normalise_words(target.goal).split())
    named = tuple(word for word in own if word in wanted)
    if len(named) < max(2, 0.75 * len(own)):
        named = tuple(word for word in named if YEAR.fullmatch(word))
    is_pointer = is_redirected(asked, snapshot) and not has_moved(asked, snapshot)
    has_varied = last is not None and (last.runs is None or _is_another(last, snapshot, is_list=target.shape.many))
    runs = None if has_varied else 1 + (last.runs or 0 if last else 0)
    return PageSubject(subject_of(snapshot), named, is_pointer, _subject_words(snapshot), runs)


def _is_another(old: PageSubject, snapshot: Snapshot, *, is_list: bool) -> bool:
    """Any other word may make it another list. An item may be renamed, and keeps half of its words."""
    before, now = set(old.words), set(_subject_words(snapshot))
    return bool(before) and (before != now if is_list else 2 * len(before & now) < len(before))


def _notice_about(old: PageSubject, snapshot: Snapshot) -> str | None:
    """A sentence beside the headline that names the last subject, as one does that says why another is shown."""
    headline, before = regions_of(snapshot).headline, set(old.words)
    if headline is None or len(before) < 2 or 2 * len(before.intersection(_subject_words(snapshot))) > len(before):
        return None
    for node in snapshot.page.nodes[max(0, headline.index - NOTICE_REACH) : headline.end + NOTICE_REACH]:
        if node.own_text and node.block and not node.hidden and len(node.text) < 200 and not node.closest("a", "head"):
            said = set(map(fingerprint, words_in(node.text.casefold())))
            if before <= said and len(said - before) > 2:
                return node.text
    return None


def _shares_records(task: PageTask, candidate: Candidate) -> bool:
    before = list(task.hints.records)
    return len(before) > 1 and 2 * len(paired(task.target.shape, before, candidate.extraction.records)) >= len(before)


def _subject_words(snapshot: Snapshot) -> tuple[int, ...]:
    said = words_in(headline_text(snapshot).casefold())
    return tuple(sorted({fingerprint(word) for word in said[:MOST_WORDS]}))


def is_redirected(asked: str, snapshot: Snapshot) -> bool:
    """Whether the address itself led to another, and not a link that a step followed."""
    hops = snapshot.telemetry.redirects
    return bool(hops) and _place(hops[0].url) == _place(asked) != _place(snapshot.url)


def _headline_words(snapshot: Snapshot) -> list[str]:
    return normalise_words(headline_text(snapshot)).split()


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
    return is_redirected(asked, snapshot) and all(hop.status in PERMANENT for hop in snapshot.telemetry.redirects)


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
