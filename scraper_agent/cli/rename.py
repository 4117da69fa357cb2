"""`scrape rename`."""

from __future__ import annotations

from pathlib import Path

import click

from scraper_agent.cli.options import root_option, state_option
from scraper_agent.cli.terminal import say
from scraper_agent.errors import InvalidTarget


@click.command()
@click.argument("old")
@click.argument("new")
@click.option("--replace", is_flag=True, help="Delete whatever is stored under the new name.")
@state_option
def rename(old: str, new: str, replace: bool, state: str | None) -> None:
    """Move a target's plans, history and pause to a new name.

    OLD is the name in the state. NEW is the new name, or the renamed target file.
    """
    from scraper_agent.cli.lookup import TARGET_SUFFIXES
    from scraper_agent.store import Store, state_for
    from scraper_agent.target.destinations import default_table
    from scraper_agent.target.load import load_target

    target = load_target(new) if Path(new).suffix.lower() in TARGET_SUFFIXES else None
    given = state or root_option("state")
    place, new = (state_for(target, given), target.name) if target else (given or ".scrape", new)
    if not new or not new.isprintable() or new == old:
        raise InvalidTarget("NEW must be another name, of one line.")
    with Store(place, read_only=True) as seen:  # a mistyped state is refused, not created
        if old not in seen.targets():
            raise InvalidTarget(f"{old!r} is no target's name in the state {seen.label}. See `scrape status`.")
    with Store(place) as store, store.lock(old), store.lock(new):
        if (store.plans.versions(new) or store.runs.history(new, 1)) and not replace:
            raise InvalidTarget(f"{new!r} has plans or runs of its own. Add --replace to delete them.")
        store.forget(new)
        store.rename(old, new)
    say(f"{old} is now {new}. Its file must have that name, or say so with `name:`.")
    if target is None or any(one.table == default_table(new) for one in target.destinations):
        say(f"A table with no `table:` follows the name. To keep the old one, add `table: {default_table(old)}`.")
