"""One thread owns the crawl's database work, and commits whatever is waiting."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Concatenate, ParamSpec, TypeVar

from dipre_spider.store import queue
from dipre_spider.store.database import Connection, Database
from dipre_spider.store.queue import Outcome

P = ParamSpec("P")
T = TypeVar("T")

_GATHERING = 0.04  # seconds; a transaction costs as much as several pages


class Writer:
    def __init__(self, database: Database, relation_id: int) -> None:
        self.database, self.relation_id = database, relation_id
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="writer")
        self._waiting: list[Outcome] = []
        self._next: asyncio.Task[None] | None = None
        self._turn = asyncio.Lock()
        self._failure: Exception | None = None

    def read(
        self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> asyncio.Future[T]:
        return self._run(partial(self.database.read, query, *args, **kwargs))

    def write(
        self, change: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> asyncio.Future[T]:
        return self._run(partial(self.database.write, change, *args, **kwargs))

    def _run(self, work: Callable[[], T]) -> asyncio.Future[T]:
        def guarded() -> T:
            # After one failure nothing more is written: a later page may count on a lost one's links.
            if self._failure is not None:
                raise self._failure
            try:
                return work()
            except Exception as error:
                self._failure = error
                raise

        return asyncio.wrap_future(self._thread.submit(guarded))

    def commit(self, outcome: Outcome, *, more_coming: bool) -> asyncio.Task[None]:
        """Returns the transaction that will hold this outcome."""
        self._waiting.append(outcome)
        if self._next is None:
            self._next = asyncio.create_task(self._flush(_GATHERING * more_coming))
        return self._next

    async def _flush(self, wait: float) -> None:
        async with self._turn:
            await asyncio.sleep(wait)
            batch, self._waiting, self._next = self._waiting, [], None
            await self.write(queue.commit, self.relation_id, batch)

    async def drain(self) -> None:
        await asyncio.sleep(0)
        async with self._turn:
            await self._run(lambda: None)

    def close(self) -> None:
        self._thread.shutdown()
