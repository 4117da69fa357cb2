"""`scrape login`."""

from __future__ import annotations

import click

from scraper_agent.cli.options import TargetArgs, with_target_args
from scraper_agent.cli.terminal import say


@click.command()
@with_target_args
@click.option("--reset", is_flag=True, help="Forget the kept session, and let a refused password be tried again.")
def login(args: TargetArgs, reset: bool) -> None:
    """Sign in by hand, and save the session for runs.

    It opens a visible browser, for single sign-on and second factors.
    """
    from scraper_agent.runner.manual_login import reset_login, sign_in_manually
    from scraper_agent.target.load import load_target

    if not args.target:
        raise click.UsageError("Name the target file.")
    target = load_target(args.target)
    if reset:
        reset_login(target, args.state)
        say(f"Forgot the session of {target.name}. Its next run signs in afresh.")
    else:
        path = sign_in_manually(target, args.state, _ask)
        say(f"Saved the session in {path}. Whoever can read that file can act as you on the site.")


def _ask() -> None:
    click.prompt("Sign in in the browser, then press Enter here", default="", show_default=False, err=True)
