"""Serve a site by hand, and switch its version from the keyboard."""

from __future__ import annotations

import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import click

from fixtures_sites import SITES, serve


@click.command()
@click.argument("site", type=click.Choice(list(SITES)), required=False)
@click.argument("version", default="original")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, any free port.")
def main(site: str | None, version: str, port: int) -> None:
    """Serve SITE on 127.0.0.1 until interrupted. With no SITE, list the sites and their versions."""
    if site is None:
        for name, known in SITES.items():
            click.echo(f"{name}: {', '.join(known.versions)}")
        return
    try:
        with suppress(KeyboardInterrupt), serve(site, version, port) as server, tempfile.TemporaryDirectory() as folder:
            click.echo(f"Serving {server.url}\nTry: scrape --target {server.write_target(Path(folder))}")
            click.echo(f"Type a version to switch to it: {', '.join(server.site.versions)}")
            for line in filter(None, map(str.strip, sys.stdin)):
                if line in server.site.versions:
                    server.switch(line)
                    click.echo(f"Now {line}; a run should end {' or '.join(server.version.outcomes)}.")
                else:
                    click.echo(f"There is no version {line!r}.")
            threading.Event().wait()
    except (ValueError, OSError) as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
