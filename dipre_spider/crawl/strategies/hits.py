"""Kleinberg's hubs and authorities on the stored link graph. The queued page of highest authority goes next."""

import asyncio
import struct
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from dipre_spider.bootstrap.workers import Failure
from dipre_spider.crawl.frontier import Frontier
from dipre_spider.crawl.intake import Intake
from dipre_spider.crawl.provisional import Provisional
from dipre_spider.crawl.strategies.base import Ranking
from dipre_spider.crawl.strategies.shark import Focused, page_relevance
from dipre_spider.store import priorities, queue
from dipre_spider.task import Task

_MARK = b"G"
_MAX_PAGES, _MAX_LINKS = 2000, 300  # the part of the graph that is scored: the pages with rows, then the latest
_ROUNDS = 8
_LEAST_WEIGHT = 0.01


def pack_links(weight: float, ids: Sequence[int]) -> bytes:
    return _MARK + struct.pack(f"<f{len(ids)}q", weight, *ids)


def authorities(notes: Sequence[tuple[int, bytes]]) -> dict[int, float]:
    """Each linked page's authority, from 0 to 1.

    Plain HITS drifts to a site's menus, so fetched pages count by their relevance, as Bharat and Henzinger propose.
    """
    graph, weights = {}, {}
    for page, note in notes:
        if note.startswith(_MARK):
            weights[page], *graph[page] = struct.unpack(f"<f{(len(note) - 5) // 8}q", note[1:])
    hubs, authority = dict.fromkeys(graph, 1.0), dict[int, float]()
    for _ in range(_ROUNDS):
        sums = defaultdict[int, float](float)
        for page, targets in graph.items():
            vote = hubs[page] * weights[page]
            for target in targets:
                sums[target] += vote
        top = max(sums.values(), default=0) or 1
        authority = {page: score / top for page, score in sums.items()}
        hubs = {page: sum(authority[n] * weights.get(n, _LEAST_WEIGHT) for n in graph[page]) for page in graph}
    return authority


class Hits(Focused):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._authority: dict[int, float] = {}
        self._pages = self._due = 0

    async def start(self, frontier: Frontier, provisional: Provisional) -> None:
        self._frontier, self._workers = frontier, provisional.workers
        await self._score()
        frontier.on_finish.append(self._count)

    def rank(self, page: Any, intake: Intake, unseen: list[str]) -> Ranking:
        """Until the graph is scored again, a new link has a share of the authority of the page that it stands on."""
        ids = [queue.page_id(page.relation_id, url) for url in intake.links[:_MAX_LINKS] if url != page.url]
        weight = max(page_relevance(page, intake), _LEAST_WEIGHT)
        guess = weight * self._authority.get(page.id, 1.0 if not page.depth else 0.0)
        return Ranking([(url, -guess, None) for url in unseen], pack_links(weight, ids))

    def _count(self, *_: object) -> None:
        self._pages += 1
        if self._pages >= self._due:
            self._due = self._pages + _MAX_PAGES
            self._frontier.pause_for(self._score())

    async def _score(self) -> None:
        writer = self._frontier.writer
        await writer.drain()
        pages = await writer.read(priorities.visited, writer.relation_id, _MAX_PAGES)
        notes = [(page.id, page.note) for page in pages]
        [result] = await asyncio.wrap_future(self._workers.submit(authorities, [notes]))
        if not isinstance(result, Failure):
            self._authority = result
            await writer.write(priorities.assign, {page: -score for page, score in result.items()})
            self._frontier.reorder()
        self._due = self._pages + max(len(notes) // 5, 4)
