"""Copying between stores, and between relations."""

from sqlalchemy import Connection, func, select, text

from dipre_spider.errors import DipreError
from dipre_spider.store import queue, relations
from dipre_spider.store.bulk import batched, insert_rows
from dipre_spider.store.tables import contents, format_version, metadata, pages


def copy_store(target: Connection, source: Connection) -> dict[str, int]:
    """Copy every row into an empty PostgreSQL store, and return each table's count."""
    if relations.every(target):
        raise DipreError("The PostgreSQL database already holds relations. Move into an empty one.")
    counts = {}
    for table in (table for table in metadata.sorted_tables if table is not format_version):
        for rows in source.execute(
            select(table).execution_options(yield_per=200 if table is contents else 5000)
        ).partitions():
            insert_rows(target, table, (row._asdict() for row in rows))
        counts[table.name] = target.scalar(select(func.count()).select_from(table)) or 0
        if counts[table.name] != source.scalar(select(func.count()).select_from(table)):
            raise DipreError(f"{table.name} was not copied whole. Nothing was changed.")
        if table.autoincrement_column is not None and counts[table.name]:
            sequence = func.pg_get_serial_sequence(table.name, "id")
            target.execute(select(func.setval(sequence, select(func.max(table.c.id)).scalar_subquery())))
    relations.create_views(target)
    target.execute(text("ANALYZE"))
    return counts


def copy_pages(connection: Connection, source_id: int, target_id: int) -> int:
    """Give one relation the stored pages of another. Their contents are shared, not copied."""
    query = select(pages).where(pages.c.relation_id == source_id, queue.IS_STORED).order_by(pages.c.sequence)
    stored = connection.execute(query).all()
    for batch in batched(stored):
        queue.add_links(connection, target_id, [queue.Link(p.url, p.source, p.depth, p.priority) for p in batch])
        outcomes = []
        for page in batch:
            kept = {name: getattr(page, name) for name in ("nofollow", "etag", "last_modified", "checked_at", "due_at")}
            ids = queue.page_id(target_id, page.url), queue.site_id(target_id, page.url)
            columns = {"state": queue.FETCHED, "answers": True, "content_id": page.content_id, **kept}
            outcomes.append(queue.Outcome(*ids, columns, revises=True))
        queue.commit(connection, target_id, outcomes)
    return len(stored)
