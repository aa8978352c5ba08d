"""Run a fetched page's scripts in Chromium, and store the page that they build."""

import asyncio
import os
import shutil
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadTimeoutError
from scrapy.http import Response
from scrapy.settings import BaseSettings

from dipre_spider.crawl.answers import header
from dipre_spider.crawl.reach.middleware import SourceMiddleware
from dipre_spider.crawl.reach.rendering import Rendering, ScriptCache
from dipre_spider.errors import DipreError, import_extra

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
# The browser can reach no host itself. What a page asks for is fetched by Scrapy, with the crawl's manners.
_NO_NETWORK = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_TABS = 4
_TO_LAUNCH = 10.0  # seconds


def launch_options(settings: BaseSettings) -> dict[str, Any]:
    """Raises if there is no browser to launch."""
    import_extra("scrapy_playwright.handler", "js")
    wanted = settings["DIPRE_CHROMIUM"]
    program = next(filter(None, map(shutil.which, [wanted] if wanted else _PROGRAMS)), None)
    if program is None:
        missing = f"DIPRE_CHROMIUM names no program: {wanted}" if wanted else "js needs Chromium, which is not on PATH"
        raise DipreError(f"{missing}. Install it (apt install chromium), or set DIPRE_CHROMIUM to its path.")
    given = settings.getdict("PLAYWRIGHT_LAUNCH_OPTIONS")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium has no sandbox for root
    ours = {"executable_path": program, "chromium_sandbox": not is_root, "handle_sigint": False}
    return {**ours, **given, "args": [*_NO_NETWORK, *given.get("args", ())]}


class BrowserMiddleware(SourceMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._handler = import_extra("scrapy_playwright.handler", "js").ScrapyPlaywrightDownloadHandler(crawler)
        self._tabs, self._scripts = asyncio.Semaphore(_TABS), ScriptCache()
        self._timeout = crawler.settings.getfloat("DIPRE_JS_TIMEOUT")
        crawler.signals.connect(self._close, signals.spider_closed)

    async def _close(self) -> None:
        await self._handler.close()

    def _wants(self, request: Request) -> bool:
        source = self.source_of(request)
        return "visit" in request.meta and source is not None and source.js

    def process_request(self, request: Request) -> None:
        if self._wants(request):  # the markup may be unchanged while what its scripts fetch has changed
            request.headers.pop("If-None-Match", None)
            request.headers.pop("If-Modified-Since", None)

    async def process_response(self, request: Request, response: Response) -> Response:
        is_page = response.status == 200 and "html" in (header(response, "Content-Type") or "html").lower()
        if not is_page or not self._wants(request) or not (source := self.source_of(request)):
            return response
        errands, visit = self.session.errands, request.meta["visit"]
        rendering = Rendering(response, source, errands, self._scripts)
        async with self._tabs:
            html = await self._render(response.url, rendering)
        # Half a page is better than none, but must not take the place of a whole one.
        if rendering.trouble and (visit.tries < errands.requests.retries or visit.page.content_id is not None):
            if isinstance(rendering.trouble, Exception):
                raise rendering.trouble
            return response.replace(status=rendering.trouble.status, headers=rendering.trouble.headers)
        headers = response.headers.copy()
        headers.update({"Content-Type": "text/html; charset=utf-8", "ETag": "", "Last-Modified": ""})
        return response.replace(body=html.encode(errors="replace"), headers=headers)

    async def _render(self, url: str, rendering: Rendering) -> str:
        method = import_extra("scrapy_playwright.page", "js").PageMethod(rendering.finish, self._timeout)
        agent = self.crawler.settings["USER_AGENT"]
        meta = {
            "playwright": True,
            "playwright_context_kwargs": {"service_workers": "block", "accept_downloads": False, "user_agent": agent},
            "playwright_page_init_callback": rendering.attach,
            "playwright_page_goto_kwargs": {"wait_until": "commit", "timeout": 0},
            "playwright_page_methods": [method],
            "playwright_include_page": True,
        }
        request = Request(url, meta=meta)
        try:
            await asyncio.wait_for(self._handler.download_request(request), 2 * self._timeout + _TO_LAUNCH)
        except TimeoutError:  # a script that never ends
            if rendering.html is None:
                raise DownloadTimeoutError from None
        except Exception as error:
            if "BrowserType.launch" in str(error):
                self.session.frontier.fail(DipreError(f"Chromium does not start: {str(error).splitlines()[0]}."))
            raise
        finally:
            await rendering.close()
        return rendering.html or ""
