"""Taking the target's own `steps`. One that cannot be taken stops the run: what shows without it is other data."""

from __future__ import annotations

import asyncio
import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import cast

from scraper_agent.fetch.actions import despite_overlays
from scraper_agent.fetch.errors import ActionFailed, Blocked
from scraper_agent.fetch.forms import labels_of
from scraper_agent.fetch.step_locator import (
    KnownElement,
    StepVerb,
    describe_element,
    locate,
    looks_like_css,
    selected_by,
    showing,
)
from scraper_agent.fetch.tab import Tab
from scraper_agent.fetch.triage import triage
from scraper_agent.page.node import Node
from scraper_agent.page.redaction import scrub, sensitive_nodes
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.wording import plain, seen_text
from scraper_agent.store import Store
from scraper_agent.target.model import Target

PATIENCE = 12.0
WAIT_PATIENCE = 30.0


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
        private = [text for node in hidden if (text := plain(node.text))]
        others = {label for label in element.others if not any(label in text or text in label for text in private)}
        label = "" if any(element.label in text for text in private) else element.label
        marks = {name: scrub(value, self._target.secrets) for name, value in element.marks.items()}
        element = KnownElement(label=label, marks=marks, others=others)
        if self.recall(step) != element:
            self._known[self._key(step)] = element
            if self._store is not None:
                self._store.notes.put("step", self._target.name, self._key(step), element.model_dump(mode="json"))

    @staticmethod
    def _key(step: str) -> str:
        return hashlib.sha256(step.encode(errors="replace")).hexdigest()[:16]


@dataclass
class UserSteps:
    target: Target
    tab: Tab
    memory: StepMemory
    warn: Callable[[str], None]
    _before: frozenset[str] | None = field(default=None, init=False)
    """The texts on the page before the latest action."""
    _filled: str | None = field(default=None, init=False)

    async def take(self) -> None:
        """Raises Trouble: Blocked, of the kind `step`, if nothing else explains the failure."""
        for number, step in enumerate(self.target.steps, 1):
            verb, given = next((cast(StepVerb, verb), given) for verb, given in step if given is not None)
            if isinstance(given, float):
                await self.tab.settle(lambda _: True, PATIENCE)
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
        # A stand-in is accepted only once the page has stopped, as the element itself may yet come.
        await self.tab.settle(lambda seen: self._is_there(seen, verb, name, known), PATIENCE)
        snapshot = await self.tab.snapshot()
        match = locate(snapshot, verb, name, known, self._last_field(snapshot))
        if len(match.nodes) != 1:
            many = f"{len(match.nodes)} elements fit it equally. Name one by its CSS selector"
            raise ActionFailed(many if match.nodes else "no visible element fits it. Correct the step in the target")
        node = match.nodes[0]
        if match.moved:
            self._mend(step, f"{node!r} {next(iter(labels_of(snapshot, node)), '')[:60]!r}")
        self._before = frozenset(part.own_text for part in snapshot.page.nodes if not part.hidden)
        if verb == "click":
            renamed = match.moved and known is not None and describe_element(snapshot, verb, node).label != known.label
            await self.tab.click(node, "tab" if renamed else "user")  # the user has not vouched for a new label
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
        snapshot = (await self.tab.settle(lambda seen: bool(showing(seen, option)) or None, PATIENCE)).snapshot
        found = showing(snapshot, option)
        marked = [it for it in found if any(part.attrs.get("role") == "option" for part in (it, *it.ancestors()))]
        if len(marked or found) != 1:
            raise ActionFailed(f"it offers no single option {option!r}")
        return await self.tab.click((marked or found)[0], "user")

    async def _wait(self, name: str) -> None:
        step = f"wait: {name}"
        settled = await self.tab.settle(lambda seen: _shows(seen, name) or None, WAIT_PATIENCE)
        if settled.found:
            shown = selected_by(settled.snapshot, name) if looks_like_css(name) else []
            self.memory.remember(step, KnownElement(label=_pattern(shown[0]) if shown else ""), settled.snapshot)
            return
        known = self.memory.recall(step)
        successor = self._arrival(settled.snapshot, known) if known and looks_like_css(name) else None
        if successor is None:
            raise ActionFailed("it did not appear")
        self._mend(step, repr(successor))

    def _arrival(self, snapshot: Snapshot, known: KnownElement) -> Node | None:
        """What the latest action brought: something worded like the old element, or else a list of records."""

        def is_new(node: Node) -> bool:
            return any(part.own_text not in (self._before or {""}) for part in node.walk() if not part.hidden)

        visible = [node for node in snapshot.page.nodes if not node.hidden and node.end - node.index < 200]
        for node in visible:
            if known.label and _pattern(node) == known.label and is_new(node):
                return node
        for node in visible:
            kind = (node.tag, node.classes[:1])
            twins = [
                it for it in (node.parent.children[:20] if node.parent else ()) if (it.tag, it.classes[:1]) == kind
            ]
            if sum(not twin.hidden and len(twin.children) > 1 and is_new(twin) for twin in twins) > 1:
                return node
        return None

    def _mend(self, step: str, found: str) -> None:
        if self.target.heal != "auto":
            raise ActionFailed(f"it now seems to be {found}, but `heal` is {self.target.heal}. Correct the step")
        self.warn(f"The step `{step}` no longer fits the page, so {found} was used. Update the target.")


def _shows(snapshot: Snapshot, name: str) -> bool:
    if (name.islower() or looks_like_css(name)) and selected_by(snapshot, name):
        return True
    text = seen_text(snapshot.page.root, 1_000_000)
    return name in text or (not looks_like_css(name) and bool(plain(name)) and plain(name) in plain(text))


def _pattern(node: Node) -> str:
    """A digest of its wording, whatever its figures."""
    wording = re.sub(r"[\d\s]+", "", plain(node.text))
    return hashlib.sha256(wording.encode(errors="replace")).hexdigest()[:16] if wording else ""
