"""Before a run: `scrape check` and `scrape doctor`."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from scraper_agent.cli.options import TargetArgs, root_option, state_option, with_target_args
from scraper_agent.cli.signals import run_stoppably
from scraper_agent.cli.terminal import say, say_table
from scraper_agent.errors import InvalidTarget, MachineError
from scraper_agent.printable import counted

if TYPE_CHECKING:
    from scraper_agent.target.model import Target
    from scraper_agent.target.shape import Field

HEALING = {"auto": "by itself", "approve": "once a person approves", "off": "never"}


@click.command()
@click.argument("files", nargs=-1, type=click.Path(readable=False), metavar="FILE...")
@click.option("--target", type=click.Path(readable=False), metavar="FILE", help="The same as giving FILE.")
@state_option
def check(files: tuple[str, ...], target: str | None, state: str | None) -> None:
    """Check target files, without visiting their sites.

    A folder stands for the files that `scrape serve` would read in it.
    """
    named = [file for file in (root_option("target"), target, *files) if file]
    if not named:
        raise click.UsageError("Name a target file to check.")
    named = [file for name in named for file in _files(name)]
    state, mistakes, valid = state or root_option("state"), [], []
    for file in named:
        try:
            loaded = _checked(file)
            warnings = [*_warnings(loaded), *_state_warnings(loaded, state)]
        except InvalidTarget as error:
            mistakes.append(str(error))
            continue
        valid.append(loaded)
        say(f"{file} is valid.", "green")
        if len(named) == 1:
            say_table(["", ""], _description(loaded))
        _say_warnings(warnings)
    try:
        _say_warnings(_clashes(valid, state))
    except InvalidTarget as error:
        mistakes.append(str(error))
    if mistakes:
        raise InvalidTarget("\n".join(mistakes))


def _say_warnings(warnings: list[str]) -> None:
    for warning in warnings:
        say(f"Warning: {warning}", "yellow")


def _state_warnings(target: Target, state: str | None) -> list[str]:
    """What a run would say of the other targets in its state. A state that cannot be used is for `scrape doctor`."""
    from scraper_agent.runner.clashes import claim
    from scraper_agent.store import Store, state_for

    with suppress(MachineError), Store(state_for(target, state), read_only=True) as store:
        return claim(store, target)
    return []


def _clashes(targets: list[Target], state: str | None) -> list[str]:
    from scraper_agent.runner.clashes import clashes_among

    return clashes_among(targets, state)


def _checked(file: str) -> Target:
    from scraper_agent.target.load import load_target

    target = load_target(file)
    if target.notify:  # a run would refuse these before it read anything
        from scraper_agent.deliver.alerts import check_addresses

        check_addresses(target)
    return target


def _files(name: str) -> list[str]:
    if not Path(name).is_dir():
        return [name]
    from scraper_agent.fleet.folder import is_target_file

    if found := sorted(str(path) for path in Path(name).iterdir() if is_target_file(path.name) and path.is_file()):
        return found
    raise InvalidTarget(f"{name} holds no target files: none is named *.yaml or *.yml, without a leading _.")


def _warnings(target: Target) -> list[str]:
    from scraper_agent.fetch.access import least_seconds
    from scraper_agent.page.redaction import scrub

    warnings, needed, limit = list(target.warnings), least_seconds(target), target.limits.run_seconds
    if needed > limit:
        warnings.append(
            f"With politeness.delay, {len(target.urls):,} addresses take at least {needed:,.0f} s, but "
            f"limits.run_seconds is {limit:,.0f}. Raise the limit, or split the target."
        )
    return [scrub(warning, target.secrets) for warning in warnings]


def _description(target: Target) -> list[tuple[str, str]]:
    """The rows of a table that shows how the target file was understood."""
    from scraper_agent.fleet.timetable import describe_schedule
    from scraper_agent.page.redaction import scrub

    more = f" and {len(target.urls) - 1:,} more" if len(target.urls) > 1 else ""
    match = f" that match `{target.sitemap.match}`" if target.sitemap and target.sitemap.match else ""
    reads = f"the pages in {target.urls[0]}{match}" if target.sitemap else target.urls[0] + more
    records = "one or many" if target.may_be_single else "many" if target.shape.many else "one"
    sources = ["selectors" if target.selectors else "", target.examples and counted(len(target.examples), "example")]
    rows = [
        ("name", target.name),
        ("reads", reads),
        *([("addresses", f"{len(target.urls):,}")] if more else []),
        *([("addresses", "counted when a run reads the sitemap")] if target.sitemap else []),
        ("records", f"{records} on each page"),
        ("fields", ", ".join(map(_field, target.shape.fields))),
        ("learns from", " and ".join(str(source) for source in sources if source) or "the schema and goal"),
        ("writes", ", ".join(place.label for place in target.destinations) or "standard output"),
        *([("key", ", ".join(key))] if (key := [*target.key_variables, *target.key]) else []),
        ("heals", HEALING[target.heal]),
        *([("schedule", str(describe_schedule(target.schedule.model_dump())))] if target.schedule else []),
        *([("notifies", ", ".join(url.partition(":")[0] for url in target.notify))] if target.notify else []),
    ]
    return [(label, scrub(text, target.secrets)) for label, text in rows]


def _field(field: Field) -> str:
    kind = "Markdown" if field.markdown else field.kind
    return f"{field.name} ({'' if field.required else 'optional '}{'list of ' if field.many else ''}{kind})"


@click.command()
@with_target_args
def doctor(args: TargetArgs) -> int:
    """Check that this machine can run scrapes.

    It starts the browser and opens the state. Given a TARGET, it also checks that file and its outputs' folders.
    """
    from scraper_agent.runner.doctor import check_machine

    results = run_stoppably(check_machine(args.target, args.state))
    say_table(["", "", ""], [("ok" if each.passed else "error", each.part, each.detail) for each in results], status=0)
    return 0 if all(each.passed for each in results) else 1
