"""What a failure taught, in a form that the next trial acts on."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from scraper_agent.plan import Locator, Step

CorrectionKind = Literal[
    "relocate",  # the data is on the page: search for it and write new selectors
    "enter",  # it is inside a frame or a shadow root
    "decline",  # refuse the consent that a wall asks for
    "dismiss",  # close the overlay that holds it back
    "reveal",  # open the tab or disclosure that hides it
    "wait",  # it is drawn late
    "scroll",  # it loads when it comes into view
    "follow",  # the page has a new address
    "fill",  # type words of the target into a box
    "select",  # choose what the target names in a drop-down
    "page",  # the list goes on in another way
]
EvidenceKind = Literal["finding", "selector", "frame", "shadow", "overlay", "control", "console", "network", "redirect"]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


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
    text: str = ""
    """What to type or select."""
    then: tuple[Step, ...] = ()
    """The further steps of a remembered route."""
    advised: bool = Field(default=False, exclude=True)
    """Whether it goes back to a model, so that the target must vouch for it."""

    @property
    def identity(self) -> tuple[str, Locator | None, str]:
        """Equal for two corrections that would do the same."""
        return self.kind, self.element, self.text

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
    author: Literal["builtin", "model"] = "builtin"
    lesson: str | None = None
    """The lesson that it draws on."""


def correction_for(verb: str, element: Locator | None, text: str = "", purpose: str = "reveal") -> Correction:
    """The correction that takes one action. Its wording is ours, whoever proposed it."""
    name = (element.text or element.selector) if element else ""
    wordings: dict[str, tuple[CorrectionKind, str]] = {
        "consent": ("decline", f'Answer the consent notice with "{name}".'),
        "dismiss": ("dismiss", f'Answer the overlay with "{name}".'),
        "click": ("reveal", f'Click "{name}".'),
        "fill": ("fill", f'Type "{text}" into {name}.'),
        "select": ("select", f'Select "{text}" in {name}.'),
        "scroll": ("scroll", "Scroll through the page."),
        "wait": ("wait", "Wait for the data."),
    }
    kind, instruction = wordings.get(purpose) or wordings[verb]
    return Correction(kind=kind, instruction=instruction, element=element, text=text)


def correction_for_step(step: Step) -> Correction:
    return correction_for(step.action, step.element, step.text, step.purpose)
