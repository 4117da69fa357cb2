"""`scrape init`: making a tested target file from an address."""
