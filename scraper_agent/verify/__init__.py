"""Checking extracted records against the target, the page and earlier runs. Pure."""
