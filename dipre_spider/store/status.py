"""Counts that say how a crawl stands. None of them reads the table of tuples."""

from collections.abc import Sequence

from sqlalchemy import Connection, func, select

from dipre_spider.store.database import AnyRow
from dipre_spider.store.queue import FAILED, QUEUED, SKIPPED
from dipre_spider.store.tables import pages, sites


def queued(connection: Connection, relation_id: int) -> int:
    query = select(func.count()).select_from(sites).join(pages, pages.c.site_id == sites.c.id)
    return connection.scalar(query.where(sites.c.relation_id == relation_id, pages.c.state == QUEUED)) or 0


def page_counts(connection: Connection, relation_id: int) -> Sequence[AnyRow]:
    """By source, site and state."""
    measures = [
        func.count().label("pages"),
        func.count(func.nullif(pages.c.row_count, 0)).label("useful"),
        func.sum(pages.c.row_count).label("rows"),
        func.max(pages.c.checked_at).label("checked_at"),
    ]
    groups = pages.c.source, pages.c.site_id, pages.c.state
    counted = select(*groups, *measures).where(pages.c.relation_id == relation_id).group_by(*groups).subquery()
    return connection.execute(
        select(counted, sites.c.name.label("site")).join(sites, sites.c.id == counted.c.site_id)
    ).all()


def problems(connection: Connection, relation_id: int, limit: int) -> Sequence[AnyRow]:
    """Pages that failed or were skipped, grouped by cause, each with an example."""
    count = func.count().label("pages")
    query = select(pages.c.state, pages.c.cause, count, func.min(pages.c.url).label("example"))
    query = query.join(sites, sites.c.id == pages.c.site_id)
    query = query.where(sites.c.relation_id == relation_id, pages.c.state.in_([FAILED, SKIPPED]))
    return connection.execute(query.group_by(pages.c.state, pages.c.cause).order_by(count.desc()).limit(limit)).all()


def pages_in(connection: Connection, relation_id: int, state: str, limit: int) -> Sequence[AnyRow]:
    """Those that once had content come first: a page that vanished matters more than a dead link."""
    query = select(pages.c.url, pages.c.cause).join(sites, sites.c.id == pages.c.site_id)
    query = query.where(sites.c.relation_id == relation_id, pages.c.state == state)
    return connection.execute(query.order_by(pages.c.content_id.is_(None), pages.c.url).limit(limit)).all()
