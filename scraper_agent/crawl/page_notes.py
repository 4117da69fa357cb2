"""What the next run wants to know about the page at one of the target's addresses. Pure."""

from __future__ import annotations

from typing import NamedTuple

from scraper_agent.target.model import Target
from scraper_agent.trial import Trial
from scraper_agent.verify.checks.redirects import page_subject, redirected_to_section
from scraper_agent.verify.checks.tabs import selected, tabs_around
from scraper_agent.verify.task import PageSubject


class PageNotes(NamedTuple):
    """Each is None if the page has no such thing."""

    tab: str | None = None
    """The label of the open tab that holds the records."""
    landing: str | None = None
    """The front page or section page that the address redirects to."""
    subject: PageSubject | None = None


def notes_on(target: Target, trial: Trial, last: PageNotes) -> PageNotes:
    """What a page without its script's work cannot show stays as the `last` run noted it."""
    snapshot = trial.page
    tabs = tabs_around(snapshot, trial.reading.extraction)
    return PageNotes(
        (selected(tabs) or "") if tabs else last.tab if snapshot.is_shell else None,
        snapshot.url if redirected_to_section(trial.url, snapshot) else None,
        last.subject if snapshot.headline_source is None else page_subject(target, trial.url, snapshot, last.subject),
    )
