"""`python -m scraper_agent` is `scrape`."""

from scraper_agent.cli import main

if __name__ == "__main__":
    main()
