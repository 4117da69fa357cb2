"""Schedules and workers. Only `engine` imports DBOS."""
