"""Where the indexes are kept. This module works without the extra."""

import shutil
from contextlib import suppress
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


def move_indexes(source: Database, target: Database) -> None:
    """A copy of a store keeps its ids, so its indexes hold for the copy too."""
    shutil.rmtree(_store_folder(target), ignore_errors=True)  # those of an earlier database of that name
    with suppress(OSError):  # there are none, or they will be built anew
        _store_folder(source).rename(_store_folder(target))


def _store_folder(database: Database) -> Path:
    url = database.engine.url
    if database.engine.name == "sqlite":
        return database.folder / "corpus" / "sqlite"
    # The user and the options choose the schema, and so the tables.
    choices = url.username, url.query.get("port"), url.query.get("options")
    return database.folder / "corpus" / f"postgresql-{digest(database.name, *choices):016x}"
