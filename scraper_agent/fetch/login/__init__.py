"""Signing in to a target's site, and keeping the session during a run and between runs."""
