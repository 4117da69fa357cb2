"""The `selectors` key: what is accepted, what is refused and where, and what stays as the first release had it."""

import hashlib
import json
import subprocess
import sys

import pytest

from scraper_agent.deliver.report.case import SavedTarget
from scraper_agent.errors import InvalidTarget
from scraper_agent.target.load import load_target, target_from

URL = "https://example.com/"
HEAD = f"""url: {URL}
schema:
  properties:
    name: {{type: string}}
    stars: {{type: integer}}
    sold: {{type: boolean}}
    day: {{type: string, format: date}}
    grade: {{enum: [new, used]}}
selectors:
  fields:
"""


@pytest.fixture
def load(tmp_path):
    def loading(lines):
        (path := tmp_path / "old.yaml").write_text(HEAD + lines, encoding="utf-8")
        return load_target(path)

    return loading


@pytest.mark.parametrize(
    ("lines", "line", "message"),
    [
        ("    name: //h3[", 11, "selectors.fields.name: '//h3[' is not valid XPath"),
        ("    name: .//p[contains(.)]", 11, "is not valid XPath"),
        ("    name: .//p[ends-with(., 'x')]", 11, "XPath 1.0 has no function ends-with()"),
        ("    name: .//p[@id=$id]", 11, "has a variable"),
        ("    name: .//x:p", 11, "is not valid XPath"),
        ("    name: //h3::text", 11, "End it with /text()"),
        ("    name: .//a[re:test(@href, '(')]", 11, "not a valid regular expression"),
        ("    name: td[2]", 11, "XPath starts with / or ./"),
        ("    name: p:contains(", 11, "not a valid CSS selector"),
        ("    name: [data-name]", 11, "Put quotes around one that starts with ["),
        ("    name:\n      select: h3\n      regex: '(a'", 13, "name.regex: `(a` is not a valid regular expression"),
        ('    name: {select: h3, regex: "\\bx"}', 11, "Use single quotes"),
        ("    name: {select: h3, regex: '((a{999}){999}){999}'}", 11, "repeats something over"),
        ("    name: {select: h3, regexp: x}", 11, "Did you mean 'regex'?"),
        ("    name: {regex: x}", 11, "name.select: is missing"),
        ("    name: {select: h3, map: [a]}", 11, "must be a mapping"),
        ("    name: {select: h3, map: {a: [1]}}", 11, "must be a single value"),
        ("    stars:\n      select: b\n      map:\n        One: 1\n        Two: two", 15, "stars is a whole number"),
        ("    stars: {select: b, map: {Half: 0.5}}", 11, "stars is a whole number"),
        ("    stars: {select: b, map: {One: true}}", 11, "stars is a whole number"),
        ("    stars: {select: b, map: {One: 1, ONE: 2}}", 11, "is the same text as 'One'"),
        ("    sold: {select: b, map: {Weg: 2}}", 11, "sold is true or false"),
        ("    day: {select: b, map: {Heute: today}}", 11, "day is a date"),
        ("    grade: {select: b, map: {Neu: mint}}", 11, "Choose from: new, used"),
        ("    name: h3\n  record: //li/@id", 12, "a record is an element"),
        ("    name: h3\n  record: count(//li)", 12, "a record is an element"),
        ("    name: h3\n  next: //a[", 12, "selectors.next: '//a[' is not valid XPath"),
        ("    name: h3\n  next: #more", 12, "Put quotes around a value that starts with #"),
    ],
)
def test_a_mistake_is_named_once_at_its_line(load, lines, line, message):
    with pytest.raises(InvalidTarget) as raised:
        load(lines)
    [said] = str(raised.value).splitlines()
    assert f"old.yaml:{line}: " in said
    assert message in said


def test_a_map_takes_the_type_of_its_field(load):
    target = load(
        "    name: {select: b, map: {1.50: 1.10}}\n    stars: {select: i, map: {Un: '1', Rien: null}}\n"
        "    sold: {select: u, map: {Oui: yes}}"
    )
    maps = [target.selectors.of(name).map for name in ("name", "stars", "sold")]
    assert maps == [{"1.50": "1.10"}, {"Un": 1, "Rien": None}, {"Oui": True}]
    saved = SavedTarget(**{key: getattr(target, key) for key in SavedTarget.model_fields})
    assert SavedTarget.model_validate_json(saved.model_dump_json()).selectors == target.selectors


def test_without_a_schema_the_selector_gives_the_type():
    fields = {
        "link": ".//a/@href",
        "id": {"select": "a::attr(href)", "regex": r"\d+"},
        "stars": {"select": "b", "map": {"One": 1}},
        "sold": {"select": "i", "map": {"Sold": True, "?": None}},
    }
    shape = target_from({"url": URL, "selectors": {"record": "li", "fields": fields}}).shape
    assert [(field.kind, field.required) for field in shape.fields] == [
        ("link", True),
        ("text", True),
        ("number", True),
        ("boolean", False),
    ]


def test_only_a_new_key_changes_the_digest_of_the_first_release():
    def digest(price="b::text", **more):
        return target_from({"url": URL, "selectors": {"record": "li", "fields": {"price": price}, **more}}).teaching

    first_release = json.dumps([[], {"fields": {"price": "b::text"}, "record": "li"}])
    assert digest() == digest({"select": "b::text"}) == hashlib.sha256(first_release.encode()).hexdigest()[:32]
    others = [digest(next="a"), digest({"select": "b::text", "regex": "x"}), digest({"select": "b", "map": {"a": "b"}})]
    assert len({digest(), *others}) == 4


def test_next_may_stand_alone_and_asks_for_every_page():
    keys = {"url": URL, "examples": [{"name": "Oak"}], "selectors": {"next": "a.on"}}
    target = target_from(keys)
    assert (target.selectors, target.next_selector, target.pages) == (None, "a.on", "all")
    assert target_from(keys | {"pages": 1}).pages == 1
    with pytest.raises(InvalidTarget, match="nothing says what to collect"):
        target_from({"url": URL, "selectors": {"next": "a.on"}})


def test_css_alone_imports_neither_lxml_nor_regex():
    code = f"""import sys
from scraper_agent.page.markup import parse_html
from scraper_agent.target.load import target_from
target_from({{"url": "{URL}", "selectors": {{"fields": {{"a": "p:contains(x)::text"}}}}}})
assert parse_html("<p>x").select("p:contains(x)")
assert not {{"lxml", "regex"}} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)
