"""Going through the pages of a list. `crawl.pagers` finds the ways to the next page, and this package tries them."""
