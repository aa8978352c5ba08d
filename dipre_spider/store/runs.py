"""Runs, and the leases by which they share a relation's sites."""

import os
import socket
import time
from collections.abc import Collection, Mapping
from math import ceil
from typing import Any, NamedTuple

from sqlalchemy import Connection, exists, func, insert, select, update

from dipre_spider.store import relations
from dipre_spider.store.database import AnyRow
from dipre_spider.store.queue import QUEUED
from dipre_spider.store.tables import pages, runs, sites

LEASE = 20.0  # seconds without a heartbeat after which a run on another machine counts as dead
MAX_SITES = 256  # worked on by one run at a time


def _now(connection: Connection) -> float:
    """The database's clock, on which all machines agree."""
    if connection.dialect.name == "postgresql":
        return float(connection.execute(select(func.extract("epoch", func.clock_timestamp()))).scalar_one())
    return time.time()


def begin(connection: Connection, relation_id: int, kind: str) -> int:
    now = _now(connection)
    row = {"host": socket.gethostname(), "pid": os.getpid(), "started_at": now, "heartbeat_at": now}
    added = connection.execute(insert(runs).values(relation_id=relation_id, kind=kind, **row).returning(runs.c.id))
    return int(added.scalar_one())


def end(connection: Connection, run_id: int, reason: str, stats: Mapping[str, Any] | None = None) -> None:
    release(connection, run_id)
    values = {"ended_at": _now(connection), "reason": reason, "learning": False} | ({"stats": stats} if stats else {})
    connection.execute(update(runs).where(runs.c.id == run_id).values(**values))


def release(connection: Connection, run_id: int) -> None:
    connection.execute(update(sites).where(sites.c.run_id == run_id).values(run_id=None))


def _process_exists(pid: int) -> bool:
    if os.name != "posix":  # there, signal 0 would be a Ctrl-C
        return True
    try:
        os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True


def is_alive(run: AnyRow, now: float) -> bool:
    recent = run.ended_at is None and run.heartbeat_at > now - LEASE
    return recent and (run.host != socket.gethostname() or _process_exists(run.pid))


def live_crawls(connection: Connection, relation_id: int) -> list[int]:
    now = _now(connection)
    query = select(runs).where(runs.c.relation_id == relation_id, runs.c.kind == "crawl", runs.c.ended_at.is_(None))
    return [run.id for run in connection.execute(query) if is_alive(run, now)]


def beat(connection: Connection, run_id: int, stats: Mapping[str, Any]) -> float:
    now = _now(connection)
    connection.execute(update(runs).where(runs.c.id == run_id).values(heartbeat_at=now, stats=stats))
    return now


def take_turn_to_learn(connection: Connection, relation_id: int, run_id: int) -> bool:
    """Crawls that end together would all learn the same. One goes first, and the others find the table settled."""
    relations.lock(connection, relation_id)
    others = set(live_crawls(connection, relation_id)) - {run_id}
    if others and connection.scalar(select(exists().where(runs.c.id.in_(others), runs.c.learning))):
        return False
    connection.execute(update(runs).where(runs.c.id == run_id).values(learning=True))
    return True


class Claims(NamedTuple):
    held: list[AnyRow]  # the run's sites that have queued pages
    surplus: int  # how many it should hand over, to other runs or to sites that wait their turn
    waiting: bool  # whether the relation has queued pages at all


def heartbeat(
    connection: Connection,
    relation_id: int,
    run_id: int,
    stats: Mapping[str, Any],
    done: Collection[int],
    *,
    claim: bool,
) -> Claims:
    """Show that the run lives, give up the `done` sites, and claim its share of the others."""
    now = beat(connection, run_id, stats)
    if done:
        connection.execute(update(sites).where(sites.c.id.in_(done), sites.c.run_id == run_id).values(run_id=None))
    live = {run_id, *live_crawls(connection, relation_id)}
    has_work = exists().where(pages.c.site_id == sites.c.id, pages.c.state == QUEUED)
    query = select(sites).where(sites.c.relation_id == relation_id, has_work).order_by(sites.c.claimed_at, sites.c.name)
    busy = connection.execute(query).all()
    share = min(ceil(len(busy) / len(live)), MAX_SITES)
    held = [site for site in busy if site.run_id == run_id]
    wanted = [site.id for site in busy if site.run_id not in live][: max(share - len(held), 0) * claim]
    if wanted:
        free = sites.c.run_id.is_(None) | sites.c.run_id.in_({site.run_id for site in busy} - live - {None})
        taken = connection.execute(query.where(sites.c.id.in_(wanted), free).with_for_update(skip_locked=True)).all()
        ids = [site.id for site in taken]
        connection.execute(update(sites).where(sites.c.id.in_(ids)).values(run_id=run_id, claimed_at=now))
        held += taken
    overdue = sum(site.claimed_at < now - 60 for site in held if site.run_id == run_id)
    unserved = max(len(busy) - share * len(live), 0)
    return Claims(held, max(len(held) - share, min(unserved, overdue)), bool(busy))


def note_site(connection: Connection, /, site_id: int, **columns: float) -> None:
    connection.execute(update(sites).where(sites.c.id == site_id).values(**columns))


def recent(connection: Connection, relation_id: int, limit: int) -> list[dict[str, Any]]:
    """The latest runs, newest first. One that never ended is "running" or "killed"."""
    now = _now(connection)
    query = select(runs).where(runs.c.relation_id == relation_id).order_by(runs.c.id.desc()).limit(limit)
    return [
        {**run._asdict(), "reason": run.reason or ("running" if is_alive(run, now) else "killed")}
        for run in connection.execute(query)
    ]
