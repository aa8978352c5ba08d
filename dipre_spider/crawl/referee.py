"""What each answer means for its page: store it, follow it, try again, or record why not."""

import time
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from scrapy.exceptions import DownloadTimeoutError
from scrapy.http import Response

from dipre_spider.bootstrap.workers import Failure
from dipre_spider.crawl.answers import (
    MAX_REDIRECTS,
    RefusedError,
    describe_error,
    header,
    is_too_large,
    redirect_target,
    retry_after,
)
from dipre_spider.crawl.discovery import Discovery
from dipre_spider.crawl.frontier import MAX_WAIT, Frontier
from dipre_spider.crawl.intake import Fetched, Intake
from dipre_spider.crawl.links import OFF_SITE, header_says_nofollow
from dipre_spider.crawl.requests import Requests
from dipre_spider.crawl.robots import BLOCKED
from dipre_spider.crawl.sites import Visit, folder_of
from dipre_spider.extraction.documents import digest
from dipre_spider.store import queue, runs
from dipre_spider.store.queue import FAILED, FETCHED, MISSING, REDIRECTED, SKIPPED, Content, Outcome
from dipre_spider.task import DAY
from dipre_spider.urls import canonical

MAX_INTERVALS = 32  # a page that never changes is still checked every so many intervals
_REFUSALS = {403, 418, 429}
_PERMANENT = {301, 308}
_PAGE_TYPES = ("text/html", "application/xhtml", "text/plain", "application/octet-stream")


@dataclass
class PageItem:
    """A new or changed page on its way through the pipelines."""

    visit: Visit
    fetched: Fetched = field(repr=False)
    content_id: int
    headers: dict[str, Any]  # what its page keeps of them
    intake: Intake | Failure | None = field(default=None, repr=False)
    cleared: int | None = None


class Referee:
    def __init__(self, frontier: Frontier, requests: Requests, discovery: Discovery, redirects: dict[int, int]) -> None:
        self.frontier, self.requests, self.discovery = frontier, requests, discovery
        self.counts = frontier.tally.counts
        self._redirects = redirects
        self._hops: dict[int, int] = {}
        self._loops = Counter[int]()

    def turn_away(self, visit: Visit) -> Outcome | None:
        """The outcome of a page that must not be asked for."""
        url = visit.page.url
        if not visit.site.robots[url[:5]].allows(visit.verbatim or url):
            self.counts["blocked"] += 1
            return self._outcome(visit, SKIPPED, BLOCKED)
        if cause := visit.site.shut_folders and visit.site.shut_folders.get(folder_of(url)):
            self.frontier.tally.paused[f"{visit.site.name}/{folder_of(url)}/"] = cause
            return self._outcome(visit, FAILED, cause)
        objection = self.discovery.objection(visit.page)
        return self._outcome(visit, SKIPPED, objection) if objection else None

    def answered(self, visit: Visit, response: Response) -> PageItem | None:
        status = response.status
        self.counts["answers"] += 1
        visit.site.note_need(response.meta.get("download_latency", 0))
        if visit.tries and visit.timed_out:  # the headers may have come at once, and the body slowly
            visit.site.note_need(visit.timed_out)
        self.frontier.downloaded(visit)
        if status in _REFUSALS or header(response, "cf-mitigated") == "challenge":
            self._refused(visit, f"HTTP {status}" if status in _REFUSALS else "challenge page", response)
        elif status == 304 and visit.page.content_id is not None:
            self._unchanged(visit, {})
        elif 200 <= status < 300:
            return self._page(visit, response)
        elif 300 <= status < 400 and header(response, "Location"):
            self._redirected(visit, response)
        elif status in {404, 410}:
            self._finish(visit, MISSING, f"HTTP {status}", answers=False, **self._schedule(visit, changed=False))
        elif status >= 500 or status == 408:
            self._pause(visit, retry_after(response))
            self._try_again(visit, f"HTTP {status}")
        else:
            self._finish(visit, FAILED, f"HTTP {status}")
        return None

    def failed(self, visit: Visit, error: BaseException) -> None:
        self.frontier.downloaded(visit)
        if isinstance(error, RefusedError):
            self._finish(visit, SKIPPED, str(error))
        elif is_too_large(error):
            self._finish(visit, SKIPPED, "over the size limit (DOWNLOAD_MAXSIZE)")
        elif isinstance(error, DownloadTimeoutError):
            visit.timed_out = visit.timeout
            visit.site.note_need(visit.timeout)
            self._try_again(visit, "timed out", wait=0)
        else:
            self._try_again(visit, describe_error(error))

    def conclude(self, item: PageItem) -> Outcome:
        """The outcome of a page that has been through extraction."""
        visit, intake = item.visit, item.intake
        assert intake is not None
        if isinstance(intake, Failure):
            return self._outcome(visit, SKIPPED, intake.cause)
        if intake.is_challenge:
            return self._shut_out(visit, "challenge page")
        visit.site.note_success(visit.page.url)
        self.counts["new" if visit.page.content_id is None else "changed"] += 1
        outcome = self._outcome(
            visit, FETCHED, None, answers=True, **item.headers, **self._schedule(visit, changed=True)
        )
        outcome.content = Content(item.content_id, len(item.fetched.body), intake.encoding, intake.title, intake.packed)
        outcome.cleared, outcome.revises = item.cleared, True
        self.discovery.follow(visit.page, intake, outcome)
        self.frontier.tally.note_passed(intake.passed)
        return outcome

    def _page(self, visit: Visit, response: Response) -> PageItem | None:
        page, content_type = visit.page, header(response, "Content-Type")
        nofollow = header_says_nofollow(response.headers.getlist("X-Robots-Tag"), self.requests.agent)
        headers = {
            "etag": header(response, "ETag")[:500],
            "last_modified": header(response, "Last-Modified")[:100],
            "nofollow": nofollow,
        }
        content_id = digest(response.body, content_type)
        if content_id == page.content_id and nofollow == page.nofollow:
            self._unchanged(visit, headers)
        elif content_type and not content_type.lower().startswith(_PAGE_TYPES):
            self._finish(visit, SKIPPED, f"not HTML: {content_type[:50]}")
        else:
            nofollow = nofollow and self.requests.obey_robots
            source = self.discovery.source_of(page).name
            fetched = Fetched(page.url, response.body, content_type, source, page.depth, nofollow, note=page.note)
            return PageItem(visit, fetched, content_id, headers)
        return None

    def _unchanged(self, visit: Visit, headers: dict[str, Any]) -> None:
        visit.site.note_success(visit.page.url)
        self.counts["unchanged"] += 1
        self._finish(visit, FETCHED, None, answers=True, **headers, **self._schedule(visit, changed=False))

    def _schedule(self, visit: Visit, *, changed: bool) -> dict[str, float]:
        """A page that changes is checked twice as soon; one that does not, half as late again."""
        page, now = visit.page, time.time()
        least = self.discovery.source_of(page).interval
        last = page.due_at - page.checked_at if page.depth and page.due_at and page.checked_at else 0
        interval = min(max(last * (0.5 if changed else 1.5), least), least * MAX_INTERVALS)
        return {"checked_at": now, "due_at": now + interval}

    def _refused(self, visit: Visit, cause: str, response: Response) -> None:
        if response.status != 429:
            self.frontier.finish(visit, self._shut_out(visit, cause))
            return
        if not visit.site.downloads:  # requests that were under way together are refused as one
            visit.site.note_refusal(visit.page.url, cause)
        self._pause(visit, retry_after(response) or 2.0**visit.tries)
        self._try_again(visit, cause, wait=0)

    def _shut_out(self, visit: Visit, cause: str) -> Outcome:
        """The page goes last from now on, or the same few would pause their site at the same place in every run."""
        page = visit.page
        visit.site.note_refusal(page.url, cause)
        is_ranked = page.depth and page.priority > queue.ASKED
        return self._outcome(visit, FAILED, cause, priority=queue.LAST if is_ranked else page.priority)

    def _pause(self, visit: Visit, seconds: float | None) -> None:
        if seconds:
            site = visit.site
            site.next_at = max(site.next_at, time.monotonic() + min(seconds, 7 * DAY))
            if seconds > MAX_WAIT:
                until = time.time() + min(seconds, 7 * DAY)
                self.frontier.spawn(self.frontier.writer.write(runs.note_site, site.id, not_before=until))

    def _try_again(self, visit: Visit, cause: str, wait: float | None = None) -> None:
        if visit.tries < self.requests.retries and not visit.site.given_up:
            self.counts["retries"] += 1
            self.frontier.retry(visit, 0.25 * 2**visit.tries if wait is None else wait)
        else:
            visit.site.note_failure(cause)
            self._finish(visit, FAILED, cause)

    def _redirected(self, visit: Visit, response: Response) -> None:
        page = visit.page
        spelled = redirect_target(response)
        url = canonical(spelled) if spelled else None
        if url is None:
            self._finish(visit, FAILED, "redirects to no http or https URL")
            return
        if url == page.url:  # it wants a session id, another spelling, or the cookie it has just set
            visit.verbatim = spelled
            if visit.tries < max(self.requests.retries, 1):
                self.frontier.retry(visit, 0)
            else:
                self._finish(visit, FAILED, "redirect loop")
            return
        relation_id = self.frontier.writer.relation_id
        target = queue.page_id(relation_id, url)
        loops, hops = self._leads_to(target, page.id), self._hops.pop(page.id, 0) + 1
        self._loops[target] += loops
        if hops > MAX_REDIRECTS or self._loops[target] > self.requests.retries:
            self._finish(visit, FAILED, "redirect loop")
            return
        objection = self.discovery.rules_of(page).objection(url, any_ending=True)
        if objection:
            hint = ": add its domain to allowed_domains" * (objection == OFF_SITE)
            outcome = self._outcome(
                visit, FAILED if not page.depth else SKIPPED, f"redirects to {url[:200]} ({objection}{hint})"
            )
        elif page.content_id is not None and page.answers and response.status not in _PERMANENT and not loops:
            outcome = self._outcome(visit, FAILED, f"redirected for now to {url[:200]}")  # often an outage
        else:
            due = time.time() + (30 if response.status in _PERMANENT else 1) * DAY
            outcome = self._outcome(visit, REDIRECTED, None, answers=False, redirect_id=target, due_at=due)
            self._redirects[page.id] = target
        if not objection:
            self._hops[target] = hops
            outcome.links = [queue.Link(url, page.source, page.depth, page.priority, page.note)]
            outcome.again = [target] * loops  # by now it may have the cookie that it wanted
        self.frontier.finish(visit, outcome)

    def _leads_to(self, start: int, goal: int) -> bool:
        here: int | None = start
        for _ in range(MAX_REDIRECTS + 1):
            if here is None or here == goal:
                break
            here = self._redirects.get(here)
        return here == goal

    def _outcome(self, visit: Visit, state: str, cause: str | None, **columns: Any) -> Outcome:
        page = visit.page
        revises = page.content_id is not None and columns.get("answers", page.answers) != page.answers
        if state != REDIRECTED:
            self._redirects.pop(page.id, None)
        return Outcome(page.id, visit.site.id, {"state": state, "cause": cause, **columns}, revises=revises)

    def _finish(self, visit: Visit, state: str, cause: str | None, **columns: Any) -> None:
        self.frontier.finish(visit, self._outcome(visit, state, cause, **columns))
