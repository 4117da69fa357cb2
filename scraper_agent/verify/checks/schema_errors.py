"""Explaining, with jsonschema, why a value breaks a schema."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

from jsonschema import Draft202012Validator, FormatChecker, ValidationError
from jsonschema.protocols import Validator
from jsonschema.validators import extend, validator_for
from referencing import Registry

from scraper_agent.target.patterns import searcher
from scraper_agent.verify.checks.schema_formats import FORMATS


def errors_in(value: Any, schema_text: str) -> list[ValidationError]:
    return list(_validator(schema_text).iter_errors(value))


@lru_cache(maxsize=256)
def _validator(schema_text: str) -> Validator:
    schema: dict[str, Any] = json.loads(schema_text)
    standard = validator_for(schema, default=Draft202012Validator)
    keywords = {"multipleOf": _multiple_of, "pattern": _pattern}
    dialect: type[Validator] = extend(standard, keywords)  # type: ignore[no-untyped-call]
    checker = FormatChecker()
    for name, is_valid in FORMATS.items():
        checker.checks(name)(partial(_is_other_or, is_valid))
    # An empty registry has no way to retrieve, so a remote $ref is never fetched.
    return dialect(schema, format_checker=checker, registry=Registry())


def _multiple_of(validator: Validator, step: float, value: Any, schema: object) -> Iterator[ValidationError]:
    """Divides the numbers as they are written. In binary floating point, 19.99 is no multiple of 0.01."""
    if validator.is_type(value, "number") and Fraction(str(value)) % Fraction(str(step)):
        yield ValidationError(f"{value!r} is not a multiple of {step}")


def _pattern(validator: Validator, pattern: str, value: Any, schema: object) -> Iterator[ValidationError]:
    if validator.is_type(value, "string") and not searcher(pattern)(value):
        yield ValidationError(f"{value!r} does not match {pattern!r}")


def _is_other_or(is_valid: Callable[[str], bool], value: object) -> bool:
    return not isinstance(value, str) or is_valid(value)
