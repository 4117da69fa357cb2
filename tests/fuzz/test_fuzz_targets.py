"""Any target file loads, or is refused with its name."""

import json
from datetime import UTC, datetime

import pytest
from hypothesis import strategies as st

from scraper_agent.errors import InvalidTarget
from scraper_agent.fleet.timetable import next_run
from scraper_agent.page.markup import parse_html
from scraper_agent.target.load import load_target
from scraper_agent.target.selectors import split_selector
from tests.fuzz.inputs import altered, json_values, spliced

SMALLEST = {"url": "http://127.0.0.1/", "examples": [{"a": 1}]}
SCHEMA = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "$defs": {"money": {"anyOf": [{"type": "number", "minimum": 0}, {"type": "null"}]}},
    "type": "array",
    "items": {
        "type": "object",
        "required": ["plan"],
        "properties": {
            "plan": {"type": "string", "pattern": "^[A-Z]", "enum": ["Pro"]},
            "price": {"$ref": "#/$defs/money"},
            "link": {"allOf": [{"type": "string", "format": "uri"}]},
            "seats": {"type": "array", "items": {"type": "integer"}},
        },
    },
}
FULLEST = {
    "version": 1,
    "extends": None,
    "name": "plans",
    "urls": ["http://127.0.0.1/plans"],
    "schema": SCHEMA,
    "examples": [{"plan": "Pro", "price": 29, "seats": [1]}],
    "selectors": {"record": ".card", "fields": {"plan": "h3", "link": "a::attr(href)"}},
    "key": ["plan"],
    "checks": {"min_records": 1, "max_invalid": 0, "max_drop": 0.5, "min_coverage": {"price": 0.5}},
    "heal": "auto",
    "pages": 2,
    "detail": {"link": "link", "fields": ["seats"]},
    "login": {"url": "http://127.0.0.1/login", "username": "me", "password": "pw", "storage_state": "s.json"},
    "steps": [{"fill": {"Postcode": "10115"}}, {"click": "Show"}, {"wait": ".card"}],
    "allow_hosts": ["localhost"],
    "allow_requests": ["/api/*"],
    "redact": [".account"],
    "limits": {"trials": 3, "run_seconds": 60},
    "retry": {"attempts": 4},
    "politeness": {"delay": 1},
    "output": ["out/{date}.csv", {"database": "sqlite:///out.db", "table": "plans"}],
    "annotate": ["url"],
    "schedule": {"cron": "0 6 * * *"},
    "notify": ["json://127.0.0.1/hook"],
    "headers": {"X-Team": "a"},
    "cookies": {"a": "b"},
    "proxy": "http://127.0.0.1:1",
    "model": {"name": "m", "base_url": "http://127.0.0.1:1/v1"},
}
KEYS = st.sampled_from(["type", "$ref", "$id", "items", "properties", "anyOf", "path", "click", "every", "plan", ""])
WORDS = spliced("http://", "a", "#/$defs/", "money", "#", "object", "array", "${", "HOME", "~", "sqlite:///", most=4)
YAML = spliced(
    "url: http://127.0.0.1/\n", "examples:\n", "- ", "  ", "a: ", "1", "\n", "&a ", "*a", "<<: ", "? ", "!!str ", "|\n",
    ">-\n", "---\n", "...\n", "%YAML 1.1\n", "%TAG ! ", '"\\', "x-a: ", "\x85", "\u2028", most=14,
)  # fmt: skip
CSS = spliced(
    "a", ".b", "#c", " > ", ", ", "[d", '="e"', "]", ":not(", ":has(", ":nth-child(", "2n+1", ")", "::text", "::attr(",
    ":lexbor-contains(", "|", "/*",
)  # fmt: skip
CRON_FIELD = st.just("*") | spliced(*"*/-,#LW?RH0157", "31", "feb", "mon", most=4)
SCHEDULES = st.one_of(
    st.lists(CRON_FIELD, min_size=5, max_size=5).map(" ".join),
    spliced("1", "0", ".5", "9" * 12, "s", "m", " days", "w", most=4).map("every {}".format),
    spliced("TZ=", "Europe/Berlin", " ", "@", "daily", "0 6 * * *"),
    st.fixed_dictionaries({"every": st.floats() | st.integers()}),
)


@pytest.fixture
def load(tmp_path):
    """The target, or None if it was refused."""

    def loading(content):
        path = tmp_path / "fuzzed.yaml"
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        try:
            return load_target(path)
        except InvalidTarget as error:
            assert "fuzzed.yaml" in str(error)
            return None

    assert loading(FULLEST)
    return loading


def test_yaml(for_all, load):
    @for_all(YAML, st.sampled_from(["utf-8", "utf-16", "utf-16-be", "utf-32", "cp1252"]), st.binary(max_size=2))
    def _(text, encoding, tail):
        target = load(text.encode(encoding, "replace") + tail)
        assert target is None or target.shape.fields


def test_any_value_under_any_key(for_all, load):
    @for_all(altered(FULLEST, WORDS | json_values(KEYS, WORDS)))
    def _(document):
        target = load(document)
        assert target is None or (target.urls and target.shape.fields)


def test_a_selector_that_is_accepted_can_be_run(for_all, load):
    page = parse_html('<a class="b" id="c" d="e"><a>x</a></a>')

    @for_all(CSS)
    def _(selector):
        if target := load({"url": SMALLEST["url"], "selectors": {"fields": {"a": selector}}}):
            css, read = split_selector(target.selectors.fields["a"])
            assert read == "text" or (read.startswith("@") and read[1:])
            assert not css or set(page.select(css)) <= set(page.nodes)


def test_a_schedule_that_is_accepted_has_a_next_run(for_all, load):
    now = datetime(2026, 3, 4, 12, tzinfo=UTC)

    @for_all(SCHEDULES)
    def _(schedule):
        if target := load(SMALLEST | {"schedule": schedule}):
            assert next_run(target.schedule.model_dump(), now) > now
