"""Lists repeat themselves, so their readers are tried on a bounded part of a lesson's pages."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from dipre_spider.extraction.hits import Hit
from dipre_spider.extraction.page import Page

_BUDGET = 12_000  # nodes; a few hundred records
_WINDOW = 600


@contextmanager
def excerpted(pages: Sequence[Page], examples: Iterable[Hit]) -> Iterator[list[Page]]:
    """Gives the pages to use. Meanwhile readers match only around the examples, and in a sample of the rest."""
    spots: dict[Page, set[int]] = defaultdict(set)
    for hit in examples:
        spots[hit.piece.page].add(hit.piece.position)
    used, left = [], _BUDGET
    for page in sorted(pages, key=lambda page: page not in spots):
        if left < 2 * _WINDOW and page not in spots:
            break
        size, share = len(page.nodes), min(max(left, 0), _BUDGET // 2)
        if size > max(share, 3 * _WINDOW):
            count = share // _WINDOW
            spread = [n * size // count for n in range(count + 1)] if count else []
            centres = [*spots.get(page, ()), *spread]
            page.confine({at for c in centres for at in range(c - _WINDOW // 2, c + _WINDOW // 2)})
        used.append(page)
        left -= min(size, share)
    try:
        yield used
    finally:
        for page in used:
            page.confine(None)
