"""Keeping only the fields of a guess that a run could learn from the guess's schema and examples."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

from scraper_agent.induce.search import learn
from scraper_agent.init.discovery.guess import FieldGuess, RecordGuess
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import plain
from scraper_agent.target.load import target_from
from scraper_agent.target.shape import Record
from scraper_agent.verify.candidate import Candidate

ROUNDS = 4
AGREEMENT = 0.8
"""The share of a field's guessed values that learning must also find. The guess may be wrong about the rest."""


def first_learnable(
    snapshot: Snapshot, guesses: Sequence[RecordGuess], keys: Mapping[str, Any]
) -> tuple[RecordGuess, Candidate] | None:
    """The first guess that can be learned, without the fields that cannot. `keys` are the target's other keys."""
    for guess in guesses:
        for _ in range(ROUNDS):
            if not any(field.in_every_record for field in guess.fields):
                break
            taught = {**keys, "schema": guess.schema(), "examples": escape_variables(guess.examples())}
            search = learn(target_from(taught), snapshot)
            missed = _missed(guess, search.best)
            if search.best and search.best.accepted and not missed:
                return guess, search.best
            guess = guess.without(missed or _fields_to_drop(guess, search.best, search.missing_fields))
    return None


def escape_variables(value: Any) -> Any:
    """Escapes a value for a target file, so that a page's `${NAME}` is not filled in from the environment."""
    if isinstance(value, list):
        return [escape_variables(item) for item in value]
    if isinstance(value, dict):
        return {key: escape_variables(item) for key, item in value.items()}
    return value.replace("${", "$${") if isinstance(value, str) else value


def _missed(guess: RecordGuess, candidate: Candidate | None) -> list[str]:
    """The fields for which the learner read something else, provided that it found the records at all."""
    records = candidate.extraction.records if candidate else []
    missed = [field.name for field in guess.fields if not _agrees(field, records)]
    return missed if len(missed) < len(guess.fields) or (candidate and candidate.accepted) else []


def _agrees(field: FieldGuess, records: list[Record]) -> bool:
    read = {_comparable(record.get(field.name)) for record in records}
    guessed = [_comparable(value) for value in field.values if value is not None]
    return sum(value in read for value in guessed) >= AGREEMENT * len(guessed)


def _comparable(value: Any) -> str:
    return plain(json.dumps(value, ensure_ascii=False))


def _fields_to_drop(guess: RecordGuess, candidate: Candidate | None, missing: list[str]) -> list[str]:
    """The fields to drop: those that the failures or doubts name, or else the less certain half."""
    failures = candidate.verdict.failures if candidate else []
    names = [field.name for field in guess.fields]
    if named := [finding.field for finding in failures if finding.field in names]:
        return named
    doubted = {doubt.field for doubt in candidate.doubts} if candidate else set()
    mentioned = [name for name in names if name in doubted or name in missing]
    ranked = sorted(guess.fields, key=lambda field: (field.many, not field.in_every_record))
    return mentioned or [field.name for field in ranked[len(ranked) // 2 + len(ranked) % 2 :]] or names
