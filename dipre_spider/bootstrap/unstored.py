"""The rounds over pages in memory, with no database."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from dipre_spider.bootstrap.archive import Archive, MemoryShelf
from dipre_spider.bootstrap.rounds import run_rounds
from dipre_spider.bootstrap.teaching import Teaching
from dipre_spider.bootstrap.workers import Workers
from dipre_spider.extraction.confidence import THRESHOLD
from dipre_spider.extraction.documents import Document, unpack
from dipre_spider.extraction.patterns import Pattern, Values
from dipre_spider.urls import site_of


class Learnt(NamedTuple):
    patterns: tuple[Pattern, ...]
    rows: dict[str, dict[str, Values]]  # by URL, then by key


@dataclass(frozen=True)
class LearnFrom:
    teaching: Teaching
    workers: int = 0

    def __call__(self, documents: Iterable[Document]) -> Learnt:
        shelf, pages = MemoryShelf(), defaultdict(list)
        for document in documents:
            pages[site_of(document.url)].append(shelf.add(document, len(unpack(document.packed))))
        with Workers(self.workers) as workers:
            accepted = [
                item for site in run_rounds(self.teaching, pages, Archive(shelf, workers)) for item in site.accepted
            ]
        rows: dict[str, dict[str, Values]] = defaultdict(dict)
        for learned in accepted:
            for ref in learned.pages:
                rows[ref.url].update((row.key, row.values) for row, trust in learned.rows(ref) if trust >= THRESHOLD)
        return Learnt(tuple(learned.pattern for learned in accepted), dict(rows))
