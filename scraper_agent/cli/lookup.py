"""From what the user typed to an open state, and a target's name in it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scraper_agent.cli.options import Subject
from scraper_agent.errors import InvalidTarget
from scraper_agent.store import Store, state_for
from scraper_agent.target.load import load_target
from scraper_agent.target.model import Target

TARGET_SUFFIXES = (".yaml", ".yml", ".json")


@contextmanager
def reading(subject: Subject) -> Iterator[tuple[Store, str]]:
    """The state, read-only, and the target's name. No target need be named when the state has only one."""
    with browsing(subject) as (store, name):
        yield store, name or _only_name(store)


@contextmanager
def changing(subject: Subject) -> Iterator[tuple[Store, str]]:
    """The state, with the target locked against runs. A mistyped state is refused, not created."""
    with reading(subject) as (seen, name):
        _require_known(seen, name)
    with Store(_state(subject, _target_file(subject))) as store, store.lock(name):
        yield store, name


@contextmanager
def browsing(subject: Subject) -> Iterator[tuple[Store, str | None]]:
    """The state, read-only, and the target's name if one was given."""
    target = _target_file(subject)
    with Store(_state(subject, target), read_only=True) as store:
        if target:
            store.claim(target)  # refuses a name that belongs to another file
        elif subject.target and subject.target not in store.targets():
            raise InvalidTarget(f"{subject.target!r} is no file, and no target's name. {_holdings(store)}")
        yield store, target.name if target else subject.target


def target_and_state(subject: Subject) -> tuple[Target, str | Path]:
    """The target itself, from the file that was named or else the one that the state remembers."""
    with reading(subject) as (store, name):
        _require_known(store, name)
        named, remembered = _target_file(subject), store.targets()[name]
    target = named or (load_target(remembered) if remembered else None)
    if target is None:
        raise InvalidTarget(f"{name!r} was run with no target file. Write its keys to a file, and name that.")
    return target, _state(subject, named)


def _require_known(store: Store, name: str) -> None:
    if name not in store.targets():
        raise InvalidTarget(f"{name!r} has not run with the state {store.label}. Run it, or check --state.")


def _target_file(subject: Subject) -> Target | None:
    path = Path(subject.target or "")
    return load_target(path) if path.is_file() or path.suffix.lower() in TARGET_SUFFIXES else None


def _state(subject: Subject, target: Target | None) -> str | Path:
    return state_for(target, subject.state) if target else subject.state or ".scrape"


def _only_name(store: Store) -> str:
    names = list(store.targets())
    if len(names) != 1:
        raise InvalidTarget(f"Name the target's file, as an argument or with --target. {_holdings(store)}")
    return names[0]


def _holdings(store: Store) -> str:
    names = list(store.targets())
    listed = ", ".join(names[:10]) + (" and more" if len(names) > 10 else "")
    return f"The state {store.label} holds {listed or 'no targets'}."
