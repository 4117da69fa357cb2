"""When two values count as the same."""

from __future__ import annotations

import hashlib
import json
from typing import Any


def canonical(value: Any) -> Any:
    """The value in a form for comparison, in which 29.0 equals 29 and a null field equals a missing one."""
    if isinstance(value, dict):
        return {name: canonical(item) for name, item in value.items() if item is not None}
    if isinstance(value, list):
        return [canonical(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def digest_of(value: Any) -> bytes:
    return hashlib.blake2b(json.dumps(canonical(value), sort_keys=True).encode(), digest_size=16).digest()
