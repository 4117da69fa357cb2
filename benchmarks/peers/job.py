"""What every peer is asked to do: `python PEER.py JOB.json OUTPUT.jsonl`."""

import json
import sys
from pathlib import Path

from jsonschema import Draft202012Validator

JOB = json.loads(Path(sys.argv[1]).read_text())
URLS: list[str] = JOB["urls"]
RECORD: str = JOB["record"]
FIELDS: list[str] = JOB["fields"]
AT_ONCE = 4
_validator = Draft202012Validator(JOB["schema"])
_pages: dict[str, list[dict[str, object]]] = {}


def keep(url: str, rows: list[list[str]]) -> None:
    """Types and validates one page's rows of name, price and SKU."""
    records = [{"name": name, "price": float(price.lstrip("$")), "sku": sku} for name, price, sku in rows]
    _validator.validate(records)
    _pages[url] = records


def publish() -> None:
    Path(sys.argv[2]).write_text("".join(json.dumps(record) + "\n" for url in URLS for record in _pages[url]))
