"""What a page says about the rest of its list: how to get to the next page, and how many records there are. Pure."""
