"""Proving that plain HTTP gives the same records as the browser, so that healthy runs need no browser."""
