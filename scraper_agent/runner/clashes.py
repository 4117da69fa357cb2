"""Noticing two targets with one name or one output, and a target that has been renamed."""

from __future__ import annotations

import hashlib
import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations
from pathlib import Path

from scraper_agent.errors import InvalidTarget
from scraper_agent.page.redaction import scrub
from scraper_agent.store import Store, state_for
from scraper_agent.store.state import are_two_files
from scraper_agent.target.load import load_target
from scraper_agent.target.model import Target

OUTPUT, READS = "output", "reads"
"""Kinds of note. Their keys are a target's output files, and a digest of what it reads."""


def claim(store: Store, target: Target, *, own_outputs: bool = True) -> list[str]:
    """Registers the target in the state, and returns warnings. Raises InvalidTarget. Hold its lock.

    Without `own_outputs`, the run writes elsewhere than the target says.
    """
    keys = {READS: {_reading_digest(target)}, OUTPUT: set(_fixed_outputs(target))}
    warnings = [*_name_warnings(store, target), *_rename_warnings(store, target)]
    warnings += _output_warnings(store, target) if own_outputs else []
    with store.transaction():
        store.claim(target)
        for kind, wanted in keys.items():
            if {note.key for note in store.notes.list(kind, target.name)} != wanted:
                store.notes.delete(kind, target.name)
                for key in wanted:
                    store.notes.put(kind, target.name, key, None)
    return warnings


def clashes_among(targets: Sequence[Target], state: str | None) -> list[str]:
    """The warnings about target files that are checked together. Raises InvalidTarget."""
    alike: dict[tuple[str, str] | str, list[Target]] = {}
    for target in targets:
        alike.setdefault((str(state_for(target, state)), target.name), []).append(target)
        for path in _fixed_outputs(target):
            alike.setdefault(path, []).append(target)
    warnings = []
    for shared, group in alike.items():
        for one, other in combinations(group[:10], 2):
            if one.path and other.path and are_two_files(one.path, other.path):
                is_output = isinstance(shared, str)
                warnings += [_shared_output(other, one, str(shared))] if is_output else _shared_name(other, one)
    return warnings


def rename_advice(old: str, new: str) -> str:
    return f"To give it that target's plans and history, run `scrape rename {shlex.join([old, new])} --replace`."


def _name_warnings(store: Store, target: Target) -> list[str]:
    other = _other_target(store.file_of(target.name), target)
    return _shared_name(target, other) if other and other.name == target.name and not target.name_is_default else []


def _shared_name(target: Target, other: Target) -> list[str]:
    """Refused only where records would be compared with the other file's. A shared plan may be intended."""
    problem = f"{target.path}: name: {target.name!r} is also the name of {other.path}"
    is_same_job = _reading_digest(target) == _reading_digest(other)
    compares = any(one.watch or any(place.changes_only for place in one.destinations) for one in (target, other))
    if target.name_is_default or (compares and not is_same_job):
        raise InvalidTarget(f"{problem}, and their records would be mixed up. Give each a `name:` of its own.")
    return [f"{problem}, so they share plans and history. Give each a `name:` of its own."]


def _output_warnings(store: Store, target: Target) -> list[str]:
    warnings = []
    for path in _fixed_outputs(target):
        for note in store.notes.list(OUTPUT, key=path):
            other = _other_target(store.file_of(note.owner), target) if note.owner != target.name else None
            warnings += [_shared_output(target, other, path)] if other and path in _fixed_outputs(other) else []
    return warnings


def _shared_output(target: Target, other: Target, path: str) -> str:
    place = target.path or target.name
    return f"{place}: output: {other.path} also writes {path}, so each replaces the other's records."


def _rename_warnings(store: Store, target: Target) -> Iterator[str]:
    """For a target with no plan that reads the same as one whose file has gone, or is this very file."""
    if target.path is None or store.plans.latest_version(target.name):
        return
    for name in (note.owner for note in store.notes.list(READS, key=_reading_digest(target))):
        file = store.file_of(name)
        if name != target.name and file and not are_two_files(file, target.path):
            yield f"{target.name} starts afresh, but seems to be {name} renamed. {rename_advice(name, target.name)}"


def _other_target(file: Path | None, target: Target) -> Target | None:
    """The target in a file, unless that is gone, is invalid, or is this target's own."""
    with suppress(InvalidTarget):
        return load_target(file) if file and (target.path is None or are_two_files(file, target.path)) else None
    return None


def _fixed_outputs(target: Target) -> list[str]:
    return [os.path.realpath(path) for path in target.output if "{run_id}" not in path]


def _reading_digest(target: Target) -> str:
    read = [*target.own_urls, *(field.name for field in target.shape.fields), *map(repr, target.steps)]
    text = scrub("\n".join(read), target.secrets)
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]
