"""Learning and repairing plans: the Reflexion loop, its reflector and actor, memory, and the model.

A healthy run never imports this package. `healer.py` is the entry point, and `loop.py` is the loop.
"""
