"""Read one record: each field's value, by the best of its readers."""

from collections.abc import Sequence
from itertools import islice

from dipre_spider.extraction.folding import fold_value
from dipre_spider.extraction.grids import CELLS
from dipre_spider.extraction.hits import Hit, Slot, overlaps, with_further
from dipre_spider.extraction.labels import wording
from dipre_spider.extraction.page import ancestors
from dipre_spider.extraction.patterns import Column, Reader
from dipre_spider.extraction.shapes import ALIKE, LABEL_FIRST, is_cut_short
from dipre_spider.extraction.trimming import cleaned

Record = list[list[Hit]]  # each field's values


def read_field(slot: Slot, column: Column) -> tuple[list[Hit], Reader | None]:
    hits, reader = _first_reading(slot, column)
    if not hits or not column.witnesses:
        return hits, reader
    said = []
    for witness in column.witnesses:
        other = slot.read(witness, column.shape)
        if not other or not _contradicts(other[0].value, hits[0]) or column.shape.is_misfit(other[0].value):
            return hits, reader
        said.append(other)
    agreed = len({fold_value(other[0].value) for other in said}) == 1
    return (said[0], column.witnesses[0]) if agreed else (hits, reader)


def _contradicts(said: str, hit: Hit) -> bool:
    """More text around the value is the witness's own error, unless the value's piece has that text too."""
    own, other = fold_value(hit.value), fold_value(said)
    padded = own in other and not is_cut_short(hit.value) and other not in fold_value(hit.piece.text)
    return own != other and not padded and not is_cut_short(said)


def _first_reading(slot: Slot, column: Column) -> tuple[list[Hit], Reader | None]:
    """The first reading that looks right; else the best reader's, unless it only counted its way there."""
    doubtful: tuple[list[Hit], Reader | None] = [], None
    for rank, reader in enumerate(column.readers):
        hits = slot.read(reader, column.shape)
        if not hits:
            continue
        hits = cleaned(hits, reader, column.shape, column.parts)
        value = hits[0].value
        if column.strangers and reader.counts and wording(value) in column.strangers:
            continue
        if rank and column.shape.numeric and not column.shape.has_colons and LABEL_FIRST.match(value.lstrip("-– ")):
            continue  # the next field, label and all
        least = 0.8 if rank and column.shape.numeric and not reader.by_label else ALIKE
        if column.shape.likeness(value) >= least and not is_cut_short(value):
            return hits, reader
        if doubtful[0] and doubtful[0][0].value == value and not (column.shape.numeric or is_cut_short(value)):
            break  # two readers outweigh the looks of a few examples
        shortened = is_cut_short(value) and (rank == 0 or not hits[0].before.strip())  # not the end of some prose
        if not doubtful[0] and (shortened or (rank == 0 and _trusted(reader, hits[0], column))):
            doubtful = hits, reader
    return doubtful


def _trusted(reader: Reader, hit: Hit, column: Column) -> bool:
    if reader.cut.optional_suffix and hit.end == len(hit.piece.text) and not (reader.by_label or reader.cut.labelled):
        if column.shape.numeric and column.shape.is_misfit(hit.value):  # neither the figure nor its unit is there
            return False
    if reader.counts and column.shape.family == "street" and column.shape.is_misfit(hit.value) and hit.piece.count > 1:
        return False  # the next line has moved up
    in_cell = any(node.tag in CELLS for node in islice(ancestors(hit.piece.element), 2))
    least = 0.45 if column.shape.numeric else 0.3
    named = reader.by_name or reader.by_link or reader.by_label or reader.cut.labelled
    placed = reader.side != "page" or named  # not just any match
    is_own = (placed and not reader.positional) or (in_cell and hit.piece.count == 1)
    return is_own or column.shape.likeness(hit.value) > least


def read_record(slot: Slot, columns: Sequence[Column], anchor: int | None) -> Record:
    readings = [
        (cleaned(with_further(slot.anchor, column.readers[0]), column.readers[0], column.shape, column.parts), None)
        if field == anchor and slot.anchor
        else read_field(slot, column)
        for field, column in enumerate(columns)
    ]
    record = [hits for hits, _ in readings]
    _share_out(record, [reader for _, reader in readings], columns)
    for field, (hits, reader) in enumerate(readings):
        column = columns[field]
        if record[field] and column.holds is not None:
            strays = reader is not None and _may_stray(hits[0], reader, column)
            if strays or len(hits) > 1:
                others = [other[0] for n, other in enumerate(record) if other and n not in column.holds]
                further = (hit for hit in hits[1:] if not any(overlaps(hit, other) for other in others))
                record[field] = [*(_without_others(hits[0], others) if strays else hits[:1]), *further]
    return record


def _share_out(record: Record, readers: Sequence[Reader | None], columns: Sequence[Column]) -> None:
    """Where a line is missing, counting lands on another field's value. It stays with the surer field."""
    owners: dict[str, int] = {}

    def sureness(field: int) -> tuple[bool, bool, float]:
        reader, column = readers[field], columns[field]
        is_first = reader is None or reader is column.readers[0]
        return reader is None or not reader.positional, is_first, column.shape.likeness(record[field][0].value)

    for field, hits in enumerate(record):
        if hits and hits[0].piece.unit.visible:
            rival = owners.setdefault(hits[0].value, field)
            if rival != field and overlaps(hits[0], record[rival][0]):
                pair = sorted((field, rival), key=sureness)
                loser, owners[hits[0].value] = pair[::-1] if _narrows(*(readers[n] for n in pair)) else pair
                record[loser] = []


def _narrows(narrow: Reader | None, wide: Reader | None) -> bool:
    """Whether both read one kind of element, of which the wide one merely takes the first."""
    if narrow is None or wide is None or (narrow.tag, narrow.cut) != (wide.tag, wide.cut):
        return False
    return set(wide.clues) < set(narrow.clues)


def _may_stray(hit: Hit, reader: Reader, column: Column) -> bool:
    unended = reader.cut.optional_suffix and hit.end == len(hit.piece.text)
    unsure = reader.positional or reader is not column.readers[0]
    unsure = unsure or (not reader.by_name and column.shape.likeness(hit.value) < 0.8)
    return unended or reader.cut.greedy or (unsure and not reader.by_label)


def _without_others(hit: Hit, others: Sequence[Hit]) -> list[Hit]:
    """A value that ran on into another field, as "Ace (1990)" did, ends there. Else it is that field's line."""
    value = hit.value
    for other in others:
        if other.end - other.start < len(value) and other.value in value and overlaps(other, hit):
            head = value[: value.rindex(other.value)]
            kept = head.rstrip(" ([（,，;|-–")
            return [hit._replace(end=hit.start + len(kept))] if kept and head[len(kept) :].strip() else []
    return [hit]
