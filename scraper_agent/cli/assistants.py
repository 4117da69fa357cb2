"""`scrape mcp`."""

from __future__ import annotations

from importlib.util import find_spec
from pathlib import Path

import click

from scraper_agent.cli.logs import start_log
from scraper_agent.cli.options import root_option
from scraper_agent.errors import MachineError


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path), metavar="DIR")
@click.option("--state", metavar="DIR_OR_URL", help="A folder, or a PostgreSQL URL. Default: DIR/.scrape.")
@click.option("--allow-write", is_flag=True, help="Let the assistant add targets. See docs/security.md.")
@click.option("--allow-approve", is_flag=True, help="Let the assistant approve repairs.")
@click.option("--model", metavar="NAME", help="A model to call on when the built-in repairs are stuck or in doubt.")
def mcp(folder: Path, state: str | None, allow_write: bool, allow_approve: bool, model: str | None) -> None:
    """Serve a folder's targets to an assistant, by MCP on standard input and output."""
    if find_spec("mcp") is None:
        raise MachineError("`scrape mcp` needs an extra. Install it with: pip install 'scraper-agent[mcp]'")
    from scraper_agent.mcp_server.folder_fleet import FolderFleet
    from scraper_agent.mcp_server.server import create_server
    from scraper_agent.mcp_server.tools import Tools
    from scraper_agent.store import Store
    from scraper_agent.workbench.target_files import TargetFiles

    start_log("WARNING", as_json=False)
    folder = folder.absolute()
    with Store(state or root_option("state") or folder / ".scrape") as store:
        files = TargetFiles(store, folder, may_write=allow_write)
        create_server(Tools(store, FolderFleet(store, folder), files, allow_approve, model)).run()
