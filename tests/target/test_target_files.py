import codecs
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scraper_agent.errors import InvalidTarget
from scraper_agent.target.load import load_target, target_from
from scraper_agent.target.selectors import split_selector

BASE = "url: https://example.com/plans\nexamples: [{plan: Café, price: 29}, {plan: Pro, price: 79}]\n"
RECORDS = [{"plan": "Café", "price": 29}, {"plan": "Pro", "price": 79}]


@pytest.fixture
def load(tmp_path):
    def load(content, name="my plans.yaml"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_target(path)

    return load


def test_defaults(load):
    target = load(BASE)
    assert (target.name, target.name_is_default, target.urls) == ("my plans", True, ("https://example.com/plans",))
    assert (target.heal, target.limits.trials, target.checks.min_records, target.output) == ("auto", 3, 1, ())
    assert target.politeness.delay_is_default
    assert not load(BASE + "politeness: {delay: 1}").politeness.delay_is_default


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + BASE.encode(),
        *(BASE.encode(encoding) for encoding in ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")),
        BASE.replace("\n", "\r\n"),
        BASE.replace("\n", "\r"),
        f"---\n{BASE}---\n",
        BASE + "checks:\nx-owner: ${NOT_SET}\nlimits: {x-why: 1}\nversion: '1'",
        BASE.replace("29", '"29"').replace("79", "'79'"),
        "x-a: &a {plan: Café, price: 1}\n" + BASE.replace("plan: Café", "<<: *a"),
        json.dumps({"url": "https://example.com/plans", "examples": RECORDS}, indent="\t"),
    ],
)
def test_files_as_people_save_them(load, content):
    clean, target = load(BASE), load(content)
    assert (target.examples, target.teaching) == (RECORDS, clean.teaching)
    assert target.shape.record_schema["properties"] == clean.shape.record_schema["properties"]


def test_text_stays_as_typed(load):
    target = load(
        "url: http://example.com\nname: 1.10\nheal: off\npoliteness: {robots: no, delay: '2'}\n"
        "schema: {properties: {a: {}, b: {}, c: {}, d: {}, e: {}, f: {}, 2024: {}}}\n"
        "examples: {a: NO, b: 12:30, c: 01234, d: 1.10, e: True, f: 0x1F, 2024: 2024-01-02}"
    )
    assert list(target.examples[0].values()) == ["NO", "12:30", "01234", "1.10", "True", "0x1F", "2024-01-02"]
    assert (target.name, target.heal, target.politeness.robots, target.politeness.delay) == ("1.10", "off", False, 2)


@pytest.mark.parametrize("escaped", [True, False])
def test_json_keeps_every_character(load, escaped):
    record = {"title": "a \x85\x96\u2028 😀 / b"}
    target = load(json.dumps({"url": "http://example.com", "examples": [record]}, ensure_ascii=escaped))
    assert target.examples == [record]


@pytest.mark.parametrize(
    ("addition", "line", "expected"),
    [
        ("ouput: a.csv", 3, "ouput: unknown key. Did you mean 'output'?"),
        ("limits:\n  steps: 2\n  trails: 2", 5, "limits.trails: unknown key. Did you mean 'trials'?"),
        ("delay: 2", 3, "Move it under `politeness`"),
        ("checks:\n\tmin_records: 2", 4, "tab"),
        ("url: https://example.org", 3, "duplicate key, first set on line 1"),
        ("goal:\xa0Plans\nheal: off", 3, "no-break space"),
        ("// why\nheal: off", 3, "comments start with #"),
        ("```", 3, "remove the ```"),
        ("goal: a: b", 3, "Put quotes"),
        ("goal: 'open\nheal: off", 3, "not closed"),
        ("goal: a\x07", 3, "U+0007"),
        ("goal: !!python/name:os.getcwd x", 3, "not supported"),
        ("goal: *nothing", 3, "no earlier anchor"),
        ("goal: ${SURELY_NOT_SET}", 3, "goal: the environment variable SURELY_NOT_SET is not set"),
        ("heal: aprove", 3, "Did you mean 'approve'?"),
        ("version: 2", 3, "later scraper-agent"),
        ("retry: {attempts: 0}", 3, "retry.attempts: must be greater than or equal to 1"),
        ("retry: {attempts: true}", 3, "must be a number"),
        ("limits: {seconds: 5m}", 3, "must be a number"),
        ("checks: {max_drop: 30}", 3, "share from 0 to 1"),
        ("checks: {min_coverage: {prise: 1}}", 3, "Did you mean 'price'?"),
        ("key:\n  - plan\n  - prize", 5, "key[1]: 'prize' is not a field"),
        ("output: a.xlsx", 3, ".jsonl, .json, .csv"),
        ("output: a-{day}.csv", 3, "{date} or {run_id}"),
        ("allow_hosts: [https://cdn.example.org/x]", 3, "'cdn.example.org'"),
        ("redact: ['div[a']", 3, "not a valid CSS selector"),
        ("redact: [//h3]", 3, "XPath"),
        ("selectors: {fields: {plan: 'h3 >> b'}}", 3, "not a valid CSS selector"),
        ("selectors:\n  fields:\n    plan: #name", 5, "begins a comment"),
        ("urls: [https://example.org]", 3, "cannot stand beside `url`"),
        ("urls: [example.org/a]", 3, "Did you mean 'https://example.org/a'?"),
        ("urls: ['file:///a']", 3, "http:// or https://"),
        ("extends: my plan.yaml", 3, "Did you mean 'my plans.yaml'?"),
        ("extends: my plans.yaml", 3, "circle"),
        ("schema: https://example.org/s.json", 3, "nothing is fetched"),
        ("schema:\n  properties:\n    plan: {type: str}", 5, "schema.properties.plan.type: 'str' is not"),
        ("schema: {properties: {plan: {}, prices: {}}}", 2, "examples[0].price: the schema has no such field"),
        ("---\na: 1", 4, "second document"),
        ('"\\e[31m": 1', 3, "\\x1b[31m: unknown key"),
    ],
)
def test_mistakes_name_file_line_and_fix(load, addition, line, expected):
    with pytest.raises(InvalidTarget) as caught:
        load(BASE + addition)
    assert f"my plans.yaml:{line}: " in str(caught.value)
    assert expected in str(caught.value)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("", "is empty"),
        ("- a", "must be a mapping"),
        ("examples: {a: 1}", "url: is missing"),
        ("url: http://example.com", "nothing says what to collect"),
        ("goal: Привет".encode("cp1251"), "Save the file as UTF-8"),
        ("#" * (5 << 20), "limit of 4 MiB"),
        ("a: " + "[" * 100_000, "limit of 64 levels"),
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(2000)), "limit of 64 levels"),
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)), "200,000 values"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_refusals(load, content, expected):
    with pytest.raises(InvalidTarget, match=expected):
        load(content)


def test_every_mistake_is_reported_at_once(load):
    with pytest.raises(InvalidTarget) as caught:
        load(BASE + "haal: off\nretry: 3\nannotate: [link]")
    assert [line.split(":")[1] for line in str(caught.value).splitlines()] == ["3", "4", "5"]


def test_extends_merges_under_the_file(load, tmp_path):
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared/s.json").write_text('{"properties": {"plan": {}, "price": {"type": "integer"}}}')
    (tmp_path / "shared/_base.yaml").write_text(
        "name: base\nurls: [http://example.org]\nschema: s.json\nlimits: {trials: 5, steps: 7}\nredact: [a, b]"
    )
    target = load(BASE + "extends: shared\\_base.yaml\nlimits: {steps: 2}\nredact: p\noutput: out/{date}.csv")
    assert (target.name, target.urls, target.redact) == ("my plans", ("https://example.com/plans",), ("p",))
    assert (target.limits.trials, target.limits.steps, target.shape.fields[1].kind) == (5, 2, "integer")
    assert target.output == (str(tmp_path / "out/{date}.csv"),)


def test_a_mistake_in_a_shared_file_names_that_file(load, tmp_path):
    (tmp_path / "_base.yaml").write_text("limits:\n  steps: none")
    with pytest.raises(InvalidTarget, match=r"_base\.yaml:2: limits\.steps"):
        load(BASE + "extends: _base.yaml\nlimits: {trials: 1}")


def test_variables_and_secrets(load, monkeypatch):
    for name, value in {"SHOP": "example.com", "SHOP_KEY": "k3y-value", "TRIALS": "7"}.items():
        monkeypatch.setenv(name, value)
    target = load(
        "url: https://me:p%40ss-word@${SHOP}/${SHOP_KEY}?token=abcdefgh12&key=price\nexamples: {a: 1}\n"
        "goal: ${NOT_SET:-all} $${SHOP}\nlimits:\n  trials: ${TRIALS}"
    )
    assert (target.goal, target.limits.trials) == ("all ${SHOP}", 7)
    assert set(target.secrets) == {"k3y-value", "p%40ss-word", "p@ss-word", "bWU6cEBzcy13b3Jk", "abcdefgh12"}
    with pytest.raises(InvalidTarget, match=r"example\.com/\*\*\*"):
        load("url: ${SHOP}/${SHOP_KEY}")


def test_teaching_follows_only_examples_and_selectors(load):
    teaching = load(BASE).teaching
    assert load(BASE + "goal: Plans\nkey: plan").teaching == teaching
    assert load(BASE.replace("29", "30")).teaching != teaching
    assert load(BASE + "selectors: {fields: {plan: h3}}").teaching != teaching


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        ("h3", ("h3", "text")),
        ("h3 ::text", ("h3", "text")),
        ("> a::attr('href')", ("> a", "@href")),
        ("::attr(data-id)", ("", "@data-id")),
        ("a[title='x::text']", ("a[title='x::text']", "text")),
    ],
)
def test_split_selector(selector, expected):
    assert split_selector(selector) == expected
    assert target_from({"url": "http://example.com", "selectors": {"fields": {"a": selector}}}).selectors


PIECES = [*"{}[]:,-?&*!|>'\"#%@\\\t\n ", "<<", "&a ", "*a", "${", "\n  ", "key: ", "schema: ", "null", "1e99", "\\U"]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.integers(0, len(BASE)), st.lists(st.sampled_from(PIECES), max_size=6))
def test_a_mangled_file_loads_or_is_refused_by_name(tmp_path_factory, position, pieces):
    path = tmp_path_factory.getbasetemp() / "mangled.yaml"
    path.write_text(BASE[:position] + "".join(pieces) + BASE[position:], encoding="utf-8")
    try:
        assert load_target(path).shape.fields
    except InvalidTarget as error:
        assert "mangled.yaml" in str(error)
