"""The evidence for and against a spot. Each signal is a strength; weights.py says what it is worth."""
