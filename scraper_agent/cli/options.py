"""The options that choose a subcommand's target and state. Nothing slow is imported, so that --help is quick."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

Command = Callable[..., Any]

state_option = click.option(
    "--state", metavar="DIR_OR_URL", help="Where plans and runs are kept. Default: .scrape beside the target file."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@dataclass(frozen=True)
class TargetArgs:
    """The target and the state that the command line names."""

    target: str | None
    """A target file, or the name of a target in the state."""
    state: str | None


class DefaultCommandGroup(click.Group):
    """A group whose default command may be left out: `scrape plan FILE` means `scrape plan show FILE`."""

    def __init__(self, *, default_command: str, **settings: Any) -> None:
        super().__init__(**settings)
        self.default_command = default_command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and (args[0] in ctx.help_option_names or ctx.resilient_parsing):
            return super().parse_args(ctx, args)
        command_name = next((word for word in args if word in self.commands), self.default_command)
        rest = args[: args.index(command_name)] + args[args.index(command_name) + 1 :] if command_name in args else args
        return super().parse_args(ctx, [command_name, *rest])


def root_option(option: str) -> Any:
    """The value of an option of `scrape` itself, given before the subcommand."""
    return click.get_current_context().find_root().params.get(option)


def target_args(*targets: str | None, state: str | None) -> TargetArgs:
    """Combines the subcommand's arguments with those of `scrape` itself.

    A folder of target files selects its whole state, as it does for `scrape serve`.
    """
    named = {name for name in (*targets, root_option("target")) if name}
    if len(named) > 1:
        raise click.UsageError("Name one target, as an argument or with --target.")
    target, state = next(iter(named), None), state or root_option("state")
    if target and _holds_targets(Path(target)):
        return TargetArgs(None, state or str(Path(target, ".scrape")))
    return TargetArgs(target, state)


def _holds_targets(path: Path) -> bool:
    """Whether it is a folder with target files or a state. An output folder may just share a target's name."""
    return path.is_dir() and any(any(path.glob(pattern)) for pattern in (".scrape", "*.yaml", "*.yml"))


def with_target_args(command: Command) -> Command:
    """Adds TARGET, `--target` and `--state` to a command, and passes them as its first argument, a `TargetArgs`."""

    @click.argument("file", required=False, type=click.Path(readable=False), metavar="[TARGET]")
    @click.option("--target", type=click.Path(readable=False), metavar="FILE", help="The same as giving TARGET.")
    @state_option
    @functools.wraps(command)
    def wrapped(file: str | None, target: str | None, state: str | None, **options: Any) -> Any:
        return command(target_args(file, target, state=state), **options)

    return wrapped
