"""The profile: what verified runs looked like, and the functions that describe a page in the same terms."""
