"""Where the indexes are kept. This module works without the extra."""

import shutil
from pathlib import Path

from dipre_spider.extraction.documents import digest
from dipre_spider.store import corpus
from dipre_spider.store.database import Database


def index_folder(database: Database, relation_id: int) -> Path:
    """Named by id, which a rename keeps and which a store never gives out twice."""
    return _store_folder(database) / str(relation_id)


def remove_orphans(database: Database) -> None:
    """Delete the indexes of relations that are gone."""
    # Listed first, so that a relation made meanwhile cannot be taken for a deleted one.
    folders = list(_store_folder(database).glob("[0-9]*"))
    alive = set(map(str, database.read(corpus.relation_ids))) if folders else set()
    for folder in folders:
        if folder.name not in alive:
            shutil.rmtree(folder, ignore_errors=True)


def _store_folder(database: Database) -> Path:
    url = database.engine.url
    if database.engine.name == "sqlite":
        return database.folder / "corpus" / "sqlite"
    # The user and the options choose the schema, and so the tables.
    choices = url.username, url.query.get("port"), url.query.get("options")
    return database.folder / "corpus" / f"postgresql-{digest(database.name, *choices):016x}"
