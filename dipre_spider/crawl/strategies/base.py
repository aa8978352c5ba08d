"""The interface of a strategy, and the two that need no look at the pages."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from dipre_spider.crawl.frontier import Frontier
from dipre_spider.crawl.intake import Intake, Reader
from dipre_spider.crawl.provisional import Provisional


class Ranking(NamedTuple):
    """Each link's URL, priority and note, and a new note for the page itself. Notes are stored with their pages."""

    links: Iterable[tuple[str, float, bytes | None]]
    note: bytes | None = None


class Strategy:
    """Breadth-first."""

    first = 0.0  # the start URLs' priority
    focused = False  # whether the best page of all sites goes next
    readers: tuple[Reader, ...] = ()  # what the workers must find out for `rank`
    identity = "Strategy"  # when it changes, the stored pages' links are ranked anew

    async def start(self, frontier: Frontier, provisional: Provisional) -> None:
        """Take up what earlier runs have stored, before the first page is fetched."""

    def rank(self, page: Any, intake: Intake, unseen: list[str]) -> Ranking:
        """Priorities for a page's links. `unseen` are those that this run has not met before."""
        return Ranking([(url, page.depth + 1.0, None) for url in unseen])


class DepthFirst(Strategy):
    identity = "dfs"

    def rank(self, page: Any, intake: Intake, unseen: list[str]) -> Ranking:
        return Ranking([(url, -page.depth - 1.0, None) for url in unseen])
