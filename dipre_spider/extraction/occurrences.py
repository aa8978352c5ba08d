"""An occurrence as Brin has it: a tuple on a page, with the text before, between and after its fields."""

from itertools import islice, pairwise
from typing import NamedTuple

from dipre_spider.extraction.hits import Hit
from dipre_spider.extraction.page import Page
from dipre_spider.extraction.patterns import Pattern, Values
from dipre_spider.extraction.reading import records, rows_of
from dipre_spider.extraction.records import Record
from dipre_spider.extraction.visible import texts_beside

_WIDTH = 60


class Occurrence(NamedTuple):
    """`contexts` holds the prefix, the middles and the suffix: one more than `order` has fields."""

    values: Values
    order: tuple[int, ...]
    contexts: tuple[str, ...]


def find_occurrences(page: Page, pattern: Pattern, wanted: set[Values]) -> list[Occurrence]:
    """The first place on the page at which the pattern reads each of the `wanted` rows."""
    found: dict[Values, Occurrence] = {}
    for _, record in records(page, pattern):
        for values in wanted.intersection(rows_of(record)).difference(found):
            found[values] = _occurrence(record, values)
    return sorted(found.values())


def _occurrence(record: Record, values: Values) -> Occurrence:
    hits = {f: next(hit for hit in record[f] if hit.value == value) for f, value in enumerate(values) if value}
    order = tuple(sorted(hits, key=lambda f: hits[f].spot))
    placed = [hits[f] for f in order]
    prefix, suffix = _beside(placed[0], forward=False)[-_WIDTH:], _beside(placed[-1], forward=True)[:_WIDTH]
    return Occurrence(values, order, (prefix, *(_between(a, b) for a, b in pairwise(placed)), suffix))


def _beside(hit: Hit, *, forward: bool, until: Hit | None = None) -> str:
    """The text on one side of a hit: the rest of its piece, then a few more text nodes."""
    piece, positions = hit.piece, hit.piece.page.positions
    parts = [hit.after if forward else hit.before]
    for node in islice(texts_beside(piece.nodes[-forward], forward=forward), 8):
        if until is not None and positions[node.mem_id] >= until.piece.position:
            break
        parts.append(" ".join((node.text_content or "").split()))
    if until is not None:
        parts.append(until.before)
    return " ".join(filter(None, parts if forward else parts[::-1]))


def _between(first: Hit, second: Hit) -> str:
    if first.piece.text == second.piece.text and first.end <= second.start:
        text = first.piece.text[first.end : second.start]
    else:
        text = _beside(first, forward=True, until=second)
    return text if len(text) <= _WIDTH else f"{text[: _WIDTH // 2]} … {text[-_WIDTH // 2 :]}"
