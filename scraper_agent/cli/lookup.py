"""Opens the state and finds the target that the command line names."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from scraper_agent.cli.options import TargetArgs
from scraper_agent.errors import InvalidTarget
from scraper_agent.store import Store, state_for
from scraper_agent.target.load import load_target
from scraper_agent.target.model import Target

TARGET_SUFFIXES = (".yaml", ".yml", ".json")


@contextmanager
def open_for_reading(args: TargetArgs) -> Iterator[tuple[Store, str]]:
    """Yields the read-only state and the target's name. The target may be left out if the state has only one."""
    with open_state(args) as (store, name):
        yield store, name or _only_name(store)


@contextmanager
def open_for_writing(args: TargetArgs) -> Iterator[tuple[Store, str]]:
    """Yields the writable state and the target's name, holding its lock. A mistyped state is refused, not created."""
    with open_for_reading(args) as (seen, name):
        _require_known(seen, name)
    with Store(_state(args, _target_file(args))) as store, store.lock(name):
        yield store, name


@contextmanager
def open_state(args: TargetArgs) -> Iterator[tuple[Store, str | None]]:
    """Yields the read-only state, and the target's name if one was given."""
    target = _target_file(args)
    with Store(_state(args, target), read_only=True) as store:
        if target:
            store.claim(target)  # refuses a name that belongs to another file
        elif args.target and args.target not in store.targets():
            raise InvalidTarget(f"{args.target!r} is no file, and no target's name. {_describe_targets(store)}")
        yield store, target.name if target else args.target


def target_and_state(args: TargetArgs) -> tuple[Target, str | Path]:
    """The loaded target and its state's location. Without a named file, it uses the one recorded in the state."""
    with open_for_reading(args) as (store, name):
        _require_known(store, name)
        named, remembered = _target_file(args), store.targets()[name]
    target = named or (load_target(remembered) if remembered else None)
    if target is None:
        raise InvalidTarget(f"{name!r} was run with no target file. Write its keys to a file, and name that.")
    return target, _state(args, named)


def target_if_loadable(args: TargetArgs, store: Store, name: str) -> Target | None:
    """The named target, or else the one whose file the state recorded. None if that file no longer loads."""
    remembered = store.targets().get(name)
    with suppress(InvalidTarget):
        return _target_file(args) or (load_target(remembered) if remembered else None)
    return None


def _require_known(store: Store, name: str) -> None:
    if name not in store.targets():
        raise InvalidTarget(f"{name!r} has not run with the state {store.label}. Run it, or check --state.")


def _target_file(args: TargetArgs) -> Target | None:
    path = Path(args.target or "")
    return load_target(path) if path.is_file() or path.suffix.lower() in TARGET_SUFFIXES else None


def _state(args: TargetArgs, target: Target | None) -> str | Path:
    return state_for(target, args.state) if target else args.state or ".scrape"


def _only_name(store: Store) -> str:
    names = list(store.targets())
    if len(names) != 1:
        raise InvalidTarget(f"Name the target's file, as an argument or with --target. {_describe_targets(store)}")
    return names[0]


def _describe_targets(store: Store) -> str:
    names = list(store.targets())
    listed = ", ".join(names[:10]) + (" and more" if len(names) > 10 else "")
    return f"The state {store.label} holds {listed or 'no targets'}."
