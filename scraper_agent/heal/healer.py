"""Putting an agent together for one run: the built-in policy, memory around it, and a model around both."""

from __future__ import annotations

import os
from dataclasses import replace
from typing import TYPE_CHECKING

from scraper_agent.deliver.usage import Account
from scraper_agent.fetch.fetcher import Site
from scraper_agent.redactor import Censor
from scraper_agent.store import Store
from scraper_agent.target.model import ModelSettings, Target

if TYPE_CHECKING:
    from scraper_agent.heal.loop import Agent
    from scraper_agent.heal.model.session import Counsel

SHARE_OF_REPAIR_TIME = 1 / 3
"""The most that one call may take, so that a model that hangs leaves the built-in policy its time."""


class Healer:
    """A run's agent. A healthy run needs none, so it is imported and assembled when a page first does."""

    def __init__(self, target: Target, store: Store, model_name: str | None = None) -> None:
        self._store, self._model_name = store, model_name
        self.account = Account(censor=Censor(target.redact, target.secrets))
        self.account.cost = 0.0 if target.model and target.model.prices else None
        self._agent: Agent | None = None

    def at(self, site: Site) -> Agent:
        self._agent = self._agent or self._assemble(site)
        return replace(self._agent, site=site)

    def confirm(self) -> None:
        """To be called once the whole run has verified."""
        if self._agent is not None:
            self._agent.confirm()

    def _assemble(self, site: Site) -> Agent:
        from scraper_agent.heal.builtin_policy import BuiltinPolicy
        from scraper_agent.heal.loop import Agent
        from scraper_agent.heal.memory.lesson_store import Book
        from scraper_agent.heal.memory.memory import Memory
        from scraper_agent.heal.model.cooldown import Oversight
        from scraper_agent.heal.model.judge import Arbiter
        from scraper_agent.heal.model.navigator import Navigator
        from scraper_agent.heal.model.policy import ModelPolicy, ModelReflector
        from scraper_agent.heal.reflector import BuiltinReflector

        target, notes = site.target, self._store.notes
        memory = Memory(Book(notes), self.account, BuiltinPolicy(), BuiltinReflector())
        agent = Agent(site, memory, memory, self.account, memory)
        if (counsel := counsel_for(target, self.account, self._model_name)) is None:
            return agent
        navigator, arbiter = Navigator(counsel), Arbiter(counsel)
        return replace(
            agent,
            policy=ModelPolicy(memory, navigator, arbiter),
            reflector=ModelReflector(memory, navigator),
            oversight=Oversight(counsel, notes, arbiter if target.model and target.model.critic else None),
        )


def counsel_for(target: Target, account: Account, model_name: str | None = None) -> Counsel | None:
    """A model is used only if one is named: here, in the target, or by SCRAPER_MODEL."""
    from scraper_agent.heal.model.budget import Budget
    from scraper_agent.heal.model.client import Client
    from scraper_agent.heal.model.session import Counsel

    settings = target.model or ModelSettings()
    name = model_name or settings.name or os.environ.get("SCRAPER_MODEL", "").strip()
    if not name:
        return None
    account.cost = 0.0 if settings.prices else None
    timeout = min(settings.timeout, target.limits.seconds * SHARE_OF_REPAIR_TIME)
    client = Client(name, settings.base_url, timeout, Budget(account, settings, target.limits.tokens))
    return Counsel(client, account, settings.context_tokens)
