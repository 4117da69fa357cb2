from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest

from fixtures_sites import Server, serve
from fixtures_sites.catalogue import TARGET, Catalogue
from tests.paging.warm import short_waits, warm  # noqa: F401


@dataclass
class Crawl:
    """A served catalogue, and its target file."""

    shop: Catalogue
    site: Server
    target: Path
    run_target: object

    def run(self):
        self.site.requests.clear()
        return self.run_target(self.target)

    def expect(self, status, *, details=False):
        """Runs, and requires every record once and in order."""
        result = self.run()
        assert result.status == status, result.failure
        assert result.records == self.shop.records(self.site.origin, details=details)
        return result

    def refuse(self, kind):
        result = self.run()
        assert (result.failure and result.failure.kind, result.records) == (kind, []), result.failure
        return result

    def asked(self, prefix):
        return [request.path for request in self.site.requests if request.path.startswith(prefix)]


@pytest.fixture
def crawl(tmp_path, warm):  # noqa: F811
    with ExitStack() as servers:

        def start(shop, extra="pages: all\n", target=TARGET):
            server = servers.enter_context(serve(shop.site(target)))
            return Crawl(shop, server, server.write_target(tmp_path, extra), warm)

        yield start
