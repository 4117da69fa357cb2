"""Everything that touches a site: the browser, actions, readiness, triage, backoff, robots.txt and permissions."""
