"""`scrape serve`, and the commands that steer it: pause, resume and forget."""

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
from scraper_agent.cli.options import Command, Subject, outer, with_subject
from scraper_agent.cli.signals import on_stop
from scraper_agent.console.access import token_for
from scraper_agent.errors import InvalidTarget
from scraper_agent.printable import counted, printable

if TYPE_CHECKING:
    from loguru import Record

    from scraper_agent.fleet.control import Fleet

LAST_RESORT_SECONDS = 45


class _Bounded(click.Option):
    """Its range only keeps out nonsense, and is no help to a reader."""

    def get_help_extra(self, ctx: click.Context) -> click.types.OptionHelpExtra:
        return {}


def _number(name: str, default: float, least: float, metavar: str, text: str) -> Callable[[Command], Command]:
    kind = (click.IntRange if isinstance(default, int) else click.FloatRange)(least, 100_000)  # type: ignore[arg-type]
    return click.option(
        name, cls=_Bounded, type=kind, default=default, metavar=metavar, help=f"{text} Default: {default:g}."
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
    "--port", cls=_Bounded, type=click.IntRange(0, 65_535), metavar="N", help="The console's port. Default: 8470."
)
@click.option("--allow-host", multiple=True, metavar="NAME", help="A name by which the console may be reached.")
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
    given |= {name: outer(name) for name in ("quiet", "verbose", "log_format") if outer(name) not in (False, "text")}
    level = "DEBUG" if given["verbose"] else "WARNING" if given["quiet"] else "INFO"
    start_log(level, as_json=given["log_format"] == "json")
    if given["log_format"] == "text":
        logger.configure(patcher=_name_target)
    with _until_stopped(given["drain"]) as signals:
        token = token_for(host, os.environ.get("SCRAPER_TOKEN"))
        from scraper_agent.console.app import create_app
        from scraper_agent.fleet.listener import bound, serving
        from scraper_agent.fleet.worker import Worker, WorkerOptions

        state = given["state"] or outer("state") or folder / ".scrape"
        limits = (given["jobs"], given["takeover"], given["drain"], given["keep_days"])
        with (
            bound(host, port) as listener,
            Worker(WorkerOptions(folder.absolute(), state, *limits, given["model"])) as worker,
        ):
            app = create_app(worker.store, worker.fleet, token=token, hosts=(host, *allow_host))
            with serving(app, listener), worker.working():
                address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
                logger.info("Serving {} with the state {}. The console is at {}", folder, worker.store.label, address)
                while not signals:
                    time.sleep(0.1)


@click.command()
@with_subject
def pause(subject: Subject) -> None:
    """Stop scheduling a served target. A run that has begun goes on."""
    with _steering(subject) as (fleet, name):
        fleet.pause(name)
    click.echo(printable(f"{name} is paused."))


@click.command()
@with_subject
def resume(subject: Subject) -> None:
    """Schedule a paused target again. The ticks that it missed become one run."""
    with _steering(subject) as (fleet, name):
        fleet.resume(name)
    click.echo(printable(f"{name} is on its schedule."))


@click.command()
@click.option("--yes", is_flag=True, help="Delete, rather than say what would be deleted.")
@with_subject
def forget(subject: Subject, yes: bool) -> None:
    """Delete all that the state holds for a target. Its outputs stay."""
    from scraper_agent.cli.lookup import changing
    from scraper_agent.fleet.erasure import erase

    if not subject.target:
        raise InvalidTarget("Name the target to forget, by its file or its name.")
    with changing(subject) as (store, name):
        plans, runs = counted(len(store.plans.history(name)), "plan"), counted(len(store.runs.history(name)), "run")
        held = f"{name}'s {plans} and {runs}, with their reports, snapshots and lessons"
        if not yes:
            raise InvalidTarget(f"This would delete {held}. Add --yes to do it.")
        erase(store, name)
        served = " Its file is still served, so its next run learns afresh." if store.roster.get(name) else ""
    click.echo(printable(f"Deleted {held}.{served}"))


def _name_target(record: Record) -> None:
    """The lines of runs that go on together would otherwise not say whose they are."""
    if "target" in record["extra"] and "status" not in record["extra"]:
        record["message"] = f"{record['extra']['target']}: {record['message']}"


@contextmanager
def _until_stopped(drain: float) -> Iterator[list[int]]:
    """The first signal drains. A second, or a drain that hangs on a lost database, ends the process at once."""
    received: list[int] = []  # not an Event, whose lock the interrupted thread may hold

    def heed(number: int) -> None:
        if received:
            os._exit(128 + number)  # the browser follows its parent, and the runs are taken over
        received.append(number)
        last_resort = threading.Timer(drain + LAST_RESORT_SECONDS, os._exit, [1])
        last_resort.daemon = True
        last_resort.start()

    with on_stop(heed):
        yield received


@contextmanager
def _steering(subject: Subject) -> Iterator[tuple[Fleet, str]]:
    """Unlike other changes, these need neither the target's lock nor that it has ever run."""
    from scraper_agent.fleet.control import Fleet
    from scraper_agent.store import Store, state_for
    from scraper_agent.target.load import load_target

    if not subject.target:
        raise InvalidTarget("Name the target, by its file or its name.")
    target = load_target(subject.target) if Path(subject.target).is_file() else None
    state = state_for(target, subject.state) if target else subject.state or ".scrape"
    name = target.name if target else subject.target
    with Store(state, read_only=True) as seen:  # a mistyped state is refused, not created
        if seen.roster.get(name) is None:
            raise InvalidTarget(f"`scrape serve` has not listed {name!r} in the state {seen.label}. Check --state.")
    with Store(state) as store:
        yield Fleet(store), name
