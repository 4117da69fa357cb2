"""The checks, one topic a module. They return findings and doubts, and `verify.gate` calls them."""
