"""A scraper that verifies its data, heals itself and escalates when it cannot."""
