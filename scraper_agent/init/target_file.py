"""The commented target file that `scrape init` writes."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urlsplit

from scraper_agent.printable import printable

SCHEMA_FILE = "target.schema.json"
WIDTH = 110
_PLAIN = re.compile(r"[^\W\d](?:[\w./'()&+-]| (?=\S))*|https?://[\w./%~=&+:-]*[\w/]")
_NOT_TEXT = re.compile(r"y|n|yes|no|on|off|true|false|null", re.I)
_NOTES = {
    "goal": "What you are after, in a sentence. It helps to choose among lists and tabs when the site changes.",
    "model": "Called on only when the built-in repairs are stuck or in doubt.",
    "schema": "The contract: nothing is published unless every record fits it. Delete fields that you do not need.\n"
    "If you rename or delete one, do the same in `required` and in the examples.",
    "examples": "Records that are on the page today. The first run learns from them, so do it while they are there.\n"
    "After that they may go stale, or be deleted.",
}


def name_for(url: str) -> str:
    """A default name, from the site and the last word of the path, such as `example-plans`."""
    parts = urlsplit(url)
    site = next((label for label in (parts.hostname or "").split(".") if label != "www" and label[:1].isalpha()), "")
    pages = [name for step in parts.path.split("/") if re.search("[a-z]{2}", name := step.lower().split(".")[0])]
    page = next((name for name in reversed(pages) if name not in ("index", "default")), "")
    return re.sub(r"[^a-z0-9]+", "-", f"{site} {page}")[:48].strip("-") or "target"


def target_file_text(keys: Mapping[str, Any], name: str) -> str:
    """YAML for the keys that have a value, followed by the usual next settings as comments."""
    lines = [f"# yaml-language-server: $schema={SCHEMA_FILE}", f"url: {_flow(keys['url'])}"]
    for key, note in _NOTES.items():
        if keys.get(key):
            lines += ["", *(f"# {line}" for line in note.split("\n")), *_entry(key, keys[key], "")]
    settings = [key for key, value in keys.items() if value and key not in ("url", *_NOTES)]
    lines += [""] * bool(settings) + [f"{key}: {_flow(keys[key])}" for key in settings]
    suggestions = [(setting, why) for setting, why in _suggestions(keys, name) if setting.split(":")[0] not in settings]
    lines += ["", "# Settings that you may want next. Remove the # to use one."]
    lines += [f"# {setting:<40}  # {why}" for setting, why in suggestions]
    return "\n".join(lines) + "\n"


def _suggestions(keys: Mapping[str, Any], name: str) -> Iterator[tuple[str, str]]:
    schema = keys.get("schema") or {}
    yield f"output: {_flow('out/' + name.replace('${', '$${') + '.csv')}", "in place of standard output"
    if schema.get("type") == "array":
        yield "pages: all", "follow the pager, however it works"
        yield f"key: {_flow(schema['items']['required'][:1])}", "what identifies a record; repeats are dropped"
        yield "checks: {max_drop: 0.5}", "escalate if half of the records vanish"
    yield 'schedule: "0 6 * * *"', "for `scrape serve`; or: every 15m"
    yield "heal: approve", "let each repair wait for you"


def _entry(key: str, value: Any, indent: str) -> Iterator[str]:
    line = f"{indent}{_flow(key)}: {_flow(value)}"
    nested = isinstance(value, dict) and any(isinstance(item, dict | list) for item in value.values())
    is_field = isinstance(value, dict) and len(indent) > 2 and key != "properties" and "properties" not in value
    if not isinstance(value, dict | list) or not value or (indent and len(line) <= WIDTH and (is_field or not nested)):
        yield line
        return
    yield f"{indent}{_flow(key)}:"
    if isinstance(value, dict):
        yield from (line for name, item in value.items() for line in _entry(name, item, indent + "  "))
    else:
        yield from (line for item in value for line in _item(item, indent + "  "))


def _item(item: Any, indent: str) -> Iterator[str]:
    if not isinstance(item, dict) or len(indent + _flow(item)) <= WIDTH - 2:
        yield f"{indent}- {_flow(item)}"
        return
    first, *rest = (line for name, value in item.items() for line in _entry(name, value, indent + "  "))
    yield from (f"{indent}- {first.lstrip()}", *rest)


def _flow(value: Any) -> str:
    """A value on one line. Text that YAML could take for anything else is quoted."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if isinstance(value, str) and _PLAIN.fullmatch(value) and not _NOT_TEXT.fullmatch(value):
        return value
    encoded = printable(json.dumps(value, ensure_ascii=False))
    return re.sub("[\ufeff\ufffe\uffff]", lambda found: f"\\u{ord(found[0]):04x}", encoded)
