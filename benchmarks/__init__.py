"""Measurements of the product. docs/benchmarks.md has the figures and how to run each."""
