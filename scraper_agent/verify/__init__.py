"""Judging extracted records against the contract, the page and earlier runs. Pure."""
