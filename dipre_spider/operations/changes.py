"""What each run added, changed and found gone."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from dipre_spider.operations.times import iso, parse_moment
from dipre_spider.store import rows
from dipre_spider.store.database import Connection, Database
from dipre_spider.store.relations import Relation


class RunChanges(NamedTuple):
    run: int
    at: str | None
    total: int
    changes: Iterator[dict[str, Any]]  # to be read before the next run's


def by_run(database: Database, relation: Relation, since: str = "", limit: int | None = None) -> Iterator[RunChanges]:
    """`since` is a run's number, a time or an age; without it, the last run. `limit` holds for each run."""
    first_run = int(since) if since.isdecimal() and len(since) < 8 else None
    moment = parse_moment(since) if since and first_run is None else None

    def named(values: list[str] | None) -> dict[str, str] | None:
        return None if values is None else dict(zip(relation.fields, values, strict=True))

    def listed(connection: Connection, run: int, at: str | None) -> Iterator[dict[str, Any]]:
        for kind, before, after in rows.changes_of(connection, run, limit):
            yield {"run": run, "at": at, "kind": kind, "before": named(before), "after": named(after)}

    with database.snapshot() as connection:
        for run, started_at, total in rows.count_changes(connection, relation.id, first_run=first_run, since=moment):
            yield RunChanges(run, iso(started_at), total, listed(connection, run, iso(started_at)))
