"""How a subcommand is told which target and which state. Nothing heavy is imported, so that --help is quick."""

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
class Subject:
    target: str | None
    """A target file, or the name of a target in the state."""
    state: str | None


class Verbs(click.Group):
    """A group whose usual verb may be left out: `scrape plan FILE` means `scrape plan show FILE`."""

    def __init__(self, *, usual: str, **settings: Any) -> None:
        super().__init__(**settings)
        self.usual = usual

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and (args[0] in ctx.help_option_names or ctx.resilient_parsing):
            return super().parse_args(ctx, args)
        verb = next((word for word in args if word in self.commands), self.usual)
        rest = args[: args.index(verb)] + args[args.index(verb) + 1 :] if verb in args else args
        return super().parse_args(ctx, [verb, *rest])


def outer(option: str) -> Any:
    """The value of an option of `scrape` itself, which may stand before the subcommand."""
    return click.get_current_context().find_root().params.get(option)


def subject_of(*targets: str | None, state: str | None) -> Subject:
    """A folder of target files stands for its whole state, as it does for `scrape serve`."""
    named = {name for name in (*targets, outer("target")) if name}
    if len(named) > 1:
        raise click.UsageError("Name one target, as an argument or with --target.")
    target, state = next(iter(named), None), state or outer("state")
    if target and _holds_targets(Path(target)):
        return Subject(None, state or str(Path(target, ".scrape")))
    return Subject(target, state)


def _holds_targets(path: Path) -> bool:
    """Any other folder may merely share its name with a target, as that of its outputs might."""
    return path.is_dir() and any(any(path.glob(pattern)) for pattern in (".scrape", "*.yaml", "*.yml"))


def with_subject(command: Command) -> Command:
    """Passes a Subject first, from `--target` or a plain argument, and `--state`, wherever on the line they stand."""

    @click.argument("file", required=False, type=click.Path(readable=False), metavar="[TARGET]")
    @click.option("--target", type=click.Path(readable=False), metavar="FILE", help="The same as giving TARGET.")
    @state_option
    @functools.wraps(command)
    def wrapped(file: str | None, target: str | None, state: str | None, **options: Any) -> Any:
        return command(subject_of(file, target, state=state), **options)

    return wrapped
