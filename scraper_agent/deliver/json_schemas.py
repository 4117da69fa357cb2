"""The JSON Schemas of the public formats, from the models that read and write them."""

from __future__ import annotations

import ast
import inspect
import json
from itertools import pairwise
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core.core_schema import ModelSchema

from scraper_agent.deliver.summary import Summary
from scraper_agent.plan import Plan
from scraper_agent.target.dialect import LATEST, subschemas
from scraper_agent.target.model import TargetFile


class _Described(GenerateJsonSchema):
    """Describes each key by the docstring under it. Pydantic's own option for that would slow every run's start."""

    def model_schema(self, schema: ModelSchema) -> dict[str, Any]:
        described, model = super().model_schema(schema), schema["cls"]
        for owner in reversed(model.__mro__[: model.__mro__.index(BaseModel)]):
            for name, text in _docstrings(owner).items():
                described["properties"].get(model.model_fields[name].alias or name, {})["description"] = text
        return described


def _docstrings(model: type) -> dict[str, str]:
    (definition,) = ast.parse(inspect.getsource(model)).body
    return {
        ast.unparse(key.target): inspect.cleandoc(ast.literal_eval(text.value))
        for key, text in pairwise(ast.iter_child_nodes(definition))
        if isinstance(key, ast.AnnAssign) and isinstance(text, ast.Expr)
    }


def target_schema() -> dict[str, Any]:
    """The JSON Schema of target files. It requires no key, because any of them may come through `extends`."""
    schema = TargetFile.model_json_schema(schema_generator=_Described) | {"title": "scraper-agent target"}
    for _, part in list(subschemas(schema)):
        if part.get("type") in ("integer", "number", "boolean") and "const" not in part:
            part |= {"type": [part["type"], "string"], "pattern": r"\$\{\w+|^[\d. ]+%?$|^(yes|no|on|off|true|false)$"}
    return schema


def summary_schema() -> dict[str, Any]:
    schema = Summary.model_json_schema(mode="serialization", schema_generator=_Described)
    return schema | {"required": list(schema["properties"])}


def generated() -> dict[str, str]:
    """The text of each file, by name."""
    schemas = {
        "target": target_schema(),
        "plan": Plan.model_json_schema(schema_generator=_Described),
        "summary": summary_schema(),
    }
    return {
        f"{name}.schema.json": json.dumps({"$schema": LATEST, **schema}, indent=2) + "\n"
        for name, schema in schemas.items()
    }
