"""One page in the browser: its requests are answered through Scrapy, and it is read once it has come to rest."""

import asyncio
import html
import time
from contextlib import suppress
from typing import Any

from playwright.async_api import Error as BrowserError
from playwright.async_api import Page, Route
from scrapy.exceptions import DownloadTimeoutError, IgnoreRequest
from scrapy.http import Response

from dipre_spider.crawl.reach.errands import Errands
from dipre_spider.extraction.documents import encoding_of
from dipre_spider.task import Source
from dipre_spider.urls import owner_of_url

_NEEDED = {"script", "xhr", "fetch"}  # pictures, fonts and frames add no text; frames are followed as links
_LEFT_TO_SCRAPY = {"cookie", "user-agent", "host", "accept-encoding", "content-length", "connection"}
_UNPACKED = {"content-encoding", "content-length", "transfer-encoding"}
_MAX_REQUESTS = 300
_MAX_CACHED_BYTES = 50 * 2**20
_GLANCE, _QUIET_GLANCES = 0.15, 4
# Scrolling brings in lists that load as they come into view.
_SCROLL_AND_MEASURE = """() => {
    window.scrollTo(0, document.documentElement.scrollHeight);
    return document.readyState === "loading" ? -1 : document.documentElement.textContent.length;
}"""

Answer = dict[str, Any]


class ScriptCache:
    """A site's pages share their scripts, so each is fetched once a run."""

    def __init__(self) -> None:
        self.answers: dict[str, Answer] = {}
        self._size = 0

    def keep(self, url: str, answer: Answer) -> None:
        self._size += len(answer["body"])
        if self._size > _MAX_CACHED_BYTES:
            self.answers, self._size = {}, len(answer["body"])
        self.answers[url] = answer


def _answer(response: Response) -> Answer:
    headers = {
        name.decode("latin-1").lower(): b"\n".join(values).decode("latin-1")
        for name, values in response.headers.items()
    }
    kept = {name: value for name, value in headers.items() if name not in _UNPACKED}
    return {"status": response.status, "headers": kept, "body": response.body}


class Rendering:
    """`trouble` is why the site's own scripts or data did not arrive, if another try may bring them."""

    def __init__(self, response: Response, source: Source, errands: Errands, scripts: ScriptCache) -> None:
        self._response, self._source, self._errands, self._scripts = response, source, errands, scripts
        self.trouble: Response | Exception | None = None
        self._page: Page | None = None
        self._opened = False
        self._requests = 0
        self._pending: set[asyncio.Future[Response]] = set()
        self._moves: list[str] = []
        self.html: str | None = None

    async def attach(self, page: Page, _: object) -> None:
        self._page = page
        page.on("popup", lambda popup: popup.close())
        await page.route("**", self._route)  # the latest route goes first

    async def finish(self, page: Page, timeout: float) -> None:
        deadline, quiet, last = time.monotonic() + timeout, 0, None
        while quiet < _QUIET_GLANCES and time.monotonic() < deadline:
            await asyncio.sleep(_GLANCE)
            state = await page.evaluate(_SCROLL_AND_MEASURE), self._requests
            quiet, last = (quiet + 1 if state == last and state[0] >= 0 and not self._pending else 0), state
        if last is None or last[0] < 0:
            self.trouble = DownloadTimeoutError()
        moves = "".join(f'<a href="{html.escape(url)}"></a>' for url in self._moves)
        self.html = await page.content() + moves
        for pending in self._pending:  # or the page might never finish loading
            pending.cancel()

    async def close(self) -> None:
        if self._page:
            with suppress(BrowserError):
                await self._page.close()

    async def _route(self, route: Route) -> None:
        answer = await self._answer_for(route.request)
        with suppress(BrowserError):  # the page has been closed meanwhile
            await (route.fulfill(**answer) if answer else route.abort())

    async def _answer_for(self, request: Any) -> Answer | None:
        if request.is_navigation_request():
            if request.frame.parent_frame is not None:
                return None
            if self._opened:  # a script leads elsewhere: that is a link for the crawl, and 204 keeps this page open
                self._moves.append(request.url)
                return {"status": 204}
            self._opened = True
            return self._document()
        if request.resource_type == "stylesheet":
            return {"status": 200, "content_type": "text/css", "body": ""}
        if request.resource_type not in _NEEDED or self._requests >= _MAX_REQUESTS or self.html:
            return None
        self._requests += 1
        return self._scripts.answers.get(request.url) or await self._fetch(request)

    def _document(self) -> Answer:
        """The browser is told the encoding that the crawl would read the page in."""
        answer = _answer(self._response)
        encoding = encoding_of(self._response.url, answer["body"], answer["headers"].get("content-type", ""))
        label = {"cp932": "shift_jis", "cp949": "euc-kr", "big5hkscs": "big5"}.get(encoding, encoding.replace("_", "-"))
        answer["headers"]["content-type"] = f"text/html; charset={label}"
        return answer

    async def _fetch(self, request: Any) -> Answer | None:
        headers = {name: value for name, value in request.headers.items() if name not in _LEFT_TO_SCRAPY}
        owner, body = owner_of_url(self._response.url), request.post_data_buffer
        errand = self._errands.fetch(
            request.url, self._source, method=request.method, body=body, headers=headers, meta={"for_owner": owner}
        )
        is_own = owner_of_url(request.url) == owner
        self._pending.add(pending := asyncio.ensure_future(errand))
        try:
            response = await pending
        except asyncio.CancelledError:
            return None
        except Exception as error:  # noqa: BLE001 - to the page, any failure is a network error
            if is_own and not isinstance(error, IgnoreRequest):
                self.trouble = error
            return None
        finally:
            self._pending.discard(pending)
        if is_own and (response.status >= 500 or response.status == 429):
            self.trouble = response
        answer = _answer(response)
        if request.resource_type == "script" and response.status == 200:
            self._scripts.keep(request.url, answer)
        return answer
