"""The public surface of the code as it is now, one promise a line."""

import asyncio
import inspect
import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from prometheus_client.parser import text_string_to_metric_families

import scraper_agent
from scraper_agent.cli.lessons import JSON_KEYS
from scraper_agent.cli.runs import EXPLAINED
from scraper_agent.cli.scrape import scrape
from scraper_agent.console import pages
from scraper_agent.console.app import create_app
from scraper_agent.deliver.json_schemas import summary_schema, target_schema
from scraper_agent.deliver.summary import EXIT_CODES
from scraper_agent.fleet.control import Fleet
from scraper_agent.mcp_server.server import create_server
from scraper_agent.mcp_server.tools import Tools
from scraper_agent.store import Store

PROMISED = Path(__file__).with_name("surface.txt")
INTERNAL = re.compile(r"\.sources\.\*\[\]\.(?:node|tree)\b")
"""They show in replies, but the manual leaves them out: they number the parts of one snapshot."""


def promised():
    return set(PROMISED.read_text().splitlines()) if PROMISED.exists() else set()


def present():
    return {
        *command_line(),
        *(f"exit {code} {status}" for status, code in EXIT_CODES.items()),
        *keys("target", target_schema(), defaults=True),
        *keys("summary", summary_schema()),
        *(f"explain --json .{key}" for key in EXPLAINED),
        *(f"lessons --json .{key}" for key in JSON_KEYS),
        *(line for line in console() if not INTERNAL.search(line)),
        *python(),
        *mcp_tools(),
    }


def commands(command=scrape, path="scrape"):
    """Each command, with the words that call it."""
    yield path, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), f"{path} {name}")


def command_line():
    for path, command in commands():
        yield path
        arguments = [param for param in command.params if isinstance(param, click.Argument)]
        for param in command.params:
            if param in arguments:
                names = [f"argument {arguments.index(param) + 1}"]
            else:
                names = [name if param.is_flag else f"{name} VALUE" for name in param.opts + param.secondary_opts]
            yield from (f"{path} {name}" for name in names if not getattr(param, "hidden", False))
            yield from (f"{path} {names[0]} = {choice}" for choice in getattr(param.type, "choices", ()))
        yield f"{path} needs {sum(param.required for param in command.params)}"


def keys(path, schema, root=None, *, defaults=False):
    """Every key of a JSON Schema, with its types and the words that it allows."""
    root = root or schema
    if "$ref" in schema:
        found = root
        for step in schema["$ref"].split("/")[1:]:
            found = found[step]
        yield from keys(path, found, root, defaults=defaults)
    kinds = schema.get("type", [])
    words = schema.get("enum", [schema["const"]] if "const" in schema else [])
    yield from (f"{path} = {word}" for word in words)
    yield from (f"{path}: {kind}" for kind in ([kinds] if isinstance(kinds, str) else kinds) if not words)
    if defaults and schema.get("default") not in (None, "", [], {}):
        yield f"{path} defaults to {json.dumps(schema['default'])}"
    inner = [(path, each) for each in (*schema.get("anyOf", ()), *schema.get("oneOf", ()))]
    inner += [(f"{path}.{name}", each) for name, each in schema.get("properties", {}).items()]
    inner += [(path + mark, schema.get(key)) for mark, key in (("[]", "items"), (".*", "additionalProperties"))]
    for place, each in inner:
        if isinstance(each, dict):
            yield from keys(place, each, root, defaults=defaults)


def console():
    with TemporaryDirectory() as folder, Store(folder) as store:
        fleet = Fleet(store)
        api, metrics = create_app(store, fleet).openapi(), fleet.metrics().decode()
        linked = [route for route in pages.router(store, fleet).routes if "GET" in route.methods]
    yield from (f"GET {re.sub(':path', '', route.path)}" for route in linked)
    yield from (
        f"metric {family.name} ({family.type})"
        for family in text_string_to_metric_families(metrics)
        if family.name.startswith("scraper_") and not family.name.endswith("_created")
    )
    for address, methods in api["paths"].items():
        for method, operation in methods.items():
            yield (route := f"{method.upper()} {address}")
            for parameter in operation.get("parameters", ()):
                yield from keys(f"{route} {parameter['in']} {parameter['name']}", parameter["schema"], api)
            yield from keys(
                f"{route} reply", operation["responses"]["200"]["content"]["application/json"]["schema"], api
            )


def mcp_tools():
    server = create_server(Tools(None, None, None, may_approve=True, model=None))
    with ThreadPoolExecutor() as thread:  # this one may have a running loop
        tools = thread.submit(asyncio.run, server.list_tools()).result()
    for tool in tools:
        yield f"mcp {tool.name} needs {tool.input_schema.get('required', [])}"
        yield from keys(f"mcp {tool.name}", tool.input_schema, defaults=True)


def python():
    for name in scraper_agent.__all__:
        yield (path := f"scraper_agent.{name}")
        value = getattr(scraper_agent, name)
        if inspect.isfunction(value):
            parameters = list(inspect.signature(value).parameters.values())
            yield f"{path} is {'async' if inspect.iscoroutinefunction(value) else 'blocking'}"
            yield f"{path} needs {[each.name for each in parameters if each.default is each.empty]}"
            yield from (
                f"{path}({each.name}={each.default!r})" for each in parameters if each.default is not each.empty
            )
        elif issubclass(value, Exception):
            yield from (f"{path} is a {base.__name__}" for base in value.__mro__[1:-2])
        else:
            own = [vars(base) for base in value.__mro__ if base.__module__.startswith("scraper_agent")]
            properties = [key for members in own for key, member in members.items() if isinstance(member, property)]
            yield from (f"{path}.{key}" for key in (*value.model_fields, *properties))
