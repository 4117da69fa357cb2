"""Completion in editors and shells: `scrape schema` and `scrape completion`."""

from __future__ import annotations

import os
from pathlib import Path

import click
from click.shell_completion import get_completion_class

SHELLS = ("bash", "zsh", "fish")


@click.command()
@click.argument("kind", type=click.Choice(["target", "summary", "plan"]), default="target")
def schema(kind: str) -> None:
    """Print the JSON Schema of target files, summaries or plans."""
    from scraper_agent.deliver.json_schemas import generated

    click.echo(generated()[f"{kind}.schema.json"], nl=False)


@click.command()
@click.argument("shell", type=click.Choice(SHELLS), required=False)
def completion(shell: str | None) -> None:
    """Print the script that completes `scrape` in a shell.

    \b
    bash  eval "$(scrape completion bash)"   in ~/.bashrc
    zsh   eval "$(scrape completion zsh)"    in ~/.zshrc, after compinit
    fish  scrape completion fish | source    in ~/.config/fish/config.fish
    """
    completer = get_completion_class(shell or Path(os.environ.get("SHELL", "")).name)
    if completer is None:
        raise click.UsageError(f"Name your shell: {', '.join(SHELLS)}.")
    click.echo(completer(click.get_current_context().find_root().command, {}, "scrape", "_SCRAPE_COMPLETE").source())
