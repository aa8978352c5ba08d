"""The queries that have been asked. Each is a page, whose note says what it asked."""

from collections.abc import Collection, Iterator

from sqlalchemy import Connection, select

from dipre_spider.store.database import AnyRow
from dipre_spider.store.tables import pages


def notes(connection: Connection, relation_id: int, sources: Collection[str]) -> Iterator[AnyRow]:
    """Each query page's source and note."""
    query = select(pages.c.source, pages.c.note).where(pages.c.relation_id == relation_id, pages.c.source.in_(sources))
    return iter(connection.execute(query.where(pages.c.note.is_not(None)).execution_options(yield_per=2000)))
