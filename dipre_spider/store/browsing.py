"""What the console reads: whole columns for its index, and a page of changes at a time."""

import socket
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, Select, Text, cast, func, select

from dipre_spider.store import rows, runs
from dipre_spider.store.database import AnyRow
from dipre_spider.store.publishing import ACCEPTED, CANDIDATE, GONE, REJECTED
from dipre_spider.store.relations import Relation
from dipre_spider.store.rows import Condition, Selection, Stored
from dipre_spider.store.tables import NUMBERS, VALUES, changes, evidence, pages, tuples, versions
from dipre_spider.store.tables import runs as runs_table

STATUSES = (ACCEPTED, CANDIDATE, REJECTED, GONE)

_BATCH = 2000
Columns = Iterator[list[tuple[Any, ...]]]  # batches of rows, each turned on its side


def _columns(connection: Connection, query: Select[Any]) -> Columns:
    """The driver's own values, with none of SQLAlchemy's conversions."""
    sqlite = connection.dialect.name == "sqlite"
    with connection.execute(query if sqlite else query.execution_options(yield_per=_BATCH)) as result:
        # SQLite's cursor streams by itself, and making a `Row` of each tuple would double the cost.
        while batch := (result.cursor if sqlite else result).fetchmany(_BATCH):
            yield list(zip(*batch, strict=True))


def _of_relation(relation_id: int, *columns: Any) -> Select[Any]:
    # "+ 0" keeps SQLite off the relation's index, which it would walk from end to end even to find a few ids.
    return select(*columns).where(tuples.c.relation_id + 0 == relation_id)


def scan_rows(connection: Connection, relation: Relation) -> Columns:
    """By id: id, status, confidence, position, best pattern, details as JSON text; then the values."""
    ours = [tuples.c[name] for name in ("id", "status", "confidence", "position")]
    ours += [func.coalesce(tuples.c.pattern_id, 0), func.coalesce(cast(tuples.c.details, Text), "")]  # type: ignore[list-item]
    values = [func.coalesce(value, "") for value in VALUES[: len(relation.fields)]]
    query = _of_relation(relation.id, *ours, *values)
    return _columns(connection, query.order_by(tuples.c.id))


def scan_sorted(connection: Connection, relation_id: int, field: int) -> Columns:
    """Ids and numbers, as the database sorts the field: numbers, then text, then empty values."""
    keys = [key.asc().nulls_last() for key in rows.sort_keys(connection, field)]
    query = _of_relation(relation_id, tuples.c.id, NUMBERS[field])
    return _columns(connection, query.order_by(*keys, tuples.c.position, tuples.c.id))


def scan_matching(connection: Connection, relation: Relation, condition: Condition) -> Columns:
    query = rows.query(connection, relation, Selection(STATUSES, (condition,)))
    return _columns(connection, query.with_only_columns(tuples.c.id).order_by(None))


def scan_evidence(connection: Connection, relation_id: int) -> Columns:
    query = select(evidence.c.tuple_id, evidence.c.pattern_id, evidence.c.version_id)
    return _columns(connection, query.where(evidence.c.relation_id == relation_id))


def scan_versions(connection: Connection, relation_id: int) -> Columns:
    """The ids of the page versions that count, in the order they were fetched."""
    query = select(versions.c.id).join(pages, pages.c.id == versions.c.page_id)
    query = query.where(
        versions.c.relation_id == relation_id, versions.c.published | (pages.c.version_id == versions.c.id)
    )
    return _columns(connection, query.order_by(versions.c.fetched_at, pages.c.sequence))


def rows_by_id(connection: Connection, relation: Relation, ids: Sequence[int]) -> list[Stored]:
    """In the order given, less those that are no longer there."""
    selection = Selection(STATUSES, ids=tuple(ids))
    found = {row.id: row for row in rows.fetch(connection, relation, selection)} if selection.ids else {}
    return [found[number] for number in ids if number in found]


def changes_after(connection: Connection, run_id: int, kind: str, after: int, limit: int) -> Sequence[AnyRow]:
    query = select(changes).where(changes.c.run_id == run_id, changes.c.id > after)
    query = query.where(changes.c.kind == kind) if kind else query
    return connection.execute(query.order_by(changes.c.id).limit(limit)).all()


def local_crawls(connection: Connection, relation_id: int) -> dict[int, int]:
    """The process of each crawl that is running on this machine, by run."""
    live = runs_table.c.id.in_(runs.live_crawls(connection, relation_id))
    query = select(runs_table.c.id, runs_table.c.pid).where(live, runs_table.c.host == socket.gethostname())
    return {run.id: run.pid for run in connection.execute(query)}
