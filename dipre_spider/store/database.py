"""Opening the store, and transactions that wait out a short outage."""

import json
import logging
import re
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from platformdirs import user_data_dir
from sqlalchemy import URL, Connection, Engine, ExceptionContext, Row, create_engine, event, exc

from dipre_spider import settings
from dipre_spider.errors import DipreError
from dipre_spider.paths import user_path
from dipre_spider.store import migrations

P = ParamSpec("P")
T = TypeVar("T")
AnyRow = Row[*tuple[Any, ...]]

__all__ = ["AnyRow", "Connection", "Database"]

logger = logging.getLogger(__name__)

SQLITE_FILE = "dipre.sqlite3"
_to_json = partial(json.dumps, ensure_ascii=False, separators=(",", ":"))
# PostgreSQL's classes of errors that pass: connection, deadlock, shutdown. None: no answer at all.
_PASSING = ("08", "40", "57P")
_POSTGRESQL_URL = re.compile(r"postgres(?:ql)?(?:\+\w+)?://(.*)")
# The rest of a password with an @ or / in it would be taken for the host or database, and shown in messages.
_STRAY_AT = re.compile(r"^[^?]*[@/][^?]*@")


class Database:
    """`url` names a PostgreSQL server; without one, the store is an SQLite file in `data_dir`.

    `patience` is how many seconds of an outage are waited out; by default, those of the environment.
    """

    def __init__(
        self, url: str | None = None, data_dir: str | Path | None = None, patience: float | str | None = None
    ) -> None:
        given = settings.DIPRE_DATABASE_PATIENCE if patience in {None, ""} else patience
        patience = settings.number("DIPRE_DATABASE_PATIENCE", given, may_be_zero=True)
        self.folder = user_path(data_dir or user_data_dir("dipre-spider")).absolute()
        self.engine = _postgresql(url) if url else _sqlite(self.folder)
        event.listen(self.engine, "handle_error", _refuse_unstorable)
        self.name = describe(self.engine.url)
        self._patience = 0.0 if url else patience  # a server never reached is more likely misnamed than restarting
        if not self.read(migrations.is_current):
            self.write(migrations.migrate)
        self._patience = patience

    def __enter__(self) -> "Database":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.engine.dispose()

    def shrink(self) -> None:
        """Give freed space back to the file system. PostgreSQL's autovacuum sees to its own."""
        if self.engine.name == "sqlite":
            # If another writer keeps the lock, the space stays in the file and is used again.
            with closing(self.engine.raw_connection()) as raw, suppress(sqlite3.OperationalError):
                raw.cursor().executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE);")

    def read(self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        return self._run(lambda connection: query(connection, *args, **kwargs), writing=False)

    def write(self, change: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `change` in one transaction. After an outage it runs again, so it must be safe to repeat."""
        return self._run(lambda connection: change(connection, *args, **kwargs), writing=True)

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """One unchanging view for a long read."""
        options = {}
        if self.engine.name == "postgresql":
            options = {"isolation_level": "REPEATABLE READ"}
            self.read(lambda connection: connection.exec_driver_sql("SELECT 1"))  # the pool may predate a restart
        try:
            with self.engine.connect().execution_options(**options) as connection, connection.begin():
                yield connection
        except exc.DBAPIError as error:
            raise self._explain(error) from None

    def _run(self, work: Callable[[Connection], T], *, writing: bool) -> T:
        deadline = None
        while True:
            try:
                with self.engine.connect().execution_options(writing=writing) as connection, connection.begin():
                    return work(connection)
            except exc.DBAPIError as error:
                if deadline is None and self._patience and _may_pass(error):
                    logger.warning("%s is out of reach; waiting up to %g s for it.", self.name, self._patience)
                deadline = deadline or time.monotonic() + self._patience
                if not _may_pass(error) or time.monotonic() >= deadline:
                    raise self._explain(error) from None
                time.sleep(0.25)

    def _explain(self, error: exc.DBAPIError) -> DipreError:
        cause = str(error.orig).strip().splitlines()[0] if str(error.orig).strip() else type(error.orig).__name__
        return DipreError(f"Cannot use {self.name}: {cause}")


def _may_pass(error: exc.DBAPIError) -> bool:
    if not hasattr(error.orig, "pgcode"):
        return "locked" in str(error.orig)
    code = getattr(error.orig, "pgcode", None)
    lost = error.connection_invalidated or isinstance(error, exc.OperationalError | exc.InterfaceError)
    return bool(code.startswith(_PASSING)) if code else lost


def describe(url: URL) -> str:
    """The store's name for messages."""
    if url.get_backend_name() == "sqlite":
        return f"SQLite file {url.database}"
    port = str(url.query.get("port", "")).strip(",")
    return f"PostgreSQL database {url.database or ''} at {url.query.get('host', 'localhost')}{port and f':{port}'}"


def _refuse_unstorable(context: ExceptionContext) -> None:
    """The drivers raise plain ValueErrors for a NUL, and for the surrogates that an argument's stray bytes become."""
    error = context.original_exception
    if isinstance(error, UnicodeEncodeError):
        near = error.object[max(error.start - 20, 0) : error.end + 20]
        raise DipreError(f"{near!r} is not valid UTF-8. Check the terminal's encoding, or the file's name.")
    if isinstance(error, ValueError) and "NUL" in str(error):
        raise DipreError("Text cannot hold a NUL character.")


def _postgresql(text: str) -> Engine:
    """libpq reads the URL, so that it means what it means to psql."""
    from psycopg2 import ProgrammingError
    from psycopg2.extensions import parse_dsn

    found, given = _POSTGRESQL_URL.fullmatch(text.strip()), None
    if found and not _STRAY_AT.search(found[1]):
        with suppress(ProgrammingError, ValueError):  # their messages may quote the password
            given = parse_dsn(f"postgresql://{found[1]}")
    if given is None or not re.fullmatch(r"[\d,]*", given.get("port", "")):
        raise DipreError(
            "DIPRE_DATABASE_URL must look like postgresql://user:password@host:5432/database, "
            "with any @, /, : or % in the password written as %40, %2F, %3A or %25."
        )
    place = {name: given[name] for name in ("host", "port") if name in given}
    return create_engine(
        URL.create("postgresql+psycopg2", database=given.get("dbname"), query=place),
        connect_args={"connect_timeout": 10, "keepalives_idle": 20, **given, "client_encoding": "utf8"},
        executemany_mode="values_plus_batch",
        json_serializer=_to_json,
    )


def _sqlite(folder: Path) -> Engine:
    if sqlite3.sqlite_version_info < (3, 35):  # for RETURNING
        raise DipreError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and the store needs 3.35 or later. "
            "Use a newer Python build, or set DIPRE_DATABASE_URL."
        )
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DipreError(f"Cannot make the data folder {folder}: {error.strerror}. Set DIPRE_DATA_DIR.") from None
    url = URL.create("sqlite", database=str(folder / SQLITE_FILE))
    engine = create_engine(url, connect_args={"timeout": 30}, json_serializer=_to_json)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.isolation_level = None  # the driver's own transactions leave out reads and DDL
        connection.create_function("unicode_lower", 1, lambda text: text and text.lower(), deterministic=True)
        if not connection.execute("PRAGMA page_count").fetchone()[0]:
            connection.execute("PRAGMA auto_vacuum=INCREMENTAL")
        for pragma in ("journal_mode=WAL", "synchronous=NORMAL", "cache_size=-32000", "journal_size_limit=67108864"):
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A reader that turns writer fails at once if another has written; one that locks first waits its turn.
        connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writing") else "BEGIN")

    return engine
