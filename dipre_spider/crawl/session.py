"""One run of the crawl: builds its parts, opens the run, and settles the table at its end."""

import asyncio
import logging
import signal
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from threading import Lock, current_thread, main_thread
from typing import TYPE_CHECKING, Any

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from dipre_spider.bootstrap import tasks
from dipre_spider.bootstrap.settling import settle, teaching_of
from dipre_spider.bootstrap.workers import InterruptedWorkError, Workers
from dipre_spider.crawl import intake
from dipre_spider.crawl.discovery import Discovery
from dipre_spider.crawl.frontier import Frontier, Hooks
from dipre_spider.crawl.limits import Tally
from dipre_spider.crawl.opening import open_run, read_again, relink
from dipre_spider.crawl.provisional import Provisional
from dipre_spider.crawl.reach.setup import settings_for
from dipre_spider.crawl.referee import Referee
from dipre_spider.crawl.requests import Requests
from dipre_spider.crawl.strategies import strategy_for
from dipre_spider.crawl.writer import Writer
from dipre_spider.errors import DipreError
from dipre_spider.inputs.jobs import Job, plan_job
from dipre_spider.inputs.settings import worker_count
from dipre_spider.sample.server import serve_sample
from dipre_spider.settings import number
from dipre_spider.store import patterns, queue, relations, runs
from dipre_spider.store.database import Connection, Database
from dipre_spider.task import Source

if TYPE_CHECKING:
    from dipre_spider.crawl.queries.discovery import AskingDiscovery
    from dipre_spider.crawl.reach.errands import Errands

logger = logging.getLogger(__name__)

_LEARNING_AFTER_CTRL_C = 5.0  # seconds


@contextmanager
def _noting_ctrl_c() -> Iterator[list[int]]:
    """Once it is closing the spider, Scrapy lets Ctrl-C pass unheard."""
    received: list[int] = []
    kinds = (signal.SIGINT, signal.SIGTERM) if current_thread() is main_thread() else ()
    earlier = {kind: signal.signal(kind, lambda kind, _: received.append(kind)) for kind in kinds}
    try:
        yield received
    finally:
        for kind, handler in earlier.items():
            signal.signal(kind, handler)


class Setup:
    """All that can be checked and stored before Scrapy starts, so that a mistake gives one clear message."""

    def __init__(self, arguments: Mapping[str, Any], settings: BaseSettings) -> None:
        url, folder = settings["DIPRE_DATABASE_URL"], settings["DIPRE_DATA_DIR"]
        if "_job" in arguments and not (url or folder):  # Scrapyd names each job so
            raise DipreError("Under Scrapyd, set DIPRE_DATABASE_URL or DIPRE_DATA_DIR.")
        arguments = {name: value for name, value in arguments.items() if name not in {"_job", "_version"}}
        for name in ("DOWNLOAD_TIMEOUT", "DIPRE_MAX_TIMEOUT", "DIPRE_JS_TIMEOUT"):
            number(name, settings[name])
        with ExitStack() as resources:
            count, modules = worker_count(settings["DIPRE_WORKERS"]), (intake.__name__, *tasks.MODULES)
            self.workers = resources.enter_context(Workers(count, modules))
            self.database = resources.enter_context(Database(url, folder, settings["DIPRE_DATABASE_PATIENCE"]))
            self.job = plan_job(arguments, self.database)
            if self.job.is_sample:
                self.job = self._sample(resources.enter_context(serve_sample()))
            self.settings = settings_for(self.job.task, settings)
            self.relation = self.database.write(relations.save, self.job.name, self.job.task)
            self.resources = resources.pop_all()

    def _sample(self, urls: list[str]) -> Job:
        """The sample's ports differ from run to run, so it starts anew each time."""
        if old := self.database.read(relations.find, relations.SAMPLE):
            self.database.write(relations.remove, old)
        return replace(self.job, task=replace(self.job.task, sources=(Source(start_urls=tuple(urls)),)))


class Session:
    def __init__(self, setup: Setup, crawler: Crawler, parse: Callable[..., Any], failed: Callable[..., Any]) -> None:
        settings, task = crawler.settings, setup.job.task
        self.setup, self.database, self.workers, self.relation = setup, setup.database, setup.workers, setup.relation
        self.began = time.time()
        self.error: BaseException | None = None
        self.closing = self.settled = False
        self.changes = Counter[str]()
        self._settling = Lock()
        self.writer = Writer(self.database, self.relation.id)
        self.asking: AskingDiscovery | None = None
        if any(source.asks for source in task.sources):
            from dipre_spider.crawl.queries import discovery

            self.asking = discovery.AskingDiscovery(task, strategy_for(task), settings)
        self.discovery = self.asking or Discovery(task, strategy_for(task), settings)
        self._needs_rows = self.discovery.strategy.focused or self.asking is not None
        self.opening = self.database.write(open_run, setup.job, self.relation.id, self.discovery)
        eager = self._needs_rows or any(
            settings.getfloat(f"CLOSESPIDER_{name}") for name in ("ITEMCOUNT", "PAGECOUNT_NO_ITEM", "TIMEOUT_NO_ITEM")
        )
        teaching = self.database.read(teaching_of, self.relation)
        self.provisional = Provisional(
            teaching, self.workers, self.database.read(patterns.trusted, self.relation.id), eager=eager
        )
        self.tally = Tally(settings, self.provisional)
        requests = self._requests = Requests(crawler, setup.job.credentials, parse, failed)
        hooks = Hooks(
            send=requests.send,
            prepare=requests.robots,
            turn_away=lambda visit: self.referee.turn_away(visit),
            delay=lambda visit: self.discovery.source_of(visit.page).delay or 0.0,
        )
        by_level = self.discovery.limits_depth and task.strategy == "bfs"
        focused = self.discovery.strategy.focused
        self.frontier = Frontier(
            self.writer, self.opening.run_id, self.tally, settings, hooks, focused=focused, by_level=by_level
        )
        if self._needs_rows:  # pages fetched while a pattern is being learned would be chosen blindly
            self.provisional.on_lesson.append(self.frontier.pause_for)
        self.referee: Referee = Referee(
            self.frontier, requests, self.discovery, self.database.read(queue.redirects, self.relation.id)
        )

    @cached_property
    def errands(self) -> "Errands":
        from dipre_spider.crawl.reach.errands import Errands

        return Errands(self._requests, self.frontier)

    async def crawl(self) -> str:
        """Returns why the crawl ended."""
        try:
            self.frontier.pause_for(self._prepare())
            reason = await self.frontier.run()
            if reason == "finished" and self.setup.job.refresh == "due" and self.tally.counts["changed"]:
                await self.writer.write(queue.requeue_lists, self.relation.id, self.began)
                reason = await self.frontier.run()
            while reason == "finished" and self.asking and await self._ask_more(self.asking):
                reason = await self.frontier.run()
        except Exception as error:  # noqa: BLE001 - reported when the run closes
            self.error, reason = error, "failed"
        return reason

    async def _prepare(self) -> None:
        """What must happen before the first page is asked for."""
        parts = self.database, self.relation.id, self.discovery, self.workers
        if self._needs_rows and self.opening.mode == "resuming":
            await self._catch_up()  # a killed run has left pages, but not the patterns that steered it
        if self.asking:
            await asyncio.to_thread(read_again, *parts, await self.writer.read(self.asking.recall, self.relation))
        if self.opening.rules_changed:
            await asyncio.to_thread(relink, *parts)
        for source in self.discovery.sources:
            if source.sitemap:
                from dipre_spider.crawl.reach.sitemaps import read_sitemaps

                rules, refresh = self.discovery.rules[source.name], self.setup.job.refresh
                await read_sitemaps(rules, self.errands, self.workers, self.writer, refresh)
        await self.discovery.strategy.start(self.frontier, self.provisional)
        if self.asking:
            self.asking.listen(self.frontier, self.provisional)
            await self.asking.ask_more(self.frontier)
        self.frontier.reorder()

    async def _ask_more(self, asking: "AskingDiscovery") -> bool:
        """The queue is empty, but the stored pages may hold rows that were missed on the way, and so new queries."""
        if await asking.ask_more(self.frontier):
            return True
        self.frontier.spawn(self._catch_up())
        if await self.frontier.run() != "finished":  # it keeps the run alive meanwhile
            return True
        blind, asking.blind_pages = sorted(asking.blind_pages), set()
        await asyncio.to_thread(read_again, self.database, self.relation.id, self.discovery, self.workers, blind)
        await self.writer.read(asking.feed_table, self.relation)
        asking.asker.warn_of_unused()
        return await asking.ask_more(self.frontier) or await self.writer.read(queue.is_unfinished, self.relation.id)

    async def _catch_up(self) -> None:
        await asyncio.to_thread(self._learn)
        self.provisional.adopt(await self.writer.read(patterns.trusted, self.relation.id))

    def _learn(self) -> None:
        with self._settling:
            self.changes.update(settle(self.database, self.relation.name, self.opening.run_id, self.workers))

    def _learn_in_turn(self) -> None:
        while not self.database.write(runs.take_turn_to_learn, self.relation.id, self.opening.run_id):
            if self.workers.closed:
                raise InterruptedWorkError
            time.sleep(0.1)
        self._learn()

    async def close(self, reason: str) -> None:
        """Commit what is left, then learn from it."""
        self.closing, self.frontier.reason = True, self.frontier.reason or reason
        for chore in [*self.frontier.chores, *self.provisional.lessons]:
            chore.cancel()
        try:
            await self.writer.drain()
            self.error = self.error or self.frontier.failure
            if self.error is None:
                await self.writer.write(self._leave_sites)
                await self._settle(patience=_LEARNING_AFTER_CTRL_C if reason == "shutdown" else None)
            stats = {**self.tally.snapshot(), **{f"rows_{kind}": count for kind, count in self.changes.items()}}
            await self.writer.write(runs.end, self.opening.run_id, "failed" if self.error else reason, stats)
        except Exception as error:  # noqa: BLE001 - Scrapy would log it and exit 0
            self.error = self.error or error

    def _leave_sites(self, connection: Connection) -> None:
        for site in self.frontier.every_site:
            runs.note_site(connection, site.id, patience=site.patience)
        runs.release(connection, self.opening.run_id)

    async def _settle(self, patience: float | None) -> None:
        learning = asyncio.ensure_future(asyncio.to_thread(self._learn_in_turn))
        deadline = time.monotonic() + (patience or float("inf"))
        with _noting_ctrl_c() as interrupted:
            while (await asyncio.wait([learning], timeout=1))[1]:
                if time.monotonic() > deadline or interrupted:
                    await asyncio.to_thread(self.workers.close)
                elif self.database.engine.name != "sqlite":  # there it would wait for the lock that publishing holds
                    await self.writer.write(runs.beat, self.opening.run_id, self.tally.snapshot())
        with suppress(InterruptedWorkError):
            learning.result()
            self.settled = True

    def release(self) -> None:
        self.writer.close()
        self.setup.resources.close()
