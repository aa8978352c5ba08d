"""Discovery for sources that ask: query pages lead to their results and their next page, and tuples to new queries."""

import json
from dataclasses import replace
from typing import Any

from scrapy.settings import BaseSettings

from dipre_spider.crawl.discovery import Discovery
from dipre_spider.crawl.frontier import Frontier
from dipre_spider.crawl.intake import Intake
from dipre_spider.crawl.provisional import Provisional
from dipre_spider.crawl.queries.asker import Asker
from dipre_spider.crawl.queries.paging import Answer, next_page
from dipre_spider.crawl.queries.results import ReadResults, Results
from dipre_spider.crawl.sites import Visit
from dipre_spider.crawl.strategies import Strategy
from dipre_spider.errors import DipreError
from dipre_spider.extraction.documents import digest
from dipre_spider.extraction.folding import fold
from dipre_spider.extraction.patterns import Values
from dipre_spider.store import asked, queue, rows, status
from dipre_spider.store.database import Connection
from dipre_spider.store.queue import ASKED, Link, Outcome
from dipre_spider.store.relations import Relation
from dipre_spider.task import ANY, Source, Task
from dipre_spider.urls import site_of

DEFAULT_RESULTS = 100  # for a query URL; a form's results are taken while they are new
_NEXT_PAGE, _RESULT = ASKED - 1, ASKED - 2  # a query is finished before the next begins


class AskingDiscovery(Discovery):
    def __init__(self, task: Task, strategy: Strategy, settings: BaseSettings) -> None:
        self._asking = {source.queries_name: source for source in task.sources if source.asks}
        self._results = {source.results_name for source in self._asking.values()}
        derived = []
        for name, source in self._asking.items():
            wide = replace(source, follow="all", allowed_domains=source.allowed_domains + (ANY,) * source.query_offsite)
            derived += [replace(wide, name=name), replace(wide, name=source.results_name, depth=source.query_depth)]
        super().__init__(task, strategy, settings, derived)
        offsite = {name: source.query_offsite for name, source in self._asking.items()}
        self.readers += (ReadResults(offsite, frozenset(source.name for source in task.sources if source.forms)),)
        self.asker, self._seeds = Asker(task), task.seeds
        self._gains: dict[str, int] = {}  # the new rows of pages that are being stored, by URL
        self.blind_pages: set[int] = set()  # query pages that came before their site had a pattern
        self._provisional: Provisional | None = None

    @property
    def digest(self) -> int:
        asks = [(s.forms, s.query_results, s.query_depth, s.query_offsite) for s in self._asking.values()]
        return digest(super().digest, asks)

    def recall(self, connection: Connection, relation: Relation) -> list[int]:
        """Take up what earlier runs have asked. Returns the pages to read again: those on which they found forms."""
        form_pages = set()
        for source, stored in asked.notes(connection, relation.id, list(self._asking)):
            note = json.loads(stored)
            self.asker.recall(source, note)
            form_pages.add(note.get("on"))
        self.asker.ask_listed()
        self.asker.feed(self._seeds)
        self.feed_table(connection, relation)
        return [queue.page_id(relation.id, url) for url in form_pages if url]

    def feed_table(self, connection: Connection, relation: Relation) -> None:
        self.asker.feed(row.values for row in rows.stream(connection, relation, rows.Selection()))

    def check_sites(self, connection: Connection, relation_id: int) -> None:
        """Raise if all of a site's queries have failed, as for a start site that gave no page."""
        counts = [row for row in status.page_counts(connection, relation_id) if row.source in self._asking]
        answered = {row.site for row in counts if row.state not in {queue.FAILED, queue.SKIPPED}}
        if dead := sorted({row.site for row in counts} - answered):
            raise DipreError(f"No query to {', '.join(dead[:5])} brought a page.")

    def listen(self, frontier: Frontier, provisional: Provisional) -> None:
        self._provisional = provisional
        provisional.on_rows.append(self._note_rows)
        frontier.on_finish.append(self._note_end)

    async def ask_more(self, frontier: Frontier) -> bool:
        """With nothing under way, queue what is due. Returns whether there was any."""
        self.asker.under_way.clear()  # some may have been stored pages, which are not fetched again
        if links := self.asker.due():
            await frontier.writer.write(queue.add_links, frontier.writer.relation_id, links)
            frontier.note_links(links)
        return bool(links)

    def _note_rows(self, url: str, found: list[Values]) -> None:
        self._gains[url] = self.asker.feed(found)

    def _note_end(self, visit: Visit, outcome: Outcome) -> None:
        """New queries are stored in the transaction of the page that gave their values."""
        if self._gains.pop(visit.page.url, 0) and visit.page.content_id is not None:
            self.asker.revive()
        if probe := self.asker.under_way.pop(visit.page.url, None):
            if outcome.columns["state"] == queue.REDIRECTED:
                self.asker.under_way[outcome.links[0].url] = probe
            elif outcome.content is None:
                probe.note(0, answered=False, first_page=True)
        outcome.links += self.asker.due()

    def follow(self, page: Any, intake: Intake, outcome: Outcome) -> None:
        if page.source in self._asking and intake.results:
            self._follow_query(page, intake, intake.results, outcome)
            return
        if page.source in self._results and self.source_of(page).query_offsite:  # a result leads on within its own site
            intake.links = [url for url in intake.links if site_of(url) == site_of(page.url)]
        for form in intake.forms or ():
            self.asker.consider(form, page.url, self.rules_of(page))
        super().follow(page, intake, outcome)

    def _follow_query(self, page: Any, intake: Intake, results: Results, outcome: Outcome) -> None:
        source, note = self._asking[page.source], json.loads(page.note)
        is_form, term = "form" in note, fold(note["term"])
        answered = results.mentioned or any(term in fold(" ".join(row)) for row in intake.rows.values())
        if is_empty := results.says_nothing and not answered:  # whatever else such a page offers is no result
            results = results._replace(links=[])
        shown = 0 if is_empty else len(intake.rows) or page.row_count
        is_blind = not (is_empty or shown or (self._provisional and self._provisional.patterns_for(page.url)))
        if is_blind and self._provisional:
            self.blind_pages.add(page.id)
        cap = source.query_results or (None if is_form else DEFAULT_RESULTS)
        links = results.links[: cap and max(cap - note["taken"], 0)]
        if source.query_depth:
            # Where a form's answer shows the rows themselves, the records' own pages are links like any other.
            outcome.links += (
                self._ordinary_links(source, links) if is_form and shown else self._result_links(source, links)
            )
        new_links = len(self._unseen(f"result {url}" for url in links))  # apart from the ordinary links seen
        gain, count = self._gains.get(page.url, 0) if shown else new_links, shown or len(results.links)
        gist = digest(*sorted(intake.rows), *results.links) if intake.rows or results.links else digest(intake.packed)
        answer = Answer(count, gain, gist, is_blind, results.next_page)
        if probe := self.asker.under_way.get(page.url):
            probe.note(gain, answered=bool(count or is_blind), first_page=note["page"] == 1)
        if (following := next_page(note, answer, cap)) and following[0] != page.url:
            outcome.links.append(Link(following[0], page.source, 0, _NEXT_PAGE, json.dumps(following[1]).encode()))
            if probe:
                self.asker.under_way[following[0]] = probe

    def _ordinary_links(self, source: Source, urls: list[str], priority: float = 1.0) -> list[Link]:
        wanted = () if self._is_too_deep(source, 1) else urls
        return [Link(url, source.name, 1, priority) for url in wanted if not self.rules[source.name].objection(url)]

    def _result_links(self, source: Source, urls: list[str]) -> list[Link]:
        """A result that the source's ordinary crawl would follow becomes part of it; any other has its own depth."""
        has_crawl = len(source.templates) < len(source.start_urls)
        ordinary = {link.url: link for link in self._ordinary_links(source, urls * has_crawl, _RESULT)}
        wanted = (url for url in urls if not self.rules[source.results_name].objection(url))
        return [ordinary.get(url) or Link(url, source.results_name, 1, _RESULT) for url in wanted]
