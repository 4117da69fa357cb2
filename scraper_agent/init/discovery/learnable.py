"""Keeping only as much of a sketch as a run would learn from its schema and examples."""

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
"""The share of a field's sketched values that the learner must find too. It may know better about the rest."""


def learnable(
    snapshot: Snapshot, sketches: Sequence[RecordGuess], keys: Mapping[str, Any]
) -> tuple[RecordGuess, Candidate] | None:
    """The first sketch that can be learned, less the fields that cannot. `keys` are the target's other keys."""
    for guess in sketches:
        for _ in range(ROUNDS):
            if not any(feature.everywhere for feature in guess.features):
                break
            taught = {**keys, "schema": guess.schema(), "examples": verbatim(guess.examples())}
            search = learn(target_from(taught), snapshot)
            missed = _missed(guess, search.best)
            if search.best and search.best.accepted and not missed:
                return guess, search.best
            guess = guess.without(missed or _blamed(guess, search.best, search.missing_fields))
    return None


def verbatim(value: Any) -> Any:
    """A value as a target file must spell it, so that a page's `${NAME}` is not filled in from the environment."""
    if isinstance(value, list):
        return [verbatim(item) for item in value]
    if isinstance(value, dict):
        return {key: verbatim(item) for key, item in value.items()}
    return value.replace("${", "$${") if isinstance(value, str) else value


def _missed(guess: RecordGuess, candidate: Candidate | None) -> list[str]:
    """The fields for which the learner read something else, provided that it found the records at all."""
    records = candidate.extraction.records if candidate else []
    missed = [feature.name for feature in guess.features if not _agrees(feature, records)]
    return missed if len(missed) < len(guess.features) or (candidate and candidate.accepted) else []


def _agrees(feature: FieldGuess, records: list[Record]) -> bool:
    read = {_essence(record.get(feature.name)) for record in records}
    sketched = [_essence(value) for value in feature.values if value is not None]
    return sum(value in read for value in sketched) >= AGREEMENT * len(sketched)


def _essence(value: Any) -> str:
    return plain(json.dumps(value, ensure_ascii=False))


def _blamed(guess: RecordGuess, candidate: Candidate | None, missing: list[str]) -> list[str]:
    """The fields that the learner complains of or, if it names none, the less certain half."""
    failures = candidate.verdict.failures if candidate else []
    names = [feature.name for feature in guess.features]
    if named := [finding.field for finding in failures if finding.field in names]:
        return named
    doubted = {doubt.field for doubt in candidate.doubts} if candidate else set()
    mentioned = [name for name in names if name in doubted or name in missing]
    ranked = sorted(guess.features, key=lambda feature: (feature.many, not feature.everywhere))
    return mentioned or [feature.name for feature in ranked[len(ranked) // 2 + len(ranked) % 2 :]] or names
