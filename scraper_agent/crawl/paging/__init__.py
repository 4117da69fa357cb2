"""One page, from replay to a trusted reading, and what a run learns from it."""
