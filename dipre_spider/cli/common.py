"""What all commands share: settings, the store, and printing."""

import json
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from dipre_spider import settings as defaults
from dipre_spider.errors import DipreError
from dipre_spider.store import relations
from dipre_spider.store.database import Database
from dipre_spider.store.relations import Relation
from dipre_spider.terminal import printable


def pairs(words: Iterable[str]) -> dict[str, str]:
    for word in words:
        if "=" not in word:
            raise DipreError(f"Write NAME=VALUE, not {word!r}.")
    return dict(word.split("=", 1) for word in words)


def setting(args: Namespace, name: str) -> str:
    return pairs(args.settings).get(name, getattr(defaults, name) or "")


def open_store(args: Namespace) -> Database:
    defaults.DIPRE_WORKERS = setting(args, "DIPRE_WORKERS")  # for whichever operation starts workers
    return Database(*(setting(args, f"DIPRE_{name}") for name in ("DATABASE_URL", "DATA_DIR", "DATABASE_PATIENCE")))


@contextmanager
def open_relation(args: Namespace) -> Iterator[tuple[Database, Relation]]:
    with open_store(args) as database:
        yield database, database.read(relations.get, args.relation)


def say(text: str = "") -> None:
    print(printable(text))


def say_json(data: object) -> None:
    print(json_text(data, indent=2))


def json_text(data: object, indent: int | None = None) -> str:
    """JSON that is safe on a terminal, and loses nothing: what is not printable is escaped."""
    return printable(json.dumps(data, ensure_ascii=False, indent=indent, default=str), escape=True)
