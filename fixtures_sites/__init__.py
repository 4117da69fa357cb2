"""Local sites that change on demand, for tests and the demo. `python -m fixtures_sites` serves them by hand.

    with serve("pricing") as site:              # on 127.0.0.1, at a free port, in version "original"
        target = site.write_target(folder)      # its target file, pointing at site.url
        site.switch("iframe")                   # any key of SITES["pricing"].versions
        site.records                            # what a run must publish now; [] if it must not publish
        site.version.outcomes                   # the right statuses for a run that learned "original"
        site.inject(Fault(503), times=2)        # the next two requests for the page fail
        site.inject(Fault(429, retry_after=1))
        site.inject(Fault(drop=True), times=None)       # until site.recover()
        site.inject(Fault(stall=30))
        site.inject(Fault(502), path="/api/rates")      # the request that feeds the page
        site.requests                           # every Request so far: method, path, headers, status

`fixtures_sites.mutator` makes endless seeded redesigns.
"""

from fixtures_sites.server import Fault, Request, Server, serve
from fixtures_sites.site import Reply, Site, Version
from fixtures_sites.sites import SITES

__all__ = ["SITES", "Fault", "Reply", "Request", "Server", "Site", "Version", "serve"]
