"""How a relation stands: its pages, rows, runs and sources, and what is wrong with them."""

import time
from collections import Counter
from collections.abc import Sequence
from typing import Any

from dipre_spider.bootstrap.settling import is_settled
from dipre_spider.extraction.confidence import THRESHOLD
from dipre_spider.operations.advice import advise, on_candidates
from dipre_spider.operations.times import iso
from dipre_spider.store import patterns, queue, relations, rows, runs, status
from dipre_spider.store.database import Connection
from dipre_spider.store.relations import Relation
from dipre_spider.task import Source

_STALE_AFTER = 2  # intervals without a success
_FAILING_SHARE = 0.2


def overview(connection: Connection, name: str | None, *, failures: int = 20) -> dict[str, Any]:
    relation = relations.get(connection, name)
    counts, learned = status.page_counts(connection, relation.id), patterns.every(connection, relation.id)
    pages = Counter[str]()
    for row in counts:
        pages[row.state] += row.pages
    trusted = [row for row in learned if row.confidence >= THRESHOLD]
    found: dict[str, Any] = {
        "relation": relation.name,
        "fields": relation.fields,
        "rows": {kind: relation.report.get("rows", {}).get(kind, 0) for kind in ("accepted", "candidate", "rejected")},
        "patterns": sum(bool(row.row_count) for row in trusted),
        "pages": dict(pages),
        "harvest_rate": round(
            sum(r.useful for r in counts if r.state == queue.FETCHED) / max(pages[queue.FETCHED], 1), 4
        ),
        "needs_learning": not is_settled(connection, relation.name),
        "sources": [_source(connection, relation, source, counts, trusted) for source in relation.task.sources],
        "runs": [_run(run) for run in runs.recent(connection, relation.id, 10)],
        "problems": [row._asdict() for row in status.problems(connection, relation.id, 10)],
        "failed_pages": [row._asdict() for row in status.pages_in(connection, relation.id, queue.FAILED, failures)],
        "missing_pages": [row._asdict() for row in status.pages_in(connection, relation.id, queue.MISSING, failures)],
        "seeds": relation.report.get("seeds", []),
    }
    apart: tuple[int, str | None] = 0, None
    if relation.report.get("candidate_pages"):
        apart = rows.whole_candidates(connection, relation, [row.id for row in trusted])
    return {**found, "advice": [*advise(relation, found, trusted), *on_candidates(found["rows"]["candidate"], *apart)]}


def _run(run: dict[str, Any]) -> dict[str, Any]:
    seconds = round((run["ended_at"] or run["heartbeat_at"]) - run["started_at"], 1)
    kept = {name: run[name] for name in ("id", "kind", "reason", "stats")}
    return {**kept, "started_at": iso(run["started_at"]), "seconds": seconds}


def _source(
    connection: Connection, relation: Relation, source: Source, counts: Sequence[Any], trusted: Sequence[Any]
) -> dict[str, Any]:
    own = [row for row in counts if row.source in {source.name, source.queries_name, source.results_name}]
    pages, errors = (sum(row.pages for row in own if row.state == state) for state in (queue.FETCHED, queue.FAILED))
    sites, working = {row.site for row in own}, {row.site for row in trusted if row.row_count}
    stopped = [row for row in trusted if row.site in sites and not row.row_count]
    starts = [page for _, page in queue.start_pages(connection, relation.id, source.start_urls)]
    last_success = max((row.checked_at for row in own if row.checked_at and row.state != queue.MISSING), default=None)
    dead = [page for page in starts if page.state not in {queue.FETCHED, queue.QUEUED}]
    if dead:
        health = f"failing: {dead[0].url}: {dead[0].cause or dead[0].state}"
    elif errors > _FAILING_SHARE * (pages + errors):
        health = f"failing: {errors:,} of {pages + errors:,} pages"
    elif any(row.site not in working for row in stopped):
        health = "failing: its patterns stopped matching"
    elif last_success is None or time.time() - last_success > _STALE_AFTER * source.interval:
        health = "stale"
    else:
        health = "ok"
    return {
        "name": source.name,
        "start_urls": source.start_urls,
        "health": health,
        "pages": pages,
        "errors": errors,
        "rows": int(sum(row.rows for row in own)),
        "last_success": iso(last_success),
        "stopped_patterns": [row.fingerprint[:8] for row in stopped],
    }
