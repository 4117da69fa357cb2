"""Working out plans from a snapshot, and ranking them. Pure."""
