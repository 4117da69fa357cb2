"""Building the loop for one run: the built-in policy, wrapped by memory, wrapped by a model if there is one."""

from __future__ import annotations

import os

from scraper_agent.crawl.last_run import LastRun
from scraper_agent.deliver.stats import RunStats
from scraper_agent.fetch.fetcher import Fetcher
from scraper_agent.heal.builtin_policy import BuiltinPolicy
from scraper_agent.heal.loop import ReflexionLoop
from scraper_agent.heal.memory.lesson_store import LessonStore
from scraper_agent.heal.memory.memory import Memory
from scraper_agent.heal.model.budget import Budget
from scraper_agent.heal.model.client import Client
from scraper_agent.heal.model.cooldown import ModelCooldown
from scraper_agent.heal.model.critic import Critic
from scraper_agent.heal.model.judge import ModelJudge
from scraper_agent.heal.model.navigator import Navigator
from scraper_agent.heal.model.policy import ModelPolicy, ModelReflector
from scraper_agent.heal.model.session import ModelSession
from scraper_agent.heal.reflector import BuiltinReflector
from scraper_agent.store import Store
from scraper_agent.target.model import ModelSettings, Target

SHARE_OF_REPAIR_TIME = 1 / 3
"""The share of `limits.seconds` that one call may take, so that a hung model leaves time for the built-in policy."""


def build_loop(fetcher: Fetcher, store: Store, stats: RunStats, model_name: str | None = None) -> ReflexionLoop:
    target = fetcher.target
    memory = Memory(LessonStore(store.notes), stats, BuiltinPolicy(), BuiltinReflector())
    if (session := model_session_for(target, stats, model_name)) is None:
        return ReflexionLoop(fetcher, memory, memory, memory)
    navigator = Navigator(session)
    judge = ModelJudge(session, lambda: LastRun(store.runs.last_good_files(target.name)).snapshot())
    policy, reflector = ModelPolicy(memory, navigator, judge), ModelReflector(memory, navigator)
    critic = Critic(session) if target.model and target.model.critic else None
    return ReflexionLoop(fetcher, policy, reflector, memory, ModelCooldown(session, store.notes, critic), critic)


def model_session_for(target: Target, stats: RunStats, model_name: str | None = None) -> ModelSession | None:
    """The run's model session. None unless `model_name`, the target or SCRAPER_MODEL names a model."""
    settings = target.model or ModelSettings()
    name = model_name or settings.name or os.environ.get("SCRAPER_MODEL", "").strip()
    if not name:
        return None
    timeout = min(settings.timeout, target.limits.seconds * SHARE_OF_REPAIR_TIME)
    client = Client(name, settings.base_url, timeout, Budget(stats.usage, settings, target.limits.tokens), stats.warn)
    return ModelSession(client, stats, settings.context_tokens)
