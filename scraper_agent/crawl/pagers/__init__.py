"""What a page says about the rest of its list: the ways on, and how much there is. Pure."""
