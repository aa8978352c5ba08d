"""What a sitemap changes in the queue."""

import time
from collections.abc import Sequence

from sqlalchemy import Connection, select

from dipre_spider.store.bulk import update_by_id
from dipre_spider.store.queue import FETCHED, QUEUED, Link, add_links, page_id, requeue_pages
from dipre_spider.store.tables import pages


def take_listed(
    connection: Connection, relation_id: int, listed: Sequence[tuple[Link, float | None]], refresh: str, interval: float
) -> None:
    """Queue the new pages. If only what is due is to be checked, the time of each one's last change says what is."""
    add_links(connection, relation_id, (link for link, _ in listed))
    changed_at = {page_id(relation_id, link.url): when for link, when in listed if when and refresh == "due"}
    columns = [pages.c[name] for name in ("id", "state", "checked_at", "depth", "cause", "answers")]
    known = connection.execute(select(*columns).where(pages.c.id.in_(changed_at), pages.c.checked_at.is_not(None)))
    changed, spared = [], []
    for page in known:
        if changed_at[page.id] > page.checked_at:
            changed.append(page.id)
        elif page.state == QUEUED and page.depth and page.answers and page.cause is None:
            spared.append({"target": page.id, "state": FETCHED, "due_at": time.time() + interval})
    requeue_pages(connection, relation_id, changed)
    update_by_id(connection, pages, spared)
