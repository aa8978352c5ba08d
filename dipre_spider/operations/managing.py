"""List, rename, delete and move relations."""

from dipre_spider.corpus.folders import move_indexes, remove_orphans
from dipre_spider.errors import DipreError
from dipre_spider.store import copying, relations, runs
from dipre_spider.store.database import Connection, Database
from dipre_spider.store.relations import Relation


def list_relations(database: Database) -> list[dict[str, object]]:
    return [
        {
            "name": r.name,
            "fields": ", ".join(r.fields),
            "rows": r.report.get("rows", {}).get("accepted", 0),
            "start_urls": len(r.task.start_urls),
        }
        for r in database.read(relations.every)
    ]


def _check_idle(connection: Connection, relation: Relation) -> None:
    if runs.live_crawls(connection, relation.id):
        raise DipreError(f"A crawl of {relation.name} is running. Stop it first.")


def rename(database: Database, relation: Relation, name: str) -> None:
    database.read(_check_idle, relation)
    database.write(relations.rename, relation, name)


def delete(database: Database, relation: Relation) -> int:
    """Returns the number of stored pages that were freed."""
    database.read(_check_idle, relation)
    freed = database.write(relations.remove, relation)
    database.shrink()
    remove_orphans(database)
    return freed


def move(source: Database, target: Database) -> list[str]:
    """Copy a whole store in one transaction, and return the names of its relations."""
    with source.snapshot() as connection:
        found = relations.every(connection)
        if not found:
            raise DipreError(f"There is no relation in the {source.name}. Is DIPRE_DATA_DIR right?")
        for relation in found:
            _check_idle(connection, relation)
        target.write(copying.copy_store, connection)
    move_indexes(source, target)
    return [relation.name for relation in found]
