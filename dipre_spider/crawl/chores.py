"""Work beside the downloads. The crawl does not end before it does, and fails with it."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Coroutine
from functools import partial
from typing import Any

Work = Coroutine[Any, Any, Any] | asyncio.Future[Any]


class Chores(ABC):
    """`reason` is why the crawl must end, once it must."""

    def __init__(self) -> None:
        self.chores: set[asyncio.Future[Any]] = set()  # work that may still add to the queue
        self.failure: BaseException | None = None
        self.reason = ""
        self._pauses = 0
        self._attention = asyncio.Event()

    def spawn(self, work: Work, *, paused: bool = False) -> None:
        chore = asyncio.ensure_future(work)
        self.chores.add(chore)
        self._pauses += paused
        chore.add_done_callback(partial(self._chore_done, paused=paused))

    def pause_for(self, work: Work) -> None:
        """Run a chore that may change what is best to fetch, and send nothing meanwhile."""
        self.spawn(work, paused=True)

    def fail(self, error: BaseException | None) -> None:
        self.failure, self.reason = self.failure or error, "failed"
        self._attention.set()

    def _chore_done(self, chore: asyncio.Future[Any], *, paused: bool) -> None:
        self.chores.discard(chore)
        self._pauses -= paused
        if not chore.cancelled() and chore.exception():
            self.fail(chore.exception())
        self._after_chore(paused=paused)

    @abstractmethod
    def _after_chore(self, *, paused: bool) -> None: ...
