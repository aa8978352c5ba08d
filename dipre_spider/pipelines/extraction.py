"""Strip tags, find occurrences and match patterns, in worker processes. On the event loop it would cause timeouts."""

import asyncio
from dataclasses import replace
from typing import Any, Self

from scrapy.crawler import Crawler

from dipre_spider.bootstrap.archive import task_digest
from dipre_spider.crawl.intake import Intake, TakeIn
from dipre_spider.crawl.referee import PageItem
from dipre_spider.crawl.session import Session

_BATCH = 32


class ExtractionPipeline:
    """Pages gather while the workers are busy, and go to the next free one together."""

    def __init__(self, session: Session) -> None:
        self.session, self.provisional = session, session.provisional
        look = self.provisional.look
        self._task = TakeIn(session.discovery.rules, look, self.provisional.wider, session.discovery.readers)
        self._cleared = task_digest(look) if look else None
        self._waiting: list[tuple[PageItem, asyncio.Future[None]]] = []
        self._batches: set[asyncio.Task[None]] = set()
        self._gathering = False

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler.spider.session)  # type: ignore[union-attr]

    async def process_item(self, item: Any) -> Any:
        if isinstance(item, PageItem):
            done = asyncio.get_running_loop().create_future()
            self._waiting.append((item, done))
            self._send()
            await done
        return item

    def _send(self) -> None:
        if self._waiting and len(self._batches) <= self.session.workers.count and not self._gathering:
            self._gathering = True
            self._batches.add(batch := asyncio.create_task(self._extract()))
            batch.add_done_callback(self._batch_done)

    def _batch_done(self, batch: asyncio.Task[None]) -> None:
        self._batches.discard(batch)
        self._send()

    async def _extract(self) -> None:
        if len(self._waiting) < _BATCH // 4 and self.session.frontier.is_streaming:
            await asyncio.sleep(0.01)  # a message to a worker costs as much as a small page
        batch, self._waiting = self._waiting[:_BATCH], self._waiting[_BATCH:]
        self._gathering = False
        self._send()
        if self._task.wider is not self.provisional.wider:
            self._task = replace(self._task, wider=self.provisional.wider)
        task = self._task
        pages = [item.fetched._replace(patterns=self.provisional.patterns_for(item.fetched.url)) for item, _ in batch]
        try:
            results = await asyncio.wrap_future(self.session.workers.submit(task, pages)) if pages else []
            for (item, _), intake in zip(batch, results, strict=True):
                item.intake = intake
                if isinstance(intake, Intake) and not intake.is_challenge:
                    item.cleared = None if intake.shows_seed else self._cleared
                    self.provisional.take(item.fetched.url, intake, task.wider)
        except Exception as error:  # noqa: BLE001 - the pages stay queued, and the run ends with the cause
            self.session.frontier.fail(error)
        for _, done in batch:
            done.set_result(None)
