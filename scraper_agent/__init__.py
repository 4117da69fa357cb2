"""A scraper that verifies its data, heals itself and escalates when it cannot."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from loguru import logger

from scraper_agent.errors import InvalidTarget, MachineError, ScraperError

if TYPE_CHECKING:
    from scraper_agent.deliver.summary import Result
    from scraper_agent.runner.api import arun, run

__all__ = ["InvalidTarget", "MachineError", "Result", "ScraperError", "arun", "run"]

logger.disable(__name__)  # a library is silent until its user calls logger.enable("scraper_agent")


def __getattr__(name: str) -> Any:
    """Imports the runner on first use. That takes a second, and `scrape --help` does not need it."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from scraper_agent.runner import api

    return getattr(api, name)
