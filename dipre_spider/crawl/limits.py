"""What a run has done so far, and the CLOSESPIDER_ settings that end it.

Scrapy's own extension would count robots.txt as a page and pages as items.
"""

import time
from collections import Counter
from typing import Any

from scrapy.settings import BaseSettings

from dipre_spider.crawl.provisional import Provisional

_LIMITS = ("pagecount", "itemcount", "errorcount", "timeout", "pagecount_no_item", "timeout_no_item")


class Tally:
    def __init__(self, settings: BaseSettings, provisional: Provisional) -> None:
        self.counts = Counter[str]()
        self.passed: dict[str, tuple[int, str]] = {}
        self.paused: dict[str, str] = {}
        self._provisional = provisional
        self._limits = {name: limit for name in _LIMITS if (limit := settings.getfloat(f"CLOSESPIDER_{name.upper()}"))}
        self._began = time.monotonic()
        self._last_row = self._began, 0
        provisional.on_rows.append(self._note_rows)

    def _note_rows(self, *_: object) -> None:
        self._last_row = time.monotonic(), self.counts["answers"]

    def note_passed(self, passed: dict[str, tuple[int, str]]) -> None:
        for reason, (count, example) in passed.items():
            earlier, example = self.passed.get(reason, (0, example))
            self.passed[reason] = earlier + count, example

    def has_room(self, downloads: int) -> bool:
        """Whether the page limit leaves room for one more request beside those under way."""
        return self.counts["answers"] + downloads < self._limits.get("pagecount", float("inf"))

    def limit_reached(self) -> str:
        if not self._limits:
            return ""
        now, answers = time.monotonic(), self.counts["answers"]
        since_row = answers - self._last_row[1], now - self._last_row[0]
        measures = answers, self._provisional.tuples, self.counts["failed"], now - self._began, *since_row
        reached = (name for name, n in zip(_LIMITS, measures, strict=True) if n >= self._limits.get(name, float("inf")))
        return next((f"closespider_{name}" for name in reached), "")

    def snapshot(self) -> dict[str, Any]:
        patterns = sum(map(len, self._provisional.patterns.values()))
        learned = {"tuples": self._provisional.tuples, "patterns": patterns, "useful": self._provisional.useful_pages}
        learned["seeds_seen"] = len(self._provisional.seeds_seen)
        return {**self.counts, **learned, "passed": dict(self.passed), "paused": dict(list(self.paused.items())[:100])}
