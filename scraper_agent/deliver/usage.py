"""What an agent has spent and drawn on in one run."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from loguru import logger

from scraper_agent.redactor import Censor


@dataclass
class Account:
    run_id: str = ""
    censor: Censor = field(default_factory=Censor)
    warn: Callable[[str], None] = logger.warning
    seconds: float = 0.0
    """Spent on repair."""
    calls: int = 0
    """Requests that reached the model's server, failed ones included."""
    tokens: int = 0
    cost: float | None = None
    """None unless the target gives prices."""
    exhausted: str = ""
    """The limit that stopped the model, if one did."""
