"""Going through a list's pages. `crawl.pagers` finds what may lead to the next page, and this package tries it."""
