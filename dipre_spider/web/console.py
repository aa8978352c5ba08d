"""What the console keeps between requests."""

import time
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from dipre_spider.operations.background import Background
from dipre_spider.operations.growth import Point
from dipre_spider.operations.row_index import Indexes
from dipre_spider.operations.status import overview
from dipre_spider.store.database import Database
from dipre_spider.store.relations import Relation

_MOST_SAMPLES = 240
_OVERVIEW_LASTS = 60.0  # seconds; a source goes stale with time alone


class _Counted(NamedTuple):
    state: dict[str, Any]
    stamp: str
    at: float
    cost: float


class Console:
    def __init__(self, database: Database, settings: Mapping[str, str], first_relation: str | None = None) -> None:
        self.database, self.first_relation = database, first_relation
        self.background = Background(database, settings)
        self.indexes = Indexes(database)
        self._overviews: dict[int, _Counted] = {}
        self._samples: dict[int, tuple[int, list[Point]]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.background.close()

    def overview(self, relation: Relation, stamp: str, *, busy: bool) -> dict[str, Any]:
        """Counting a large crawl's pages is slow, so watching it may take only a tenth of the time."""
        now, last = time.monotonic(), self._overviews.get(relation.id)
        if last and last.stamp == stamp and now - last.at < (10 * last.cost if busy else _OVERVIEW_LASTS):
            return last.state
        state = self.database.read(overview, relation.name)
        self._overviews[relation.id] = _Counted(state, stamp, now, time.monotonic() - now)
        return state

    def sample(self, relation: Relation, run: Mapping[str, Any]) -> list[Point]:
        """A running crawl's counts so far. The store has only the latest."""
        number, points = self._samples.get(relation.id, (0, []))
        points = points if number == run["id"] else [Point(0, 0, 0)]
        point = Point(*(run["stats"].get(name, 0) for name in ("fetched", "tuples", "patterns")))
        if point != points[-1]:
            points = [*(points[::2] if len(points) > _MOST_SAMPLES else points), point]
        self._samples[relation.id] = run["id"], points
        return points
