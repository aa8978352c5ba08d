"""Format versions. Step n takes a store from version n - 1 to n; a released step never changes."""

from collections.abc import Callable

from sqlalchemy import Connection, delete, func, insert, inspect, select

from dipre_spider.errors import DipreError
from dipre_spider.store.tables import format_version, metadata

STEPS: list[Callable[[Connection], None]] = [metadata.create_all]
_LOCK = 0x64697072  # any number that PostgreSQL's other users are unlikely to lock


def is_current(connection: Connection) -> bool:
    return _version(connection) == len(STEPS)


def migrate(connection: Connection) -> None:
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(_LOCK)))
    for step in STEPS[_version(connection) :]:
        step(connection)
    connection.execute(delete(format_version))
    connection.execute(insert(format_version).values(version=len(STEPS)))


def _version(connection: Connection) -> int:
    if not inspect(connection).has_table(format_version.name):
        return 0
    version: int = connection.scalar(select(format_version.c.version)) or 0
    if version > len(STEPS):
        raise DipreError(f"The store has format {version}, from a later release. Upgrade dipre-spider to open it.")
    return version
