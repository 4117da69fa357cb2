"""jsonschema-rs passes only what jsonschema, which has the last word, would pass too."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from scraper_agent.verify.checks.schema import _validator
from scraper_agent.verify.checks.schema_errors import errors_in

TEXTS = ["", "a", "2026-02-30", "2026-02-03", "2026-2-3", "2026-02-03T10:00:00Z", "10:30", "a@b.c", "http://a/b c"]
TEXTS += ["http://a/é", "1.2.3.04", "::1", "P1D", "\ud800", "19.99\n", "😀", "123e4567-e89b-12d3-a456-426614174000"]
FORMATS = ["date", "date-time", "time", "email", "uri", "uri-reference", "ipv4", "ipv6", "uuid", "duration", "other"]
values = st.recursive(
    st.sampled_from([*TEXTS, None, True, False, 0, 1, 1.0, 2.5, 19.99, -3, 10**30]),
    lambda one: st.lists(one, max_size=2),
)
rules = st.one_of(
    st.fixed_dictionaries({"type": st.sampled_from(["string", "number", "integer", "boolean", "array", "null"])}),
    st.fixed_dictionaries({"format": st.sampled_from(FORMATS)}),
    st.fixed_dictionaries({"enum": st.lists(values, min_size=1, max_size=3)}),
    st.dictionaries(st.sampled_from(["minimum", "exclusiveMaximum", "maxLength", "minItems"]), st.integers(0, 3)),
    st.sampled_from([{"multipleOf": 0.01}, {"pattern": "^\\d+\\.\\d+$"}, {"uniqueItems": True}]),
)


@settings(max_examples=600, derandomize=True, deadline=None, database=None)
@given(rules, st.booleans(), values)
def test_the_quick_validator_changes_no_verdict(rule, is_negated, value):
    schema = json.dumps({"properties": {"a": {"not": rule} if is_negated else rule}})
    assert bool(_validator(schema).errors({"a": value})) == bool(errors_in({"a": value}, schema))
