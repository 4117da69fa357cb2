"""`scrape status`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from scraper_agent.cli.options import TargetArgs, json_option, with_target_args
from scraper_agent.cli.terminal import say, say_json, say_table
from scraper_agent.printable import counted, one_line

if TYPE_CHECKING:
    from scraper_agent.console.overview import TargetStatus


@click.command()
@with_target_args
@click.option("--check", is_flag=True, help="Exit 3 if a target needs a person.")
@json_option
def status(args: TargetArgs, check: bool, as_json: bool) -> int:
    """Show which targets need you, and how the others are doing.

    With no TARGET, or with a folder of target files, it covers the whole state.
    """
    from scraper_agent.cli.lookup import open_state
    from scraper_agent.console.overview import overview
    from scraper_agent.fleet.control import Fleet

    with open_state(args) as (store, name):
        whole = overview(store, Fleet(store))
    shown = whole.model_copy(update={"targets": [each for each in whole.targets if name in (None, each.name)]})
    if as_json:
        say_json(shown.model_dump(mode="json"))
    elif shown.targets:
        _say_statuses(shown.targets, shown.workers)
    else:
        say(f"No {f'runs of {name!r}' if name else 'targets'} in the state {store.label}.")
    return 3 if check and any(each.needs_you for each in shown.targets) else 0


def _say_statuses(targets: list[TargetStatus], workers: int) -> None:
    from scraper_agent.console.phrases import headline, next_step, relative, state_name

    need_attention = [each for each in targets if each.needs_you]
    say(headline(len(need_attention)) + "\n", "red" if need_attention else "green", bold=True)
    rows = [
        (
            each.name,
            state_name(each.state),
            each.records,
            each.plan_version,
            relative(each.last_run_at) or None,
            next_step(each),
        )
        for each in targets
    ]
    say_table(["Target", "State", "Records", "Plan", "Last run", "Next run"], rows, status=1)
    for each in need_attention:
        say(f"\n{one_line(each.name)}: {one_line(each.reason)}")
        if each.report:
            say(f"  Report: {one_line(each.report)}")
    if any(each.served for each in targets):
        say(f"\n{counted(workers, 'worker')} running." if workers else "\nNo worker is running: start `scrape serve`.")
