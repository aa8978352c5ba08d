"""Apply a pattern to a page: whole records in, rows out."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple
from urllib.parse import urlsplit

from dipre_spider.extraction.clues import Clue, measure, place_clues, wording
from dipre_spider.extraction.folding import fold_value, row_key
from dipre_spider.extraction.hits import Hit, Slot, slots
from dipre_spider.extraction.markup import is_struck
from dipre_spider.extraction.page import Page, Piece, ancestors
from dipre_spider.extraction.patterns import Column, Pattern, Reader, Values
from dipre_spider.extraction.shapes import ALIKE, is_cut_short, traits
from dipre_spider.extraction.templates import SAME_TEMPLATE, is_built_on

Record = list[list[Hit]]  # each field's values

_PAGER = re.compile(r"(?:\w*page\w*|p[gn]?|start|offset|from|skip)=\d+", re.I)
_TOTAL = re.compile(r"(?:(?:grand |sub-?)?totals?|sum|average|[合总總小共]\s*[计計]|平均)\s*[:：]?", re.I)
_ALL = re.compile(r"(?:all|total)\b|全部", re.I)
_LATER_PAGE = re.compile(r"(?<=0)[-_]0(?=\.|/?$)|/page[-/_]?0(?=/?$)")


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


def url_clues(url: str) -> set[Clue]:
    """Each folder that the URL lies in, and its name if it is one of a numbered series."""
    parts = urlsplit(url)
    path = re.sub(r"\d+|(?<=/)[a-zA-Z](?=/)", "0", parts.path)  # numbers and initials vary
    clues = {Clue("url", path[: slash.end()]) for slash in re.finditer("/", path) if slash.start()}
    # A list's later pages have the form of its first.
    names = [argument.partition("=")[0] for argument in parts.query.split("&") if not _PAGER.fullmatch(argument)]
    return clues | {Clue("url_form", _LATER_PAGE.sub("", path) + "?" + "&".join(names))}


def _name_clues(url: str) -> set[Clue]:
    """The first and last word of a page's name may say what kind of page it is: author-austen.html."""
    name = urlsplit(url).path.rstrip("/").rpartition("/")[2]
    words = re.findall(r"[^\W\d_]{2,}", re.sub(r"\.\w{2,5}$", "", name))
    return {Clue("url_word", f"{words[0]}…"), Clue("url_word", f"…{words[-1]}")} if len(words) > 1 else set()


def scope_clues(piece: Piece, *, with_heading: bool = True) -> set[Clue]:
    page = piece.page
    if "url" not in page.memo:
        page.memo["url"] = url_clues(page.url) | _name_clues(page.url)
    clues: set[Clue] = place_clues(piece) | page.memo["url"]
    if with_heading and (heading := measure(piece, "heading")):
        clues.add(Clue("heading", heading))
    return clues


def read_field(slot: Slot, column: Column) -> tuple[list[Hit], Reader | None]:
    hits, reader = _first_reading(slot, column)
    if not hits or not column.witnesses:
        return hits, reader
    said = []
    for witness in column.witnesses:
        other = slot.read(witness, column.shape)
        if not other or fold_value(other[0].value) == fold_value(hits[0].value) or is_cut_short(other[0].value):
            return hits, reader
        said.append(other)
    agreed = len({fold_value(other[0].value) for other in said}) == 1
    return (said[0], column.witnesses[0]) if agreed else (hits, reader)


def _first_reading(slot: Slot, column: Column) -> tuple[list[Hit], Reader | None]:
    """The first reading that looks right; else the best reader's, unless it only counted its way there."""
    doubtful: tuple[list[Hit], Reader | None] = [], None
    for rank, reader in enumerate(column.readers):
        hits = slot.read(reader, column.shape)
        if not hits:
            continue
        if column.shape.numeric and reader.cut.whole:
            hits = [_without_remarks(hits[0], reader, column), *hits[1:]]
        value = hits[0].value
        if reader.cut.whole and (":" in value or "：" in value):
            hits = [_without_label(hits[0]), *hits[1:]]
            value = hits[0].value
        least = 0.8 if rank and column.shape.numeric else ALIKE
        if column.shape.likeness(value) >= least and not is_cut_short(value):
            return hits, reader
        if not doubtful[0] and (is_cut_short(value) or (rank == 0 and _trusted(reader, hits[0], column))):
            doubtful = hits, reader
    return doubtful


def _without_remarks(hit: Hit, reader: Reader, column: Column) -> Hit:
    """A figure, less what is marked up beside it in some rows only: "(save 20%)", or the old price struck out."""
    piece = hit.piece
    if " " not in hit.value or not piece.unit.visible or traits(hit.value)[1] in column.shape.forms:
        return hit
    outer = list(piece.element.iter(include_text=True)) if piece.unit.kind == "whole" else piece.nodes
    parts = (node for top in outer for node in (top.traverse(include_text=True) if top.is_element_node else [top]))
    for nodes in [*([node] for node in islice(parts, 30)), *(outer[:end] for end in range(2, min(len(outer), 6)))]:
        around = (islice(ancestors(node if node.is_element_node else node.parent or node), 3) for node in nodes)
        struck = any(map(is_struck, chain.from_iterable(around)))
        part = Piece(piece.page, piece.element, piece.unit, nodes)
        for span in reader.cut.spans(part.text):
            if traits((inner := Hit(part, *span)).value)[1] in column.shape.forms and not struck:
                return inner
    return hit


def _without_label(hit: Hit) -> Hit:
    """Some rows may spell out, in an element of its own, the label that the examples did without."""
    piece = hit.piece
    first = piece.element.first_child if piece.unit.kind == "whole" else None
    if first is None or not (first.tag == "label" or (first.tag == "span" and "class" in first.attrs)):
        return hit
    found = re.match(r"[^\W\d]{2,12}[:：]\s*(?=\S)", piece.text)
    return (
        hit._replace(start=found.end()) if found and found[0].strip() == first.text().strip() and not hit.start else hit
    )


def _trusted(reader: Reader, hit: Hit, column: Column) -> bool:
    in_cell = any(node.tag in {"td", "th"} for node in islice(ancestors(hit.piece.element), 2))
    return not reader.positional or (in_cell and hit.piece.count == 1) or column.shape.likeness(hit.value) > 0.3


def read_record(slot: Slot, columns: Sequence[Column], anchor: int | None) -> Record:
    readings = [
        ([slot.anchor], None) if field == anchor and slot.anchor else read_field(slot, column)
        for field, column in enumerate(columns)
    ]
    # Where a line is missing, counting lands on another field's value. It stays with the surer field.
    owners: dict[tuple[int, str], int] = {}
    record = [hits for hits, _ in readings]

    def sureness(field: int) -> tuple[bool, float]:
        hits, reader = readings[field]
        return reader is None or not reader.positional, columns[field].shape.likeness(hits[0].value)

    for field, (hits, _) in enumerate(readings):
        if hits and hits[0].piece.unit.visible:
            place = hits[0].piece.nodes[0].mem_id + hits[0].start, hits[0].value
            rival = owners.setdefault(place, field)
            if rival != field:
                loser, owners[place] = sorted((field, rival), key=sureness)
                record[loser] = []
    return record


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
    spellings: dict[str, Values] = {}
    groups = _groups(plain, pattern)
    for rank, ((slot, record), group) in enumerate(zip(found, groups, strict=True)):
        opens_list = not rows or rows[-1].group != group
        if slot.anchor and opens_list and _is_header(record, plain[rank + 1 : rank + 2], pattern):
            continue
        clues = scope_clues(record[pattern.lead][0].piece, with_heading=with_heading)
        if pattern.template and is_built_on(page, pattern.template):
            clues.add(SAME_TEMPLATE)
        lacks = sum(1 << bit for bit, clue in enumerate(pattern.scope) if clue not in clues)
        boxed = all(record) or slot.is_boxed(pattern.columns)
        link = _link(record) if with_links and slot.anchor else ""
        closes_list = rank + 1 == len(groups) or groups[rank + 1] != group
        sums_up = slot.anchor is not None and not opens_list and closes_list and _is_summary(record)
        for values in rows_of(record):
            key = row_key(values)
            if _differs_in_case(spellings.setdefault(key, values), values):
                key += "\t" + " ".join(values)
            fits = (c.shape.likeness(value) for c, value in zip(pattern.columns, values, strict=True) if value)
            rows.append(Row(values, key, lacks, group, rank, sum(sums_up or fit < 0.45 for fit in fits), boxed, link))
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


def _is_bold(hit: Hit) -> bool:
    element = hit.piece.element
    if any(node.tag in {"th", "thead", "b", "strong"} for node in islice(ancestors(element), 3)):
        return True
    inner = element.css_first("b, strong")
    return inner is not None and inner.text().split() == hit.piece.text.split()


def _is_summary(record: Record) -> bool:
    """Whether a table's last record sums up the others."""
    first = min((hits[0] for hits in record if hits), key=lambda hit: hit.spot)
    tags = {node.tag for node in islice(ancestors(first.piece.element), 5)}
    if "tfoot" in tags or "tr" not in tags:
        return "tfoot" in tags
    return bool(_TOTAL.fullmatch(first.value) or (not all(record) and _ALL.match(first.value)))


def _is_header(record: Record, following: list[Record], pattern: Pattern) -> bool:
    """Whether a list's first record only names the columns."""
    cells = [(field, hits[0]) for field, hits in enumerate(record) if hits]
    if any(re.search(r"\d", hit.value) or len(hit.value) > 40 for _, hit in cells):
        return False
    named = sum(wording(hit.value) == wording(pattern.fields[field]) for field, hit in cells)
    if named * 2 >= len(cells) and (named > 1 or len(cells) < 3):
        return True
    if not any(node.tag == "tr" for node in islice(ancestors(cells[0][1].piece.element), 4)):
        return False
    if all(_is_bold(hit) for _, hit in cells):
        return len(cells) > 1 and any(hits and not _is_bold(hits[0]) for other in following for hits in other)
    return any(pattern.columns[field].shape.numeric and hit.value[0].isalpha() for field, hit in cells) and not any(
        hit.piece.element.css_first("a") for _, hit in cells
    )
