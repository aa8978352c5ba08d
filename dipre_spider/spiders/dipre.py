"""The spider. The frontier feeds it; it hands answers to the referee and pages to the pipelines."""

import asyncio
import logging
import sys
from collections.abc import AsyncIterator
from functools import cached_property
from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response

from dipre_spider.crawl.feed import TableFeed
from dipre_spider.crawl.progress import Progress
from dipre_spider.crawl.referee import PageItem
from dipre_spider.crawl.session import Session, Setup
from dipre_spider.errors import DipreError
from dipre_spider.operations import rows, summary
from dipre_spider.terminal import printable

logger = logging.getLogger(__name__)


class DipreSpider(Spider):
    name = "dipre"

    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self.setup = setup
        # The sites that the user has named may have private addresses.
        named = (url for s in setup.job.task.sources for url in (*s.start_urls, s.sign_in, *s.sitemap))
        self.start_urls = [url for url in named if url.startswith("http")]
        self.relation = setup.job.name  # for %(relation)s in a feed's name
        self._reason = "shutdown"

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        setup = kwargs.get("setup") or Setup(kwargs, crawler.settings)
        if setup.job.is_sample:  # it is served from this very process
            crawler.settings.setdict(
                {"DOWNLOAD_DELAY": 0, "AUTOTHROTTLE_ENABLED": False, "HTTPPROXY_ENABLED": False}, "spider"
            )
        for name, value in setup.settings.items():  # they hold the user's own, whatever the priority of those
            crawler.settings.set(name, value, "cmdline")
        spider = super().from_crawler(crawler, setup)
        crawler.signals.connect(spider._end, signals.engine_stopped)
        return spider

    @cached_property
    def session(self) -> Session:
        return Session(self.setup, self.crawler, self.parse, self.failed)

    async def start(self) -> AsyncIterator[Any]:
        self._say(summary.opening(self.setup.job, self.session.database.name, self.session.opening.mode))
        try:
            feed = self.crawler.get_extension(TableFeed)
            if len(self.settings.getdict("FEEDS")) > len(feed.slots if feed else ()):  # Scrapy logs why, and goes on
                self.session.frontier.fail(DipreError("The feed cannot be written under that name or in that format."))
            self._reason = await self.session.crawl()
        finally:
            if self._reason != "finished":  # downloads under way stay queued, so nothing waits for them
                self.session.closing = True
                self._closing = asyncio.create_task(
                    self.crawler.engine.close_spider_async(reason=self._reason, mode="fast")
                )
        if self._reason != "finished":
            raise CloseSpider(self._reason)
        return
        yield

    def parse(self, response: Response, **kwargs: Any) -> PageItem | None:
        try:
            return self.session.referee.answered(response.meta["visit"], response)
        except Exception as error:  # noqa: BLE001 - Scrapy would log it, and the frontier wait for ever
            self.session.frontier.fail(error)
            return None

    def failed(self, failure: Any) -> None:
        try:
            if not self.session.closing:
                self.session.referee.failed(failure.request.meta["visit"], failure.value)
        except Exception as error:  # noqa: BLE001 - as in `parse`
            self.session.frontier.fail(error)

    async def finish(self) -> None:
        """Settle the table and write the feed. The storage pipeline calls this once every page is through."""
        session = self.session
        await session.close(self._reason)
        if progress := self.crawler.get_extension(Progress):
            await progress.stop()
        if session.settled and (feed := self.crawler.get_extension(TableFeed)):
            try:
                columns = rows.columns(session.relation)
                await feed.write(columns, rows.stream(session.database, session.relation), self)
            except Exception as error:  # noqa: BLE001 - Scrapy would log it and exit 0
                session.error = error

    def _end(self) -> None:
        session, stats = self.session, self.crawler.stats
        try:
            if any(key.startswith("feedexport/failed") for key in stats.get_stats()):
                raise DipreError("The feed could not be written. The table is stored: dipre export writes it again.")
            if session.error:
                raise session.error
            self._say(summary.closing(session.database, session.relation.name, self._reason, settled=session.settled))
            if self._reason == "finished":
                summary.check_start_sites(session.database, session.relation)
                if session.asking:
                    session.database.read(session.asking.check_sites, session.relation.id)
        except Exception as error:
            stats.set_value("finish_reason_error", True)
            if not isinstance(error, DipreError | OSError):
                logger.exception("The crawl failed.")
            kept = " What was fetched is kept; the same command goes on from there." * bool(session.error)
            self._say(f"error: {error}{kept}", logging.ERROR)
        finally:
            session.release()

    def _say(self, text: str, level: int = logging.INFO) -> None:
        """Tell the user, whatever the log level."""
        if self.settings["LOG_FILE"]:
            logger.log(level, text)
        if self.settings.getbool("LOG_ENABLED") or level == logging.ERROR:
            print(printable(text), file=sys.stderr, flush=True)
