"""Making a table fit a run's records: creating it, adding and widening columns, and indexing its key."""

from __future__ import annotations

import hashlib
import os
import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import count
from typing import Any

import sqlalchemy as sa
from sqlalchemy.types import NullType

from scraper_agent.deliver.column_types import (
    ColumnType,
    exact_number_type,
    holds,
    is_number_type,
    usual_type,
    wider_type,
)
from scraper_agent.deliver.columns import columns_of, key_columns
from scraper_agent.deliver.spool import Spool
from scraper_agent.printable import as_text, excerpt
from scraper_agent.target.shape import Field

LONGEST_NAME, LONGEST_KEY = 63, 2_600
"""In bytes: PostgreSQL's limits on a name, and on an entry of an index, less its overhead."""
HASHED_KEY = "sha256(decode(replace({}, chr(92), chr(92) || chr(92)), 'escape'))"
"""A digest of a text column's bytes. An index may use it, which is not so for `convert_to`."""


class TableLayout:
    """One table, inside a transaction. Its methods raise ValueError, with the fix, rather than let a value change."""

    def __init__(self, connection: sa.Connection, spool: Spool, name: str) -> None:
        self._connection, self._spool = connection, spool
        self.is_sqlite = connection.dialect.name == "sqlite"
        schema, _, self.name = name.rpartition(".")
        self.schema = schema or None
        self._quote = connection.dialect.identifier_preparer.quote_identifier
        self._table = ".".join(map(self._quote, filter(None, [schema, self.name])))
        fields = columns_of(spool.target)
        self.fields = dict(zip(self._column_names(fields), fields, strict=True))
        """The fields by the name of their column."""
        names = {field.name: column for column, field in self.fields.items()}
        self.key = [names[one] for one in dict.fromkeys([*spool.target.key_variables, *spool.target.key])]
        self.types: dict[str, ColumnType] = {}
        self._other_keys: list[list[str]] = []
        spare = _spare_name(self.name, sa.inspect(connection).get_table_names(self.schema))
        self._set_aside = self._shown(f"ALTER TABLE {self._table} RENAME TO {self._quote(spare)}")

    def prepare(self) -> list[sa.ColumnElement[Any]]:
        """Sets `types`, and returns what the unique index on the key is made of."""
        if sa.inspect(self._connection).has_table(self.name, self.schema):
            self._fit_columns()
        else:
            self.types = self._new_types(self.fields)
            columns = [sa.Column(name, kind) for name, kind in self.types.items()]
            key = sa.PrimaryKeyConstraint(*self.key)
            sa.Table(self.name, sa.MetaData(), *columns, key, schema=self.schema).create(self._connection)
        return [sa.literal_column(part) for part in self._index_key()]

    def changed_key(self, violation: str) -> str | None:
        """What to say of the database's message about a constraint, if that is a key other than the target's."""
        named = set(re.findall(r'[^\s.,()"]+', re.sub(r"\)=\(.*|Failing row.*", "", violation, flags=re.S)))
        is_ours = "scraper_key_" in violation
        keys = (key for key in self._other_keys if is_ours or not named.isdisjoint(re.split(r"[\s.]", " ".join(key))))
        if (other := next(keys, None)) is None:
            return None
        return (
            f"it is keyed by ({', '.join(other)}), but the target's `key` is ({', '.join(self.key)}). "
            f"Change `key` back, or keep the old rows in another table: {self._set_aside}"
        )

    def _column_names(self, fields: Sequence[Field]) -> list[str]:
        """Each name as the database would store it, with a digest where it would take two names for one."""

        def stored(name: str, room: int = 0) -> str:
            return name if self.is_sqlite else name.encode()[: LONGEST_NAME - room].decode(errors="ignore")

        taken = Counter(self._folded(stored(field.name)) for field in fields)
        clashing = {field.name for field in fields if taken[self._folded(stored(field.name))] > 1}
        names = [field.name for field in fields]
        return [f"{stored(name, 13)}_{_tag(name)}" if name in clashing else stored(name) for name in names]

    def _folded(self, name: str) -> str:
        return name.encode().lower().decode() if self.is_sqlite else name

    def _misfits(self, types: dict[str, ColumnType]) -> dict[str, Any]:
        """For each of these columns that would change a value, the first such value."""
        found: dict[str, Any] = {}
        for record in self._spool if types else ():
            for name, kind in types.items():
                value = (field := self.fields[name]).of(record)
                if value is not None and not holds(kind, field, value, is_sqlite=self.is_sqlite):
                    found.setdefault(name, value)
        return found

    def _new_types(self, names: Collection[str]) -> dict[str, ColumnType]:
        types = {name: usual_type(self.fields[name]) for name in names}
        long = self._misfits({name: kind for name, kind in types.items() if is_number_type(kind)})
        exact = dict.fromkeys(long, exact_number_type(is_sqlite=self.is_sqlite))
        for name in self._misfits(exact):
            raise ValueError(f"{name} is too large for a 64-bit integer; give it the type string")
        return types | exact

    def _fit_columns(self) -> None:
        columns = sa.inspect(self._connection).get_columns(self.name, self.schema)
        present = {self._folded(column["name"]): column["type"] for column in columns}
        self.types = {name: present[self._folded(name)] for name in self.fields if self._folded(name) in present}
        for name, value in self._misfits(self.types).items():
            wider = None if self.is_sqlite else wider_type(self.types[name], self.fields[name])
            if wider is None:
                raise ValueError(self._refusal(name, value, present))
            self._execute(self._retype(name, wider))
            self.types[name] = wider
        for name, kind in self._new_types([name for name in self.fields if name not in self.types]).items():
            self._execute(f"ALTER TABLE {self._table} ADD COLUMN {self._quote(name)} {self._sql(kind)}")
            self.types[name] = kind

    def _refusal(self, name: str, value: Any, present: Collection[str]) -> str:
        self._new_types([name])  # a value that no column would hold has another fix
        wanted = usual_type(self.fields[name])
        if isinstance(wanted, sa.Text) and not self.is_sqlite:
            fix = f"To turn its values into text, run: {self._shown(self._retype(name, wanted))}"
        elif name in self.key:
            fix = f"To keep the old rows in another table, run: {self._set_aside}"
        else:
            renaming = f"RENAME COLUMN {self._quote(name)} TO {self._quote(_spare_name(name, present))}"
            fix = f"To keep its values in another column, run: {self._shown(f'ALTER TABLE {self._table} {renaming}')}"
        shown = excerpt(as_text(value))
        return f"its column {name} is {self._sql(self.types[name])}, which would change {shown}. {fix}"

    def _index_key(self) -> list[str]:
        found = sa.inspect(self._connection)
        primary, indexes = found.get_pk_constraint(self.name, self.schema), found.get_indexes(self.name, self.schema)
        unique = [primary["constrained_columns"]]
        unique += [rule["column_names"] for rule in found.get_unique_constraints(self.name, self.schema)]
        unique += [[part or "a digest" for part in index["column_names"]] for index in indexes if index["unique"]]
        key = set(map(self._folded, self.key))
        plain = f"scraper_key_{_tag(repr([self.name, self.key]))}"
        parts = list(map(self._quote, self.key))
        texts = [isinstance(self.types[name], sa.String) for name in self.key]
        hashed = [HASHED_KEY.format(part) if is_text else part for part, is_text in zip(parts, texts, strict=True)]
        self._other_keys = [names for names in unique if names and set(map(self._folded, names)) != key]
        if any(str(index["name"]).startswith(f"{plain}_hashed") for index in indexes):
            self._other_keys = [names for names in self._other_keys if "a digest" not in names]
            return hashed
        if not self.is_sqlite and self._has_long_key():
            if set(primary["constrained_columns"]) == key:
                self._execute(f"ALTER TABLE {self._table} DROP CONSTRAINT {self._quote(str(primary['name']))}")
            if any(index["name"] == plain for index in indexes):
                self._execute(f"DROP INDEX {'.'.join(map(self._quote, filter(None, [self.schema, plain])))}")
            self._create_index(f"{plain}_hashed_{os.urandom(4).hex()}", hashed)  # a renamed table keeps its own
            return hashed
        if not any(set(map(self._folded, names)) == key for names in unique):
            self._create_index(plain, parts)
        return parts

    def _has_long_key(self) -> bool:
        key = key_columns(self._spool.target)
        return any(sum(len(str(part.of(record)).encode()) for part in key) > LONGEST_KEY for record in self._spool)

    def _create_index(self, name: str, parts: list[str]) -> None:
        try:
            self._execute(f"CREATE UNIQUE INDEX {self._quote(name)} ON {self._table} ({', '.join(parts)})")
        except sa.exc.IntegrityError:
            raise ValueError(
                f"some of its rows have the same ({', '.join(self.key)}), which is the target's `key`. "
                f"Change `key`, or keep the old rows in another table: {self._set_aside}"
            ) from None

    def _retype(self, name: str, kind: ColumnType) -> str:
        """It converts through text, as a direct cast rounds a double to 15 digits."""
        column, sql = self._quote(name), self._sql(kind)
        return f"ALTER TABLE {self._table} ALTER COLUMN {column} TYPE {sql} USING {column}::text::{sql}"

    def _sql(self, kind: ColumnType) -> str:
        return "of an unknown type" if isinstance(kind, NullType) else kind.compile(self._connection.dialect)

    def _shown(self, statement: str) -> str:
        """The statement for a person to run. For psycopg, a `%` in a name has been doubled."""
        return (statement if self.is_sqlite else statement.replace("%%", "%")) + ";"

    def _execute(self, statement: str) -> None:
        self._connection.exec_driver_sql(statement)


def _spare_name(name: str, taken: Collection[str]) -> str:
    stem = name.encode()[: LONGEST_NAME - 8].decode(errors="ignore")
    return next(spare for number in count(1) if (spare := f"{stem}_old{number if number > 1 else ''}") not in taken)


def _tag(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
