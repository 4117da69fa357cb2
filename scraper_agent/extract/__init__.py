"""Running a plan on a snapshot, giving values with their sources. Pure."""
