"""The state: plan versions, runs and their files, in SQLite or PostgreSQL."""

from scraper_agent.store.database import Unreachable
from scraper_agent.store.entities import PlanOrigin, Proposal, StoredPlan, StoredRun
from scraper_agent.store.location import state_for
from scraper_agent.store.locks import Busy
from scraper_agent.store.notes import Note
from scraper_agent.store.plans import DamagedPlan
from scraper_agent.store.state import Store

__all__ = [
    "Busy",
    "DamagedPlan",
    "Note",
    "PlanOrigin",
    "Proposal",
    "Store",
    "StoredPlan",
    "StoredRun",
    "Unreachable",
    "state_for",
]
