"""The records that a waiting repair would give."""

from __future__ import annotations

import json

from scraper_agent.deliver.report import PROPOSED_FILE
from scraper_agent.store import Proposal, Store
from scraper_agent.target.shape import Record

KIND = "proposed-records"


def keep_proposed_records(store: Store, name: str, records: list[Record]) -> None:
    """For a proposal that has just been stored, and that no run's report shows."""
    proposal = store.plans.proposal(name)
    assert proposal is not None
    store.notes.put(KIND, name, "", {"created_at": proposal.created_at.isoformat(), "records": records})


def proposed_records(store: Store, name: str, proposal: Proposal) -> list[Record]:
    """All those of the page that was repaired. A report of version 0.1.0 kept only the first few."""
    note = store.notes.get(KIND, name)
    if note and note.value["created_at"] == proposal.created_at.isoformat():
        return list(note.value["records"])
    if (lines := store.runs.file(proposal.run_id, PROPOSED_FILE)) is not None:
        return [json.loads(line) for line in lines.splitlines()]
    report = json.loads(store.runs.file(proposal.run_id, "report.json") or b"{}")
    return list((report.get("proposal") or {}).get("records", ()))
