"""Writing many rows at once.

psycopg2 would spell out each row as SQL, and the server plan each. So PostgreSQL gets a batch as one
JSON array, and unpacks it in one statement. Binary values travel beside it, end to end.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from importlib import import_module
from itertools import islice
from typing import Any, TypeVar

from sqlalchemy import ARRAY, Connection, Integer, LargeBinary, Table, Text, bindparam, column, func, select, update

T = TypeVar("T")
Rows = Iterable[Mapping[str, Any]]  # all with the same columns
OnConflict = Callable[[Any], Any]  # adds to an INSERT its ON CONFLICT clause, which both databases spell alike


def batched(items: Iterable[T], size: int = 2000) -> Iterator[list[T]]:
    source = iter(items)
    while batch := list(islice(source, size)):
        yield batch


def insert_rows(connection: Connection, table: Table, rows: Rows, on_conflict: OnConflict | None = None) -> None:
    """Rows that update on conflict must differ in their ids."""
    for batch in batched(rows):
        _run(connection, _insert(connection.dialect.name, table, tuple(batch[0]), on_conflict), batch)


def insert_new(connection: Connection, table: Table, rows: Rows) -> None:
    """Insert the rows that are not there yet."""
    insert_rows(connection, table, rows, _do_nothing)


def update_by_id(connection: Connection, table: Table, rows: Rows) -> None:
    """Each row holds the id as `target`. Of two with one id, the later counts."""
    for batch in batched({row["target"]: row for row in rows}.values()):
        _run(connection, _update(connection.dialect.name, table, tuple(batch[0])), batch)


def _do_nothing(statement: Any) -> Any:
    return statement.on_conflict_do_nothing()


def _run(connection: Connection, statement: Any, batch: list[Mapping[str, Any]]) -> None:
    if connection.dialect.name == "sqlite":
        connection.execute(statement, batch)
        return
    binary = bytearray()

    def place(value: bytes) -> tuple[int, int]:
        binary.extend(value)
        return len(binary) - len(value) + 1, len(value)

    rows = json.dumps(batch, ensure_ascii=False, check_circular=False, separators=(",", ":"), default=place)
    connection.execute(statement, {"batch": rows, "binary": binary})


def _unpacked(table: Table, names: tuple[str, ...]) -> dict[str, Any]:
    types = {name: table.c["id" if name == "target" else name].type for name in names}
    binary = {name for name in names if isinstance(types[name], LargeBinary)}
    columns = (column(name, ARRAY(Integer) if name in binary else types[name]) for name in names)
    records = func.json_to_recordset(bindparam("batch", type_=Text)).table_valued(*columns)
    new = dict(records.render_derived(with_types=True).c.items())
    data = bindparam("binary", type_=LargeBinary)
    return new | {name: func.substring(data, new[name][1], new[name][2]) for name in binary}


@cache
def _insert(dialect: str, table: Table, names: tuple[str, ...], on_conflict: OnConflict | None) -> Any:
    statement = import_module(f"sqlalchemy.dialects.{dialect}").insert(table)
    if dialect == "postgresql":
        statement = statement.from_select(names, select(*_unpacked(table, names).values()))
    return on_conflict(statement) if on_conflict else statement


@cache
def _update(dialect: str, table: Table, names: tuple[str, ...]) -> Any:
    if dialect == "sqlite":
        return update(table).where(table.c.id == bindparam("target"))
    new = _unpacked(table, names)
    return update(table).where(table.c.id == new.pop("target")).values(new)
