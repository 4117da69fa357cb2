"""What is done before a page is read: signing in, and the user's own steps."""

from __future__ import annotations

from typing import Any

from pydantic import Field, model_validator

from scraper_agent.target.sections import Seconds, Section, Text, Url


class Login(Section):
    """How to sign in: with a password, or with a saved browser state."""

    url: Url | None = None
    """The page with the sign-in form. The password is typed on this host only."""
    username: Text | None = Field(None, repr=False)
    """The user name or e-mail address. Leave it out if the form asks only for a password."""
    password: Text | None = Field(None, repr=False)
    """Best taken from the environment: ${PASSWORD}."""
    storage_state: Text | None = None
    """The path of a Playwright storage state, as `scrape login` saves it: for SSO and two-factor."""

    @model_validator(mode="after")
    def _complete(self) -> Login:
        if self.password is None and (self.username or not self.storage_state):
            raise ValueError("needs `url`, `username` and `password`; or `storage_state`, for SSO and two-factor")
        if self.password and not self.url:
            raise ValueError("needs `url`: the page with the sign-in form")
        return self


class UserStep(Section):
    """One action. An element is named by its label, its text or a CSS selector."""

    fill: dict[str, str] | None = Field(None, min_length=1)
    """Text to type, for each input."""
    select: dict[str, str] | None = Field(None, min_length=1)
    """The option to choose, for each list."""
    click: Text | None = None
    """What to press."""
    wait: Text | Seconds | None = None
    """What to wait for, or a number of seconds."""

    @model_validator(mode="before")
    @classmethod
    def _one_action(cls, value: Any) -> Any:
        if not isinstance(value, dict) or len(value) != 1 or None in value.values():
            fix = "Start each with a dash, as in `- click: Show prices`, and put quotes around a value with #"
            raise ValueError(f"a step is one of fill, select, click and wait, with a value. {fix}")
        wait = value.get("wait", "text")
        if isinstance(wait, bool) or not (
            wait if isinstance(wait, str) else isinstance(wait, int | float) and wait > 0
        ):
            raise ValueError("`wait` takes text, a CSS selector or a number of seconds above 0")
        return value
