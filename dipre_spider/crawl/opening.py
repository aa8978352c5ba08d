"""How a run begins: resume the queue, or queue the pages that are to be checked again."""

from typing import NamedTuple

from dipre_spider.bootstrap.workers import Failure, Workers
from dipre_spider.crawl.discovery import Discovery
from dipre_spider.crawl.intake import Fetched, TakeIn
from dipre_spider.extraction.documents import unpack
from dipre_spider.inputs.jobs import Job
from dipre_spider.store import corpus, priorities, queue, relations, runs
from dipre_spider.store.bulk import batched
from dipre_spider.store.database import Connection, Database
from dipre_spider.store.queue import FAILED, FETCHED, SKIPPED, Outcome


class Opening(NamedTuple):
    run_id: int
    mode: str
    rules_changed: bool


def open_run(connection: Connection, job: Job, relation_id: int, discovery: Discovery) -> Opening:
    stored = relations.lock(connection, relation_id)
    starts = discovery.start_links()
    if runs.live_crawls(connection, relation_id):
        mode = "joining another run"
    elif stored.rules_digest is None:
        mode = "first crawl"
    elif queue.is_unfinished(connection, relation_id):
        mode = "resuming"
        queue.requeue_states(connection, relation_id, FAILED)
    else:
        mode = {"all": "checking every page", "due": "checking what is due", "none": "checking nothing"}[job.refresh]
        queue.requeue_states(connection, relation_id, FAILED)
        if job.refresh == "all":
            queue.requeue_states(connection, relation_id, FETCHED, SKIPPED)
            queue.requeue_missing(connection, relation_id)
        if job.refresh != "none":
            queue.requeue_due(connection, relation_id)
            entries = [page.id for _, page in queue.start_pages(connection, relation_id, job.task.start_urls)]
            queue.requeue_pages(
                connection, relation_id, [*entries, *(queue.page_id(relation_id, s.url) for s in starts)]
            )
    queue.add_links(connection, relation_id, starts)
    changed = stored.rules_digest != discovery.digest
    if stored.rules_digest is None and not corpus.has_pages(connection, relation_id):  # imported ones have links
        relations.set_columns(connection, relation_id, rules_digest=discovery.digest)
        changed = False
    return Opening(runs.begin(connection, relation_id, "crawl"), mode, changed)


def relink(database: Database, relation_id: int, discovery: Discovery, workers: Workers) -> None:
    """Read the stored pages' links under new rules. Asking the sites would only bring 304s."""
    database.write(priorities.reset, relation_id)
    read_again(database, relation_id, discovery, workers, database.read(queue.fetched_ids, relation_id))
    database.write(queue.requeue_states, relation_id, SKIPPED)
    database.write(relations.set_columns, relation_id, rules_digest=discovery.digest)


def read_again(
    database: Database, relation_id: int, discovery: Discovery, workers: Workers, page_ids: list[int]
) -> None:
    task = TakeIn(discovery.rules, readers=discovery.readers)
    for ids in batched(page_ids, 200):
        pages = database.read(queue.with_contents, ids)
        fetched = [
            Fetched(
                page.url,
                unpack(page.body),
                f"charset={page.encoding}",
                discovery.source_of(page).name,
                0,
                page.nofollow and discovery.rules_of(page).obey_nofollow,
                note=page.note,
            )
            for page in pages
        ]
        intakes = (
            intake for results in workers.map((task, part) for part in batched(fetched, 25)) for intake in results
        )
        outcomes = []
        for page, intake in zip(pages, intakes, strict=True):
            if not isinstance(intake, Failure):
                outcomes.append(Outcome(page.id, 0, {}))
                discovery.follow(page, intake, outcomes[-1])
        database.write(queue.commit, relation_id, outcomes)
