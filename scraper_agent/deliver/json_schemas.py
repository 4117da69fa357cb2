"""The JSON Schemas of the public formats, from the models that read and write them."""

from __future__ import annotations

import json
from typing import Any

from scraper_agent.deliver.summary import Summary
from scraper_agent.plan import Plan
from scraper_agent.target.dialect import LATEST, subschemas
from scraper_agent.target.model import TargetFile


def target_schema() -> dict[str, Any]:
    """It requires no key, because any of them may come through `extends`."""
    schema = TargetFile.model_json_schema() | {"title": "scraper-agent target"}
    for _, part in list(subschemas(schema)):
        if part.get("type") in ("integer", "number", "boolean") and "const" not in part:
            part |= {"type": [part["type"], "string"], "pattern": r"\$\{\w+|^[\d. ]+%?$|^(yes|no|on|off|true|false)$"}
    return schema


def summary_schema() -> dict[str, Any]:
    schema = Summary.model_json_schema(mode="serialization")
    return schema | {"required": list(schema["properties"])}


def generated() -> dict[str, str]:
    """The text of each file, by name."""
    schemas = {"target": target_schema(), "plan": Plan.model_json_schema(), "summary": summary_schema()}
    return {
        f"{name}.schema.json": json.dumps({"$schema": LATEST, **schema}, indent=2) + "\n"
        for name, schema in schemas.items()
    }
