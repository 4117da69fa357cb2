"""What the agent can do with one page, whether a browser shows it or plain HTTP fetched it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from scraper_agent.fetch.connection import Cookie, StorageState
from scraper_agent.fetch.errors import FetchError
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import StepPurpose

ClickPurpose = Literal[StepPurpose, "tab", "user"]
"""Why a control is pressed. `load` is a pager; `user` is one of the target's own steps, which nothing restricts."""
Probe = Callable[[Snapshot], object]
"""Reads a snapshot. Returns None while the data is missing or only placeholders, else a value equal for equal data."""


@dataclass(frozen=True)
class Settled:
    """The result of waiting for a page."""

    snapshot: Snapshot
    value: object
    """What the probe returned for the snapshot."""
    stable: bool
    """False when the time ran out while the page could still change."""

    @property
    def found(self) -> bool:
        return self.value is not None


class Tab(Protocol):
    """One open page. Every method ends within a timeout. After `Transient` the tab should be closed.

    Actions take nodes of this tab's recent snapshots, and may raise `ActionFailed`. Follow one with `settle`.
    """

    check_signed_in: Callable[[Snapshot], None] | None
    """Called with each page that settles. It may raise FetchError."""

    @property
    def stopped(self) -> FetchError | None:
        """Why our own rules stopped a navigation, or a click's request, since the last load or action."""

    async def open(self, url: str) -> None:
        """Starts loading a page; follow it with `settle`. Raises `FetchError` if no page or an error status comes."""

    async def settle(self, probe: Probe, timeout: float = 15.0) -> Settled:
        """Waits until `probe` sees data that has stopped changing, none can come, or the time is up.

        Raises `FetchError` for an error status, a challenge, a document that did not arrive whole, or one that left for
        a forbidden address. Whether a failed side request or a login wall explains missing data is for `triage`.
        """

    async def snapshot(self) -> Snapshot:
        """The page as it is now."""

    async def screenshot(self, redact: Sequence[str] = (), secrets: Sequence[str] = ()) -> bytes | None:
        """A PNG of the top of the page, with the matches of `redact` and any element showing a secret greyed out."""

    async def click(
        self, node: Node, purpose: ClickPurpose = "reveal", before: Callable[[], None] | None = None
    ) -> None:
        """Clicks a node. `before` is called just before the click, once nothing can stop it."""

    async def fill(self, node: Node, text: str) -> None:
        """Replaces a field's text. A password is typed on the login host only."""

    async def select(self, node: Node, option: str) -> None:
        """Chooses an option of a `select` by its label or value."""

    async def scroll(self, node: Node | None = None, screens: float | None = None) -> bool:
        """Scrolls the pane that holds `node`, or the page, by `screens` or else to its end. Whether it moved."""

    async def scroll_to(self, node: Node) -> None:
        """Brings a node to the top of its pane, or as near as the pane scrolls."""

    async def enter(self, node: Node, before: Callable[[], None] | None = None) -> None:
        """Presses Enter in a field, which submits its form."""

    async def cookies(self) -> list[Cookie]: ...

    async def storage(self) -> StorageState:
        """The cookies, local storage and IndexedDB."""
