"""Building requests: timeouts that grow with each try, validators, credentials."""

import asyncio
from collections.abc import Callable, Mapping
from typing import Any

from scrapy import Request
from scrapy.core.engine import EngineState
from scrapy.crawler import Crawler
from scrapy.http import Response
from w3lib.http import basic_auth_header

from dipre_spider.crawl.robots import Robots, fetch_robots, product_token
from dipre_spider.crawl.sites import Visit
from dipre_spider.inputs.start_urls import Credentials
from dipre_spider.urls import origin_of, owner_of, site_of

_LEAST_RETRY_TIMEOUT = 3.0


class Requests:
    def __init__(
        self, crawler: Crawler, credentials: Credentials, parse: Callable[..., Any], failed: Callable[..., Any]
    ):
        settings = crawler.settings
        self.crawler, self.credentials = crawler, credentials
        self._named_origins = set(map(origin_of, getattr(crawler.spider, "start_urls", ())))
        self.parse, self.failed = parse, failed
        self.first_timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        self.max_timeout = max(settings.getfloat("DIPRE_MAX_TIMEOUT"), self.first_timeout)
        self.retries = settings.getint("RETRY_TIMES") if settings.getbool("RETRY_ENABLED") else 0
        self.obey_robots = settings.getbool("ROBOTSTXT_OBEY")
        self.known_robots: dict[str, Robots] = {}  # by origin, from errands that came before the site's pages
        self.agent = product_token(settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"] or "")

    def timeout(self, visit: Visit) -> float:
        if not self.retries:
            return self.first_timeout
        grown = self.first_timeout * (self.max_timeout / self.first_timeout) ** (visit.tries / self.retries)
        return float(min(max(grown, visit.site.patience, _LEAST_RETRY_TIMEOUT * bool(visit.tries)), self.max_timeout))

    def _headers(self, url: str) -> dict[str, str | bytes]:
        account = self.credentials.get(site_of(url))
        if not account or (url.startswith("http:") and origin_of(url) not in self._named_origins):
            return {}  # a password goes in the clear only where the user has written http
        return {"Authorization": basic_auth_header(*account, encoding="utf-8")}

    @property
    def _is_too_late(self) -> bool:
        """Scrapy refuses requests once it is closing, which the run learns only later. Their pages stay queued."""
        return self.crawler.engine.state in {EngineState.SPIDER_CLOSING, EngineState.STOPPING, EngineState.STOPPED}

    def send(self, visit: Visit) -> None:
        if self._is_too_late:
            return
        page, headers = visit.page, self._headers(visit.page.url)
        if page.content_id is not None:
            validators = {"If-None-Match": page.etag, "If-Modified-Since": page.last_modified}
            headers.update((name, value.encode("latin-1")) for name, value in validators.items() if value)
        visit.timeout = self.timeout(visit)
        # A canonical URL needs no second escaping.
        meta = {"visit": visit, "download_timeout": visit.timeout, "verbatim_url": True}
        request = Request(visit.verbatim or page.url, self.parse, headers=headers, meta=meta, errback=self.failed)
        self.crawler.engine.crawl(request)

    async def get(
        self,
        url: str,
        *,
        method: str = "GET",
        body: bytes | None = None,
        headers: Mapping[str, str] | None = None,
        meta: Mapping[str, Any] | None = None,
    ) -> Response:
        """Fetch a verbatim URL that is no page of the crawl, with all the time it may need."""
        meta = {"download_timeout": self.max_timeout, "autothrottle_dont_adjust_delay": True, **(meta or {})}
        own = self._headers(url)
        if "for_owner" in meta and meta["for_owner"] != owner_of(site_of(url)):
            own, meta["dont_merge_cookies"] = {}, True  # one site's scripts must not read another as the user
        request = Request(url, method=method, body=body, headers={**own, **(headers or {})}, meta=meta)
        if self._is_too_late:
            raise asyncio.CancelledError
        return await self.crawler.engine.download_async(request)

    async def robots(self, visit: Visit) -> Robots:
        if not self.obey_robots:
            return Robots()

        async def timed(url: str) -> Response:
            response = await self.get(url)
            if (latency := response.meta.get("download_latency", 0)) > self.first_timeout / 2:
                visit.site.note_need(latency)
            return response

        origin = origin_of(visit.page.url)
        return self.known_robots.pop(origin, None) or await fetch_robots(origin, self.agent, timed, self.retries)
