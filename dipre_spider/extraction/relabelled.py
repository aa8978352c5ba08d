"""A value may stand under another label on some pages: "Sale" for "Our price", "Recruiter" for "Employer".

Another field stands beside the value on some page. Another name for it never does.
"""

from collections.abc import Sequence
from dataclasses import replace

from dipre_spider.extraction.clues import Clue, all_clues, measure
from dipre_spider.extraction.hits import Hit, Slot, find_pieces
from dipre_spider.extraction.labels import has_true_label
from dipre_spider.extraction.patterns import Column, Reader
from dipre_spider.extraction.shapes import Shape, traits

_MAX_BESIDE = 40


def under_other_labels(
    column: Column, examples: Sequence[Hit], filled: Sequence[Slot], gaps: Sequence[Slot]
) -> list[Reader]:
    """A reader for each label that stands in the examples' place only where theirs is missing."""
    first, shape = column.readers[0], column.shape
    if not (first.by_label and examples and gaps):
        return []
    shared = frozenset.intersection(*(all_clues(hit.piece) for hit in examples))
    # Words have no form to go by, so they must stand before the same next label as the examples do.
    following = [] if shape.numeric else [clue for clue in shared if clue.kind == "next"]
    if not (shape.numeric or (following and first.cut.whole and len(filled) >= 5)):
        return []
    wrapping = {clue.value for clue in shared if clue[::2] == ("name", 1)}  # it may change with the label
    place = {
        c for c in shared if c.kind in {"path", "within", "column", "valid"} or c[::2] in {("name", 0), ("tag", 1)}
    }
    place = {clue for clue in place if clue.kind != "within" or clue.value not in wrapping}
    bare = replace(first, clues=tuple(sorted(place)), many=False, by_shape=False, skip=0)
    beside = {measure(piece, "label") for slot in filled for piece in find_pieces(slot.page, bare)[:_MAX_BESIDE]}
    labels, colon = set[str](), all(has_true_label(hit.piece, with_colon=True) for hit in examples)
    for slot in gaps:
        fitting = (hit for hit in slot.candidates(bare) if _fits(hit, shape, following))
        fitting = (hit for hit in fitting if not colon or has_true_label(hit.piece, with_colon=True))
        if len(new := {measure(hit.piece, "label") for hit in fitting} - beside) == 1:  # of two, either may be meant
            labels |= new
    return [replace(bare, clues=(*bare.clues, Clue("label", label))) for label in sorted(labels - {""})[:3]]


def _fits(hit: Hit, shape: Shape, following: Sequence[Clue]) -> bool:
    if shape.numeric:
        return traits(hit.value)[1] in shape.forms
    in_place = has_true_label(hit.piece) and all(clue.holds(hit.piece) for clue in following)
    return in_place and shape.likeness(hit.value) > 0.8
