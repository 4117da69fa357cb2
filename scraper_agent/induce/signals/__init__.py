"""The evidence for and against a location. Each signal has a strength, and weights.py gives its weight."""
