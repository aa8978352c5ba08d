"""What each run added, changed and found gone."""

from collections.abc import Iterator
from typing import Any

from dipre_spider.operations.times import iso, parse_moment
from dipre_spider.store import rows
from dipre_spider.store.database import Database
from dipre_spider.store.relations import Relation


def changes(database: Database, relation: Relation, since: str = "") -> Iterator[dict[str, Any]]:
    """`since` is a run's number, a time or an age. Without it, the last run's changes."""
    first_run = int(since) if since.isdecimal() and len(since) < 8 else None
    moment = parse_moment(since) if since and first_run is None else None

    def named(values: list[str] | None) -> dict[str, str] | None:
        return None if values is None else dict(zip(relation.fields, values, strict=True))

    with database.snapshot() as connection:
        for row in rows.changes_of(connection, relation.id, first_run=first_run, since=moment):
            yield {
                "run": row.run_id,
                "at": iso(row.started_at),
                "kind": row.kind,
                "before": named(row.before),
                "after": named(row.after),
            }
