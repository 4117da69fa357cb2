"""Builds a target's settings from its file: merges `extends`, drops `x-*` keys and fills in `${NAME}`."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path

from scraper_agent.errors import InvalidTarget
from scraper_agent.target.addresses import is_credential_name
from scraper_agent.target.document import read_document
from scraper_agent.target.entry import PRIVATE_KEYS, Entry, KeyPath, error_at, suggestion

MAX_EXTENDS = 16

MAY_USE_PATH: ContextVar[Callable[[Path], bool] | None] = ContextVar("MAY_USE_PATH", default=None)
"""If set, it is asked about every path that a target names, before any is read."""
_SECTIONS = ("checks", "limits", "retry", "politeness", "selectors", "detail", "login", "model", "schedule", "sitemap")
_VARIABLE = re.compile(r"\$\$\{|\$\{(?P<name>[A-Za-z_]\w*)(?::-(?P<default>[^}]*))?(?P<end>\}|\Z)")


def assembled(root: Entry, folder: Path) -> tuple[Entry, set[str]]:
    """The settings, and the values of the environment variables in them whose names suggest credentials."""
    secrets: set[str] = set()
    merged = _extended(root, folder, (root.file.resolve(),) if root.file else ())
    return _filled(merged, merged, (), secrets), secrets


def path_in(entry: Entry, text: str, folder: Path) -> Path:
    """Resolves a path against the folder of the file that `entry` came from, or else against `folder`."""
    path = (entry.file.parent if entry.file else folder) / os.path.expanduser(text.replace("\\", "/"))  # noqa: PTH111
    if (may_use := MAY_USE_PATH.get()) and not may_use(path):
        raise InvalidTarget(error_at(entry.file, entry.line, "this path leaves the served folder. Name one inside it"))
    return path


def read_named(root: Entry, key: str, name: str, folder: Path) -> Entry:
    """Reads the file `name`, which is the value of `key`. Raises InvalidTarget."""
    if re.match(r"[a-z]+://", name) or "\0" in name:
        raise InvalidTarget(root.error_at([key], "must be a local path; nothing is fetched. Save the file nearby"))
    path = path_in(root.at([key]), name, folder)
    try:
        return read_document(path)
    except OSError as error:
        raise InvalidTarget(root.error_at([key], unreadable_message(path, error))) from None


def unreadable_message(path: Path, error: OSError) -> str:
    """The message for a file that cannot be read. It suggests a similar name if there is one."""
    message = f"cannot read {path}: {error.strerror}."
    if isinstance(error, FileNotFoundError):
        suffixes = (".yaml", ".yml", ".json", path.suffix or ".yaml")
        nearby = [file.name for file in path.parent.glob("*") if file.suffix in suffixes]
        if (hint := suggestion(path.name, nearby)).endswith("?"):
            return f"{message} {hint}"
    return message


def _extended(root: Entry, folder: Path, chain: tuple[Path, ...]) -> Entry:
    if not isinstance(root.value, dict):
        found = "is empty" if root.value is None else "must be a mapping of keys to values"
        raise InvalidTarget(root.error_at([], f"the target {found}. Start with `url: https://...`"))
    own = _without_extensions(root)
    if (extends := own.value.pop("extends", None)) is None or extends.value is None:
        return own
    if not isinstance(extends.value, str):
        raise InvalidTarget(root.error_at(["extends"], "must be the path of one file"))
    base = read_named(root, "extends", _filled(root, extends, ("extends",), set()).value, folder)
    assert base.file
    if base.file.resolve() in chain or len(chain) > MAX_EXTENDS:
        message = f"the files extend one another in a circle, or more than {MAX_EXTENDS} deep. Remove this line"
        raise InvalidTarget(root.error_at(["extends"], message))
    inherited = _extended(base, folder, (*chain, base.file.resolve())).value
    # Two targets with one name would overwrite each other's plans, so a name is never inherited.
    replaced = {"name", "schema", "examples", "schedule", "for_each"} & {"name", *own.value}
    if {"url", "urls"} & own.value.keys():
        replaced |= {"url", "urls", "sitemap"}
    if "sitemap" in own.value:
        replaced |= {"url", "urls", "for_each"}
    return _merged(Entry({key: entry for key, entry in inherited.items() if key not in replaced}), own)


def _without_extensions(entry: Entry) -> Entry:
    return replace(
        entry,
        value={
            key: _without_extensions(item) if key in _SECTIONS and isinstance(item.value, dict) else item
            for key, item in entry.value.items()
            if not key.startswith("x-")
        },
    )


def _merged(base: Entry, own: Entry) -> Entry:
    if not (isinstance(base.value, dict) and isinstance(own.value, dict)):
        return own
    changed = {key: _merged(base.value[key], item) if key in base.value else item for key, item in own.value.items()}
    return replace(own, value=base.value | changed)


def _filled(root: Entry, entry: Entry, path: KeyPath, secrets: set[str]) -> Entry:
    def variable(match: re.Match[str]) -> str:
        if not (name := match["name"]):
            return "${"
        if not match["end"]:
            return match[0]
        value = os.environ.get(name)
        if not value and match["default"] is not None:
            return match["default"]
        if value is None:
            is_in_password = path[-1:] == ("password",) and match[0] != match.string
            if is_in_password or (path and path[0] in PRIVATE_KEYS and not name.isupper()):
                fix = "Export it. If `${` is part of the text, write `$${`"
                raise InvalidTarget(root.error_at(path, f"an environment variable in it is not set. {fix}"))
            fix = f"Export it, or give a default: ${{{name}:-value}}. For the text itself, write $${{{name}}}"
            raise InvalidTarget(root.error_at(path, f"the environment variable {name} is not set. {fix}"))
        if value and is_credential_name(name):
            secrets.add(value)
        return value

    value = entry.value
    if isinstance(value, str):
        value = _VARIABLE.sub(variable, value)
    elif isinstance(value, list):
        value = [_filled(root, item, (*path, index), secrets) for index, item in enumerate(value)]
    elif isinstance(value, dict) and path != ("schema",):
        value = {key: _filled(root, item, (*path, key), secrets) for key, item in value.items()}
    return replace(entry, value=value)
