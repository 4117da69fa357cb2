"""Many pages: the target's addresses, each list's later pages, and each record's own."""
