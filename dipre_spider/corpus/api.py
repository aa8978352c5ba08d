"""What the command line and the console call. Results are JSON-able, and a user's mistake is a `DipreError`.

The extra is loaded only when a function runs. A `source` is a stored page's URL, or the content of an HTML or plain
text file; nothing here opens a path that it is given.
"""

from collections.abc import Iterable
from typing import Any

from dipre_spider.errors import DipreError, import_extra, require_extra
from dipre_spider.store.database import Database
from dipre_spider.store.relations import Relation

Source = str | bytes


def search(database: Database, relation: Relation, query: str, *, limit: int = 10, offset: int = 0) -> dict[str, Any]:
    """The `total` of matching pages, and `hits`: url, title, score, and a snippet as runs of text and match."""
    _check_least(1, limit=limit)
    _check_least(0, offset=offset)
    found: dict[str, Any] = load("search").search(_index(database, relation), query, limit, offset)
    return found


def page_text(database: Database, relation: Relation, url: str) -> dict[str, str]:
    entry = _index(database, relation).find(url)
    return {"url": entry.url, "title": entry.title, "text": entry.text}


def similarity(
    database: Database, relation: Relation | None, first: Source, second: Source, *, stop_words: Iterable[str] = ()
) -> float:
    """The TF-IDF cosine, from 0 to 1. Two files need no relation."""
    return float(load("similarity").similarity(relation and _index(database, relation), first, second, stop_words))


def neighbours(
    database: Database, relation: Relation, first: Source, *, limit: int = 10, stop_words: Iterable[str] = ()
) -> list[dict[str, Any]]:
    """The nearest other pages: url, title and similarity."""
    _check_least(1, limit=limit)
    return list(load("similarity").neighbours(_index(database, relation), first, limit, stop_words))


def clusters(
    database: Database, relation: Relation, *, k: int = 20, top: int = 3, stop_words: Iterable[str] = ()
) -> list[dict[str, Any]]:
    """The `top` largest of `k` clusters: size, terms, and the pages nearest the centre."""
    _check_least(1, k=k, top=top)
    return list(load("clusters").clusters(_index(database, relation), k, top, stop_words))


def rebuild_index(database: Database, relation: Relation) -> int:
    """Make the index anew from the store, and return the number of its pages."""
    return int(load("index").open_index(database, relation, rebuild=True).searcher.num_docs)


def _index(database: Database, relation: Relation) -> Any:
    return load("index").open_index(database, relation)


def load(module: str) -> Any:
    """One of this package's modules, or an error that says how to install what it needs."""
    require_extra("rjieba", "corpus")  # it is loaded by the first Chinese word, in the midst of the work
    return import_extra(f"dipre_spider.corpus.{module}", "corpus")


def _check_least(least: int, **numbers: int) -> None:
    for name, number in numbers.items():
        if number < least:
            raise DipreError(f"{name} must be {least} or more, not {number}.")
