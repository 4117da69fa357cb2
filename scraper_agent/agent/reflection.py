"""What a failure taught, in a form that the next trial acts on."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel, ConfigDict

from scraper_agent.plan import Locator

CorrectionKind = Literal[
    "relocate",  # the data is on the page: search for it and write new selectors
    "enter",  # it is inside a frame or a shadow root
    "decline",  # refuse the consent that a wall asks for
    "dismiss",  # close the overlay that holds it back
    "reveal",  # open the tab or disclosure that hides it
    "wait",  # it is drawn late
    "scroll",  # it loads when it comes into view
    "follow",  # the page has a new address
]
EvidenceKind = Literal["finding", "selector", "frame", "shadow", "overlay", "control", "console", "network", "redirect"]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)


class Evidence(_Part):
    """A fact read from a snapshot or a verdict."""

    kind: EvidenceKind
    detail: str


class Correction(_Part):
    """What to do differently."""

    kind: CorrectionKind
    instruction: str
    """The same, in words."""
    element: Locator | None = None
    """The control, frame or shadow host to act on."""

    @property
    def identity(self) -> tuple[str, Locator | None]:
        """Equal for two corrections that would do the same."""
        return self.kind, self.element

    def __str__(self) -> str:
        return self.instruction


class Reflection(_Part):
    observation: str
    """What was seen, with no diagnosis."""
    cause: str
    """Why. It starts with "Hypothesis:" unless the evidence shows it."""
    correction: Correction
    validation: str
    """What must hold for the correction to count as right."""
    scope: Literal["target", "site", "general"]
    """Where the lesson may apply."""
    evidence: tuple[Evidence, ...] = ()
