"""Show how the crawl is going: a live line in a terminal, plain log lines elsewhere."""

import asyncio
import logging
import sys
import time
from contextlib import nullcontext, suppress
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.logformatter import LogFormatter

from dipre_spider.crawl.session import Session
from dipre_spider.errors import DipreError
from dipre_spider.store import status
from dipre_spider.terminal import working

logger = logging.getLogger(__name__)


class QuietLogFormatter(LogFormatter):
    def scraped(self, *_: Any, **__: Any) -> None:  # type: ignore[override]
        """Items here are whole pages, which no log should hold."""


class Progress:
    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self.enabled = settings.getbool("LOG_ENABLED")
        self.live = sys.stderr.isatty() and not settings["LOG_FILE"] and settings["LOG_LEVEL"] != "DEBUG"
        self.interval = 0.25 if self.live else settings.getfloat("LOGSTATS_INTERVAL")
        self._showing: asyncio.Task[None] | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        progress = cls(crawler)
        crawler.signals.connect(progress.start, signals.spider_opened)
        return progress

    def start(self, spider: Any) -> None:
        if self.enabled and self.interval:
            self._showing = asyncio.create_task(self._show(spider.session))

    async def stop(self) -> None:
        if self._showing:
            self._showing.cancel()
            await asyncio.wait([self._showing])

    async def _show(self, session: Session) -> None:
        queued, counted_at = 0, 0.0
        display = working("Starting") if self.live else nullcontext()
        with suppress(DipreError), display as spinner:  # the crawl reports the error
            while True:
                await asyncio.sleep(self.interval)
                if not session.closing and time.monotonic() - counted_at > 1 + queued / 50_000:
                    queued, counted_at = await session.writer.read(status.queued, session.relation.id), time.monotonic()
                counts = session.tally.snapshot()
                parts = [f"{counts.get('fetched', 0):,} pages", f"{queued:,} queued"]
                if counts["patterns"]:
                    parts += [f"{counts['patterns']:,} patterns", f"{counts['tuples']:,} tuples"]
                elif look := session.provisional.look:  # a fast crawl puts learning off to its end
                    parts.append(f"{counts['seeds_seen']:,} of {len(look.known):,} seeds seen")
                parts.append(f"{counts.get('failed', 0):,} errors")
                line = f"{'Learning' if session.closing else 'Crawling'}: {', '.join(parts)}"
                if spinner:
                    spinner.update(line)
                else:
                    logger.info(line)
