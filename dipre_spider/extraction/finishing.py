"""Prepare a chosen column for records unlike the examples, by what the sample's other records show."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from dipre_spider.extraction.clues import Clue
from dipre_spider.extraction.cuts import Cut, word_after
from dipre_spider.extraction.entries import values_under
from dipre_spider.extraction.extras import BARE_TAGS, marked_parts, wrapper_kinds
from dipre_spider.extraction.hits import Hit, Slot
from dipre_spider.extraction.labels import as_label, next_words, wording
from dipre_spider.extraction.offers import at_full_price, on_offer
from dipre_spider.extraction.page import Unit
from dipre_spider.extraction.patterns import Column, Reader
from dipre_spider.extraction.relabelled import under_other_labels
from dipre_spider.extraction.shapes import Shape
from dipre_spider.extraction.strangers import strangers
from dipre_spider.extraction.trials import identity
from dipre_spider.extraction.unmarked import as_span, with_spans, without_link


def finished(column: Column, name: str, examples: Sequence[Hit], slots: Sequence[Slot], *, is_anchor: bool) -> Column:
    if not column.readers:
        return column
    first = column.readers[0]
    if is_anchor:
        parts = _parts(examples, [slot.anchor for slot in slots if slot.anchor])
        return replace(column, readers=(with_spans(first, {slot.page for slot in slots}),), parts=parts)
    readings = [[slot.read(reader, column.shape)[:1] for slot in slots] for reader in column.readers]
    counted = (
        [hit for hits in reading for hit in hits]
        for reader, reading in zip(column.readers, readings, strict=True)
        if reader.counts
    )
    more = [*_by_name(first, name, examples), *_without_suffix(first, examples), *_without_lead_in(first, examples)]
    filled = [slot for slot, hits in zip(slots, readings[0], strict=True) if hits]
    more += [reader for reader in as_span(first) if not any(slot.read(reader, column.shape) for slot in filled)]
    more += [*without_link(first, examples), *at_full_price(first, name, examples), *on_offer(first, examples)]
    more += _by_shape(first, column.shape, slots)
    if first.side == "page":
        lookups = [*_lookup(first, name, examples), *_any_heading(first)]
        lookups = [reader for reader in lookups if not _is_used_twice(reader, examples)]
        more += [reader for reader in lookups if _agrees(reader, column, slots, readings[0])]
        gaps = [slot for slot, *hits in zip(slots, *readings, strict=True) if not any(hits)]
        more += under_other_labels(column, examples, [slot for slot in slots if slot not in gaps], gaps)
    return replace(
        column,
        readers=(*column.readers, *more),
        parts=_parts(examples, [hit for reading in readings for hits in reading for hit in hits]),
        strangers=tuple(sorted({words for hits in counted for words in strangers([e.value for e in examples], hits)})),
    )


def _by_name(first: Reader, field: str, examples: Sequence[Hit]) -> list[Reader]:
    """Some pages may label the value otherwise than the examples' did: as the user has named the field."""
    labels, name = {clue.value for clue in first.clues if clue.kind == "label"}, as_label(field)
    if not labels or not name or name in labels or "0" in name or first.side == "above":
        return []
    if any(next_words(hit.piece, 0) == name for hit in examples):  # there, labels stand under their values
        return []
    clues = tuple(clue._replace(value=name) if clue.kind in {"label", "label_if_any"} else clue for clue in first.clues)
    return [replace(first, clues=clues)]


def _without_suffix(first: Reader, examples: Sequence[Hit]) -> list[Reader]:
    """Some records lack the examples' suffix: "Rated G." has no "for"."""
    cut = first.cut
    if cut.optional_prefix or not cut.suffix or cut.optional_suffix or cut.form:
        return []
    words = word_after(cut.prefix, (hit.value for hit in examples))
    return [replace(first, cut=replace(word, nth=cut.nth)) for word in words]


def _without_lead_in(first: Reader, examples: Sequence[Hit]) -> list[Reader]:
    """Under the examples' label, some records lack their opening word: "Unrated" stands for "Rated PG"."""
    labels = [Clue("label", clue.value) for clue in first.clues if clue.kind == "label_if_any"]
    opens = all(hit.before.strip().isalpha() and not hit.value[0].isdigit() for hit in examples)
    if not (labels and opens and first.cut.prefix):
        return []
    return [replace(first, clues=tuple(sorted({*first.clues, *labels})), cut=Cut())]


def _by_shape(first: Reader, shape: Shape, slots: Sequence[Slot]) -> list[Reader]:
    """Among like elements, words may stand before the figure. That is safe if no record has two figures there."""
    if not (shape.numeric and first.by_name and first.cut.whole) or first.positional or first.by_shape:
        return []
    matched = [{hit.value for hit in slot.candidates(first)[:10]} for slot in slots]
    lone = all(sum(shape.likeness(value) > 0.7 for value in values) < 2 for values in matched)
    return [replace(first, by_shape=True)] if lone and any(len(values) > 1 for values in matched) else []


def _lookup(first: Reader, field: str, examples: Sequence[Hit]) -> list[Reader]:
    """Pages in another template may keep the examples' label, or have the field's name as one."""
    if Cut(first.cut.prefix).labelled:
        own = {as_label(hit.before) for hit in examples}
        cut = replace(first.cut, prefix="", nth=0, optional_suffix=True)
    else:
        own = {clue.value for clue in first.clues if clue.kind == "label_if_any" or (clue[::2] == ("label", 0))}
        cut = first.cut if own else Cut()
    name = as_label(field)
    event = name.removeprefix("date").removesuffix("date")  # "Posted" for date_posted
    labels = dict.fromkeys([*(own if len(own) == 1 else ()), name, event])
    names = tuple(label for label in labels if label and "0" not in label)
    return [Reader("", Unit("entry", names), (), cut)] if names else []


def _any_heading(first: Reader) -> list[Reader]:
    """Pages in another template may keep their main heading, without its class."""
    return [replace(first, clues=(), hints=())] if first.tag == "h1" and first.clues and not first.skip else []


def _is_used_twice(lookup: Reader, examples: Sequence[Hit]) -> bool:
    """Whether an example's page has the label on something else too. That remains where the value is missing."""
    pages = (hit.piece.page for hit in examples if lookup.unit.kind == "entry")
    return any(len(values_under(page, label)) > 1 for page in pages for label in lookup.unit.names)


def _agrees(reader: Reader, column: Column, slots: Sequence[Slot], usual: Sequence[list[Hit]]) -> bool:
    """Where both find a value, it is the same one, or one among several."""
    pairs = [
        (hits[0], found[0])
        for slot, hits in zip(slots, usual, strict=True)
        if hits
        for found in [slot.read(reader, column.shape)]
        if found
    ]
    return sum(not identity(other.value).startswith(identity(own.value)) for own, other in pairs) <= len(pairs) // 10


def _parts(examples: Sequence[Hit], hits: Sequence[Hit]) -> tuple[str, ...]:
    """The kinds of inner elements that belong to a value: an example has one, or it stands amid words, or it varies."""
    values = {identity(hit.value) for hit in examples}
    kept = {kind for hit in examples for kind in wrapper_kinds(hit)}
    texts = defaultdict[str, dict[str, set[str]]](lambda: defaultdict(set))
    for hit in [*examples, *hits]:
        for part in marked_parts(hit):
            texts[part.kind][wording(part.text)].add(hit.value)
            if identity(hit.value) in values or not part.at_edge:
                kept.add(part.kind)
    kept.update(tag for tag in BARE_TAGS if all(len(beside) == 1 for beside in texts[tag].values()))  # a tag recurs
    return tuple(sorted(kept.union(kind for kind, seen in texts.items() if len(seen) > 4)))
