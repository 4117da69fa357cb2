"""How a subcommand is told which target and which state. Nothing heavy is imported, so that --help is quick."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import click

Command = Callable[..., Any]

state_option = click.option(
    "--state", metavar="DIR_OR_URL", help="Where plans and runs are kept. Default: .scrape beside the target file."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@dataclass(frozen=True)
class Subject:
    target: str | None
    """A target file, or the name of a target in the state."""
    state: str | None


def with_subject(command: Command) -> Command:
    """Passes a Subject first, from `--target` or a plain argument, and `--state`, wherever on the line they stand."""

    @click.argument("file", required=False, type=click.Path(readable=False), metavar="[TARGET]")
    @click.option("--target", type=click.Path(readable=False), metavar="FILE", help="The same as giving TARGET.")
    @state_option
    @functools.wraps(command)
    def wrapped(file: str | None, target: str | None, state: str | None, **options: Any) -> Any:
        outer = click.get_current_context().find_root().params
        named = {name for name in (file, target, outer.get("target")) if name}
        if len(named) > 1:
            raise click.UsageError("Name one target, as an argument or with --target.")
        return command(Subject(next(iter(named), None), state or outer.get("state")), **options)

    return wrapped
