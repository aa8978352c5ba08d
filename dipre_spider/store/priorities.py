"""What the focused strategies read and change: the priorities of queued pages, and the notes kept with pages."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, bindparam, select, update

from dipre_spider.store.database import AnyRow
from dipre_spider.store.queue import ASKED, QUEUED
from dipre_spider.store.tables import pages

_COLUMNS = pages.c.id, pages.c.url, pages.c.priority, pages.c.row_count, pages.c.checked_at, pages.c.note
_IS_RANKED = pages.c.priority > ASKED  # the others are queries and their results, whose order is their own


def visited(connection: Connection, relation_id: int, limit: int) -> Sequence[AnyRow]:
    """Fetched pages that have a note: those with rows, then the latest."""
    noted = pages.c.note.is_not(None) & pages.c.checked_at.is_not(None)
    query = select(*_COLUMNS).where(pages.c.relation_id == relation_id, noted)
    return connection.execute(query.order_by(pages.c.row_count == 0, pages.c.checked_at.desc()).limit(limit)).all()


def waiting(connection: Connection, relation_id: int, after: float, limit: int) -> Sequence[AnyRow]:
    """The head of the queue of all sites, from the priority `after` on."""
    query = select(*_COLUMNS).where(pages.c.relation_id == relation_id, pages.c.state == QUEUED)
    query = query.where(pages.c.priority > after).order_by(pages.c.row_count == 0, pages.c.priority)
    return connection.execute(query.limit(limit)).all()


def assign(connection: Connection, priorities: Mapping[int, float]) -> None:
    """Give queued pages new priorities. Start pages stay first."""
    if priorities:
        which = (pages.c.id == bindparam("target")) & (pages.c.state == QUEUED) & (pages.c.depth > 0) & _IS_RANKED
        rows = [{"target": number, "priority": priorities[number]} for number in sorted(priorities)]
        connection.execute(update(pages).where(which), rows)


def reset(connection: Connection, relation_id: int) -> None:
    """Go back to breadth-first, so that any strategy's priorities can take over."""
    mine = (pages.c.relation_id == relation_id) & _IS_RANKED & (pages.c.priority != pages.c.depth)
    connection.execute(update(pages).where(mine, pages.c.depth > 0).values(priority=pages.c.depth))
