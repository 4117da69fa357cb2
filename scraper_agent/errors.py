"""The exceptions that leave a layer. A failed verification is a returned value, never one of these.

ScraperError
├── InvalidTarget   a bad target file or bad usage (exit 2)
└── MachineError    our fault or the machine's: no browser, a full disk, a damaged state (exit 1)
"""


class ScraperError(Exception):
    """Base of every exception that scraper-agent raises on purpose."""


class InvalidTarget(ScraperError):
    """The target file or the command line is wrong. The message names the place and the likely fix."""


class MachineError(ScraperError):
    """The run failed because of this machine or this program, not because of the target or the site."""
