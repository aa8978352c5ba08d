"""Run one reader on a page, and pick the matches that belong to a record."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import filterfalse, islice, takewhile
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from dipre_spider.extraction.clues import HEADINGS, is_kicker
from dipre_spider.extraction.entries import entries
from dipre_spider.extraction.grids import cell_below
from dipre_spider.extraction.labels import wording
from dipre_spider.extraction.page import Page, Piece, Unit, ancestors, cell_around, is_old_figure
from dipre_spider.extraction.patterns import ANY_HEADING, Column, Reader
from dipre_spider.extraction.series import MAX_VALUES_OF_A_FIELD, further_cores, further_links, series
from dipre_spider.extraction.shapes import ALIKE, LABELLED, Shape, is_street
from dipre_spider.extraction.visible import BLOCKS

MAX_VALUE_LENGTH = 10_000
_NO_VALUE = re.compile(r"[-–—]{1,3}|N/?A|n/a")  # it holds a value's place, so what follows is another field

Spot = tuple[int, int]


class Hit(NamedTuple):
    """A value where it stands."""

    piece: Piece
    start: int
    end: int

    @property
    def value(self) -> str:
        return self.piece.text[self.start : self.end].replace("\n", " ")

    @property
    def before(self) -> str:
        """The piece's text up to the value."""
        return self.piece.text[: self.start]

    @property
    def after(self) -> str:
        return self.piece.text[self.end :]

    @property
    def spot(self) -> Spot:
        """Sorts hits in reading order."""
        return self.piece.position, self.start


def find_pieces(page: Page, reader: Reader) -> list[Piece]:
    key = reader.selector, reader.unit, reader.tests
    if key not in page.matched and reader.unit.kind == "entry":
        page.matched[key] = entries(page, reader.unit.names)
    if key not in page.matched:
        if key[:2] not in page.matched:
            elements = page.select(reader.selector)
            if reader.tag == ANY_HEADING:
                elements = list(islice(filterfalse(is_kicker, elements), 1))
            if not reader.tag:
                elements = [element for element in elements if element.tag in BLOCKS] + page.select("body")
            page.matched[key[:2]] = _pieces_of(page, elements, reader.unit)
        pieces = page.matched[key[:2]]
        for clue in reader.tests:
            pieces = [piece for piece in pieces if clue.holds(piece)]
        page.matched[key] = pieces
    found: list[Piece] = page.matched[key]
    return found


def _pieces_of(page: Page, elements: list[LexborNode], unit: Unit) -> list[Piece]:
    excerpt = page.excerpt
    if excerpt is None:
        return [piece for element in elements for piece in page.pieces(element, unit)]
    if unit.kind in {"line", "run", "core"}:  # an element's lines may lie far from its start
        return [piece for element in elements for piece in page.pieces(element, unit) if piece.position in excerpt]
    positions = page.positions
    return [page.pieces(e, unit)[0] for e in elements if positions[e.mem_id] in excerpt or e.tag in HEADINGS]


def _cut(piece: Piece, reader: Reader) -> list[Hit]:
    hits: list[Hit] | None = piece.memo.get(reader.cut)
    if hits is None:
        spans = reader.cut.spans(piece.text)
        hits = piece.memo[reader.cut] = [Hit(piece, a, b) for a, b in spans if b - a <= MAX_VALUE_LENGTH]
    return hits


def with_further(anchor: Hit, reader: Reader) -> list[Hit]:
    """An anchor, and the other values in its element or its list."""
    more = further_cores(anchor.piece) or (further_links(anchor.piece) if reader.many else [])
    return [anchor, *(Hit(other, 0, len(other.text)) for other in more)]


class Matches:
    """All that a reader matches on one page, in reading order."""

    def __init__(self, page: Page, reader: Reader) -> None:
        pieces = find_pieces(page, reader)
        if reader.unit.kind == "core":  # an element's further cores are more values, not more matches
            pieces = [piece for piece in pieces if piece is page.pieces(piece.element, piece.unit)[0]]
        self.hits = [hit for piece in pieces for hit in _cut(piece, reader)]
        if len(self.hits) > 1 and reader.unit.kind in {"line", "run"}:
            self.hits.sort(key=lambda hit: hit.spot)  # an element's later lines follow its children's
        self._spots: list[Spot] | None = None

    @property
    def spots(self) -> list[Spot]:
        if self._spots is None:
            self._spots = [hit.spot for hit in self.hits]
        return self._spots


def matches(page: Page, reader: Reader) -> Matches:
    key = reader.selector, reader.unit, reader.tests, reader.cut
    found: Matches | None = page.matched.get(key)
    if found is None:
        found = page.matched[key] = Matches(page, reader)
    return found


def overlaps(first: Hit, second: Hit) -> bool:
    """Whether two hits share characters of the page."""
    if first.piece is second.piece:
        return first.start < second.end and second.start < first.end
    if not (first.piece.unit.visible and second.piece.unit.visible):
        return False
    outer, inner = (first, second) if len(first.piece.text) >= len(second.piece.text) else (second, first)
    at = outer.piece.text.find(inner.piece.text)
    if at < 0 or at + inner.start >= outer.end or at + inner.end <= outer.start:
        return False
    page = outer.piece.page
    spans = [range(hit.piece.position, page.extent(hit.piece.nodes[-1]).stop) for hit in (outer, inner)]
    return spans[0].start in spans[1] or spans[1].start in spans[0]


class Slot:
    """The room of one record: a whole page, or what lies between an anchor and its neighbours."""

    def __init__(self, page: Page, anchor: Hit | None = None, before: Hit | None = None, after: Hit | None = None):
        self.page, self.anchor = page, anchor
        self.room = anchor or page, before, after  # equal rooms hold equal records
        self._neighbours = [hit for hit in (before, after) if hit]
        self._before, self._after = before.spot if before else (-1, 0), after.spot if after else (1 << 60, 0)
        self._containers: dict[int, range] = {}

    def container(self, reach: int) -> range:
        """The element `reach` levels out, or one more if that takes in no other record."""
        if reach not in self._containers:
            assert self.anchor is not None
            chain = list(islice(ancestors(self.anchor.piece.element), reach + 2))
            extent = self.page.extent(chain[-1])
            if len(chain) > reach + 1 and (self._shares(extent) or not self._neighbours):
                extent = self.page.extent(chain[-2])
            self._containers[reach] = extent
        return self._containers[reach]

    def _cell(self, rows_down: int) -> range:
        assert self.anchor is not None
        cell = cell_around(self.anchor.piece.element)
        other = cell and cell_below(cell, rows_down)
        return self.page.extent(other) if other else range(0)

    def is_boxed(self, columns: Sequence[Column]) -> bool:
        """Whether an element holds this record and no other."""
        reach = max(c.readers[0].reach for c in columns if c.readers and c.readers[0].is_within)
        return self.anchor is None or not self._shares(self.container(reach))

    def surrounds(self, hit: Hit) -> bool:
        """Whether the hit lies in an element that holds this record and no other."""
        assert self.anchor is not None
        extents = (self.page.extent(node) for node in ancestors(self.anchor.piece.element))
        return not self._shares(next((extent for extent in extents if hit.spot[0] in extent), range(1 << 61)))

    def poaches(self, hit: Hit) -> bool:
        """Whether the hit lies in an element that holds a neighbour, but not this record's anchor."""
        if self.anchor is None:
            return False
        extents = (self.page.extent(node) for node in ancestors(hit.piece.element))
        return self.anchor.spot[0] not in next((e for e in extents if self._shares(e) or self.anchor.spot[0] in e), ())

    def _shares(self, extent: range) -> bool:
        return self._before[0] in extent or self._after[0] in extent

    def candidates(self, reader: Reader) -> list[Hit]:
        """The reader's matches that could be this record's, the likeliest first."""
        found = matches(self.page, reader)
        if self.anchor is None:
            return found.hits[:MAX_VALUES_OF_A_FIELD]
        if not found.hits:
            return []
        extent = self._cell(reader.reach) if reader.side == "column" else self.container(reader.reach)
        spot, spots = self.anchor.spot, found.spots
        low, high = bisect_left(spots, (extent.start, 0)), bisect_left(spots, (extent.stop, 0))
        if reader.side == "column" or (reader.by_header and reader.side != "above" and not self._shares(extent)):
            return found.hits[low : min(high, low + MAX_VALUES_OF_A_FIELD)]
        if reader.side == "above":
            at = bisect_right(spots, spot)
            return found.hits[max(at - 1, low) : at]
        if reader.side == "after":
            low, high = max(low, bisect_left(spots, spot)), min(high, bisect_left(spots, self._after))
            hits = found.hits[low : min(high, low + MAX_VALUES_OF_A_FIELD)]
            if hits and self._after[0] in extent and hits[-1].piece.unit.kind == "whole":
                around = self.page.extent(hits[-1].piece.element)
                if self._after[0] in around and spot[0] not in around:  # it holds the next record's anchor
                    hits.pop()
            return hits
        low, high = max(low, bisect_right(spots, self._before)), min(high, bisect_left(spots, spot))
        hits = found.hits[max(low, high - MAX_VALUES_OF_A_FIELD) : high]
        return hits[::-1] if self._shares(extent) else hits

    def read(self, reader: Reader, shape: Shape) -> list[Hit]:
        """The record's value by this reader, then any further values of the same field."""
        hits = self.candidates(reader)
        if reader.by_shape:
            hits = [hit for hit in hits if shape.likeness(hit.value) > 0.7 or _NO_VALUE.fullmatch(hit.value)]
        if self.anchor is not None:  # text is one field's, in one record
            taken = self._neighbours if reader.may_overlap else [self.anchor, *self._neighbours]
            while len(hits) > reader.skip and any(overlaps(hits[reader.skip], other) for other in taken):
                del hits[reader.skip]
        if len(hits) <= reader.skip:
            return []
        first = hits[reader.skip] if reader.skip or len(hits) == 1 else _likeliest(hits[:5], reader)
        if self.anchor is None and reader.hints and _is_left_empty(self.page, reader, first):
            return []
        if first.piece.text[first.end - 1] in ":：" and shape.is_label(first.value):
            return []
        if not reader.many:
            return [first]
        if reader.cut.split:
            return [hit for hit in hits if hit.piece is first.piece]
        following = series(first.piece, reader, self.anchor and self.anchor.piece)
        return [first, *self._further(first, following, reader, shape)] if following else [first]

    def _further(self, first: Hit, pieces: list[Piece], reader: Reader, shape: Shape) -> list[Hit]:
        """The values of the pieces that are more of the first one's kind."""
        more = (hit for piece in pieces for hit in _cut(piece, reader)[:1])
        more = (hit for hit in more if not is_old_figure(hit.piece.nodes[0]))
        more = (hit for hit in more if self.anchor is None or hit.spot < self._after)
        are_names = shape.has_colons or first.piece.nodes[0].tag == "a"  # in these, a colon ends no label
        unlabelled = takewhile(lambda hit: are_names or not LABELLED.match(hit.value), more)
        if first.piece.element.tag == "li":  # after an item of another kind, it is a list of fields
            unlabelled = takewhile(lambda hit: not (is_street(hit.value) or shape.is_misfit(hit.value)), unlabelled)
        return [hit for hit in unlabelled if shape.likeness(hit.value) >= ALIKE and _lead_in(hit) == _lead_in(first)]


def _likeliest(hits: list[Hit], reader: Reader) -> Hit:
    """Of a record's matches, the first that stands most like the examples."""
    if reader.cut.optional_suffix and (ended := [hit for hit in hits if hit.end < len(hit.piece.text)]):
        if ended[0] is hits[0] or any(map(str.isalpha, reader.cut.suffix)):  # mere punctuation may stand anywhere
            hits = ended
    return max(hits, key=lambda hit: _familiarity(hit.piece, reader))


def _familiarity(piece: Piece, reader: Reader) -> int:
    return sum(1 + (clue.kind == "style") for clue in reader.hints if clue.holds(piece))


def _is_left_empty(page: Page, reader: Reader, found: Hit) -> bool:
    """Whether the examples' own element is there, with no value in it. What was found further on is something else."""
    first = find_pieces(page, reader)[0]
    is_empty = not first.text or not (reader.cut.worded or _cut(first, reader))  # words may be on a later line
    return is_empty and _familiarity(first, reader) > _familiarity(found.piece, reader)


def _lead_in(hit: Hit) -> str:
    """Items of one list that other words introduce ("Students: 900", "Staff: 40") are other fields."""
    return wording(hit.before)


def slots(page: Page, anchor: Reader | None) -> list[Slot]:
    if anchor is None:
        return [Slot(page)]
    found = matches(page, anchor)
    # An element and one inside it that both match are one record.
    hits = [b for a, b in zip([None, *found.hits], found.hits, strict=False) if a is None or not _wraps(a, b)]
    if anchor.many:
        hits = _firsts_of_lists(hits)
    return [Slot(page, *trio) for trio in zip(hits, [None, *hits], [*hits[1:], None], strict=False)]


def _firsts_of_lists(hits: list[Hit]) -> list[Hit]:
    firsts, further = [], set[Piece]()
    for hit in hits:
        if hit.piece not in further:
            firsts.append(hit)
            further = set(further_links(hit.piece))
    return firsts


def _wraps(outer: Hit, inner: Hit) -> bool:
    piece = outer.piece
    return (
        piece.unit.kind == "whole"
        and piece is not inner.piece
        and piece.text == inner.piece.text
        and inner.piece.position in piece.page.extent(piece.element)
    )
