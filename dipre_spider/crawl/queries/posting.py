"""Send a named form by POST, with the hidden values that its page gives out now."""

import asyncio
import json

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from dipre_spider.crawl.answers import RefusedError
from dipre_spider.crawl.queries.matching import is_harmful
from dipre_spider.crawl.queries.probes import POSTED, signature
from dipre_spider.crawl.reach.forms import URLENCODED
from dipre_spider.crawl.reach.middleware import SourceMiddleware, forms_in
from dipre_spider.task import Source

_STALE_TOKEN = {400, 403, 419, 422}


class PostingMiddleware(SourceMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._hidden: dict[int, str] = {}  # by form
        self._lock = asyncio.Lock()

    async def process_request(self, request: Request) -> Request | None:
        if POSTED not in request.url or "visit" not in request.meta or not (source := self.source_of(request)):
            return None
        action, _, data = request.url.partition(POSTED)
        note = json.loads(request.meta["visit"].page.note)
        hidden = await self._hidden_values(note["form"], note["on"], source)
        # A POST is never conditional.
        headers = {name: value for name, value in request.headers.items() if not name.startswith(b"If-")}
        meta = {**request.meta, "posted": (note["form"], hidden)}
        posting = request.replace(
            url=action, method="POST", body=f"{hidden}&{data}".strip("&"), headers=headers, meta=meta
        )
        posting.headers.update({**URLENCODED, "Referer": note["on"]})
        return posting

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if response.status not in _STALE_TOKEN or "posted" not in request.meta or "reposted" in request.meta:
            return response
        form, hidden = request.meta["posted"]
        if self._hidden.get(form) == hidden:
            del self._hidden[form]
        return request.replace(url=request.meta["visit"].page.url, meta={**request.meta, "reposted": True})

    async def _hidden_values(self, number: int, url: str, source: Source) -> str:
        async with self._lock:
            if number not in self._hidden:
                page = await self.session.errands.fetch(url, source)
                form = next((form for form in forms_in(page) if signature(form) == number), None)
                if form is None or is_harmful(form):
                    raise RefusedError(f"its form is no longer on {url}")
                self._hidden[number] = form.encode(
                    [(it.name, it.value or "") for it in form.of_kind("hidden") if it.name]
                )
                await self.session.errands.rest(url, source)
            return self._hidden[number]
