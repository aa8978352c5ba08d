"""Find where a known value stands on a page."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from heapq import nsmallest
from itertools import accumulate, islice
from math import log1p
from operator import itemgetter
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from dipre_spider.extraction.clues import HEADINGS
from dipre_spider.extraction.folding import find_spans, fold, fold_value
from dipre_spider.extraction.grids import adjoining, element_beside
from dipre_spider.extraction.hits import Hit, Slot, overlaps
from dipre_spider.extraction.page import LINE, WHOLE, Page, Piece, Unit, ancestors, piece_at
from dipre_spider.extraction.visible import BLOCKS

MAX_PLACES = 10  # a value may stand a thousand times on a page; only the likeliest are weighed
_LINKS = frozenset({"href", "src", "data-src", "data-original", "data-href", "data-url", "content"})
_SHORT_WORD = re.compile("[a-z]{1,2}")
_UNREAD = re.compile(r"style|on[a-z]+|width|height|srcset|d|align|valign|border|cell\w+|colspan|size|target")


class _Place(NamedTuple):
    """The text nodes from `first` to `last`, or an attribute of `first`. `slack` is the other text there."""

    position: int
    slack: int
    first: LexborNode
    last: LexborNode
    unit: Unit | None = None


class _Index:
    """A page's folded text and attributes, traceable to their nodes."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.texts: list[tuple[int, LexborNode]] = []
        self.attributes: list[tuple[int, LexborNode, str]] = []
        texts, attributes = [], []
        fold_once, is_unread = cache(fold), cache(_UNREAD.fullmatch)  # blanks, classes and names repeat
        for position, node in enumerate(page.nodes):
            if node.is_text_node:
                if folded := fold_once(node.text_content or ""):
                    self.texts.append((position, node))
                    texts.append(folded)
            elif node.is_element_node:
                for name, value in node.attributes.items():
                    if value and not is_unread(name):
                        self.attributes.append((position, node, name))
                        attributes.append(fold_once(value) + "\n")
        self.text, self.text_ends = "".join(texts), [0, *accumulate(map(len, texts))]
        self.attribute_text, self.attribute_ends = "".join(attributes), [0, *accumulate(map(len, attributes))]
        self._places: dict[str, list[_Place]] = {}

    def places(self, value: str) -> list[_Place]:
        if value not in self._places:
            found = [*self._in_text(fold_value(value)), *self._in_attributes(value)]
            self._places[value] = sorted(found, key=lambda place: place.position)
        return self._places[value]

    def _in_text(self, needle: str) -> Iterator[_Place]:
        ends = self.text_ends
        spans = {
            (bisect_right(ends, at) - 1, bisect_left(ends, at + len(needle)) - 1) for at in _all(self.text, needle)
        }
        # Folded text has no blanks, so a rating such as "R" would stand in every other word.
        word = re.compile(rf"(?<![a-z]){needle}(?![a-z])", re.I) if _SHORT_WORD.fullmatch(needle) else None
        for first, last in sorted(spans):
            if word and first == last:
                text = self.texts[first][1].text_content or ""
                if text.isascii() and not word.search(text):
                    continue
            slack = ends[last + 1] - ends[first] - len(needle)
            yield _Place(self.texts[first][0], slack, self.texts[first][1], self.texts[last][1])

    def _in_attributes(self, value: str) -> Iterator[_Place]:
        needle, ends = fold_value(value), self.attribute_ends
        for n in sorted({bisect_right(ends, at) - 1 for at in _all(self.attribute_text, needle)}):
            position, node, name = self.attributes[n]
            yield _Place(position, ends[n + 1] - ends[n] - len(needle) + 8, node, node, Unit("attribute", (name,)))
        if needle.startswith(("http://", "https://")):
            for n, (position, node, name) in enumerate(self.attributes):
                written = self.attribute_text[ends[n] : ends[n + 1] - 1]
                if name in _LINKS and needle[-1:] in written[-2:]:
                    if fold_value(self.page.absolute((node.attrs.get(name) or "").strip())) == needle:
                        yield _Place(position, 0, node, node, Unit("link", (name,)))


def _all(text: str, needle: str) -> Iterator[int]:
    at = text.find(needle) if needle else -1
    while at >= 0:
        yield at
        at = text.find(needle, at + 1)


def _places(page: Page, value: str) -> list[_Place]:
    if "index" not in page.memo:
        page.memo["index"] = _Index(page)
    index: _Index = page.memo["index"]
    return index.places(value)


def stands_alone(page: Page, value: str) -> bool:
    """Whether the value is all of some text on the page."""
    if "texts" not in page.memo:
        page.memo["texts"] = {(node.text_content or "").strip() for node in page.nodes if node.is_text_node}
    return value in page.memo["texts"]


def is_about(page: Page, value: str) -> bool:
    return any(fold_value(value) in fold(node.text()) for node in page.main_headings[:3])


def mentions(page: Page, value: str, partners: Iterable[str] = ()) -> list[Hit]:
    """Readings of `value` in the places where least else stands beside it, and its `partners` stand nearest."""
    others = [found for partner in partners if partner and (found := _places(page, partner))]

    def remoteness(place: _Place) -> float:
        gaps = (
            min(abs(other.position - place.position) for other in _around(found, place.position, 1)) for found in others
        )
        return log1p(place.slack) + log1p(max(gaps, default=0)) / 2

    # A page may repeat its subject a hundred times in one way. That must not hide its heading.
    seen, ranked = Counter[object](), []
    for distance, place in nsmallest(300, ((remoteness(p), p) for p in _places(page, value)), key=itemgetter(0)):
        element = place.first if place.unit else place.first.parent or place.first
        kind = element.tag, element.attrs.get("class"), element.parent and element.parent.tag, place.unit
        heads = not place.unit and page.is_main_heading(element)
        ranked.append((distance + 1.5 * log1p(seen[kind]) - 3 * heads, place))
        seen[kind] += 1
    return _expand(page, value, [place for _, place in sorted(ranked, key=itemgetter(0))], None)


def _around(places: list[_Place], position: int, count: int) -> list[_Place]:
    at = bisect_left(places, position, key=lambda place: place.position)
    return places[max(at - count, 0) : at + count]


def mentions_near(anchor: Hit, value: str) -> list[Hit]:
    """Readings of `value` in the places nearest to `anchor`: in the smallest box around it first."""
    page, position = anchor.piece.page, anchor.piece.position
    boxes = [page.extent(node) for node in islice(ancestors(anchor.piece.element), 6)]

    def remoteness(place: _Place) -> tuple[int, int]:
        return sum(place.position not in box for box in boxes), abs(place.position - position)

    return _expand(page, value, sorted(_around(_places(page, value), position, 60), key=remoteness), anchor)


def mentions_in(slot: Slot, value: str) -> list[Hit]:
    """Readings of `value` that may belong to the record."""
    return mentions_near(slot.anchor, value) if slot.anchor else mentions(slot.page, value)


def _expand(page: Page, value: str, places: Iterable[_Place], anchor: Hit | None) -> list[Hit]:
    hits: dict[Hit, None] = {}
    # Text and attributes each have a share, lest a record's many links crowd out what a person sees.
    room = dict.fromkeys((True, False), MAX_PLACES if anchor is None else MAX_PLACES // 2)
    for place in islice(places, 200):
        before, visible = len(hits), place.unit is None
        for piece in _pieces_around(page, place, len(value)) if room[visible] else ():
            if ("spans", value) not in piece.memo:
                spans = list(find_spans(piece.text, value))
                piece.memo["spans", value] = [(a, b) for a, b in spans if piece.text[a:b] == value] or spans
            spans = piece.memo["spans", value]
            if anchor is not None and anchor.piece is piece:
                apart = (span for span in spans if span[1] <= anchor.start or span[0] >= anchor.end)
                spans = sorted(apart, key=lambda span: abs(span[0] - anchor.start))
            hits.update((Hit(piece, *span), None) for span in spans[:3])
        # What stands inside the anchor is most likely there by chance, and takes no room from what stands beside it.
        room[visible] -= any(anchor is None or not overlaps(hit, anchor) for hit in islice(hits, before, None))
    return list(hits)


def _pieces_around(page: Page, place: _Place, length: int) -> Iterator[Piece]:
    """The pieces that could hold a value at this place: of the element around it, and of the next two."""
    if place.unit is not None:
        yield from page.pieces(place.first, place.unit)
        return
    first, last = place.first, place.last
    outer = [last, *ancestors(last.parent or last)]
    depths = {node.mem_id: depth for depth, node in enumerate(outer)}
    while first.parent is not None and not depths.get(first.parent.mem_id):
        first = first.parent
    if first.parent is None:
        return
    last = outer[depths[first.parent.mem_id] - 1]
    for level, element in enumerate(islice(ancestors(first.parent), 3)):
        found = []
        if len(page.extent(element)) < 40 + length and element.tag not in {"head", "html"}:
            found += page.pieces(element, WHOLE)
        if first.tag not in BLOCKS:
            stops = {
                node.tag or "" for node in (adjoining(first, forward=False), adjoining(last, forward=True)) if node
            }
            units = [LINE, Unit("run", tuple(sorted(stops - BLOCKS)))]
            found += filter(None, (piece_at(page, element, unit, first) for unit in units))
        slack = 100 if first.tag not in BLOCKS else 20 * _is_under_heading(first)
        yield from (piece for piece in found if not level or len(piece.text) <= length + place.slack * 1.2 + slack + 2)
        first = last = element


def _is_under_heading(block: LexborNode) -> bool:
    """Then the value may be the whole section but for that heading, as other records have more paragraphs."""
    before = element_beside(block, forward=False) if block.tag == "p" else None
    return before is not None and before.tag in HEADINGS
