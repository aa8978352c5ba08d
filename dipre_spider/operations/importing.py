"""Take in pages from a WARC file or a folder of saved HTML."""

import gzip
import re
import time
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from io import BufferedReader
from itertools import tee
from pathlib import Path
from typing import Any
from urllib.parse import quote

from dipre_spider.bootstrap.workers import Failure, Workers
from dipre_spider.crawl.intake import Fetched, TakeIn
from dipre_spider.crawl.links import header_says_nofollow
from dipre_spider.errors import DipreError
from dipre_spider.extraction.documents import digest
from dipre_spider.inputs.jobs import plan_job
from dipre_spider.inputs.settings import worker_count
from dipre_spider.operations.learning import relearn
from dipre_spider.settings import BOT_NAME, DOWNLOAD_MAXSIZE
from dipre_spider.store import queue, relations
from dipre_spider.store.bulk import batched
from dipre_spider.store.database import Connection, Database
from dipre_spider.store.relations import Relation
from dipre_spider.urls import canonical

_ENDINGS = {".html", ".htm", ".shtml", ".xhtml"}
_LOCAL = re.compile(r"file://[^/\s]*/\S+")  # as `_saved_pages` names them, and a corpus export writes them
_SAVED_FROM = re.compile(rb"<!-- saved from url=\(\d+\)(\S+) -->")


def import_pages(
    database: Database, paths: Sequence[Path], arguments: Mapping[str, Any]
) -> tuple[Relation, Counter[str]]:
    """Store the pages and learn from them. The counts are of pages "stored", and of the others by cause."""
    for path in paths:
        if not path.exists():
            raise DipreError(f"There is no file or folder {path}.")
    job = plan_job(arguments, database, crawling=False)
    counts, relation, task = Counter[str](), None, TakeIn({})
    with Workers(worker_count()) as workers:
        batches, again = tee(batched((page for path in paths for page in _pages_in(path, counts)), 40))
        for batch, intakes in zip(again, workers.map((task, batch) for batch in batches), strict=True):
            relation = relation or database.write(relations.save, job.name, job.task)
            counts.update(intake.cause if isinstance(intake, Failure) else "stored" for intake in intakes)
            database.write(_store, relation.id, list(zip(batch, intakes, strict=True)))
        if relation is None:
            causes = "".join(f" {count:,} left out: {cause}." for cause, count in counts.items())
            raise DipreError(f"There is no HTML page in {', '.join(map(str, paths))}.{causes}")
        relearn(database, relation, "import", workers)
    return relation, counts


def _store(connection: Connection, relation_id: int, pages: Sequence[tuple[Fetched, Any]]) -> None:
    readable = {page.url: (page, intake) for page, intake in pages if not isinstance(intake, Failure)}
    queue.add_links(connection, relation_id, [queue.Link(url, queue.IMPORTED, 1, 1) for url in readable])
    outcomes = []
    for url, (page, intake) in readable.items():
        content = queue.Content(
            digest(page.body, page.content_type), len(page.body), intake.encoding, intake.title, intake.packed
        )
        columns = {
            "state": queue.FETCHED,
            "answers": True,
            "checked_at": time.time(),
            "nofollow": page.nofollow,
            "etag": None,
            "last_modified": None,
        }
        outcomes.append(
            queue.Outcome(
                queue.page_id(relation_id, url), queue.site_id(relation_id, url), columns, content, revises=True
            )
        )
    queue.commit(connection, relation_id, outcomes)


def _pages_in(path: Path, counts: Counter[str]) -> Iterator[Fetched]:
    try:
        pages = (
            _saved_pages(path) if path.is_dir() or path.suffix.lower() in _ENDINGS else _archived_pages(path, counts)
        )
        for page in pages:
            if len(page.body) > DOWNLOAD_MAXSIZE:
                counts["over the size limit"] += 1
            else:
                yield page
    except OSError as error:
        raise DipreError(f"Cannot read {error.filename or path}: {error.strerror}.") from None


def _saved_pages(path: Path) -> Iterator[Fetched]:
    """A folder is one site. So is each folder in it that is named like a host, as wget leaves them."""
    root = (path if path.is_dir() else path.parent).resolve()
    for file in sorted(root.rglob("*")) if path.is_dir() else [root / path.name]:
        if file.suffix.lower() in _ENDINGS and file.is_file() and not file.parent.name.endswith("_files"):
            with file.open("rb") as opened:
                body = opened.read(DOWNLOAD_MAXSIZE + 1)
            parts = file.relative_to(root).parts
            hosted = len(parts) > 1 and re.fullmatch(r"[\w-]+(?:\.[\w-]+)+(?::\d+)?", parts[0], re.A)
            saved = _SAVED_FROM.search(body, 0, 2000)
            local = "file://" + "/".join(
                quote(part, ":", errors="replace") for part in (parts if hosted else (root.name, *parts))
            )
            url = (saved and canonical(saved[1].decode("latin-1"))) or local
            yield Fetched(url, body, "text/html", queue.IMPORTED, 0)


class _Unpacked:
    """A file's bytes, through gzip if need be, up to any damage. warcio alone refuses a WARC gzipped as a whole."""

    def __init__(self, file: BufferedReader) -> None:
        self._file = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        self.size, self.damaged = 0, False

    def read(self, size: int) -> bytes:
        try:
            data = b"" if self.damaged else self._file.read1(size)
        except (EOFError, zlib.error, gzip.BadGzipFile):
            data, self.damaged = b"", True
        self.size += len(data)
        return data


def _archived_pages(path: Path, counts: Counter[str]) -> Iterator[Fetched]:
    """An archive that breaks off, as that of an interrupted crawl does, gives the pages before the break."""
    from warcio.archiveiterator import WARCIterator
    from warcio.exceptions import ArchiveLoadFailed

    with path.open("rb") as file:
        records = WARCIterator(source := _Unpacked(file))
        try:
            for record in records:
                page = _page_in(record)
                records.read_to_end()
                if not record.rec_headers["Content-Length"] or record.raw_stream.limit:
                    source.damaged = True
                elif page:
                    yield page
        except (ArchiveLoadFailed, AttributeError):  # warcio raises the second for a response with no URL
            if not records.offset:
                raise DipreError(f"{path} is no WARC file, HTML page or folder.") from None
        if source.damaged or records.offset < source.size:
            counts[f"the rest of {path}, which is cut short or damaged"] += 1


def _page_in(record: Any) -> Fetched | None:
    headers, target = record.http_headers, (record.rec_headers["WARC-Target-URI"] or "").strip("<>")
    url = target if _LOCAL.fullmatch(target) else canonical(target)
    answered = record.rec_type == "response" and headers and headers.get_statuscode() == "200"
    content_type = (headers["Content-Type"] or "text/html") if answered else record.content_type or ""
    if url and (answered or record.rec_type == "resource") and "html" in content_type.lower():
        tags = [value.encode() for name, value in headers.headers if name.lower() == "x-robots-tag"] if answered else []
        body = record.content_stream().read(DOWNLOAD_MAXSIZE + 1)
        return Fetched(url, body, content_type, queue.IMPORTED, 0, header_says_nofollow(tags, BOT_NAME))
    return None
