"""How far a run has got, for whoever is watching it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Phase = Literal["learning", "reading", "healing", "publishing"]


@dataclass(frozen=True)
class Progress:
    """Passed to the caller's callback whenever the run moves on."""

    phase: Phase
    detail: str
    """An address, or the correction being tried. It may hold text from a page."""
    pages_done: int
    pages: int
    records: int
