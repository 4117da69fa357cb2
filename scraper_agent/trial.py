"""The record of one attempt to read a page."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import Locator, Plan, Step, StepPurpose
from scraper_agent.reflection import Reflection
from scraper_agent.verify.candidate import Candidate
from scraper_agent.verify.verdict import Verdict

Verb = Literal["open", "click", "fill", "select", "scroll", "wait", "enter", "try_plan", "finish", "give_up"]


@dataclass(frozen=True)
class Action:
    """One action of the actor. No action can put a value into a record."""

    verb: Verb
    element: Locator | None = None
    text: str = ""
    """What to type or select; the address to open; or "briefly", for a short wait."""
    purpose: StepPurpose = "reveal"
    advised: bool = field(default=False, compare=False)
    """Whether a model chose it."""

    @property
    def enters(self) -> bool:
        """Whether it enters text into a form, by typing or selecting."""
        return self.verb in ("fill", "select")

    def __str__(self) -> str:
        where = [*self.element.within, self.element.selector] if self.element else []
        name = [f'"{self.element.text}"'] if self.element and self.element.text else []
        return " ".join(filter(None, [self.verb.replace("_", " "), " >> ".join(where), *name, self.text]))


@dataclass(frozen=True)
class Turn:
    """One step of a trial."""

    thought: str
    action: Action
    observation: str


@dataclass
class Trial:
    """One attempt to read a page: the replay of the stored plan, or one round of the Reflexion loop."""

    number: int
    """0 is the replay of the stored plan, or the first search of a new target's page."""
    url: str
    reflection: Reflection | None = None
    """The reflection whose correction this trial acted on. None for trial 0."""
    turns: list[Turn] = field(default_factory=list)
    verdict: Verdict = field(default_factory=Verdict)
    plan: Plan | None = None
    """The plan that `verdict` judges: the stored one in trial 0, else the best that this trial found."""
    candidates: list[Candidate] = field(default_factory=list)
    """Best first. Their node indexes refer to `snapshot`."""
    notes: list[str] = field(default_factory=list)
    """What the search did not find, such as an example that is not on the page."""
    snapshot: Snapshot | None = None
    """The page as the trial left it."""
    screenshot: bytes | None = None
    """An image of the same moment, from the top left of the page, one pixel for each CSS pixel."""
    dead_ends: list[Locator] = field(default_factory=list)
    """Controls that did nothing, or led to another page without the data."""
    taken: list[Action] = field(default_factory=list)
    """The actions that were carried out. Repeating one is no new correction."""
    steps: tuple[Step, ...] | None = None
    """The steps that led to `snapshot`. They count if there is no `plan`, or if one of its steps failed."""
    address: str | None = None
    """The address that it opened in place of the page's own."""
    conclusive: bool = False
    """Whether it has a doubt that no further trial can remove, so that the repair stops."""

    @property
    def passes_checks(self) -> bool:
        """Whether its plan passed the checks in a fresh context. It may still have doubts."""
        return self.plan is not None and self.best is not None and self.verdict.passed

    @property
    def accepted(self) -> bool:
        """Whether it passes the checks and has no doubts. Only then may its records be published."""
        return self.passes_checks and self.reading.accepted

    @property
    def best(self) -> Candidate | None:
        return self.candidates[0] if self.candidates else None

    @property
    def reading(self) -> Candidate:
        """The best candidate of a trial that is known to have one, such as any replay."""
        return self.candidates[0]

    @property
    def page(self) -> Snapshot:
        """The snapshot of a trial that is known to have one."""
        assert self.snapshot is not None
        return self.snapshot
