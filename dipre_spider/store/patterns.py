"""Reading the published patterns, and the occurrences that taught them."""

from collections.abc import Sequence

from sqlalchemy import Connection, select

from dipre_spider.extraction.confidence import THRESHOLD
from dipre_spider.extraction.patterns import Pattern
from dipre_spider.store.database import AnyRow
from dipre_spider.store.tables import occurrences, patterns


def every(connection: Connection, relation_id: int) -> Sequence[AnyRow]:
    query = select(patterns).where(patterns.c.relation_id == relation_id)
    return connection.execute(query.order_by(patterns.c.round, patterns.c.site, patterns.c.row_count.desc())).all()


def trusted(connection: Connection, relation_id: int) -> list[Pattern]:
    rows = every(connection, relation_id)
    return [Pattern.from_dict(row.definition) for row in rows if row.confidence >= THRESHOLD and row.row_count]


def teachers(connection: Connection, relation_id: int) -> Sequence[AnyRow]:
    query = select(occurrences).where(occurrences.c.relation_id == relation_id)
    return connection.execute(query.order_by(occurrences.c.taught_by.is_not(None), occurrences.c.id)).all()
