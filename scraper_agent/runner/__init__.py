"""One run, from target to result."""
