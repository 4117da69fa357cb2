"""The web pages and JSON API of `scrape serve`. They read the store, and steer the fleet through it."""
