"""What repairs have taught, kept across runs and targets."""
