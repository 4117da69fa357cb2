"""Taking the target's own `steps`. A step that fails stops the run, because the page would show the wrong data."""

from __future__ import annotations

import asyncio
import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import cast

from scraper_agent.fetch.access_repairs import VALIDATION, AccessRepairs
from scraper_agent.fetch.actions import despite_overlays
from scraper_agent.fetch.errors import ActionFailed, Blocked
from scraper_agent.fetch.forms import accessible_names
from scraper_agent.fetch.step_locator import (
    KnownElement,
    StepVerb,
    describe_element,
    elements_with_text,
    locate,
    looks_like_css,
    selected_by,
)
from scraper_agent.fetch.tab import Tab
from scraper_agent.fetch.triage import triage
from scraper_agent.page.node import Node
from scraper_agent.page.redaction import scrub, sensitive_nodes
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.wording import normalise_words, seen_text
from scraper_agent.reflection import Correction, Evidence, Reflection
from scraper_agent.store import Store
from scraper_agent.target.model import Target
from scraper_agent.target.variables import Values, filled_step

STEP_TIMEOUT = 12.0
WAIT_STEP_TIMEOUT = 30.0


class StepMemory:
    """What each step's element was like when it was last found."""

    def __init__(self, target: Target, store: Store | None) -> None:
        self._target, self._store = target, store
        notes = store.notes.list("step", target.name) if store and target.steps else ()
        self._known = {note.key: KnownElement.model_validate(note.value) for note in notes}

    def recall(self, step: str) -> KnownElement | None:
        return self._known.get(self._key(step))

    def remember(self, step: str, element: KnownElement, snapshot: Snapshot) -> None:
        hidden = sensitive_nodes(snapshot, self._target.redact, self._target.secrets)
        private = [text for node in hidden if (text := normalise_words(node.text))]
        others = {label for label in element.others if not any(label in text or text in label for text in private)}
        label = "" if any(element.label in text for text in private) else element.label
        attributes = {name: scrub(value, self._target.secrets) for name, value in element.marks.items()}
        element = KnownElement(label=label, marks=attributes, others=others)
        if self.recall(step) != element:
            self._known[self._key(step)] = element
            if self._store is not None:
                self._store.notes.put("step", self._target.name, self._key(step), element.model_dump(mode="json"))

    @staticmethod
    def _key(step: str) -> str:
        return hashlib.sha256(step.encode(errors="replace")).hexdigest()[:16]


@dataclass
class UserSteps:
    """Takes the target's steps in one tab. Under `heal: auto`, following a changed element is a repair."""

    target: Target
    tab: Tab
    memory: StepMemory
    repairs: AccessRepairs
    warn: Callable[[str], None]
    _before: frozenset[str] | None = field(default=None, init=False)
    """The texts on the page before the latest action."""
    _filled: str | None = field(default=None, init=False)
    """The name of the field that was last filled in."""

    async def take(self, values: Values) -> None:
        """Takes every step, with the `values` of `for_each` filled in.

        On failure, it raises the FetchError that explains it, or else Blocked of the kind `step`.
        """
        for number, step in enumerate((filled_step(step, values) for step in self.target.steps), 1):
            verb, given = next((cast(StepVerb, verb), given) for verb, given in step if given is not None)
            if isinstance(given, float):
                await self.tab.settle(lambda _: True, STEP_TIMEOUT)
                await asyncio.sleep(given)
                continue
            for name, text in given.items() if isinstance(given, dict) else [(given, "")]:
                try:
                    await despite_overlays(self.tab, partial(self._take, verb, name, text))
                except ActionFailed as failure:
                    snapshot = await self.tab.snapshot()
                    message = f"Step {number} ({verb}: {name}) cannot be taken on {snapshot.url}: {failure}"
                    raise triage(snapshot, has_data=False) or Blocked("step", message, snapshot) from None

    async def _take(self, verb: StepVerb, name: str, text: str) -> None:
        if verb == "wait":
            return await self._wait(name)
        step = f"{verb}: {name}"
        known = self.memory.recall(step)
        # A substitute is accepted only once the page has settled, as the element itself may still appear.
        await self.tab.settle(lambda seen: self._is_there(seen, verb, name, known), STEP_TIMEOUT)
        snapshot = await self.tab.snapshot()
        match = locate(snapshot, verb, name, known, self._last_field(snapshot))
        if len(match.nodes) != 1:
            many = f"{len(match.nodes)} elements fit it equally. Name one by its CSS selector"
            raise ActionFailed(many if match.nodes else "no visible element fits it. Correct the step in the target")
        node = match.nodes[0]
        if match.moved:
            label = next(iter(accessible_names(snapshot, node)), "")[:60]
            self._accept_substitute(step, f"{node!r} {label!r}", label)
        self._before = frozenset(part.own_text for part in snapshot.page.nodes if not part.hidden)
        if verb == "click":
            renamed = match.moved and known is not None and describe_element(snapshot, verb, node).label != known.label
            await self.tab.click(node, "tab" if renamed else "user")  # a new label gets the usual safety checks
        else:
            await (self.tab.fill(node, text) if verb == "fill" else self._select(node, text))
            self._filled = name if verb == "fill" else self._filled
        if not match.moved:
            self.memory.remember(step, describe_element(snapshot, verb, node), snapshot)
        return None

    def _is_there(self, snapshot: Snapshot, verb: StepVerb, name: str, known: KnownElement | None) -> bool | None:
        match = locate(snapshot, verb, name, known)
        return any("disabled" not in node.attrs for node in match.nodes if not match.moved) or None

    def _last_field(self, snapshot: Snapshot) -> Node | None:
        if self._filled is None:
            return None
        known = self.memory.recall(f"fill: {self._filled}")
        return next(iter(locate(snapshot, "fill", self._filled, known).nodes), None)

    async def _select(self, node: Node, option: str) -> None:
        if node.tag in ("select", "label"):
            return await self.tab.select(node, option)
        await self.tab.click(node, "user")  # a list that a script draws
        snapshot = (
            await self.tab.settle(lambda seen: bool(elements_with_text(seen, option)) or None, STEP_TIMEOUT)
        ).snapshot
        found = elements_with_text(snapshot, option)
        marked = [it for it in found if any(part.attrs.get("role") == "option" for part in (it, *it.ancestors()))]
        if len(marked or found) != 1:
            raise ActionFailed(f"it offers no single option {option!r}")
        return await self.tab.click((marked or found)[0], "user")

    async def _wait(self, name: str) -> None:
        step = f"wait: {name}"
        settled = await self.tab.settle(lambda seen: _shows(seen, name) or None, WAIT_STEP_TIMEOUT)
        if settled.found:
            shown = selected_by(settled.snapshot, name) if looks_like_css(name) else []
            self.memory.remember(step, KnownElement(label=_wording_digest(shown[0]) if shown else ""), settled.snapshot)
            return
        known = self.memory.recall(step)
        substitute = self._new_content(settled.snapshot, known) if known and looks_like_css(name) else None
        if substitute is None:
            raise ActionFailed("it did not appear")
        self._accept_substitute(step, repr(substitute), substitute.tag)

    def _new_content(self, snapshot: Snapshot, known: KnownElement) -> Node | None:
        """A substitute for a `wait` selector: a new element that is worded like the old one, or else a new list."""

        def is_new(node: Node) -> bool:
            return any(part.own_text not in (self._before or {""}) for part in node.walk() if not part.hidden)

        visible = [node for node in snapshot.page.nodes if not node.hidden and node.end - node.index < 200]
        for node in visible:
            if known.label and _wording_digest(node) == known.label and is_new(node):
                return node
        for node in visible:
            kind = (node.tag, node.classes[:1])
            similar = [
                it for it in (node.parent.children[:20] if node.parent else ()) if (it.tag, it.classes[:1]) == kind
            ]
            if sum(not sibling.hidden and len(sibling.children) > 1 and is_new(sibling) for sibling in similar) > 1:
                return node
        return None

    def _accept_substitute(self, step: str, found: str, name: str) -> None:
        """Uses another element for the step, known by `name` from then on. Raises ActionFailed if repairs are off."""
        if not self.repairs.are_allowed:
            why = "limits.trials is 0" if self.target.heal == "auto" else f"`heal` is {self.target.heal}"
            raise ActionFailed(f"it now seems to be {found}, but {why}. Correct the step")
        self.repairs.note(step, name, _reflection(step, found))
        self.warn(f"The step `{step}` no longer fits the page, so {found} was used. Update the target.")


def _reflection(step: str, found: str) -> Reflection:
    return Reflection(
        observation=f"The step `{step}` no longer fits the page.",
        cause="Hypothesis: its element was renamed or moved.",
        correction=Correction(kind="step", instruction=f"Take the step `{step}` with {found}."),
        validation=VALIDATION,
        scope="target",
        evidence=(Evidence(kind="control", detail=f"{found} is like the element that the step last used"),),
    )


def _shows(snapshot: Snapshot, name: str) -> bool:
    if (name.islower() or looks_like_css(name)) and selected_by(snapshot, name):
        return True
    text = seen_text(snapshot.page.root, 1_000_000)
    return name in text or (
        not looks_like_css(name) and bool(normalise_words(name)) and normalise_words(name) in normalise_words(text)
    )


def _wording_digest(node: Node) -> str:
    """A digest of the node's text, ignoring digits and spaces."""
    wording = re.sub(r"[\d\s]+", "", normalise_words(node.text))
    return hashlib.sha256(wording.encode(errors="replace")).hexdigest()[:16] if wording else ""
