"""The types that the keys of a target file are made of."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from scraper_agent.target.addresses import checked_host, checked_url
from scraper_agent.target.selectors import checked_css

MOST_ADDRESSES = 500_000


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | dict) else value


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("must be a number, not true or false")
    return value


def _share(value: Any) -> Any:
    if isinstance(value, str) and value.endswith("%") and value[:-1].strip().replace(".", "", 1).isdecimal():
        return float(value[:-1]) / 100
    return _not_boolean(value)


Url = Annotated[str, AfterValidator(checked_url)]
Css = Annotated[str, AfterValidator(checked_css)]
Host = Annotated[str, AfterValidator(checked_host)]
Refresh = Literal["always", "changed"]
Text = Annotated[str, Field(min_length=1)]
Share = Annotated[float, Field(ge=0, le=1), BeforeValidator(_share)]
Count = Annotated[int, Field(ge=0), BeforeValidator(_not_boolean)]
Positive = Annotated[int, Field(ge=1), BeforeValidator(_not_boolean)]
Amount = Annotated[float, Field(ge=0), BeforeValidator(_not_boolean)]
Seconds = Annotated[float, Field(gt=0), BeforeValidator(_not_boolean)]


def one_or_list(item: Any) -> BeforeValidator:
    """A validator that accepts a single value in place of a list."""
    return BeforeValidator(_listed, json_schema_input_type=item | list[item])


class Section(BaseModel):
    """The base of every mapping in a target file. Sections are immutable, and unknown keys are refused."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,
        json_schema_extra={"patternProperties": {"^x-": {}}},
    )
