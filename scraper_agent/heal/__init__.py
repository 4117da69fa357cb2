"""Healing: the trial loop, the reflector and the actor."""
