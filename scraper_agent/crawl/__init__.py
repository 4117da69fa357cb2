"""Scraping a target's pages with its plan: replay each page, turn pages, follow detail links, keep a checkpoint."""
