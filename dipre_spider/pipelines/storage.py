"""Store each page with its links in one transaction; at the end, the patterns, tuples and evidence."""

from typing import Any, Self

from scrapy.crawler import Crawler

from dipre_spider.crawl.referee import PageItem
from dipre_spider.spiders.dipre import DipreSpider


class StoragePipeline:
    def __init__(self, spider: DipreSpider) -> None:
        self.spider, self.session = spider, spider.session

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        assert isinstance(crawler.spider, DipreSpider)
        return cls(crawler.spider)

    def process_item(self, item: Any) -> Any:
        if isinstance(item, PageItem) and item.intake is not None:
            frontier = self.session.frontier
            try:
                frontier.finish(item.visit, self.session.referee.conclude(item))
            except Exception as error:  # noqa: BLE001 - the page stays queued, and the run ends with the cause
                frontier.fail(error)
        return item

    async def close_spider(self) -> None:
        await self.spider.finish()
