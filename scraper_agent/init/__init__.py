"""`scrape init`: from an address to a target file that has been seen to work."""
