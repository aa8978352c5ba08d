"""Learn from stored pages, with no network."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from dipre_spider.bootstrap.settling import settle
from dipre_spider.bootstrap.tasks import MODULES
from dipre_spider.bootstrap.workers import Workers
from dipre_spider.errors import DipreError
from dipre_spider.inputs.jobs import plan_job
from dipre_spider.inputs.settings import worker_count
from dipre_spider.store import copying, relations, runs
from dipre_spider.store.database import Connection, Database
from dipre_spider.store.relations import Relation
from dipre_spider.task import Task


def relearn(database: Database, relation: Relation, kind: str, workers: Workers | None = None) -> dict[str, int]:
    """Settle the table in a run of its own, and return the number of rows added, changed and gone."""
    run_id = database.write(runs.begin, relation.id, kind)
    with workers or Workers(worker_count()) as pool:
        changes = settle(database, relation.name, run_id, pool)
    database.write(runs.end, run_id, "finished", {f"rows_{kind}": count for kind, count in changes.items()})
    return changes


def learn(database: Database, arguments: Mapping[str, Any], pages_from: str | None = None) -> Relation:
    """Learn again; or with new seeds, a new relation from the pages of `pages_from` or of the only other one."""
    with Workers(worker_count(), MODULES) as workers:  # they start up while the store is read
        job = plan_job(arguments, database, crawling=False)
        donor = None
        if pages_from or database.read(relations.find, job.name) is None:
            try:
                donor = database.read(relations.get, pages_from)
            except DipreError as error:
                raise DipreError(str(error).replace("--relation", "--pages-from")) from None
        relation = database.write(_save, job.name, job.task, donor)
        relearn(database, relation, "learn", workers)
    return relation


def _save(connection: Connection, name: str, task: Task, donor: Relation | None) -> Relation:
    if donor and not task.sources:
        task = replace(task, sources=donor.task.sources)
    relation = relations.save(connection, name, task)
    if donor and donor.id != relation.id:
        copying.copy_pages(connection, donor.id, relation.id)
        relations.set_columns(connection, relation.id, rules_digest=0)  # their links were never queued here
    return relation
