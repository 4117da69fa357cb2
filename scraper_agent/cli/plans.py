"""`scrape plan` and `scrape approve`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from scraper_agent.cli.options import DefaultCommandGroup, TargetArgs, json_option, with_target_args
from scraper_agent.cli.terminal import say, say_diff, say_json, say_table
from scraper_agent.errors import InvalidTarget
from scraper_agent.printable import format_time

if TYPE_CHECKING:
    from scraper_agent.plan import Plan
    from scraper_agent.store import Store, StoredPlan

VERSION = click.IntRange(min=1)
VERSIONS_SHOWN = 10


@click.group(cls=DefaultCommandGroup, default_command="show")
def plan() -> None:
    """Show, compare, roll back and recover a target's plans.

    `show` may be left out.
    """


@plan.command()
@with_target_args
@click.option("--version", type=VERSION, metavar="N", help="Which version. Default: the one in force.")
@json_option
def show(args: TargetArgs, version: int | None, as_json: bool) -> None:
    """Show how the target is read, and list its versions."""
    from scraper_agent.cli.lookup import open_for_reading
    from scraper_agent.deliver.plan_diff import outline

    with open_for_reading(args) as (store, name):
        stored, versions = _version(store, name, version), store.plans.history(name)[:VERSIONS_SHOWN]
        if as_json:
            return say_json(stored.plan.as_json())
        say(f"{name}: plan {stored.version}{', in force' if stored == versions[0] else ''}\n", bold=True)
        say_table(["", ""], outline(stored.plan).items())
        say()
        rows = [(each.version, each.origin, format_time(each.created_at), each.run_id) for each in versions]
        say_table(["Version", "Origin", "Since", "Run"], rows)
        return _mention_proposal(store, name)


@plan.command()
@with_target_args
@click.option("--from", "old", type=VERSION, metavar="N", help="Default: the version before --to.")
@click.option("--to", "new", type=VERSION, metavar="N", help="Default: the one in force.")
@click.option("--proposed", is_flag=True, help="Compare the plan in force with the repair that waits for approval.")
def diff(args: TargetArgs, old: int | None, new: int | None, proposed: bool) -> None:
    """Show what changed between two versions."""
    from scraper_agent.cli.lookup import open_for_reading

    if proposed and new:
        raise click.UsageError("Give --proposed or --to, not both.")
    with open_for_reading(args) as (store, name):
        if proposed:
            if (waiting := store.plans.proposal(name)) is None:
                raise InvalidTarget(f"No repair of {name!r} is waiting for approval.")
            before = store.plans.version(name, old) if old else store.plans.current(name)
            return _say_change(name, before, waiting.plan, "the proposal")
        after = _version(store, name, new)
        number = old or next((one for one in store.plans.versions(name) if one < after.version), None)
        before = store.plans.version(name, number) if number else None
        _say_change(name, before, after.plan, f"plan {after.version}")
        return _mention_proposal(store, name)


@plan.command()
@with_target_args
@click.option("--to", "version", type=VERSION, metavar="N", help="Default: the version before the one in force.")
def rollback(args: TargetArgs, version: int | None) -> None:
    """Put an earlier plan in force again, as a new version."""
    from scraper_agent.cli.lookup import open_for_writing

    with open_for_writing(args) as (store, name):
        was_waiting = name in store.plans.proposed()
        before, after = store.plans.current(name), store.plans.rollback(name, version)
    if before and before.version == after.version:
        return say(f"That is the same as plan {after.version}, which is in force. Nothing has changed.")
    _say_adopted(name, before, after)
    dropped = " The repair that waited for approval was dropped." * was_waiting
    return say(f"The plan that it replaces returns only with approval.{dropped}")


@plan.command()
@with_target_args
def recover(args: TargetArgs) -> None:
    """Set aside the versions that are damaged, so that the target runs again.

    The newest sound version is then in force. If there is none, the next run learns afresh.
    """
    from scraper_agent.cli.lookup import open_for_writing
    from scraper_agent.runner.recovery import set_aside_damaged

    with open_for_writing(args) as (store, name):
        damaged, left = set_aside_damaged(store, name), store.plans.latest_version(name)
    if not damaged:
        return say(f"No plan of {name} is damaged.")
    say(f"Set aside {', '.join(f'plan {version}' if version else 'the proposal' for version in damaged)}.")
    return say(f"Plan {left} is in force. The next run verifies it." if left else "The next run learns afresh.")


@click.command()
@with_target_args
@click.option("--id", "reviewed", metavar="ID", help="From a report: refuse if a different repair waits by now.")
def approve(args: TargetArgs, reviewed: str | None) -> None:
    """Adopt the repair that waits for approval.

    It is the one in the latest report. Nothing is published until the next run, which replays and verifies it.
    """
    from scraper_agent.cli.lookup import open_for_reading, target_and_state
    from scraper_agent.deliver.plan_diff import plan_id
    from scraper_agent.runner import approval

    with open_for_reading(args) as (store, name):
        before, waiting = store.plans.current(name), store.plans.proposal(name)
    if reviewed and waiting and reviewed != plan_id(waiting.plan):
        raise InvalidTarget(
            f"The repair that waits is not {reviewed}: run {waiting.run_id} proposed another. "
            "Check the latest report, whose path `scrape history` gives."
        )
    version = approval.approve(*target_and_state(args))
    with open_for_reading(args) as (store, name):
        _say_adopted(name, before, store.plans.version(name, version))


def _version(store: Store, name: str, version: int | None) -> StoredPlan:
    if version:
        return store.plans.version(name, version)
    if current := store.plans.current(name):
        return current
    if store.plans.proposal(name):
        raise InvalidTarget(f"{name!r} has no plan yet, but one waits for approval: `scrape plan diff --proposed`.")
    raise InvalidTarget(f"{name!r} has no plan in the state {store.label}. Run it once, or check --state.")


def _mention_proposal(store: Store, name: str) -> None:
    if store.plans.proposal(name):
        say("\nA repair is waiting: `scrape plan diff --proposed` shows it, and `scrape approve` adopts it.", "yellow")


def _say_adopted(name: str, before: StoredPlan | None, after: StoredPlan) -> None:
    if before is None or before.version != after.version:
        _say_change(name, before, after.plan, f"plan {after.version}")
        say()
    say(f"Plan {after.version} is in force. The next run verifies it before it publishes anything.")


def _say_change(name: str, before: StoredPlan | None, after: Plan, title: str) -> None:
    from scraper_agent.deliver.plan_diff import diff_lines, diff_plans

    say(f"{name}: from {f'plan {before.version}' if before else 'no plan'} to {title}", bold=True)
    lines = diff_lines(diff_plans(before.plan if before else None, after))
    say_diff(lines)
    if not lines:
        say("They are the same.")
