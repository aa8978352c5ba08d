"""Queue the pages that a source's sitemaps list (sitemaps.org), and let `lastmod` say which have changed."""

import asyncio
import gzip
import logging
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from io import BytesIO, StringIO
from typing import NamedTuple
from urllib.parse import urljoin
from xml.etree.ElementTree import ParseError, iterparse

from w3lib.encoding import resolve_encoding

from dipre_spider.bootstrap.workers import Failure, Workers
from dipre_spider.crawl.links import NOT_HTML, LinkRules
from dipre_spider.crawl.reach.errands import Errands, explain
from dipre_spider.crawl.writer import Writer
from dipre_spider.store import sitemaps
from dipre_spider.store.bulk import batched
from dipre_spider.store.queue import Link
from dipre_spider.task import ANY, DAY
from dipre_spider.urls import canonical

logger = logging.getLogger(__name__)

MAX_BYTES = 50 * 2**20  # the protocol's limit
_MAX_SITEMAPS = 2000
_BARE_AMPERSAND = re.compile(r"(<!\[CDATA\[.*?(?:]]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\w+);)", re.S)


class Listing(NamedTuple):
    sitemaps: list[str]
    pages: list[tuple[str, float | None]]


def changed_by(lastmod: str) -> float | None:
    """The latest moment that a `lastmod` may mean: a date lasts all day, and in any time zone."""
    try:
        moment = datetime.fromisoformat(lastmod.strip())
        slack = 0 if moment.tzinfo else DAY / 2 + DAY * (":" not in lastmod)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() + slack
    except (ValueError, OverflowError):
        return None


def _as_text(xml: bytes) -> str:
    declared = re.match(rb"<\?xml[^>]*encoding=[\"']([\w-]+)", xml)
    return xml.decode((declared and resolve_encoding(declared[1].decode())) or "utf-8", "replace")


def _entries(body: bytes) -> Iterator[tuple[str, str, str]]:
    """Each entry's kind, address and lastmod. A file that breaks off gives what stands before the break."""
    if not body.startswith(b"<"):
        yield from (("url", line, "") for line in body.decode(errors="replace").split() if line.startswith("http"))
        return
    # The parser would stop at a bare ampersand, and refuse bytes in GBK and the like.
    text = _BARE_AMPERSAND.sub(lambda found: found[1] or "&amp;", _as_text(body))
    with suppress(ParseError):
        for _, element in iterparse(StringIO(text)):
            if (kind := element.tag.rpartition("}")[2]) in {"url", "sitemap"}:
                yield kind, element.findtext("{*}loc", ""), element.findtext("{*}lastmod", "")
                element.clear()


@dataclass(frozen=True)
class ReadSitemap:
    """Runs in a worker. What a sitemap lists is a page, whatever its ending."""

    url: str
    rules: LinkRules

    def __call__(self, body: bytes) -> Listing:
        if body.startswith(b"\x1f\x8b"):
            try:
                body = gzip.GzipFile(fileobj=BytesIO(body)).read(MAX_BYTES)
            except (OSError, EOFError, zlib.error):
                raise ValueError("a broken gzip file") from None
        listing = Listing([], [])
        for kind, address, lastmod in _entries(body.removeprefix(b"\xef\xbb\xbf").lstrip()):
            with suppress(ValueError):
                if (url := address.strip() and canonical(urljoin(self.url, address.strip()))) and kind == "sitemap":
                    listing.sitemaps.append(url)
                elif url and self.rules.objection(url) in {"", NOT_HTML}:
                    listing.pages.append((url, changed_by(lastmod)))
        return listing


async def _first_sitemaps(rules: LinkRules, errands: Errands) -> list[str]:
    urls = [url for url in rules.source.sitemap if url != ANY]
    roots = dict.fromkeys(urljoin(url, "/") for url in rules.source.start_urls if ANY in rules.source.sitemap)
    for root in roots:
        named: list[str] = []
        with suppress(Exception):  # the crawl itself reports a site that is out of reach
            robots = (await errands.robots(root)).rules
            named = [urljoin(root, url) for url in robots.sitemaps] if robots else []
        urls += named or [f"{root}sitemap.xml"]
    return urls


async def read_sitemaps(rules: LinkRules, errands: Errands, workers: Workers, writer: Writer, refresh: str) -> None:
    source, urls = rules.source, await _first_sitemaps(rules, errands)
    for url in urls:  # grows as indexes are read
        try:
            response = await errands.fetch(url, source, meta={"download_maxsize": MAX_BYTES})
        except Exception as error:  # noqa: BLE001 - the links may still lead to the pages
            logger.warning("The sitemap %s was not read: %s.", url, explain(error))
            continue
        listing: Listing | Failure = Failure(f"HTTP {response.status}")
        if response.status == 200:
            [listing] = await asyncio.wrap_future(workers.submit(ReadSitemap(response.url, rules), [response.body]))
        if isinstance(listing, Failure) or not any(listing):
            cause = listing.cause if isinstance(listing, Failure) else "it lists no page that the rules follow"
            logger.warning("The sitemap %s was not read: %s.", url, cause)
            continue
        urls += [new for new in dict.fromkeys(listing.sitemaps[:_MAX_SITEMAPS]) if new not in urls]
        del urls[_MAX_SITEMAPS:]
        for batch in batched(listing.pages):
            listed = [(Link(page, source.name, 1, 1.0), changed) for page, changed in batch]
            await writer.write(sitemaps.take_listed, writer.relation_id, listed, refresh, source.interval)
    with suppress(Exception):
        await errands.rest(source.start_urls[0], source)
