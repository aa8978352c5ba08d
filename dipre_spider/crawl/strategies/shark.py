"""Shark-Search (Hersovici and others, 1998), which gives up barren branches as Fish-Search does."""

import json
from typing import Any, NamedTuple

from dipre_spider.crawl.intake import Intake
from dipre_spider.crawl.strategies.base import Ranking, Strategy
from dipre_spider.crawl.strategies.relevance import Anchor, Topic
from dipre_spider.task import Task

OFF_TOPIC = "off topic"
PATIENCE = 3  # irrelevant pages in a row, after which a branch is given up
RELEVANT = 0.02
NO_ANCHOR = Anchor(0.0, 0.0)
_DECAY, _ANCHOR_SHARE, _INHERITED_SHARE = 0.5, 0.8, 0.3
_MAX_REMEMBERED = 200_000


class Legacy(NamedTuple):
    """What a page hands down to its links."""

    score: float = 0.0
    patience: int = PATIENCE


def read_note(note: bytes | None) -> dict[str, Any]:
    return json.loads(note) if note and note.startswith(b"{") else {}


def page_relevance(page: Any, intake: Intake) -> float:
    """A page that holds rows is what the crawl is for, whatever its words."""
    has_rows = intake.rows or page.row_count or any(sighting.is_close for sighting in intake.sightings)
    return max(intake.relevance, 0.5 * bool(has_rows))


def is_numbered(url: str) -> bool:
    """A list's pages are; the chapters that a manual's "Next" leads to are not."""
    return any(map(str.isdecimal, url.rstrip("/").rpartition("/")[2]))


def _own_legacy(page: Any) -> Legacy:
    return Legacy(*read_note(page.note).get("legacy", ()))


def legacy_of(page: Any, intake: Intake) -> Legacy:
    own, relevance = _own_legacy(page), page_relevance(page, intake)
    if relevance >= RELEVANT:
        return Legacy(round(_DECAY * relevance, 4))
    return Legacy(round(_DECAY * own.score, 4), max(own.patience - 1, 0))


def potential(legacy: Legacy, anchor: Anchor) -> float:
    """From 0 to 1."""
    nearby = _ANCHOR_SHARE * anchor.relevance + (1 - _ANCHOR_SHARE) * max(anchor.context, anchor.relevance)
    return _INHERITED_SHARE * legacy.score + (1 - _INHERITED_SHARE) * nearby


class Focused(Strategy):
    """A strategy that steers by the topic. Its priorities lie between `first` and 0."""

    first = -1000.0
    focused = True

    def __init__(self, task: Task) -> None:
        self.readers = (Topic.of(task),)
        self.identity = f"{task.strategy} {task.topic}"
        self._offered: dict[int, float] = {}

    def is_best_offer(self, url: str, score: float) -> bool:
        """Spares the database the links that it has under a better score already."""
        if score <= self._offered.get(hash(url), float("-inf")):
            return False
        if len(self._offered) > _MAX_REMEMBERED:
            self._offered.clear()
        self._offered[hash(url)] = score
        return True


class Shark(Focused):
    def rank(self, page: Any, intake: Intake, unseen: list[str]) -> Ranking:
        onward, ranked, dropped = legacy_of(page, intake), [], []
        # The pages of one list are one step: its rows may be one link away from each.
        along = onward._replace(patience=max(onward.patience, _own_legacy(page).patience))
        notes = {legacy: json.dumps({"legacy": legacy}).encode() for legacy in (onward, along)}
        for url in intake.links:
            anchor = (intake.anchors or {}).get(url, NO_ANCHOR)
            legacy = along if anchor.turns_page and is_numbered(url) else onward
            if not (legacy.patience or anchor.relevance or anchor.context):
                dropped.append(url)
            elif self.is_best_offer(url, score := potential(legacy, anchor) + legacy.patience * 1e-6):
                ranked.append((url, -score, notes[legacy]))
        if dropped := [url for url in dropped if hash(url) not in self._offered]:
            intake.passed[OFF_TOPIC] = len(dropped), dropped[0]
        return Ranking(ranked)
