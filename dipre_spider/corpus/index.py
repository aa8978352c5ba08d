"""A relation's index: the text and words of its pages, kept in step with the store."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import tee
from pathlib import Path
from typing import NamedTuple

import tantivy
from filelock import FileLock

from dipre_spider import __version__
from dipre_spider.bootstrap.workers import Failure, Workers
from dipre_spider.corpus.folders import index_folder, remove_orphans
from dipre_spider.corpus.text import main_text
from dipre_spider.corpus.words import terms, tokens
from dipre_spider.errors import DipreError
from dipre_spider.extraction.documents import Document, digest
from dipre_spider.inputs.settings import worker_count
from dipre_spider.store import corpus, queue
from dipre_spider.store.bulk import batched
from dipre_spider.store.database import Database
from dipre_spider.store.relations import Relation
from dipre_spider.urls import canonical

logger = logging.getLogger(__name__)

_FORMAT = f"2 {__version__}"  # raise the number when text, words or the schema change
_BATCH = 40
_WORTH_WORKERS = 300  # fewer pages are read before a worker has started
_WRITER_BYTES = 64_000_000


class Entry(NamedTuple):
    """A page as the index keeps it. The last three are joined by spaces."""

    url: str
    title: str = ""
    text: str = ""
    title_terms: str = ""
    text_terms: str = ""
    tokens: str = ""


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field("version", indexed=True, fast=True)
    builder.add_text_field("url", stored=True, tokenizer_name="raw", index_option="basic")
    for name in ("title", "text"):
        builder.add_bytes_field(name, stored=True)  # a text field would be indexed as well
        builder.add_text_field(f"{name}_terms", stored=True, tokenizer_name="whitespace")
    builder.add_text_field("tokens", stored=True, tokenizer_name="whitespace", index_option="freq")
    return builder.build()


SCHEMA = _schema()


@dataclass(frozen=True)
class Index:
    """One unchanging view, whatever other processes do to the index meanwhile."""

    relation: Relation
    folder: Path
    searcher: tantivy.Searcher

    def entry(self, address: tantivy.DocAddress) -> Entry:
        stored = self.searcher.doc(address)
        values = (stored[name][0] for name in Entry._fields)
        return Entry(*(value if isinstance(value, str) else value.decode() for value in values))

    def find(self, url: str) -> Entry:
        url = url.encode(errors="replace").decode()
        for spelling in filter(None, (url, canonical(url))):
            query = tantivy.Query.term_query(SCHEMA, "url", spelling, "basic")
            for _, address in self.searcher.search(query, 1, count=False).hits:
                return self.entry(address)
        raise DipreError(f"{self.relation.name} has no stored page {url}. dipre search shows the pages' URLs.")

    def versions(self) -> dict[int, tantivy.DocAddress]:
        return _versions(self.searcher)


def open_index(database: Database, relation: Relation, *, rebuild: bool = False) -> Index:
    """The relation's index, brought up to date first. One process does that, while the others wait for it."""
    folder = index_folder(database, relation.id)
    with _explained(folder):
        remove_orphans(database)
        if relation.id not in database.read(corpus.relation_ids):
            raise DipreError(f"The relation {relation.name} was deleted meanwhile.")
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            if not rebuild:
                with suppress(ValueError, FileNotFoundError):  # never built, of another format, or damaged
                    return Index(relation, folder, _update(database, relation, folder))
            _start_afresh(folder)
            return Index(relation, folder, _update(database, relation, folder))


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:  # tantivy raises ValueError for everything, a full disk included
        cause = getattr(error, "strerror", None) or error
        raise DipreError(f"Cannot keep the search index in {folder}: {cause}. DIPRE_DATA_DIR moves it.") from None


def _start_afresh(folder: Path) -> None:
    for path in folder.iterdir():
        if path.is_dir():
            shutil.rmtree(path)
        elif path.name != "lock":
            path.unlink(missing_ok=True)
    (folder / "search").mkdir()
    tantivy.Index(SCHEMA, str(folder / "search"))
    (folder / "format").write_text(_FORMAT)


def _update(database: Database, relation: Relation, folder: Path) -> tantivy.Searcher:
    if (folder / "format").read_text() != _FORMAT:
        raise ValueError("another format")
    index = tantivy.Index.open(str(folder / "search"))
    index.config_reader("manual")
    # Read before the pages: if a crawl stores more meanwhile, the next call looks again.
    stamp, stamp_file = database.read(corpus.stamp, relation.id), folder / "stamp"
    if not stamp_file.exists() or stamp_file.read_text() != stamp:
        stamp_file.unlink(missing_ok=True)
        _follow_store(database, relation, index)
        stamp_file.write_text(stamp)
    return index.searcher()


def _follow_store(database: Database, relation: Relation, index: tantivy.Index) -> None:
    """Only the pages that differ are read. One commit holds all, so an interrupted update leaves no trace."""
    contents = database.read(corpus.current_contents, relation.id)
    stored = {digest(page, content): page for page, content in contents.items()}
    indexed = _versions(index.searcher()).keys()
    if indexed == stored.keys():
        return
    writer = index.writer(_WRITER_BYTES, 1)
    try:
        for version in indexed - stored.keys():
            writer.delete_documents_by_query(tantivy.Query.term_query(SCHEMA, "version", version))
        for version, entry in _read_pages(database, [page for key, page in stored.items() if key not in indexed]):
            fields = {**entry._asdict(), "title": entry.title.encode(), "text": entry.text.encode()}
            writer.add_document(tantivy.Document.from_dict({"version": version, **fields}, SCHEMA))
        writer.commit()
    finally:
        writer.wait_merging_threads()  # this also gives up tantivy's own lock
    index.reload()


def _versions(searcher: tantivy.Searcher) -> dict[int, tantivy.DocAddress]:
    addresses = [address for _, address in searcher.search(tantivy.Query.all_query(), searcher.num_docs + 1).hits]
    versions = searcher.fast_field_values("version", addresses) if addresses else []
    return {int(version or 0): address for version, address in zip(versions, addresses, strict=True)}


def _read_pages(database: Database, page_ids: list[int]) -> Iterator[tuple[int, Entry]]:
    batches, again = tee(database.read(queue.with_contents, ids) for ids in batched(page_ids, _BATCH))
    jobs = ((read_entry, [Document(page.url, page.body, page.encoding) for page in batch]) for batch in batches)
    if many := len(page_ids) >= _WORTH_WORKERS:
        logger.info("Indexing %s pages first.", f"{len(page_ids):,}")
    with Workers(worker_count() if many else 0) as workers:
        for batch, entries in zip(again, workers.map(jobs), strict=True):
            for page, entry in zip(batch, entries, strict=True):
                # A page that cannot be read stays as an empty one, or every update would try it again.
                yield digest(page.id, page.content_id), Entry(page.url) if isinstance(entry, Failure) else entry


def read_entry(document: Document) -> Entry:
    text = main_text(document.html)
    return Entry(document.url, *text, *map(" ".join, (terms(text.title), terms(text.body), tokens(text.whole))))
