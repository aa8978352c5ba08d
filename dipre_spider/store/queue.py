"""The crawl's state. A URL is marked fetched in the transaction that stores its page and its links."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, case, exists, false, func, select, update

from dipre_spider.extraction.documents import digest
from dipre_spider.store.bulk import batched, insert_new, insert_rows, update_by_id
from dipre_spider.store.database import AnyRow
from dipre_spider.store.tables import contents, pages, sites, versions
from dipre_spider.urls import site_of

QUEUED = "queued"
FETCHED = "fetched"
FAILED = "failed"  # tried again by the next run
MISSING = "missing"  # 404 or 410
SKIPPED = "skipped"  # by robots.txt, a rule or a limit
REDIRECTED = "redirected"

ASKED = -1e9  # queries and their results have priorities up to this, and so come before any strategy's pages
LAST = 1e9  # the priority of a page that has been refused; no link brings it forward
DEAD_LINKS_CHECKED = 100
IMPORTED = "imported"  # the source of pages that came from files, and are never fetched
IS_STORED = pages.c.content_id.is_not(None) & pages.c.answers

# Orders pages of equal priority as they were found: later runs start from later numbers.
_sequence = count(int(time.time() * 1000) % (1 << 42))


class Link(NamedTuple):
    url: str
    source: str
    depth: int
    priority: float
    note: bytes | None = None  # kept with the page, for whatever queued it


class Content(NamedTuple):
    id: int
    size: int
    encoding: str
    title: str
    body: bytes


@dataclass
class Outcome:
    """How the visit to one URL ended. `columns` are set on its page."""

    page_id: int
    site_id: int
    columns: dict[str, Any]
    content: Content | None = None
    cleared: int | None = None
    links: list[Link] = field(default_factory=list)
    again: list[int] = field(default_factory=list)  # pages to queue once more
    revises: bool = False  # whether the table may have to change


def page_id(relation_id: int, url: str) -> int:
    return digest(relation_id, url)


def site_id(relation_id: int, url: str) -> int:
    return digest(relation_id, site_of(url))


def add_links(connection: Connection, relation_id: int, links: Iterable[Link], *, state: str = QUEUED) -> None:
    """Queue the URLs that are new. One that is queued already keeps the better of its two priorities."""
    rows: dict[int, dict[str, Any]] = {}
    names = {}
    for link in links:
        row = {"id": page_id(relation_id, link.url), "site_id": site_id(relation_id, link.url), **link._asdict()}
        names[row["site_id"]] = site_of(link.url)
        if row["id"] not in rows or link.priority < rows[row["id"]]["priority"]:
            rows[row["id"]] = {**row, "relation_id": relation_id, "state": state, "sequence": next(_sequence)}
    # In one order everywhere, so that two machines never wait for each other's rows.
    insert_new(connection, sites, [{"id": n, "relation_id": relation_id, "name": names[n]} for n in sorted(names)])
    insert_rows(connection, pages, (rows[key] for key in sorted(rows)), _keep_better_priority)


def _keep_better_priority(statement: Any) -> Any:
    new = statement.excluded
    return statement.on_conflict_do_update(
        index_elements=[pages.c.id],
        set_={
            "priority": new.priority,
            "depth": case((new.depth < pages.c.depth, new.depth), else_=pages.c.depth),
            "note": case((new.source == pages.c.source, func.coalesce(new.note, pages.c.note)), else_=pages.c.note),
        },
        where=(pages.c.state == QUEUED) & (pages.c.priority > new.priority) & (pages.c.priority < LAST),
    )


def _lock_content(statement: Any) -> Any:
    """This changes no stored content, but locks it, so that `drop_unused` leaves it for the new version."""
    return statement.on_conflict_do_update(
        index_elements=[contents.c.id], set_={"size": contents.c.size}, where=false()
    )


def _renew_version(statement: Any) -> Any:
    """A page may go back to an earlier version."""
    fresh = {"fetched_at": statement.excluded.fetched_at}
    return statement.on_conflict_do_update(index_elements=[versions.c.id], set_=fresh)


def commit(connection: Connection, relation_id: int, outcomes: Sequence[Outcome]) -> None:
    bodies = {outcome.content.id: outcome.content for outcome in outcomes if outcome.content}
    insert_rows(connection, contents, (bodies[key]._asdict() for key in sorted(bodies)), _lock_content)
    new_versions = []
    for outcome in (outcome for outcome in outcomes if "content_id" in outcome.columns or outcome.content):
        content_id = outcome.content.id if outcome.content else outcome.columns["content_id"]
        outcome.columns.update(version_id=digest(outcome.page_id, content_id), content_id=content_id)
        keys = {"id": outcome.columns["version_id"], "relation_id": relation_id, "page_id": outcome.page_id}
        new_versions.append({**keys, "content_id": content_id, "fetched_at": time.time(), "cleared": outcome.cleared})
    insert_rows(connection, versions, {row["id"]: row for row in new_versions}.values(), _renew_version)
    add_links(connection, relation_id, (link for outcome in outcomes for link in outcome.links))
    alike = defaultdict(list)
    for outcome in filter(lambda outcome: outcome.columns, outcomes):
        alike[tuple(outcome.columns)].append({"target": outcome.page_id, **outcome.columns})
    for rows in alike.values():
        update_by_id(connection, pages, rows)
    requeue_pages(connection, relation_id, [page for outcome in outcomes for page in outcome.again])
    if revised := {outcome.site_id for outcome in outcomes if outcome.revises}:
        connection.execute(update(sites).where(sites.c.id.in_(revised)).values(revision=sites.c.revision + 1))


_VISIT = (
    "id relation_id url source depth priority sequence content_id etag last_modified checked_at due_at cause "
    "row_count answers nofollow note"
)


def next_pages(connection: Connection, site: int, run_id: int, limit: int) -> Sequence[AnyRow]:
    """The head of a site's queue, if the run holds its lease."""
    leased = exists().where(sites.c.id == site, sites.c.run_id == run_id)
    query = select(*(pages.c[name] for name in _VISIT.split())).where(pages.c.site_id == site, pages.c.state == QUEUED)
    return connection.execute(query.where(leased).order_by(pages.c.priority, pages.c.sequence).limit(limit)).all()


def fail_queued(connection: Connection, site: int, cause: str) -> int:
    """Give up a site for this run."""
    queued = (pages.c.site_id == site) & (pages.c.state == QUEUED)
    return connection.execute(update(pages).where(queued).values(state=FAILED, cause=cause)).rowcount


def is_unfinished(connection: Connection, relation_id: int) -> bool:
    queued = exists().where(pages.c.site_id == sites.c.id, pages.c.state == QUEUED)
    return bool(connection.scalar(select(exists().where(sites.c.relation_id == relation_id, queued))))


def _requeue(connection: Connection, relation_id: int, which: ColumnElement[bool]) -> int:
    mine = (pages.c.relation_id == relation_id) & (pages.c.state != QUEUED) & (pages.c.source != IMPORTED)
    return connection.execute(update(pages).where(mine, which).values(state=QUEUED)).rowcount


def requeue_pages(connection: Connection, relation_id: int, ids: Collection[int]) -> None:
    for batch in batched(ids):
        _requeue(connection, relation_id, pages.c.id.in_(batch))


def requeue_states(connection: Connection, relation_id: int, *states: str) -> None:
    _requeue(connection, relation_id, pages.c.state.in_(states))


def requeue_missing(connection: Connection, relation_id: int) -> None:
    """Every page that has vanished, but only so many links that were always dead, longest unchecked first."""
    missing = (pages.c.relation_id == relation_id) & (pages.c.state == MISSING)
    dead = select(pages.c.id).where(missing, pages.c.content_id.is_(None)).order_by(pages.c.checked_at)
    requeue_pages(connection, relation_id, connection.scalars(dead.limit(DEAD_LINKS_CHECKED)).all())
    _requeue(connection, relation_id, missing & pages.c.content_id.is_not(None))


def requeue_due(connection: Connection, relation_id: int) -> None:
    _requeue(connection, relation_id, pages.c.due_at <= time.time())


def requeue_lists(connection: Connection, relation_id: int, since: float) -> None:
    """Where a list page has changed, its rows may have moved to the site's other list pages."""
    other = pages.alias()
    changed = select(other.c.site_id).join(versions, versions.c.id == other.c.version_id)
    changed = changed.where(other.c.relation_id == relation_id, other.c.row_count > 1, versions.c.fetched_at >= since)
    unchecked = (pages.c.row_count > 1) & (pages.c.checked_at < since) & (pages.c.state == FETCHED)
    _requeue(connection, relation_id, unchecked & pages.c.site_id.in_(changed))


def next_due(connection: Connection, relation_id: int) -> float | None:
    mine = (pages.c.relation_id == relation_id) & (pages.c.state != FAILED)
    due: float | None = connection.scalar(select(func.min(pages.c.due_at)).where(mine))
    return due


def redirects(connection: Connection, relation_id: int) -> dict[int, int]:
    query = select(pages.c.id, pages.c.redirect_id).where(
        pages.c.relation_id == relation_id, pages.c.state == REDIRECTED
    )
    return {page: target for page, target in connection.execute(query) if target is not None}


def fetched_ids(connection: Connection, relation_id: int) -> list[int]:
    """The stored pages that stand on the web, unlike those imported from a folder."""
    query = select(pages.c.id).where(pages.c.relation_id == relation_id, IS_STORED, pages.c.url.startswith("http"))
    return list(connection.scalars(query.order_by(pages.c.depth, pages.c.sequence)))


def with_contents(connection: Connection, ids: Sequence[int]) -> Sequence[AnyRow]:
    names = "id relation_id url source depth priority checked_at row_count nofollow note"
    columns = [pages.c[name] for name in names.split()]
    query = select(*columns, contents.c.id.label("content_id"), contents.c.title, contents.c.encoding, contents.c.body)
    joined = query.join_from(pages, contents, contents.c.id == pages.c.content_id)
    return connection.execute(joined.where(pages.c.id.in_(ids)).order_by(pages.c.depth, pages.c.sequence)).all()


def start_pages(connection: Connection, relation_id: int, urls: Iterable[str]) -> Iterator[tuple[str, AnyRow]]:
    """Each start URL with the page that it leads to, past any redirects."""
    for url in urls:
        target, page = page_id(relation_id, url), None
        for _ in range(20):
            page = connection.execute(select(pages).where(pages.c.id == target)).first() or page
            if page is None or page.state != REDIRECTED or page.redirect_id is None:
                break
            target = page.redirect_id
        if page is not None:
            yield url, page
