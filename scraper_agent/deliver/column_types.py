"""Which values a column of a SQLite or PostgreSQL table holds unchanged, and the type to give it. Pure."""

from __future__ import annotations

from datetime import date
from decimal import Decimal
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.types import NullType, TypeEngine

from scraper_agent.deliver.columns import is_long_number, is_whole
from scraper_agent.target.shape import Field

ColumnType = TypeEngine[Any]
REAL_DIGITS = 6
"""The decimal digits that PostgreSQL's `real` keeps."""
_TYPES: dict[str, ColumnType] = {
    "number": sa.Double(),
    "integer": sa.BigInteger(),
    "boolean": sa.Boolean(),
    "date": sa.Date(),
}
_JSON = sa.JSON(none_as_null=True).with_variant(JSONB(none_as_null=True), "postgresql")


def usual_type(field: Field) -> ColumnType:
    return _JSON if field.many else _TYPES.get(field.kind, sa.Text())


def exact_number_type(*, is_sqlite: bool) -> ColumnType:
    """The type for long whole numbers. SQLite's integer columns keep fractions too."""
    return sa.BigInteger() if is_sqlite else sa.Numeric()


def is_number_type(column: ColumnType) -> bool:
    return isinstance(column, sa.Integer | sa.Numeric | sa.Float)


def wider_type(column: ColumnType, field: Field) -> ColumnType | None:
    """A PostgreSQL type of the same family that holds all the column's values, and any of the field's."""
    if field.many:
        return None
    if is_number_type(column) and field.kind in ("number", "integer"):
        return sa.Numeric()
    return sa.Text() if isinstance(column, sa.VARCHAR) and isinstance(usual_type(field), sa.Text) else None


def holds(column: ColumnType, field: Field, value: Any, *, is_sqlite: bool) -> bool:
    """Whether the value would come back from such a column as it is."""
    if field.many:
        return is_sqlite or isinstance(column, sa.JSON)
    if field.kind in ("number", "integer"):
        return _sqlite_holds_number(column, value) if is_sqlite else _holds_number(column, value)
    if field.kind == "boolean":
        return not isinstance(column, sa.String) if is_sqlite else isinstance(column, sa.Boolean)
    if is_sqlite:  # any other type turns text that looks like a number into one
        return isinstance(column, sa.String | sa.LargeBinary | NullType) or not _looks_numeric(str(value))
    if isinstance(column, sa.String) and not isinstance(column, sa.Enum):
        spare = (column.length or len(str(value))) - len(str(value))
        return spare == 0 if isinstance(column, sa.CHAR) else spare >= 0  # `char` pads with spaces
    return field.kind == "date" and isinstance(column, sa.Date | sa.DateTime)


def bound(column: ColumnType, field: Field, value: Any, *, is_sqlite: bool) -> Any:
    """The value as the driver must be given it."""
    if value is None or field.many or field.kind == "boolean":
        return value
    if field.kind in ("number", "integer"):
        return (value if is_whole(value) else float(value)) if is_sqlite else Decimal(str(value))
    return date.fromisoformat(value) if isinstance(column, sa.Date | sa.DateTime) and not is_sqlite else str(value)


def _sqlite_holds_number(column: ColumnType, value: float) -> bool:
    if isinstance(column, sa.String):
        return False
    return not is_long_number(value) or (is_whole(value) and not isinstance(column, sa.Float))


def _holds_number(column: ColumnType, value: float) -> bool:
    if isinstance(column, sa.Integer):
        bits = 64 if isinstance(column, sa.BigInteger) else 16 if isinstance(column, sa.SmallInteger) else 32
        return is_whole(value, bits)
    if isinstance(column, sa.Float):
        return float(f"{value:.{REAL_DIGITS}g}") == value if isinstance(column, sa.REAL) else not is_long_number(value)
    if not isinstance(column, sa.Numeric):
        return False
    if column.precision is None:
        return True
    units = Decimal(str(value)).scaleb(column.scale or 0)
    return units == units.to_integral_value() and abs(units) < 10**column.precision


def _looks_numeric(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True
