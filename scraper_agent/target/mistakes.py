"""Says in the user's terms what pydantic found wrong with a target, and how to fix it."""

from __future__ import annotations

import re
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from scraper_agent.target.address_keys import Sitemap
from scraper_agent.target.addresses import may_hold_secret
from scraper_agent.target.connection import Viewport
from scraper_agent.target.destinations import Destination
from scraper_agent.target.entry import PRIVATE_KEYS, Entry, suggestion
from scraper_agent.target.model import (
    Checks,
    Detail,
    Limits,
    ModelSettings,
    Politeness,
    Prices,
    Retry,
    TargetFile,
)
from scraper_agent.target.old_scraper import FieldSelector, Selectors
from scraper_agent.target.session import Login, UserStep
from scraper_agent.target.timing import Schedule
from scraper_agent.target.watch import FieldWatch

_SECTIONS: dict[Any, type[BaseModel]] = {
    None: TargetFile,
    "checks": Checks,
    "limits": Limits,
    "retry": Retry,
    "politeness": Politeness,
    "selectors": Selectors,
    "detail": Detail,
    "login": Login,
    "steps": UserStep,
    "viewport": Viewport,
    "model": ModelSettings,
    "prices": Prices,
    "schedule": Schedule,
    "output": Destination,
    "sitemap": Sitemap,
    "watch": FieldWatch,
}
_EXPECTED = {
    "string": "text",
    "int": "a whole number",
    "float": "a number, such as 0.5",
    "finite": "a number",
    "bool": "true or false",
    "tuple": "a list",
    "list": "a list",
    "dict": "a mapping of names to values",
    "model": "a mapping of keys to values",
}
_MOST_SHOWN = 20
_STRAY = "a key has no value. Put a space after its colon, and quotes around a value with a comma or a leading #"


def describe_errors(error: ValidationError, root: Entry) -> str:
    """One line for each mistake, in the order of the file."""
    details = sorted(error.errors(), key=lambda detail: root.at(detail["loc"]).line)
    lines = (
        root.error_at(detail["loc"], _STRAY if root.is_stray_secret(detail["loc"]) else _message(detail))
        for detail in details[:_MOST_SHOWN]
    )
    return "\n".join(lines)


def _message(detail: ErrorDetails) -> str:
    kind, given, context = detail["type"], detail["input"], detail.get("ctx", {})
    if kind == "extra_forbidden" and detail["loc"][:2] == ("selectors", "fields"):
        return f"unknown key. {suggestion(str(detail['loc'][-1]), _keys(FieldSelector))}"
    if kind == "extra_forbidden":
        return _unknown_key(*[step for step in detail["loc"][::-1] if isinstance(step, str)][:2])
    if kind == "value_error":
        return str(context["error"])
    if kind == "missing":
        return "is missing. Add it"
    if kind == "literal_error":
        if detail["loc"] == ("version",):
            return "must be 1. A file of a later version needs a later scraper-agent"
        return f"{_shown(given)} is not allowed. " + suggestion(str(given), re.findall("'(.*?)'", context["expected"]))
    if kind == "less_than_equal" and context["le"] == 1:
        return f"must be a share from 0 to 1, not {_shown(given)}. For ten percent, write 0.1"
    if given is None:
        return "has no value. Put quotes around a value that starts with #, which otherwise begins a comment"
    if kind.endswith(("_type", "_parsing", "_from_float", "_number")) and kind.split("_")[0] in _EXPECTED:
        is_private = detail["loc"][0] in PRIVATE_KEYS or may_hold_secret(str(given))
        found = "" if is_private else f", not {_shown(given)}"
        return f"must be {_EXPECTED[kind.split('_')[0]]}{found}"
    return re.sub(r"^\w+ should", "must", detail["msg"]).replace(" after validation", "")


def _unknown_key(key: str | int, section: str | int | None = None) -> str:
    for name, model in _SECTIONS.items():
        if key in _keys(model) and name != "prices":
            return f"unknown key here. Move it {f'under `{name}`' if name else 'to the top level'}"
    hint = suggestion(str(key), _keys(_SECTIONS[section]))
    if section == "selectors" and not hint.endswith("?"):
        hint = "A field's selector goes under `selectors.fields`"
    return f"unknown key. {hint}"


def _keys(model: type[BaseModel]) -> list[str]:
    return [field.alias or name for name, field in model.model_fields.items()]


def _shown(value: Any) -> str:
    return "a list" if isinstance(value, list) else "a mapping" if isinstance(value, dict) else repr(value)
