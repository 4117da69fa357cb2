from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema.validators import validator_for
from pydantic import BaseModel, Field, HttpUrl, TypeAdapter

from scraper_agent.errors import InvalidTarget
from scraper_agent.target.load import target_from

ROW = {"type": "object", "properties": {"price": {"type": "number", "minimum": 0}}, "required": ["price"]}
DRAFT_7 = "http://json-schema.org/draft-07/schema#"


def target(**keys):
    return target_from({"url": "https://example.com", **keys})


def outline(fields):
    """Each field as its kind, with [] for many and ? for optional."""
    return {f.name: f.kind + "[]" * f.many + "?" * (not f.required) for f in fields}


def accepts(schema, value):
    return validator_for(schema)(schema).is_valid(value)


class Stock(Enum):
    IN = "in"
    OUT = "out"


class Seller(BaseModel):
    name: str
    since: date | None = None


class Product(BaseModel):
    name: str = Field(description="What it is called")
    price: Decimal
    stock: Stock
    currency: Literal["EUR"]
    link: HttpUrl
    seen: datetime | None
    tags: list[str] | None = None
    seller: Seller
    maker: Seller | None = None
    others: list[Seller]
    extra: dict[str, str] = {}
    parent: "Product | None" = None


def test_pydantic_output():
    shape = target(schema=TypeAdapter(list[Product]).json_schema()).shape
    fields = {field.name: field for field in shape.fields}
    assert shape.many
    assert outline(shape.fields) == {
        "name": "text",
        "price": "number",
        "stock": "text",
        "currency": "text",
        "link": "link",
        "seen": "datetime?",
        "tags": "text[]?",
        "seller.name": "text",
        "seller.since": "date?",
        "maker.name": "text?",
        "maker.since": "date?",
        "others": "object[]",
    }
    assert (fields["stock"].choices, fields["currency"].choices) == (("in", "out"), ("EUR",))
    assert (fields["seen"].nullable, fields["name"].nullable) == (True, False)
    assert "What it is called" in fields["name"].description
    assert outline(fields["others"].members) == {"name": "text", "since": "date?"}


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "array", "items": ROW},
        {"items": {"$ref": "#/$defs/a b"}, "$defs": {"a b": ROW}},
        {"$schema": DRAFT_7, "items": {"allOf": [{"$ref": "#/definitions/Row"}]}, "definitions": {"Row": ROW}},
        {"$schema": DRAFT_7, "items": {"$ref": "#row"}, "definitions": {"Row": ROW | {"$id": "#row"}}},
        {"$schema": "https://json-schema.org/draft-07/schema", "$id": "http://example.com/s", "items": ROW},
        {"$id": "urn:s", "items": {"$ref": "urn:s#/$defs/Row"}, "$defs": {"Row": ROW}},
        {"$schema": "https://json-schema.org/draft/2019-09/schema", "items": {"oneOf": [ROW]}},
        {"$ref": "#/$defs/List", "$defs": {"List": {"items": {"$ref": "#r"}}, "Row": ROW | {"$anchor": "r"}}},
        {"items": {"$defs": {"Row": ROW}, "$ref": "#/items/$defs/Row"}},
        {"items": {"$defs": {"Row": ROW}, "$ref": "#/$defs/Row"}},
        {"$schema": DRAFT_7, "items": {"$ref": "#/$defs/Row"}, "$defs": {"Row": ROW}},
        {"items": {"allOf": [{"properties": {"price": {"minimum": 0}}}, ROW]}},
    ],
)
def test_the_record_schema_stands_alone(schema):
    shape = target(schema=schema).shape
    assert shape.many
    assert outline(shape.fields) == {"price": "number"}
    assert accepts(shape.record_schema, {"price": 1})
    assert not accepts(shape.record_schema, {"price": -1})
    assert not accepts(shape.record_schema, {})


def test_what_is_asked_of_the_list_is_kept_apart():
    shape = target(schema={"type": "array", "minItems": 2, "items": ROW}).shape
    assert accepts(shape.list_schema, [1, 2])
    assert not accepts(shape.list_schema, [1])


@pytest.mark.parametrize("price", [{"type": ["number", None]}, {"type": "number", "nullable": True}])
def test_nullable_spellings(price):
    shape = target(schema={"properties": {"price": price}, "required": ["price"]}).shape
    assert (shape.many, outline(shape.fields)) == (False, {"price": "number?"})
    assert accepts(shape.record_schema, {"price": None})


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        ({"items": {"$ref": "https://example.com/row.json"}}, "never fetched"),
        (ROW | {"not": {"$ref": "other.json"}}, "never fetched"),
        ({"items": {"$ref": "#/$defs/Missing"}}, "points at no schema"),
        ({"$ref": "#"}, "circle"),
        ({"$schema": DRAFT_7, "$ref": "#/$defs/a", "$defs": {"a": {"properties": 1}}}, "not of type"),
        ({"type": "array", "items": {"type": "string"}}, "items.properties"),
        ({"properties": {"a": "string"}}, "must be a schema"),
        ({"properties": {"a": {"type": "date"}}}, "format: date"),
        ({"properties": {"a": {"pattern": "("}}}, "regex"),
        ({"properties": {"a": {"required": True}}}, "list of names"),
        (ROW | {"required": ["prize"]}, "Did you mean 'price'"),
        ({"properties": {"a": {"type": "object"}}, "required": ["a"]}, "cannot be read"),
    ],
)
def test_bad_schemas(schema, expected):
    with pytest.raises(InvalidTarget, match=expected):
        target(schema=schema)


def test_references_that_multiply_are_refused():
    levels = {f"d{n}": {"properties": {k: {"$ref": f"#/$defs/d{n + 1}"} for k in "abcdef"}} for n in range(12)}
    with pytest.raises(InvalidTarget, match="limit of 20,000"):
        target(schema={"$ref": "#/$defs/d0", "$defs": levels | {"d12": {}}})


def test_inferred_from_examples():
    first = {"name": "A", "price": 29, "new": True, "day": date(2026, 3, 4), "at": "2026-03-04T09:30:00Z"}
    first |= {"link": "item.php?id=1", "zip": "10115", "tags": ["x"], "by": {"name": "B"}, "sizes": [{"n": 1}]}
    inferred = target(examples=[first | {"note": "AC/DC"}, first | {"tags": "y"}])
    assert outline(inferred.shape.fields) == {
        "name": "text",
        "price": "number",
        "new": "boolean",
        "day": "date",
        "at": "datetime",
        "link": "link",
        "zip": "text",
        "tags": "text[]",
        "by.name": "text",
        "sizes": "object[]",
        "note": "text?",
    }
    assert inferred.examples[1]["tags"] == ["y"]
    assert (inferred.shape.many, inferred.may_be_single) == (True, False)
    assert target(examples=[first]).may_be_single


def test_inferred_from_selectors():
    fields = {"plan": "h3", "price": ".price", "by.link": "a::attr(href)"}
    assert not target(selectors={"fields": fields}).shape.many
    shape = target(selectors={"record": ".card", "fields": fields}, examples={"price": 29}).shape
    assert shape.many
    assert outline(shape.fields) == {"price": "number", "plan": "text", "by.link": "link"}


WORDS = st.sampled_from(
    [
        *("type", "properties", "items", "required", "$ref", "$defs", "anyOf", "allOf", "enum", "const", "format"),
        *("$schema", "$id", "a", "object", "array", "null", "#", "#/$defs/a", "#/items", DRAFT_7, "draft-04", ""),
    ]
)
JSON = st.recursive(
    WORDS | st.none() | st.booleans() | st.integers(0, 2),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(["schema", "examples", "selectors", "checks", "key", "extends"]), JSON)
def test_any_value_gives_a_shape_or_a_message(key, value):
    try:
        assert target(**{"examples": {"a": 1}, key: value}).shape.fields
    except InvalidTarget as error:
        assert str(error).endswith((".", "?"))
