"""What the rounds ask of a worker. Each task is a frozen value, so its result can be remembered."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from dipre_spider.extraction.documents import Document
from dipre_spider.extraction.occurrences import Occurrence, find_occurrences
from dipre_spider.extraction.page import Page
from dipre_spider.extraction.patterns import Pattern, Values
from dipre_spider.extraction.preformatted import form_showing
from dipre_spider.extraction.probe import Probe, Sighting
from dipre_spider.extraction.reading import Row, page_for, read_page
from dipre_spider.extraction.schema import Schema

MODULES = __name__, "dipre_spider.extraction.learning"  # for workers to import ahead


@dataclass(frozen=True)
class Look:
    """Which known tuples may stand on a page?"""

    known: tuple[Values, ...]
    needed: tuple[int, ...]

    @cached_property
    def probe(self) -> Probe:
        return Probe(self.known, self.needed)

    def __call__(self, document: Document) -> list[Sighting]:
        return self.probe.look(document.source)


@dataclass(frozen=True)
class Learn:
    """Which patterns do these pages teach? `shown_on` gives each example's pages, by their index."""

    site: str
    schema: Schema
    examples: tuple[Values, ...]
    shown_on: tuple[tuple[int, ...], ...]
    borrowed: bool

    def __call__(self, documents: Sequence[Document]) -> list[Pattern]:
        from dipre_spider.extraction.learning import Lesson, learn  # only workers need it

        trees = [document.tree() for document in documents]
        form = form_showing((self.examples[e], [trees[n] for n in numbers]) for e, numbers in enumerate(self.shown_on))
        pages = [Page(document.url, tree, form=form) for document, tree in zip(documents, trees, strict=True)]
        shown_on = {example: [pages[n] for n in numbers] for example, numbers in enumerate(self.shown_on)}
        try:
            return learn(Lesson(self.site, self.schema, self.examples, shown_on, pages, self.borrowed))
        finally:
            for page in pages:
                page.close()


@dataclass(frozen=True)
class Read:
    """Which rows does each pattern read on a page?"""

    patterns: tuple[Pattern, ...]
    with_links: bool = False

    def __call__(self, document: Document) -> list[list[Row]]:
        page = page_for(document.url, document.tree(), self.patterns)
        try:
            return [read_page(page, pattern, with_links=self.with_links) for pattern in self.patterns]
        finally:
            page.close()


def quote(job: tuple[Document, Pattern, set[Values]]) -> list[Occurrence]:
    """The text around some rows that a pattern read on a page."""
    document, pattern, wanted = job
    return find_occurrences(page_for(document.url, document.tree(), [pattern]), pattern, wanted)
