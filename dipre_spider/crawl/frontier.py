"""The frontier: hands Scrapy a bounded window of the database's queue, site by site."""

import asyncio
import heapq
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from scrapy.settings import BaseSettings

from dipre_spider.crawl.chores import Chores
from dipre_spider.crawl.limits import Tally
from dipre_spider.crawl.robots import Robots, SiteClosedError
from dipre_spider.crawl.sites import SiteQueue, Visit
from dipre_spider.crawl.writer import Writer
from dipre_spider.store import queue, runs
from dipre_spider.store.queue import Outcome

MAX_WAIT = 120.0  # a site that asks for a longer pause is left to a later run
_WINDOW = 200
_WORTH_WAITING = 3.0  # seconds that a focused crawl waits for its best site, before it turns to the others
_MAX_UNCOMMITTED = 300
_MAX_REMEMBERED_SITES = 2000


@dataclass(frozen=True)
class Hooks:
    """What the frontier leaves to others."""

    send: Callable[[Visit], None]
    prepare: Callable[[Visit], Awaitable[Robots]]
    turn_away: Callable[[Visit], Outcome | None]
    delay: Callable[[Visit], float]


class Frontier(Chores):
    """If `focused`, the best page of all sites goes next; otherwise the sites take turns.

    If `by_level`, a site's depth is finished before its next begins, so that depths are exact.
    """

    def __init__(
        self,
        writer: Writer,
        run_id: int,
        tally: Tally,
        settings: BaseSettings,
        hooks: Hooks,
        *,
        focused: bool,
        by_level: bool,
    ) -> None:
        super().__init__()
        self.writer, self.run_id, self.tally, self.hooks = writer, run_id, tally, hooks
        self.focused, self.by_level = focused, by_level
        self.sites: dict[int, SiteQueue] = {}
        self.on_finish: list[Callable[[Visit, Outcome], None]] = []  # these may still add to the outcome
        self._per_site = settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        self._at_once = settings.getint("CONCURRENT_REQUESTS") or 10_000
        self._window = _WINDOW // 10 if focused else _WINDOW
        self._released: dict[int, SiteQueue] = {}
        self._awake: dict[int, SiteQueue] = {}
        self._downloads = self._under_way = 0
        self._pumping = False

    async def run(self) -> str:
        """Crawl until nothing is queued or a limit is reached, and return which."""
        began = time.monotonic()
        while True:
            self._attention.clear()
            self.reason = self.reason or self.tally.limit_reached()
            quiet = not self._under_way and not self.chores
            done = [n for n, site in self.sites.items() if site.idle or (site.draining and not site.under_way)]
            for number in done:
                self._release(number)
            relation_id, stats = self.writer.relation_id, self.tally.snapshot()
            claims = await self.writer.write(
                runs.heartbeat, relation_id, self.run_id, stats, done, claim=not self.reason
            )
            if self.failure:
                raise self.failure
            if quiet and not self._under_way and not self.chores and not claims.waiting:
                return "finished"
            if self.reason and (not self._under_way or "timeout" in self.reason):
                return self.reason
            self._hold(claims)
            # Runs that start together, or lack work, share out the sites sooner if they ask more often.
            in_stride = self.sites and time.monotonic() > began + 2
            with suppress(TimeoutError):
                await asyncio.wait_for(self._attention.wait(), 1.0 if in_stride else 0.2)

    @property
    def is_streaming(self) -> bool:
        """Whether more pages are on their way, and no choice waits for this one's links."""
        return self._downloads > 1 and not self.focused

    @property
    def every_site(self) -> list[SiteQueue]:
        return [*self.sites.values(), *self._released.values()]

    def _release(self, number: int) -> None:
        site = self._released[number] = self.sites.pop(number)
        site.forget()
        if len(self._released) > _MAX_REMEMBERED_SITES:
            del self._released[next(iter(self._released))]

    def _hold(self, claims: runs.Claims) -> None:
        held = {row.id: row for row in claims.held}
        for number, site in self.sites.items():
            if number not in held and site.ready:  # its lease lapsed, and another run has it
                site.forget()
        for rank, row in enumerate(held.values()):
            site = (
                self.sites.get(row.id) or self._released.pop(row.id, None) or SiteQueue(row.id, row.name, row.patience)
            )
            if row.id not in self.sites:  # another run may have asked it only just now
                site.next_at = max(site.next_at, time.monotonic() + row.not_before - time.time())
            self.sites[row.id], site.draining = site, rank < claims.surplus
            if not site.taken:
                site.note_queued(float("-inf"))
            self.wake(site)

    def _after_chore(self, *, paused: bool) -> None:
        for site in self.sites.values() if paused else ():
            self.wake(site)
        self._call_for_attention_if_idle()

    def _call_for_attention_if_idle(self) -> None:
        if not self._under_way and not self.chores and (self.reason or all(site.idle for site in self.sites.values())):
            self._attention.set()

    def wake(self, site: SiteQueue) -> None:
        self._awake[site.id] = site
        if not self._pumping:
            self._pumping = True
            asyncio.get_running_loop().call_soon(self._pump)

    def _pump(self) -> None:
        self._pumping = False
        self.reason = self.reason or self.tally.limit_reached()
        try:
            self._start_pages()
        except Exception as error:  # noqa: BLE001 - the event loop would log it, and the run wait for ever
            self.fail(error)
        self._call_for_attention_if_idle()

    def _start_pages(self) -> None:
        while self._awake and not self.reason and not self._pauses and self._has_room():
            site = self._best_site() if self.focused else next(iter(self._awake.values()))
            if site.id in self.sites and self._step(site):
                self._awake[site.id] = self._awake.pop(site.id, site)
            elif self.focused and site.id in self.sites and not site.idle and not site.draining:
                break  # a fetch is better spent on the best page later than on a worse one now
            else:
                self._awake.pop(site.id, None)

    def _has_room(self) -> bool:
        most = min(self._at_once, 4) if self.focused else self._at_once + _MAX_UNCOMMITTED
        return self._downloads < self._at_once and self._under_way < most and self.tally.has_room(self._downloads)

    def _best_site(self) -> SiteQueue:
        soon = time.monotonic() + _WORTH_WAITING
        waiting = [
            s for s in self.sites.values() if s.best < float("inf") and not s.draining and (s.timer_at or 0) < soon
        ]
        return min(waiting, key=lambda site: site.best) if waiting else next(iter(self._awake.values()))

    def _step(self, site: SiteQueue) -> bool:
        """Start on the site's next page, if it may go now."""
        if site.draining or site.preparing:
            return False
        if (wait := site.next_at - time.monotonic()) > MAX_WAIT and wait > site.own_delay:
            site.given_up = site.given_up or f"asked for a pause of {wait / 60:.0f} minutes"
        if site.given_up:
            if not site.under_way and not site.refilling and not site.idle:
                self._prepare(site, self._give_up(site))
            return False
        outranked = site.best_unread is not None and (not site.ready or site.best_unread < site.ready[0].priority)
        if (outranked or (site.best_unread is not None and len(site.ready) < self._window // 4)) and not site.refilling:
            if outranked and len(site.ready) >= self._window:  # or the window would grow with each better link
                site.put_back()
            self.spawn(self._refill(site, set(site.taken)))
        if outranked or not site.ready:
            return False
        visit = site.ready[0]
        robots = site.robots.get(visit.page.url[:5])
        if robots is None or robots.expires < time.monotonic():
            self._prepare(site, self._ask_robots(visit))
            return False
        outcome = self.hooks.turn_away(visit)
        delay = self.hooks.delay(visit)
        if delay > site.own_delay:
            site.own_delay = delay
        if outcome is None and not self._may_send(visit, max(robots.delay, delay)):
            return False
        heapq.heappop(site.ready)
        site.under_way[visit.page.id] = visit.page.depth
        self._under_way += 1
        if outcome is not None:
            self.finish(visit, outcome)
        else:
            site.downloads += 1
            self._downloads += 1
            self.hooks.send(visit)
        return True

    def _may_send(self, visit: Visit, delay: float) -> bool:
        site, now = visit.site, time.monotonic()
        share = max(self._at_once // len(self.sites), 1)  # so that slow sites cannot hold every connection
        if site.downloads >= (1 if delay else min(self._per_site, share)):
            return False
        if self.by_level and min(site.under_way.values(), default=visit.page.depth) < visit.page.depth:
            return False
        if now < site.next_at:
            if site.timer_at != site.next_at:
                site.timer_at = site.next_at
                asyncio.get_running_loop().call_later(site.next_at - now, self._time_is_up, site)
            return False
        visit.rest = delay
        return True

    def _time_is_up(self, site: SiteQueue) -> None:
        site.timer_at = None
        self.wake(site)

    def _refill(self, site: SiteQueue, taken: set[int]) -> Coroutine[Any, Any, None]:
        site.refilling, site.queued_meanwhile = True, None
        limit = len(taken) + self._window
        query = self.writer.read(queue.next_pages, site.id, self.run_id, limit)

        async def take() -> None:
            pages = await query
            site.refilling = False
            site.fill(page for page in pages if page.id not in taken and site.id in self.sites)
            site.best_unread = pages[-1].priority if len(pages) == limit else None
            if site.queued_meanwhile is not None:
                site.note_queued(site.queued_meanwhile)
            self.wake(site)

        return take()

    def _prepare(self, site: SiteQueue, work: Awaitable[None]) -> None:
        async def while_paused() -> None:
            await work
            site.preparing = False
            self.wake(site)

        site.preparing = True
        self.spawn(while_paused())

    async def _ask_robots(self, visit: Visit) -> None:
        try:
            robots = visit.site.robots[visit.page.url[:5]] = await self.hooks.prepare(visit)
            visit.site.next_at = max(visit.site.next_at, time.monotonic() + robots.delay)
        except SiteClosedError as error:
            visit.site.given_up = str(error)

    async def _give_up(self, site: SiteQueue) -> None:
        site.forget()
        self.tally.paused[site.name] = site.given_up
        self.tally.counts["failed"] += await self.writer.write(queue.fail_queued, site.id, site.given_up)

    def downloaded(self, visit: Visit) -> None:
        site = visit.site
        site.downloads -= 1
        self._downloads -= 1
        if visit.rest:
            site.next_at = max(site.next_at, time.monotonic() + visit.rest)
        self.wake(site)

    def retry(self, visit: Visit, wait: float) -> None:
        """Try again after `wait` seconds, behind the other pages of the same depth."""

        def requeue() -> None:
            visit.tries += 1
            visit.priority += 0.1
            heapq.heappush(visit.site.ready, visit)
            self._leave(visit)

        asyncio.get_running_loop().call_later(wait, requeue)

    def finish(self, visit: Visit, outcome: Outcome) -> asyncio.Task[None]:
        """Commit how a visit ended. Until then it counts as under way, which is the back-pressure."""

        def committed(transaction: asyncio.Task[None]) -> None:
            if not transaction.cancelled() and transaction.exception():
                self.fail(transaction.exception())
            visit.site.taken.discard(visit.page.id)
            self.note_links(outcome.links)
            self._leave(visit)

        for listener in self.on_finish:
            listener(visit, outcome)
        self.tally.counts[outcome.columns["state"]] += 1
        transaction = self.writer.commit(outcome, more_coming=self.is_streaming)
        transaction.add_done_callback(committed)
        return transaction

    def note_links(self, links: list[queue.Link]) -> None:
        """These are in the database now."""
        for link in links:
            if site := self.sites.get(queue.site_id(self.writer.relation_id, link.url)):
                site.note_queued(link.priority)
                self.wake(site)
            else:
                self._attention.set()

    def reorder(self) -> None:
        """Priorities have changed in the database."""
        for site in self.sites.values():
            site.put_back()
            self.wake(site)
        self._attention.set()

    def _leave(self, visit: Visit) -> None:
        del visit.site.under_way[visit.page.id]
        self._under_way -= 1
        self.wake(visit.site)
