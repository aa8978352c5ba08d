"""What the downloader middlewares of this folder share."""

from typing import TYPE_CHECKING, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from selectolax.lexbor import LexborHTMLParser

from dipre_spider.crawl.answers import header
from dipre_spider.crawl.reach.forms import Form, read_forms
from dipre_spider.extraction.documents import decode, encoding_of
from dipre_spider.task import Source

if TYPE_CHECKING:
    from dipre_spider.crawl.session import Session


def forms_in(response: Response) -> list[Form]:
    encoding = encoding_of(response.url, response.body, header(response, "Content-Type"))
    return read_forms(response.url, LexborHTMLParser(decode(response.body, encoding)), encoding)


class SourceMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @property
    def session(self) -> "Session":
        session: Session = self.crawler.spider.session  # type: ignore[union-attr]
        return session

    def source_of(self, request: Request) -> Source | None:
        """None for a request that belongs to no source, as that for robots.txt."""
        visit = request.meta.get("visit")
        return self.session.discovery.source_of(visit.page) if visit else request.meta.get("source")
