"""What to tell the user about an exception that ended a run."""

from __future__ import annotations

import traceback

from loguru import logger

from scraper_agent.deliver.stats import RunStats
from scraper_agent.deliver.summary import Summary
from scraper_agent.errors import InvalidTarget, MachineError, ScraperError

INTERRUPTED = "The run was interrupted."


def user_error(error: Exception, stats: RunStats) -> ScraperError:
    """The error itself if it was raised on purpose, and otherwise one that asks for a bug report."""
    if isinstance(error, InvalidTarget | MachineError):
        return error
    # Not logger.exception, which would print the values of variables, secrets among them.
    logger.debug("{}", stats.redactor.text("".join(traceback.format_exception(error))))
    cause = stats.redactor.text(f"{type(error).__name__}: {error}")
    unexpected = MachineError(f"scraper-agent failed unexpectedly ({cause}). Please report this as a bug.")
    unexpected.__cause__ = error
    return unexpected


def summary_of(error: ScraperError, stats: RunStats) -> Summary:
    if isinstance(error, InvalidTarget):
        return stats.failed("invalid", "invalid", str(error))
    return stats.failed("error", "error", str(error))
