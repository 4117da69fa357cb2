"""Reflections: the diagnosis of a failure, in a form that the next trial can act on."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from scraper_agent.plan import Locator, Step

CorrectionKind = Literal[
    "relocate",  # the data is elsewhere on the page: wait for that place, and read it with new selectors
    "enter",  # it is inside a frame or a shadow root: bring that into view, and read it there
    "decline",  # refuse the consent that a wall asks for
    "dismiss",  # close the overlay that holds it back
    "reveal",  # open the tab or disclosure that hides it
    "wait",  # it is rendered late
    "scroll",  # it loads when it comes into view
    "follow",  # it is at another address, which a redirect or a link gives
    "fill",  # type words of the target into a box
    "select",  # choose what the target names in a drop-down
    "page",  # the list is paginated differently
    "step",  # an element that one of the target's own steps names has changed
    "login",  # the sign-in form has moved, or was rebuilt
]
EvidenceKind = Literal["finding", "selector", "frame", "shadow", "overlay", "control", "console", "network", "redirect"]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Evidence(_Part):
    """A fact read from a snapshot or a verdict."""

    kind: EvidenceKind
    detail: str


class Correction(_Part):
    """What the next trial should do differently."""

    kind: CorrectionKind
    instruction: str
    """The correction in words."""
    element: Locator | None = None
    """The control, frame or shadow host to act on. For `relocate`, where the records should be."""
    text: str = ""
    """What to type or select. For `follow`, the label of the link; a redirect has none."""
    address: str = ""
    """For `follow`, the address to open."""
    rivals: tuple[tuple[str, str], ...] = Field(default=(), exclude=True)
    """For `follow`, the label and address of each other link that is as likely."""
    then: tuple[Step, ...] = ()
    """The steps that follow, if the correction comes from a lesson with several steps."""
    advised: bool = Field(default=False, exclude=True)
    """Whether a model chose it, directly or through a lesson. If so, the target's own words must support it."""

    @property
    def identity(self) -> tuple[str, Locator | None, str]:
        """Equal for two corrections that would do the same."""
        return self.kind, self.element, self.address or self.text

    @property
    def follows_link(self) -> bool:
        return self.kind == "follow" and bool(self.text)

    def __str__(self) -> str:
        return self.instruction


class Reflection(_Part):
    """The diagnosis that a trial starts from: what failed, why, and what to try."""

    observation: str
    """What was seen, with no diagnosis."""
    cause: str
    """Why it happened. It starts with "Hypothesis:" unless the evidence proves it."""
    correction: Correction
    validation: str
    """The test that the trial runs to see whether the correction was right."""
    scope: Literal["target", "site", "general"]
    """Where the lesson may apply."""
    evidence: tuple[Evidence, ...] = ()
    author: Literal["builtin", "model"] = "builtin"
    lesson: str | None = None
    """The id of the lesson that it uses, if any."""
    held: bool | None = None
    """Whether the validation held. None if the trial was cut short."""
    result: str = ""
    """What the validation found."""

    def with_result(self, held: bool, result: str) -> Reflection:
        return self.model_copy(update={"held": held, "result": result})


def correction_for(verb: str, element: Locator | None, text: str = "", purpose: str = "reveal") -> Correction:
    """The correction for one action. Its instruction uses fixed wording, even if a model proposed the action."""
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
