"""Sign in before a source's first page, and again whenever its session lapses."""

import asyncio
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from dipre_spider.crawl.answers import RefusedError, redirect_target
from dipre_spider.crawl.reach.errands import explain
from dipre_spider.crawl.reach.forms import URLENCODED, Form
from dipre_spider.crawl.reach.middleware import SourceMiddleware, forms_in
from dipre_spider.crawl.reach.sign_out import ACTS_ON_ACCOUNT, acts_on_account
from dipre_spider.errors import DipreError
from dipre_spider.inputs.accounts import account_of
from dipre_spider.task import Source
from dipre_spider.urls import canonical, origin_of, owner_of_url

_PASSWORD_INPUT = re.compile(rb"type\s*=\s*[\"']?password", re.I)
_USER_NAME = re.compile(r"user|login|mail|account|name|phone|用户|账号|帐号|邮箱|手机", re.I)
_MAX_LAPSES = 3  # for one page; a session may lapse again before the page has its turn
_OWN = {"signing_in": True}


@dataclass
class _Account:
    """`places` are where the site sends visitors who are not signed in."""

    places: set[tuple[str, str]]
    sign_ins: int = 0
    forbids_when_lapsed: bool = True  # until a 403 has outlasted two new sign-ins
    failure: DipreError | None = None
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


def _place(url: str) -> tuple[str, str]:
    parts = urlsplit(canonical(url) or "")
    return parts.netloc, parts.path.rstrip("/")


def sign_in_form(response: Response) -> Form | None:
    """The form with one password input and the fewest others: one that signs up asks for more."""
    forms = forms_in(response) if _PASSWORD_INPUT.search(response.body) else []
    forms = [form for form in forms if len(form.of_kind("password")) == 1 and form.of_kind("text", "email", "tel")]
    return min(forms, key=lambda form: len(form.of_kind("text", "email", "tel")), default=None)


class SignInMiddleware(SourceMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._accounts: dict[str, _Account] = {}

    def _account_for(self, request: Request) -> tuple[Source, _Account] | None:
        source = self.source_of(request)
        if source is None or not source.sign_in or "signing_in" in request.meta:
            return None
        if owner_of_url(request.url) not in map(owner_of_url, (source.sign_in, *source.start_urls)):
            return None
        return source, self._accounts.setdefault(source.sign_in, _Account({_place(source.sign_in)}))

    async def process_request(self, request: Request) -> None:
        if found := self._account_for(request):
            source, account = found
            if acts_on_account(request.url) and request.url not in source.start_urls:  # from a redirect or a sitemap
                raise RefusedError(ACTS_ON_ACCOUNT)
            await self._renew(source, account, 0)
            request.meta["sign_ins"] = account.sign_ins

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if not (found := self._account_for(request)) or not self._has_lapsed(request, response, *found):
            return response
        source, account = found
        lapses = request.meta.get("lapses", 0)
        # A new session may lapse too before the page has its turn, so one more 403 proves nothing yet.
        if lapses >= 2 and response.status == 403 and request.meta["sign_ins"] == account.sign_ins:
            account.forbids_when_lapsed = False
            return response
        if lapses >= _MAX_LAPSES:
            return response.replace(status=401)  # the sign-in page must not take the place of a stored one
        await self._renew(source, account, request.meta["sign_ins"])
        await self.session.errands.rest(canonical(request.url) or source.sign_in, source)
        return request.replace(meta={**request.meta, "lapses": lapses + 1})

    def _has_lapsed(self, request: Request, response: Response, source: Source, account: _Account) -> bool:
        if request.meta.get("dont_merge_cookies"):  # it was sent without the session
            return False
        if response.status == 401 or (response.status == 403 and account.forbids_when_lapsed):
            return True
        if target := redirect_target(response):
            return _place(target) in account.places and _place(request.url) not in account.places
        form = sign_in_form(response) if canonical(request.url) != source.sign_in else None
        return form is not None and (_place(form.action) in account.places or form.action == response.url)

    async def _renew(self, source: Source, account: _Account, lapsed: int) -> None:
        """Sign in, unless another request has done so since sign-in number `lapsed`."""
        async with account.lock:
            if account.sign_ins == lapsed and account.failure is None:
                try:
                    await self._sign_in(source, account)
                    account.sign_ins += 1
                except Exception as error:  # noqa: BLE001 - one failure ends the run: more tries could lock the account
                    account.failure = DipreError(f"Cannot sign in at {source.sign_in}: {explain(error)}.")
                    self.session.frontier.fail(account.failure)
        if account.failure:
            raise IgnoreRequest

    async def _sign_in(self, source: Source, account: _Account) -> None:
        errands = self.session.errands
        page = await errands.fetch(source.sign_in, source, meta=_OWN)
        if (form := sign_in_form(page)) is None:
            if account.sign_ins and page.status < 400:  # the session still holds, and so it shows no form
                return
            raise RefusedError(f"HTTP {page.status}" if page.status >= 400 else "it has no form for a password")
        downgrades = source.sign_in.startswith("https:") and not form.action.startswith("https:")
        if owner_of_url(form.action) != owner_of_url(source.sign_in) or downgrades:
            raise RefusedError(f"its form would send the password to {form.action.partition('?')[0]}")
        account.places |= {_place(page.url), _place(form.action)}
        inputs = form.of_kind("text", "email", "tel")
        name = next((it for it in inputs if _USER_NAME.search(f"{it.name} {it.kind} {it.label}")), inputs[0]).name
        filled = dict(zip((name, form.of_kind("password")[0].name), account_of(source), strict=True))
        headers = {**URLENCODED, "Referer": page.url, "Origin": origin_of(page.url)}
        body = form.encode(form.data(filled)).encode()  # always by POST: a URL would show the password in logs
        answer = await errands.fetch(form.action, source, method="POST", body=body, headers=headers, meta=_OWN)
        if answer.status in {400, 401, 403, 422} or sign_in_form(answer):
            raise RefusedError(f"the site did not take {source.account}_USER and {source.account}_PASSWORD")
        if answer.status >= 400 and answer.request and answer.request.method == "POST":
            raise RefusedError(f"HTTP {answer.status}")
        await errands.rest(source.sign_in, source)
