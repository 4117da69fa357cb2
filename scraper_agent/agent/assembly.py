"""Putting an agent together for one run."""

from __future__ import annotations

from scraper_agent.agent.loop import Agent
from scraper_agent.agent.site import Site
from scraper_agent.store import Store


def agent_for(site: Site, store: Store, model_name: str | None = None) -> Agent:
    return Agent(site)
