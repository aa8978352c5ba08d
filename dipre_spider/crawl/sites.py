"""One site's part of the frontier: a window on its queue, its pace, and how much time its pages need."""

import heapq
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import median_high
from typing import Any

from dipre_spider.crawl.robots import Robots

MAX_REFUSALS = 5  # in a row
MAX_FAILURES = 50


@dataclass(order=True)
class Visit:
    """One URL in this run. `page` is its stored row; `verbatim` is how the server wants it spelled."""

    priority: float
    sequence: int
    page: Any = field(compare=False)
    site: "SiteQueue" = field(compare=False, repr=False)
    tries: int = field(default=0, compare=False)
    timeout: float = field(default=0.0, compare=False)
    timed_out: float = field(default=0.0, compare=False)  # the last timeout that it missed
    rest: float = field(default=0.0, compare=False)  # the pause that its site needs after it
    verbatim: str | None = field(default=None, compare=False)


def folder_of(url: str) -> str:
    """The top folder that the URL lies in; empty for a page at the root."""
    parts = url.partition("?")[0].split("/", 4)
    return parts[3] if len(parts) > 4 else ""


class SiteQueue:
    def __init__(self, site_id: int, name: str, patience: float) -> None:
        self.id, self.name = site_id, name
        self.ready: list[Visit] = []  # a heap
        self.taken: set[int] = set()  # read from the database, and not yet committed
        self.under_way: dict[int, int] = {}  # of those, the depths of the ones that have left `ready`
        self.downloads = 0
        self.best_unread: float | None = float("-inf")  # no page still in the database comes before this
        self.queued_meanwhile: float | None = None  # the same, for pages queued during a refill
        self.refilling = self.draining = self.preparing = False
        self.next_at = 0.0
        self.own_delay = 0.0  # the longest pause that the user has asked for, which is always waited out
        self.timer_at: float | None = None
        self.robots: dict[str, Robots] = {}  # by scheme
        self.given_up = ""
        self.shut_folders: dict[str, str] = {}
        self._open_folders: set[str] = set()
        self._refusals: list[str] = []
        self._failures = 0
        self._needs = deque([patience / 2.5] * 3 if patience else [], maxlen=7)

    def fill(self, pages: Iterable[Any]) -> None:
        for page in pages:
            self.taken.add(page.id)
            heapq.heappush(self.ready, Visit(page.priority, page.sequence, page, self))

    def put_back(self) -> None:
        """Forget the window, but for pages that are being retried: they are all still queued in the database."""
        self.taken.difference_update(visit.page.id for visit in self.ready if not visit.tries)
        self.ready = sorted(visit for visit in self.ready if visit.tries)
        self.note_queued(float("-inf"))

    def forget(self) -> None:
        self.taken.difference_update(visit.page.id for visit in self.ready)
        self.ready, self.best_unread = [], None

    def note_queued(self, priority: float) -> None:
        self.best_unread = priority if self.best_unread is None else min(self.best_unread, priority)
        self.queued_meanwhile = priority if self.queued_meanwhile is None else min(self.queued_meanwhile, priority)

    @property
    def best(self) -> float:
        """No page of the site comes before this priority."""
        unread = float("inf") if self.best_unread is None else self.best_unread
        return min(self.ready[0].priority, unread) if self.ready else unread

    @property
    def idle(self) -> bool:
        return not self.taken and self.best_unread is None and not self.refilling and not self.preparing

    @property
    def patience(self) -> float:
        """The time that the site's pages have shown they need. One slow page does not move it."""
        return 2.5 * median_high(self._needs) if self._needs else 0.0

    def note_need(self, seconds: float) -> None:
        self._needs.append(seconds)

    def note_success(self, url: str) -> None:
        self._refusals.clear()
        self._failures = 0
        if len(self._open_folders) < 1000:
            self._open_folders.add(folder_of(url))

    def note_failure(self, cause: str) -> None:
        """A site that has gone down is not worth four tries for each of its pages."""
        self._failures += 1
        if self._failures >= MAX_FAILURES and not cause.startswith("HTTP"):
            self.given_up = f"paused after {MAX_FAILURES} pages in a row failed ({cause})"

    def note_refusal(self, url: str, cause: str) -> None:
        """After several in a row the site is paused; or only their folder, if that never answered and others do."""
        self._refusals.append(folder_of(url))
        if len(self._refusals) >= MAX_REFUSALS:
            folder, *others = set(self._refusals)
            reason = f"paused after {MAX_REFUSALS} refusals in a row ({cause})"
            if (
                folder
                and not others
                and cause == "HTTP 403"
                and self._open_folders
                and folder not in self._open_folders
            ):
                self.shut_folders[folder] = reason
                self._refusals.clear()
            else:
                self.given_up = reason
