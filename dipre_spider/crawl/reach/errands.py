"""Requests for what is no page of the crawl. They keep the same manners: robots.txt, the pace, the address guard."""

import asyncio
import time
from collections.abc import Mapping
from typing import Any

from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from dipre_spider.crawl.answers import MAX_REDIRECTS, RefusedError, describe_error, redirect_target
from dipre_spider.crawl.frontier import MAX_WAIT, Frontier
from dipre_spider.crawl.requests import Requests
from dipre_spider.crawl.robots import BLOCKED, Robots, SiteClosedError, fetch_robots
from dipre_spider.store import queue
from dipre_spider.task import Source
from dipre_spider.urls import origin_of, site_of, verbatim

_MAX_SITES = 500


def explain(error: BaseException) -> str:
    return str(error) if isinstance(error, IgnoreRequest) else describe_error(error)


def _is_stale(asked: asyncio.Future[Robots]) -> bool:
    return asked.done() and not asked.exception() and asked.result().expires <= time.monotonic()


class Errands:
    def __init__(self, requests: Requests, frontier: Frontier) -> None:
        self.requests, self._frontier = requests, frontier
        self._robots: dict[str, asyncio.Future[Robots]] = {}
        self._turns: dict[str, asyncio.Lock] = {}

    async def robots(self, url: str) -> Robots:
        origin, requests = origin_of(url), self.requests
        site = self._frontier.sites.get(queue.site_id(self._frontier.writer.relation_id, url))
        known = (site and site.robots.get(url[:5])) or requests.known_robots.get(origin)
        if not requests.obey_robots or (known and known.expires > time.monotonic()):
            return known or Robots()
        if len(self._robots) > _MAX_SITES:
            for cache in (self._robots, self._turns, requests.known_robots):
                cache.clear()
        asked = self._robots.get(origin)
        if asked is None or _is_stale(asked):
            asking = fetch_robots(origin, requests.agent, requests.get, requests.retries)
            self._robots[origin] = asyncio.ensure_future(asking)
        requests.known_robots[origin] = robots = await asyncio.shield(self._robots[origin])
        return robots

    async def rest(self, url: str, source: Source) -> None:
        """Wait out the pause that the site needs between two requests."""
        if (asked := (await self.robots(url)).delay) > max(MAX_WAIT, source.delay or 0):
            raise RefusedError(f"robots.txt asks for a pause of {asked / 60:.0f} minutes")
        if delay := max(asked, source.delay or 0):
            async with self._turns.setdefault(site_of(url), asyncio.Lock()):
                await asyncio.sleep(delay)

    async def fetch(
        self,
        url: str,
        source: Source,
        *,
        method: str = "GET",
        body: bytes | None = None,
        headers: Mapping[str, str] | None = None,
        meta: Mapping[str, Any] | None = None,
    ) -> Response:
        """Follows redirects. Bodies and headers never follow one to another site."""
        if (target := verbatim(url)) is None:
            raise RefusedError("no http or https URL")
        for _ in range(MAX_REDIRECTS):
            url = target
            try:
                robots = await self.robots(url)
            except SiteClosedError as error:
                raise RefusedError(str(error)) from None
            if not robots.allows(url):
                raise RefusedError(BLOCKED)
            await self.rest(url, source)
            marks = {"source": source, **(meta or {})}
            response = await self.requests.get(url, method=method, body=body, headers=headers, meta=marks)
            if (target := redirect_target(response)) is None:
                return response
            stays = origin_of(target) == origin_of(url)
            if not stays or response.status not in {307, 308}:
                method, body = "GET", None
            headers = headers if stays else None
        raise RefusedError("redirect loop")
