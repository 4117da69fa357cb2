"""`scrape serve`, and the commands that control it: pause, resume and forget."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from loguru import logger

from scraper_agent.cli.logs import start_log
from scraper_agent.cli.options import Command, TargetArgs, root_option, with_target_args
from scraper_agent.cli.signals import on_stop
from scraper_agent.console.access import token_for
from scraper_agent.errors import InvalidTarget
from scraper_agent.printable import counted, printable

if TYPE_CHECKING:
    from loguru import Record

    from scraper_agent.fleet.control import Fleet

FORCED_EXIT_SECONDS = 45


class _HiddenRangeOption(click.Option):
    """A numeric option whose range is left out of --help, because it only rejects absurd values."""

    def get_help_extra(self, ctx: click.Context) -> click.types.OptionHelpExtra:
        return {}


def _number(name: str, default: float, least: float, metavar: str, text: str) -> Callable[[Command], Command]:
    kind = (click.IntRange if isinstance(default, int) else click.FloatRange)(least, 100_000)  # type: ignore[arg-type]
    return click.option(
        name, cls=_HiddenRangeOption, type=kind, default=default, metavar=metavar, help=f"{text} Default: {default:g}."
    )


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path), metavar="DIR")
@click.option("--state", metavar="DIR_OR_URL", help="A folder, or a PostgreSQL URL to share. Default: DIR/.scrape.")
@click.option(
    "--host",
    default="127.0.0.1",
    metavar="ADDRESS",
    help="The console's address. Any but loopback needs SCRAPER_TOKEN.",
)
@click.option(
    "--port",
    cls=_HiddenRangeOption,
    type=click.IntRange(0, 65_535),
    metavar="N",
    help="The console's port. Default: 8470.",
)
@click.option("--allow-host", multiple=True, metavar="NAME", help="A name by which the console may be reached.")
@click.option("--allow-write", is_flag=True, help="Let the console add and edit target files. See docs/security.md.")
@click.option("--model", metavar="NAME", help="A model to call on when the built-in repairs are stuck or in doubt.")
@_number("--jobs", 4, 1, "N", "Runs at once on each worker.")
@_number("--drain", 25.0, 0, "SECONDS", "How long runs may go on after SIGTERM.")
@_number("--takeover", 20.0, 2, "SECONDS", "How long a worker may be silent before its runs pass to another.")
@_number("--keep-days", 90.0, 0, "DAYS", "How long runs and their reports are kept.")
@click.option("--log-format", type=click.Choice(["text", "json"]), default="text", help="Of the log on standard error.")
@click.option("-q", "--quiet", is_flag=True, help="Log only warnings and errors.")
@click.option("-v", "--verbose", is_flag=True, help="Log each page and each step too.")
def serve(folder: Path, host: str, port: int | None, allow_host: tuple[str, ...], **given: Any) -> None:
    """Run a folder's targets on schedule, with a console.

    It reads *.yaml and *.yml in DIR, except names that start with _ or a dot, and follows changes to them.
    """
    given |= {
        name: root_option(name)
        for name in ("quiet", "verbose", "log_format")
        if root_option(name) not in (False, "text")
    }
    level = "DEBUG" if given["verbose"] else "WARNING" if given["quiet"] else "INFO"
    start_log(level, as_json=given["log_format"] == "json")
    if given["log_format"] == "text":
        logger.configure(patcher=_name_target)
    with _until_stopped(given["drain"]) as signals:
        token = token_for(host, os.environ.get("SCRAPER_TOKEN"))
        from scraper_agent.console.app import create_app
        from scraper_agent.fleet.listener import open_listener, serving
        from scraper_agent.fleet.worker import Worker, WorkerOptions

        state = given["state"] or root_option("state") or folder / ".scrape"
        limits = (given["jobs"], given["takeover"], given["drain"], given["keep_days"])
        with (
            open_listener(host, port) as listener,
            Worker(WorkerOptions(folder.absolute(), state, *limits, given["model"])) as worker,
        ):
            writing = {key: given[key] for key in ("allow_write", "model")}
            app = create_app(worker.store, worker.fleet, token=token, hosts=(host, *allow_host), **writing)
            with serving(app, listener), worker.working():
                address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
                logger.info("Serving {} with the state {}. The console is at {}", folder, worker.store.label, address)
                while not signals:
                    time.sleep(0.1)


@click.command()
@with_target_args
def pause(args: TargetArgs) -> None:
    """Stop scheduling a served target. A run that has begun goes on."""
    with _open_fleet(args) as (fleet, name):
        fleet.pause(name)
    click.echo(printable(f"{name} is paused."))


@click.command()
@with_target_args
def resume(args: TargetArgs) -> None:
    """Schedule a paused target again. The ticks that it missed become one run."""
    with _open_fleet(args) as (fleet, name):
        fleet.resume(name)
    click.echo(printable(f"{name} is on its schedule."))


@click.command()
@click.option("--yes", is_flag=True, help="Delete, rather than say what would be deleted.")
@with_target_args
def forget(args: TargetArgs, yes: bool) -> None:
    """Delete all that the state holds for a target. Its outputs stay."""
    from scraper_agent.cli.lookup import open_for_writing
    from scraper_agent.fleet.erasure import erase

    if not args.target:
        raise InvalidTarget("Name the target to forget, by its file or its name.")
    with open_for_writing(args) as (store, name):
        plans, runs = counted(len(store.plans.versions(name)), "plan"), counted(len(store.runs.history(name)), "run")
        held = f"{name}'s {plans} and {runs}, with their reports, snapshots and lessons"
        if not yes:
            raise InvalidTarget(f"This would delete {held}. Add --yes to do it.")
        erase(store, name)
        served = " Its file is still served, so its next run learns afresh." if store.roster.get(name) else ""
    click.echo(printable(f"Deleted {held}.{served}"))


def _name_target(record: Record) -> None:
    """Puts the target's name before a log message, so that concurrent runs can be told apart."""
    if "target" in record["extra"] and "status" not in record["extra"]:
        record["message"] = f"{record['extra']['target']}: {record['message']}"


@contextmanager
def _until_stopped(drain: float) -> Iterator[list[int]]:
    """Yields a list that receives the first stop signal, on which the caller should drain.

    A second signal ends the process at once. So does a drain that hangs, as it may when the database is down.
    """
    received: list[int] = []  # not an Event, whose lock the interrupted thread may hold

    def handle(number: int) -> None:
        if received:
            os._exit(128 + number)  # the browser exits with its parent, and other workers take over the runs
        received.append(number)
        forced_exit = threading.Timer(drain + FORCED_EXIT_SECONDS, os._exit, [1])
        forced_exit.daemon = True
        forced_exit.start()

    with on_stop(handle):
        yield received


@contextmanager
def _open_fleet(args: TargetArgs) -> Iterator[tuple[Fleet, str]]:
    """Yields the fleet and the target's name. It takes no lock, and the target need not have run yet."""
    from scraper_agent.fleet.control import Fleet
    from scraper_agent.store import Store, state_for
    from scraper_agent.target.load import load_target

    if not args.target:
        raise InvalidTarget("Name the target, by its file or its name.")
    target = load_target(args.target) if Path(args.target).is_file() else None
    state = state_for(target, args.state) if target else args.state or ".scrape"
    name = target.name if target else args.target
    with Store(state, read_only=True) as seen:  # a mistyped state is refused, not created
        if seen.roster.get(name) is None:
            raise InvalidTarget(f"`scrape serve` has not listed {name!r} in the state {seen.label}. Check --state.")
    with Store(state) as store:
        yield Fleet(store), name
