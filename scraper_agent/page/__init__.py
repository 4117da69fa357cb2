"""What a page looked like: one flattened tree, its tables and its structured data. Pure."""
