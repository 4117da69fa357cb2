"""Using a model in the loop. It only chooses among what a page offers, and never supplies a value."""
