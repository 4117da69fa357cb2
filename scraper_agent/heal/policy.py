"""The interface between the actor, which carries out actions, and the policy that chooses them."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from scraper_agent.heal.task import RepairTask
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import Locator
from scraper_agent.reflection import Reflection
from scraper_agent.trial import Action, Turn
from scraper_agent.verify.candidate import Candidate, Search
from scraper_agent.verify.verdict import Doubt

TakeScreenshot = Callable[[], Awaitable[bytes | None]]
"""Takes a redacted screenshot of the page as it is now."""


@dataclass(frozen=True)
class Observation:
    """The page after an action, and the candidates that a search of it gave."""

    snapshot: Snapshot
    search: Search
    action: Action | None = None
    """The action that led here. None for the page as it first loaded."""
    worked: bool = True

    @property
    def pressed(self) -> bool:
        return self.worked and self.action is not None and self.action.verb == "click"

    @property
    def accepted(self) -> bool:
        return self.search.best is not None and self.search.best.accepted

    @property
    def passes_checks(self) -> bool:
        """Whether the best candidate passes the checks. It may still have doubts."""
        return self.search.best is not None and self.search.best.verdict.passed


@dataclass
class ActorState:
    """Everything that a policy can use to choose the next move."""

    task: RepairTask
    reflections: Sequence[Reflection]
    """Oldest first. The last is this trial's; the corrections of the others failed."""
    dead_ends: Sequence[Locator] = ()
    """Controls that did nothing in earlier trials, or led away from the data."""
    failed: Sequence[Action] = ()
    """The actions that earlier trials took."""
    observations: list[Observation] = field(default_factory=list)
    turns: list[Turn] = field(default_factory=list)
    screenshot: TakeScreenshot | None = None

    @property
    def now(self) -> Observation:
        return self.observations[-1]

    @property
    def steps_left(self) -> int:
        return self.task.target.limits.steps - len(self.turns)


@dataclass(frozen=True)
class Move:
    """A policy's decision: the next action, and the reason for it."""

    thought: str
    action: Action
    reading: Candidate | None = None
    """For `try_plan`: a verified candidate to try instead of the current observation's best."""
    doubt: Doubt | None = None
    """For `try_plan`: why a person must confirm it. A policy can add doubt, never remove it."""
    rivals: tuple[str, ...] = ()
    """With a doubt: the labels of the tabs that could not be told apart."""
    is_guess: bool = False
    """Whether the page gives no sign that it will help."""


class Policy(Protocol):
    """Chooses the actor's actions."""

    async def decide(self, state: ActorState) -> Move:
        """The next move.

        The actor checks permissions, and only the checks in `verify` decide whether a plan is right.
        """
