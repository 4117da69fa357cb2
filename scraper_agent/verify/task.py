"""One page to read, with all that the target and earlier runs say about it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from scraper_agent.plan import Step, Template
from scraper_agent.target.model import Target
from scraper_agent.target.shape import Record
from scraper_agent.verify.profile.model import Profile


@dataclass(frozen=True)
class TabHints:
    """Clues to which of a page's tabs the target means."""

    labels: tuple[str, ...] = ()
    """The tabs that verified runs read, or that the plan presses."""
    goal: str = ""
    records: Sequence[Record] = ()
    """The records that the last verified run read on this page."""
    wording: frozenset[str] = frozenset()
    """The words that all of those records had in common."""


@dataclass(frozen=True)
class PageSubject:
    """What one address showed."""

    headline: int
    """A fingerprint."""
    in_goal: tuple[str, ...] = ()
    """The headline's words, if the target's goal names the subject by them. Otherwise a year that both name."""
    redirected: bool = False
    """Whether the address led elsewhere for the time being, as `/latest` does."""
    words: tuple[int, ...] = ()
    """Fingerprints of the headline's words, without its figures."""
    runs: int | None = 1
    """How many verified runs have seen this subject. None if the address has shown others."""


@dataclass(frozen=True, eq=False)
class PageTask:
    """What a reading of one page is checked against."""

    target: Target
    url: str
    """The page's address as the target, or a link, gives it."""
    address: str
    """Where it is opened. It differs from `url` when the page has moved."""
    template: Template | None = None
    """The template that read this page before. None while the target is being learned."""
    profile: Profile | None = None
    steps: tuple[Step, ...] = ()
    """The steps that reached the data before."""
    hints: TabHints = field(default_factory=TabHints)
    last_count: int | None = None
    """How many records the last verified run published."""
    landing: str | None = None
    """The front page or section page to which verified runs were redirected."""
    subject: PageSubject | None = None
    """What the page at this address was about in the last verified run."""
    is_first_run: bool = False
    """Whether the profile is only that of an earlier page of this run."""
    has_last_run: bool = False
    """Whether the last verified run used the plan that is in force."""
    last_tab: str | None = None
    """The label of the tab that was open around the records in that run. None if there were no tabs."""

    @property
    def is_taught(self) -> bool:
        """Whether the page is being learned from the user's examples or selectors."""
        return self.template is None and bool(self.target.examples or self.target.selectors)

    @property
    def is_list(self) -> bool:
        return self.template.records is not None if self.template else self.target.shape.many

    def may_type(self, text: str) -> bool:
        """Whether the text appears, as whole words, in the target's goal or examples."""
        said = " | ".join([self.target.goal, *(str(value) for one in self.target.examples for value in one.values())])
        pattern = rf"(?<![0-9a-z]){re.escape(text.strip().casefold())}(?![0-9a-z])"
        return any(map(str.isalnum, text)) and re.search(pattern, said.casefold()) is not None
