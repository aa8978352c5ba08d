"""Read one record: each field's value, by the best of its readers."""

import re
from collections.abc import Sequence
from itertools import chain, islice

from dipre_spider.extraction.folding import fold_value
from dipre_spider.extraction.grids import CELLS
from dipre_spider.extraction.hits import Hit, Slot, with_further
from dipre_spider.extraction.page import Piece, ancestors, is_old_figure
from dipre_spider.extraction.patterns import Column, Reader
from dipre_spider.extraction.shapes import ALIKE, is_cut_short, traits

Record = list[list[Hit]]  # each field's values

_NEXT_LABEL = re.compile(r"(?<=\d)[\s,;|，；]+[^\W\d][^\d:：]{0,15}[:：]")
_TAG_CLASS = re.compile(r"\b(?:label|tag|flag|status|ribbon)\b")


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
        hits = _cleaned(hits, reader, column)
        value = hits[0].value
        least = 0.8 if rank and column.shape.numeric else ALIKE
        if column.shape.likeness(value) >= least and not is_cut_short(value):
            return hits, reader
        if not doubtful[0] and (is_cut_short(value) or (rank == 0 and _trusted(reader, hits[0], column))):
            doubtful = hits, reader
    return doubtful


def _cleaned(hits: list[Hit], reader: Reader, column: Column) -> list[Hit]:
    """The hits, less what only this record has beside its value."""
    first, *more = hits
    if reader.cut.whole:
        return [_without_label(_without_remarks(first, reader, column) if column.shape.numeric else first), *more]
    if reader.cut.labelled and column.shape.numeric and (following := _NEXT_LABEL.search(first.value)):
        return [first._replace(end=first.start + following.start())]
    return hits


def _without_remarks(hit: Hit, reader: Reader, column: Column) -> Hit:
    """A figure, less what is marked up beside it in some rows only: "(save 20%)", or the old price struck out."""
    piece = hit.piece
    if not piece.unit.visible or traits(hit.value)[1] in column.shape.forms:
        return hit
    outer = list(piece.nodes[0].iter(include_text=True)) if piece.unit.kind in {"whole", "core"} else piece.nodes
    parts = (node for top in outer for node in (top.traverse(include_text=True) if top.is_element_node else [top]))
    ends = (run for n in range(2, min(len(outer), 6)) for run in (outer[:n], outer[-n:]))
    for nodes in chain(([node] for node in islice(parts, 30)), ends):
        part = Piece(piece.page, piece.element, piece.unit, nodes)
        for span in reader.cut.spans(part.text):
            if traits((inner := Hit(part, *span)).value)[1] in column.shape.forms and not any(
                map(is_old_figure, nodes)
            ):
                return inner
    return hit


def _without_label(hit: Hit) -> Hit:
    """Some rows may put a label or a tag, in an element of its own, before the value that the examples had alone."""
    piece = hit.piece
    first = piece.element.first_child if piece.unit.kind == "whole" and not hit.start else None
    if first is None or first.tag not in {"label", "span", "em"}:
        return hit
    words, classes = first.text().strip(), first.attrs.get("class") or ""
    labels = (classes or first.tag == "label") and re.fullmatch(r"[^\W\d]{2,12}[:：]", words)
    rest = piece.text.removeprefix(words).lstrip()
    if rest and (labels or (len(words) <= 12 and _TAG_CLASS.search(classes))):
        return hit._replace(start=len(piece.text) - len(rest))
    return hit


def _trusted(reader: Reader, hit: Hit, column: Column) -> bool:
    in_cell = any(node.tag in CELLS for node in islice(ancestors(hit.piece.element), 2))
    return not reader.positional or (in_cell and hit.piece.count == 1) or column.shape.likeness(hit.value) > 0.3


def read_record(slot: Slot, columns: Sequence[Column], anchor: int | None) -> Record:
    readings = [
        (with_further(slot.anchor), None) if field == anchor and slot.anchor else read_field(slot, column)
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
