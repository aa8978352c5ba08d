"""Learning while the crawl runs. What is found here drives progress, limits and focus; `settle` has the last word."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import islice

from dipre_spider.bootstrap.tasks import Look
from dipre_spider.bootstrap.teaching import Teaching
from dipre_spider.bootstrap.unstored import LearnFrom
from dipre_spider.bootstrap.workers import Failure, InterruptedWorkError, Workers
from dipre_spider.crawl.intake import Intake
from dipre_spider.extraction.documents import Document
from dipre_spider.extraction.patterns import Pattern, Values
from dipre_spider.urls import site_of

_MAX_SOUGHT = 2000
_MAX_WITNESSES = 12
_MAX_KEPT_BYTES = 30_000_000
_CALM_START = 2.0  # seconds; a crawl that is over by then gains nothing from learning early
_BUSY_START = 20.0  # the same, for one that keeps this process busy, and which a lesson would slow down


@dataclass
class _Site:
    """The pages on which known tuples were seen, closest together first."""

    witnesses: list[tuple[int, Document]] = field(default_factory=list)
    seen: dict[Values, None] = field(default_factory=dict)
    needed: int = 0
    closer: bool = False  # a better page has come since the last lesson
    learning: bool = False


class Provisional:
    """`on_rows` hears of each page's new rows. If `eager`, something waits for them."""

    def __init__(self, teaching: Teaching, workers: Workers, patterns: Iterable[Pattern], *, eager: bool) -> None:
        self.teaching, self.workers = teaching, workers
        self.patterns: dict[str, tuple[Pattern, ...]] = defaultdict(tuple)
        self.adopt(patterns)
        self.look = self.wider = teaching.first_look if teaching.seeds else None
        self.on_rows: list[Callable[[str, list[Values]], None]] = []
        self.on_lesson: list[Callable[[asyncio.Task[None]], None]] = []
        self.useful_pages = 0
        self.seeds_seen: set[int] = set()  # by their place in `look`, with which `wider` begins
        self.lessons: set[asyncio.Task[None]] = set()
        self._keys: set[int] = set()
        self._found: list[Values] = []
        self._sites: dict[str, _Site] = defaultdict(_Site)
        self._kept_bytes = 0
        self._eager, self._began, self._cpu_before = eager, time.monotonic(), time.process_time()
        self._first_lesson = 2 if eager else min(max(len(teaching.seeds) - 1, 2), 3)

    @property
    def tuples(self) -> int:
        return len(self._keys)

    def adopt(self, patterns: Iterable[Pattern]) -> None:
        """Settled patterns take the place of provisional ones."""
        by_site: dict[str, tuple[Pattern, ...]] = defaultdict(tuple)
        for pattern in patterns:
            by_site[pattern.site] += (pattern,)
        self.patterns.update(by_site)

    def patterns_for(self, url: str) -> tuple[Pattern, ...]:
        return self.patterns.get(site_of(url), ())

    def take(self, url: str, intake: Intake, sought: Look | None) -> None:
        self._count(url, intake.rows)
        name = site_of(url)
        sightings = [sighting for sighting in intake.sightings if sighting.is_close]
        if self.look:
            self.seeds_seen.update(sighting.known for sighting in sightings if sighting.known < len(self.look.known))
        if sightings and sought and not self.patterns.get(name) and self._kept_bytes < _MAX_KEPT_BYTES:
            site = self._sites[name]
            site.seen.update((sought.known[sighting.known], None) for sighting in sightings[: 200 - len(site.seen)])
            spread = min(0 if sighting.in_title else sighting.spread for sighting in sightings)
            site.closer |= spread < 20 and all(spread < other for other, _ in site.witnesses[1:2])
            self._keep(site, sorted([*site.witnesses, (spread, Document(url, intake.packed, intake.encoding))]))
        if name in self._sites:
            self._consider(name)

    def _keep(self, site: _Site, witnesses: list[tuple[int, Document]]) -> None:
        self._kept_bytes -= sum(len(document.packed) for _, document in site.witnesses)
        site.witnesses = witnesses[:_MAX_WITNESSES]
        self._kept_bytes += sum(len(document.packed) for _, document in site.witnesses)

    def _count(self, url: str, rows: dict[str, Values]) -> None:
        self.useful_pages += bool(rows)
        new = [values for key, values in rows.items() if hash(key) not in self._keys]
        self._keys.update(map(hash, rows))
        self._found += islice(filter(all, new), _MAX_SOUGHT - len(self._found))
        if self.look and self.wider and len(self._found) + len(self.look.known) >= 2 * len(self.wider.known):
            self.wider = replace(self.look, known=(*self.look.known, *self._found))
        for listener in self.on_rows if new else ():
            listener(url, new)

    def _is_time(self) -> bool:
        elapsed = time.monotonic() - self._began
        busy = time.process_time() - self._cpu_before > 0.3 * elapsed
        return self._eager or elapsed > (_BUSY_START if busy else _CALM_START)

    def _consider(self, name: str) -> None:
        site = self._sites[name]
        enough = len(site.seen) >= max(site.needed * (not site.closer), self._first_lesson)
        if enough and not site.learning and self._is_time():
            site.learning, site.closer, site.needed = True, False, len(site.seen) + len(site.seen) // 2
            lesson = asyncio.create_task(self._learn(name, site))
            self.lessons.add(lesson)
            lesson.add_done_callback(self.lessons.discard)
            for listener in self.on_lesson:
                listener(lesson)

    async def _learn(self, name: str, site: _Site) -> None:
        task = LearnFrom(replace(self.teaching, seeds=tuple(site.seen)))
        try:
            [result] = await asyncio.wrap_future(self.workers.submit(task, [[page for _, page in site.witnesses]]))
        except InterruptedWorkError:
            return
        site.learning = False
        if isinstance(result, Failure) or not result.patterns:
            self._consider(name)
            return
        self.patterns[name] = result.patterns
        self._keep(self._sites.pop(name), [])
        for url, rows in result.rows.items():
            self._count(url, rows)
