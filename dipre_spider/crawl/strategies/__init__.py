"""Crawl orders. Each gives links a priority, and the frontier fetches the lowest first."""

from collections.abc import Iterable
from typing import Any

from dipre_spider.crawl.intake import Intake


class Strategy:
    """Breadth-first."""

    first = 0.0  # the start URLs' priority
    focused = False

    def rank(self, page: Any, intake: Intake, unseen: list[str]) -> Iterable[tuple[str, float]]:
        """Priorities for a page's links. `unseen` are those that this run has not met before."""
        return [(url, page.depth + 1.0) for url in unseen]
