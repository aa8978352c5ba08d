"""Writing the corpus out: as JSON Lines, as a folder of text files, or as WARC."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from dipre_spider import __version__
from dipre_spider.corpus.index import Index
from dipre_spider.corpus.selection import Selection
from dipre_spider.errors import DipreError
from dipre_spider.extraction.documents import digest, unpack
from dipre_spider.outfiles import replacing, spreadsheet_safe
from dipre_spider.store import queue
from dipre_spider.store.bulk import batched
from dipre_spider.store.database import AnyRow, Database

Record = dict[str, Any]

_URL_INDEX = "index.csv"
_HEADER = ["file", "url", "title"]
_OWN_FILE = re.compile(r"[\w-]*-[0-9a-f]{16}\.txt")
_NAME_BYTES = 80


def records(index: Index, selection: Selection, *, as_tokens: bool) -> Iterator[Record]:
    for url, duplicates in selection.pages.items():
        entry = index.find(url)
        record: Record = {"url": url, "title": entry.title}
        if as_tokens:
            record["tokens"] = [token for token in entry.tokens.split() if token not in selection.stopped]
        else:
            record["text"] = entry.text
        yield {**record, "duplicates": duplicates}


def write_folder(folder: Path, pages: Iterable[Record]) -> None:
    """Files that an earlier export left and this one does not hold are deleted. No others are touched."""
    stale = _earlier_files(folder / _URL_INDEX)
    with replacing(folder / _URL_INDEX) as out:
        lines = io.TextIOWrapper(out, "utf-8-sig", newline="")
        table = csv.writer(lines)
        table.writerow(_HEADER)
        for page in pages:
            name = file_name(page["url"])
            text = " ".join(page["tokens"]) if "tokens" in page else f"{page['title']}\n\n{page['text']}"
            (folder / name).write_text(text + "\n", "utf-8")
            table.writerow([name, page["url"], spreadsheet_safe(page["title"])])
            stale.discard(name)
        lines.detach()
    for name in stale:
        (folder / name).unlink(missing_ok=True)


def file_name(url: str) -> str:
    """Readable, the same in every export, and safe whatever the URL holds."""
    slug = "-".join(re.findall(r"\w+", unquote(url.partition("://")[2])))
    return f"{slug.encode()[:_NAME_BYTES].decode(errors='ignore') or 'page'}-{digest(url):016x}.txt"


def _earlier_files(url_index: Path) -> set[str]:
    if not url_index.exists():
        return set()
    with url_index.open(encoding="utf-8-sig", errors="replace") as lines:
        if lines.readline().strip() != ",".join(_HEADER):
            raise DipreError(f"{url_index} is not from dipre corpus, and would be overwritten. Choose another folder.")
        return {name for line in lines if _OWN_FILE.fullmatch(name := line.partition(",")[0])}


def write_warc(out: IO[bytes], database: Database, index: Index, selection: Selection, *, compress: bool) -> None:
    writer = WARCWriter(out, gzip=compress)
    about = {"software": f"dipre-spider/{__version__}", "description": "Bodies as fetched; HTTP headers rebuilt."}
    writer.write_record(writer.create_warcinfo_record("", about))
    with database.snapshot() as connection:
        for urls in batched(selection.pages, 40):
            for page in queue.with_contents(connection, [queue.page_id(index.relation.id, url) for url in urls]):
                writer.write_record(_warc_record(writer, page))


def _warc_record(writer: Any, page: AnyRow) -> Any:
    body, content_type = unpack(page.body), f"text/html; charset={page.encoding}"
    date = {"WARC-Date": f"{datetime.fromtimestamp(page.checked_at, UTC):%Y-%m-%dT%H:%M:%SZ}"}
    common = {"payload": io.BytesIO(body), "length": len(body), "warc_headers_dict": date}
    if page.url.startswith("file:"):
        return writer.create_warc_record(page.url, "resource", warc_content_type=content_type, **common)
    headers = [("Content-Type", content_type), ("Content-Length", str(len(body)))]
    headers += [("X-Robots-Tag", "nofollow")] if page.nofollow else []
    answer = StatusAndHeaders("200 OK", headers, "HTTP/1.1")
    return writer.create_warc_record(page.url, "response", http_headers=answer, **common)
