"""Apply a pattern to a page: whole records in, rows out."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from dipre_spider.extraction.folding import row_key
from dipre_spider.extraction.furniture import is_divider, is_header, is_placeholder, is_summary
from dipre_spider.extraction.hits import Slot, slots
from dipre_spider.extraction.page import Page, ancestors
from dipre_spider.extraction.patterns import Pattern, Values
from dipre_spider.extraction.preformatted import Form
from dipre_spider.extraction.records import Record, read_record
from dipre_spider.extraction.shapes import Shape
from dipre_spider.extraction.templates import SAME_TEMPLATE, is_built_on
from dipre_spider.extraction.whereabouts import scope_clues


class Row(NamedTuple):
    """What a pattern read in one record.

    Bit n of `lacks` is set if the record's place lacks clue n of the pattern's scope. Records of
    one list share a `group`; `rank` counts the page's records. `misfits` counts the values that
    look unlike their column. A `boxed` record is complete, or has an element to itself.
    """

    values: Values
    key: str
    lacks: int
    group: int
    rank: int
    misfits: int
    boxed: bool
    link: str = ""  # where the record leads, if that was asked for


def page_for(url: str, tree: LexborHTMLParser, patterns: Sequence[Pattern]) -> Page:
    """A page with no more work done on it than the patterns need."""
    form: Form = max(["", *(pattern.preformatted for pattern in patterns)])
    return Page(url, tree, with_json=any(pattern.uses_json for pattern in patterns), form=form)


def records(page: Page, pattern: Pattern) -> Iterator[tuple[Slot, Record]]:
    anchor = None if pattern.anchor is None else pattern.columns[pattern.anchor].readers[0]
    for slot in slots(page, anchor):
        record = read_record(slot, pattern.columns, pattern.anchor)
        if record[pattern.lead]:
            yield slot, record


def rows_of(record: Record) -> Iterator[Values]:
    """One row for each value of a field that has several. Such fields run side by side, not multiplied."""
    for n in range(max(map(len, record))):
        yield tuple(hits[min(n, len(hits) - 1)].value if hits else "" for hits in record)


def read_page(page: Page, pattern: Pattern, *, with_links: bool = False) -> list[Row]:
    rows: list[Row] = []
    found = list(records(page, pattern))
    plain = [record for _, record in found]
    with_heading = any(clue.kind == "heading" for clue in pattern.scope)
    spellings, shapes = dict[str, Values](), [column.shape for column in pattern.columns]
    groups, headers = _groups(plain, pattern), set[Values]()  # a long table may repeat its header
    for rank, ((slot, record), group) in enumerate(zip(found, groups, strict=True)):
        opens_list = not rows or rows[-1].group != group
        firsts = tuple(hits[0].value if hits else "" for hits in record)
        under_caption = rank > 0 and is_divider(plain[rank - 1], group) and (rank == 1 or groups[rank - 2] != group)
        if slot.anchor and (opens_list or under_caption) and is_header(record, plain[rank + 1 : rank + 2], pattern):
            headers.add(firsts)
        if firsts in headers or is_placeholder(firsts[pattern.lead]):
            continue
        clues = scope_clues(record[pattern.lead][0].piece, with_heading=with_heading)
        if pattern.template and ((pattern.labelled and all(record)) or is_built_on(page, pattern.template)):
            clues.add(SAME_TEMPLATE)
        lacks = sum(1 << bit for bit, clue in enumerate(pattern.scope) if clue not in clues)
        boxed = all(record) or slot.is_boxed(pattern.columns)
        link = _link(record) if with_links and slot.anchor else ""
        closes_list = rank + 1 == len(groups) or groups[rank + 1] != group
        odd = bool(slot.anchor) and (
            is_divider(record, group) or (closes_list and not opens_list and is_summary(record))
        )
        for values in rows_of(record):
            key = row_key(values)
            if _differs_in_case(spellings.setdefault(key, values), values):
                key += "\t" + " ".join(values)
            misfits = map(bool, values) if odd else map(Shape.is_misfit, shapes, values)
            rows.append(Row(values, key, lacks, group, rank, sum(misfits), boxed, link))
    return rows


def _link(record: Record) -> str:
    for piece in (hits[0].piece for hits in record if hits):
        near = [*islice(ancestors(piece.element), 3), piece.element.css_first("a")]
        if href := next((node.attrs.get("href") for node in near if node is not None and node.tag == "a"), None):
            return piece.page.absolute(href.strip()).partition("#")[0]
    return ""


def _differs_in_case(first: Values, second: Values) -> bool:
    """On one page, short codes that differ only in case are different things: -a and -A, Co and CO."""
    return first is not second and any(a != b and len(a) <= 4 for a, b in zip(first, second, strict=True))


def _groups(found: list[Record], pattern: Pattern) -> list[int]:
    """For each record, the position of the nearest element that holds it and a neighbour: its list."""
    if len(found) < 2:
        return [0] * len(found)
    pieces = [record[pattern.lead][0].piece for record in found]
    groups = []
    for n, piece in enumerate(pieces):
        beside = [other.position for other in pieces[max(n - 1, 0) : n + 2] if other is not piece]
        extents = (piece.page.extent(node) for node in ancestors(piece.element))
        groups.append(next((e.start for e in extents if any(at in e for at in beside)), piece.position))
    return groups
