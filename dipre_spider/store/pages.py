"""Stored page versions, as learning reads them."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, exists, func, select

from dipre_spider.extraction.documents import Document
from dipre_spider.store.bulk import batched, insert_rows
from dipre_spider.store.database import AnyRow
from dipre_spider.store.queue import FAILED, QUEUED
from dipre_spider.store.tables import contents, memos, pages, sites, versions


def all_versions(connection: Connection, relation_id: int) -> Sequence[AnyRow]:
    page = [pages.c[name] for name in ("url", "state", "answers", "sequence", "checked_at", "row_count")]
    query = select(versions, *page, (pages.c.version_id == versions.c.id).label("latest"), contents.c.size)
    joined = query.join(pages, pages.c.id == versions.c.page_id).join(contents, contents.c.id == versions.c.content_id)
    return connection.execute(joined.where(versions.c.relation_id == relation_id)).all()


def revision(connection: Connection, relation_id: int) -> int:
    return int(connection.scalar(select(func.sum(sites.c.revision)).where(sites.c.relation_id == relation_id)) or 0)


def unfinished_sites(connection: Connection, relation_id: int) -> list[str]:
    """The sites with pages still unseen to which a list's rows may have moved."""
    here = pages.c.site_id == sites.c.id
    unseen = exists().where(here, pages.c.state == QUEUED)
    unseen_list = exists().where(here, pages.c.state == FAILED, pages.c.row_count > 1)
    query = select(sites.c.name).where(sites.c.relation_id == relation_id, unseen | unseen_list)
    return sorted(connection.scalars(query))


def documents(connection: Connection, version_ids: Sequence[int]) -> list[Document]:
    query = select(versions.c.id, pages.c.url, contents.c.body, contents.c.encoding)
    joined = query.join(pages, pages.c.id == versions.c.page_id).join(contents, contents.c.id == versions.c.content_id)
    found = {row.id: Document(*row[1:]) for row in connection.execute(joined.where(versions.c.id.in_(version_ids)))}
    return [found[version] for version in version_ids]


def titles(connection: Connection, content_ids: Collection[int]) -> dict[int, str]:
    query = select(contents.c.id, contents.c.title)
    return {
        n: title for ids in batched(content_ids) for n, title in connection.execute(query.where(contents.c.id.in_(ids)))
    }


def drop_versions(connection: Connection, version_ids: Collection[int]) -> None:
    """Delete superseded versions, and the contents that nothing else uses."""
    superseded = ~exists().where(pages.c.id == versions.c.page_id, pages.c.version_id == versions.c.id)
    for batch in batched(version_ids):
        dropped = delete(versions).where(versions.c.id.in_(batch), superseded).returning(versions.c.content_id)
        drop_unused(connection, contents.c.id.in_(connection.scalars(dropped).all()))


def drop_unused(connection: Connection, *which: ColumnElement[bool]) -> int:
    """Delete the contents that no version uses. They are locked first, as another crawl may be about to use one."""
    unused = ~exists().where(versions.c.content_id == contents.c.id)
    locked = connection.scalars(select(contents.c.id).where(unused, *which).with_for_update(skip_locked=True)).all()
    return sum(
        connection.execute(delete(contents).where(contents.c.id.in_(ids), unused)).rowcount for ids in batched(locked)
    )


def recall(connection: Connection, memo_id: int) -> bytes | None:
    value: bytes | None = connection.scalar(select(memos.c.value).where(memos.c.id == memo_id))
    return value


def remember(connection: Connection, relation_id: int, memo_id: int, value: bytes) -> None:
    insert_rows(connection, memos, [{"id": memo_id, "relation_id": relation_id, "value": value}], _replace_value)


def _replace_value(statement: Any) -> Any:
    return statement.on_conflict_do_update(index_elements=[memos.c.id], set_={"value": statement.excluded.value})


def forget_others(connection: Connection, relation_id: int, kept: Collection[int]) -> None:
    stale = set(connection.scalars(select(memos.c.id).where(memos.c.relation_id == relation_id))).difference(kept)
    for batch in batched(stale):
        connection.execute(delete(memos).where(memos.c.id.in_(batch)))
