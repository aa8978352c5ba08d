"""The stored pages, as the corpus reads them."""

from sqlalchemy import Connection, exists, func, select

from dipre_spider.store.pages import revision
from dipre_spider.store.queue import IS_STORED
from dipre_spider.store.tables import pages, relations, runs


def relation_ids(connection: Connection) -> set[int]:
    return set(connection.scalars(select(relations.c.id)))


def stamp(connection: Connection, relation_id: int) -> str:
    """Changes whenever the relation's pages may have. A store made anew repeats ids and revisions, but not times."""
    last_run = connection.scalar(select(func.max(runs.c.started_at)).where(runs.c.relation_id == relation_id))
    return f"{revision(connection, relation_id)} {last_run}"


def current_contents(connection: Connection, relation_id: int) -> dict[int, int]:
    """The content id of each stored page, by page id, in the order of the crawl."""
    query = select(pages.c.id, pages.c.content_id).where(pages.c.relation_id == relation_id, IS_STORED)
    return dict(connection.execute(query.order_by(pages.c.depth, pages.c.sequence)).all())


def has_pages(connection: Connection, relation_id: int) -> bool:
    return bool(connection.scalar(select(exists().where(pages.c.relation_id == relation_id, IS_STORED))))
