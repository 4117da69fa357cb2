"""A model in the loop. It points at what a page offers; it never supplies a value."""
