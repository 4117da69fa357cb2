"""The web pages and JSON API of `scrape serve`. They read the store, and control the fleet by writing to it."""
