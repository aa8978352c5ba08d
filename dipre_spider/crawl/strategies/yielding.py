"""Spend each fetch where new tuples are likeliest, by Shark-Search's scores and by what has paid so far."""

import asyncio
import heapq
import json
from dataclasses import dataclass
from itertools import islice
from math import log2, sqrt
from typing import Any

from dipre_spider.crawl.frontier import Frontier
from dipre_spider.crawl.intake import Intake
from dipre_spider.crawl.provisional import Provisional
from dipre_spider.crawl.sites import Visit
from dipre_spider.crawl.strategies.base import Ranking
from dipre_spider.crawl.strategies.prospects import Prospects, Traits, traits_of
from dipre_spider.crawl.strategies.shark import NO_ANCHOR, Focused, is_numbered, legacy_of, potential, read_note
from dipre_spider.extraction.patterns import Values
from dipre_spider.store import priorities, queue
from dipre_spider.store.queue import Outcome
from dipre_spider.task import Task
from dipre_spider.urls import site_of

# What a link's score starts from, in the units of Prospects: natural logarithms of a ratio of gains.
_SHARK, _NAMES_SEED, _SITE_HAS_ROWS = 6.0, 4.0, 2.5
_KINDS = {"": 0.0, "page": 1.0, "from rows": 1.0, "page of rows": 4.0}
_BLIND_TRUST = 0.3  # in what has paid, while no pattern can tell which pages hold rows
_NUMBERED = 2.5
_HAD_ROWS = 10.0  # on a re-crawl
_BASE = 100.0  # keeps priorities below 0

_MAX_LEADS, _MAX_VISITED = 20_000, 5000  # held in memory; the others wait in the database
_HEAD = 60  # only so many of the best links need their exact place in the queue
_EXPLORE_EVERY = 40
_MAX_CREDIT = 3.0  # for all that one page's links bring


@dataclass(slots=True)
class Lead:
    """A link. `parent` is the page it stood on, and `priority` the one it has in the database."""

    traits: Traits
    prior: float
    parent: int
    priority: float = 0.0
    credit: float = 0.0

    @classmethod
    def of(cls, url: str, note: dict[str, Any]) -> "Lead":
        parent = note.get("parent", 0)
        traits = traits_of(url, parent, note.get("kind", ""), note.get("place", ""), note.get("words", ()))
        return cls(traits, note.get("prior", 0.0), parent)


def _gain(rows: int) -> float:
    return min(log2(1 + rows), 4.0)


class Yield(Focused):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._prospects = Prospects()
        self._leads: dict[int, Lead] = {}
        self._visited: dict[int, Lead] = {}
        self._gains: dict[str, float] = {}  # of pages that are being stored, by URL
        self._taught: set[str] = set()
        self._sighted: set[tuple[str, int]] = set()
        self._collects = not task.seeds  # then there are no rows to go by, only the topic
        self._pages = self._sorted_at = self._explored_at = self._loaded_at = 0
        self._sorting = False

    async def start(self, frontier: Frontier, provisional: Provisional) -> None:
        self._frontier, self._provisional = frontier, provisional
        self._relation_id = frontier.writer.relation_id
        self._taught = {site for site, patterns in provisional.patterns.items() if patterns}
        visited = await frontier.writer.read(priorities.visited, self._relation_id, _MAX_VISITED)
        for page in sorted(visited, key=lambda page: page.checked_at):
            note = read_note(page.note)
            self._learn(page.id, Lead.of(page.url, note), note.get("gain", _gain(page.row_count)))
        self._gains.clear()  # of stored pages that were read again
        await self._load()
        await self._sort()
        provisional.on_rows.append(self._note_rows)
        frontier.on_finish.append(self._note_end)

    def rank(self, page: Any, intake: Intake, unseen: list[str]) -> Ranking:
        legacy, ranked = legacy_of(page, intake), []
        if self._collects:
            self._gains[page.url] = min(5 * intake.relevance, 2.0) * (intake.relevance > 0.05)
        elif (site := site_of(page.url)) not in self._taught:  # a known tuple is the first sign of rows
            if seen := {(site, it.known) for it in intake.sightings if it.is_close} - self._sighted:
                self._sighted |= seen if len(self._sighted) < _MAX_LEADS else set()
                self._gains.setdefault(page.url, 1.0)
        pays = bool(self._gains.get(page.url) or page.row_count)
        for url in intake.links:
            anchor = (intake.anchors or {}).get(url, NO_ANCHOR)
            kind = ("page of rows" if pays else "page") if anchor.turns_page else "from rows" * pays
            prior = _SHARK * sqrt(potential(legacy, anchor)) + _KINDS[kind]
            if site_of(url) not in self._taught:  # the seeds must be found first, and a list shows many names a fetch
                prior += _NAMES_SEED * anchor.names_seed + _NUMBERED * (kind == "page" and is_numbered(url))
            if not self.is_best_offer(url, prior) or (number := queue.page_id(page.relation_id, url)) in self._visited:
                continue
            note = {"legacy": legacy, "prior": round(prior, 3), "parent": page.id, "kind": kind}
            note |= {"place": anchor.place, "words": anchor.words}
            lead = Lead.of(url, note)
            lead.priority = self._priority(lead)
            ranked.append((url, lead.priority, json.dumps(note).encode()))
            lead.priority = min(lead.priority, self._leads.get(number, lead).priority)  # as the database does
            self._leads[number] = lead
        if len(self._leads) > _MAX_LEADS * 1.25:
            self._leads = dict(heapq.nsmallest(_MAX_LEADS, self._leads.items(), key=lambda item: item[1].priority))
        return Ranking(ranked)

    def _priority(self, lead: Lead) -> float:
        proven = _SITE_HAS_ROWS * (lead.traits.site in self._taught)
        trust = 1.0 if self._taught or self._collects else _BLIND_TRUST
        return -_BASE - lead.prior - proven - trust * self._prospects.score(lead.traits)

    def _note_rows(self, url: str, rows: list[Values]) -> None:
        site = site_of(url)
        if site not in self._taught:
            self._taught.add(site)
            self._prospects.forgive(site)
        if (number := queue.page_id(self._relation_id, url)) in self._visited:  # read by a pattern learned since
            self._learn(number, self._visited[number], _gain(len(rows)))
            self._ask_for_sorting()
        else:
            self._gains[url] = _gain(len(rows))

    def _note_end(self, visit: Visit, outcome: Outcome) -> None:
        page, note = visit.page, read_note(visit.page.note)
        lead = self._leads.pop(page.id, None) or Lead.of(page.url, note)
        gain = self._gains.pop(page.url, 0.0)
        self._offered[hash(page.url)] = float("inf")
        if outcome.columns["state"] == queue.REDIRECTED or (page.content_id is not None and not outcome.content):
            return  # nothing new was seen, for better or worse
        self._learn(page.id, lead, gain)
        if site_of(page.url) in self._taught or self._collects:  # else the table will tell, in the next run
            outcome.columns["note"] = json.dumps({**note, "gain": round(gain, 3)}).encode()
        self._pages += 1
        surprising = gain and self._prospects.score(lead.traits) < 6
        if surprising or self._pages - self._sorted_at >= max(2, len(self._leads) // 1000, min(self._pages // 100, 20)):
            self._ask_for_sorting()

    def _learn(self, number: int, lead: Lead, gain: float) -> None:
        self._prospects.note(lead.traits, gain)
        self._visited[number] = lead
        if len(self._visited) > _MAX_VISITED:
            del self._visited[next(iter(self._visited))]
        # A list of links to records holds no row itself, but is the way to them.
        if gain and (parent := self._visited.get(lead.parent)) and parent.credit < _MAX_CREDIT:
            parent.credit += gain / 3
            self._prospects.note(parent.traits, gain / 3, fetched=False)

    def _ask_for_sorting(self) -> None:
        if not self._sorting:
            self._sorting = True
            self._frontier.pause_for(self._sort())

    async def _load(self) -> None:
        """Take up the queued links that earlier runs, other runs and sitemaps have left."""
        self._loaded_at = self._pages
        waiting = await self._frontier.writer.read(priorities.waiting, self._relation_id, self.first, _MAX_LEADS)
        known, self._leads = self._leads, {}
        for count, page in enumerate(waiting):
            lead = self._leads[page.id] = known.get(page.id) or Lead.of(page.url, read_note(page.note))
            lead.priority = page.priority
            if page.row_count:
                lead.prior = _HAD_ROWS
            if not count % 500:
                await asyncio.sleep(0)

    async def _sort(self) -> None:
        """Bring the head of the queue up to date with what has been learned."""
        writer = self._frontier.writer
        await writer.drain()
        if self._pages - self._loaded_at >= 1000:
            await self._load()
        self._sorting, self._sorted_at = False, self._pages
        leads, fresh = dict(self._leads), dict[int, float]()
        waiting = iter(leads.items())
        while part := list(islice(waiting, 1000)):  # downloads under way must not time out meanwhile
            fresh.update((number, self._priority(lead)) for number, lead in part)
            await asyncio.sleep(0)
        if not fresh:
            return
        if self._pages - self._explored_at >= _EXPLORE_EVERY:
            self._explored_at = self._pages
            fresh[min(fresh, key=lambda number: number * (2 * self._pages + 1) % (1 << 61))] = self.first / 2
        last = heapq.nsmallest(_HEAD, fresh.values())[-1]
        moved = {n: new for n, new in fresh.items() if new != leads[n].priority and min(new, leads[n].priority) <= last}
        for number, priority in moved.items():
            leads[number].priority = priority
        await writer.write(priorities.assign, moved)
        self._frontier.reorder()
