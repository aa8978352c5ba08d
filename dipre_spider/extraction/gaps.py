"""Where one reader finds a value and another finds none: is the field missing there, or only marked up otherwise?"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from dipre_spider.extraction.clues import all_clues
from dipre_spider.extraction.cuts import Cut
from dipre_spider.extraction.folding import LABEL_ENDS
from dipre_spider.extraction.hits import Hit, Slot
from dipre_spider.extraction.shapes import LABELLED, Shape
from dipre_spider.extraction.trials import Trial

Fills = list[tuple[int, str]]  # values, each with the number of its record
_UP_TO_FIGURE = re.compile(r"^.*\d", re.S)
_PAST_ITS_ITEM = re.compile(r"\w\W*[|;,•·].*\w|^\. \W")  # a suffix such as " sq ft | 2 acres"


def surest(trials: Sequence[Trial], shape: Shape, slots: Sequence[Slot]) -> Trial:
    """A reader that counts fills the gaps of one that knows its field, but with other fields' values."""
    equals = (trial for trial in trials if trial.score > trials[0].score - 0.002 and trial.values == trials[0].values)
    best = next((trial for trial in equals if trial.sure), trials[0])
    for sure, fills in _with_gaps(best, trials, shape, slots):
        foreign = _are_odd(fills, shape) or fills_from_another_field(best, sure, slots)
        if foreign or are_disputed(best, fills, trials) or _gropes(best) or _explains_gaps(sure, best, shape):
            return best if _are_confirmed(best, fills, trials) or (best.led_in and best.shares_place(sure)) else sure
    return best


def _with_gaps(
    best: Trial, trials: Sequence[Trial], shape: Shape, slots: Sequence[Slot]
) -> Iterator[tuple[Trial, Fills]]:
    """The sure readers that find fewer values than the best, and not by an accident of their own."""
    spared: set[int] = set()  # places that rightly lack the values; their narrower readers lack them too
    complete: set[object] = set()  # labelled readings with no gap; their narrower readers lack values by accident
    for trial in (trial for trial in trials if _may_yield(best, trial, shape, slots)):
        if best.plain and not best.leans and _is_the_figure(best, trial):
            spared.add(trial.proposal.source)
        fills, kind = fills_of(best, trial, shape), (trial.proposal.source, trial.reader.cut)
        if trial.explained and trial.plain and not fills:
            complete.add(kind)
        if fills and trial.sure and kind not in complete and trial.proposal.source not in spared:
            if 0 < len(fills) - len(fills_of(trial, best, shape)) <= 0.75 * sum(map(bool, best.values)):
                yield trial, fills


def _gropes(best: Trial) -> bool:
    """Whether it takes one match of several, or whatever follows some words that are no label."""
    return not best.plain or (best.reader.by_label and not best.explained)


def _explains_gaps(labelled: Trial, best: Trial, shape: Shape) -> bool:
    """Where both read one place, the examples may share its words by chance. Not a unit, nor a label."""
    cut = labelled.reader.cut
    is_unit = shape.numeric and cut.names_a_number and bool(cut.suffix)
    said = is_unit or (best.leans and (shape.numeric or cut.whole))
    return labelled.explained and (said or not best.shares_place(labelled))


def _may_yield(best: Trial, other: Trial, shape: Shape, slots: Sequence[Slot]) -> bool:
    may_be_menu = best.varies and not (other.varies or other.proposal.labelled)
    if other.reader.by_shape or may_be_menu or _may_be_chance(other, best, shape, slots):
        return False
    if not best.sure:
        return True
    if best.explained:  # unless by a mere "price:", where records have a "List price:" and an "Our price:"
        end, label = best.reader.cut.prefix, other.reader.cut.prefix
        is_end = bool(end) and label != end and label.endswith(end) and bool(LABELLED.fullmatch(label.strip()))
        return is_end and _fills_under_other_labels(best, other, slots)
    if other.reader.cut.labelled and best.reader.positional and not best.reader.cut.whole:
        return True
    if _are_odd(fills_of(best, other, shape), shape):
        return (other.named and is_cut_around(best, other)) or fills_from_another_field(best, other, slots)
    return other.explained and _fills_under_other_labels(best, other, slots)


def _may_be_chance(other: Trial, best: Trial, shape: Shape, slots: Sequence[Slot]) -> bool:
    """The examples' pages may happen to share a sentence, or the words beside an element."""
    cut = other.reader.cut
    if _PAST_ITS_ITEM.search(cut.suffix):
        return True
    in_sentence = cut.suffix[1:2].islower() and not shape.numeric  # "Ann Lee lives in"
    in_summary = other.proposal.copies == "head" and not (cut.whole or cut.names_a_number)  # it may be cut short
    if other.reader.side == "page" and (cut.spoken or ((in_sentence or in_summary) and not cut.labelled)):
        return True
    return not other.explained and (is_cut_around(other, best) or _is_miscut(other, best, shape, slots))


def _is_miscut(other: Trial, best: Trial, shape: Shape, slots: Sequence[Slot]) -> bool:
    """Whether its element is there in each gap, and only its cut fails, which has no word to go by."""
    if not best.proposal.marked or other.reader.cut.whole or other.reader.cut.worded:
        return False
    uncut = replace(other.reader, cut=Cut())
    return all(slots[n].candidates(uncut) for n, _ in fills_of(best, other, shape))


def fills_of(wider: Trial, narrower: Trial, shape: Shape) -> Fills:
    """What the one reads where the other finds nothing, or only words in a figure's place, such as "On request"."""
    pairs = enumerate(zip(wider.values, narrower.values, strict=True))
    return [
        (n, own)
        for n, (own, other) in pairs
        if own and (not other or shape.lacks_figure(other) > shape.lacks_figure(own))
    ]


def _are_odd(fills: Fills, shape: Shape) -> bool:
    return shape.numeric and all(shape.likeness(value) < 0.75 for _, value in fills)


def _is_the_figure(best: Trial, narrower: Trial) -> bool:
    """Whether the gaps are filled with figures that are all of their element: only their form or wrapping differs."""
    fills = [hit for hit, value in zip(best.hits, narrower.values, strict=True) if hit and not value]
    alone = all(hit.value == hit.piece.text and any(map(str.isdigit, hit.value)) for hit in fills)
    return (
        bool(fills) and alone and bool(best.reader.cut.form or narrower.reader.cut.form) and best.shares_place(narrower)
    )


def _fills_and_filled(best: Trial, sure: Trial, slots: Sequence[Slot]) -> tuple[list[Hit], list[tuple[Slot, Hit]]]:
    """What the best reads in the sure one's gaps, and some of what the sure one reads."""
    fills = [hit for hit, value in zip(best.hits, sure.values, strict=True) if hit and not value]
    return fills, [(slot, hit) for slot, hit in zip(slots, sure.hits, strict=True) if hit][:20]


def _fills_under_other_labels(best: Trial, sure: Trial, slots: Sequence[Slot]) -> bool:
    fills, filled = _fills_and_filled(best, sure, slots)
    agreed = (hit for hit, value in zip(best.hits, sure.values, strict=True) if hit and value)
    own = tuple(set(map(_label_in_text, [*agreed, *(hit for _, hit in filled)])) - {""})
    labels = {label for label in map(_label_in_text, fills) if label and not label.endswith(own)}
    labels = {label for label in labels if not any(each.endswith(label) for each in own)}
    if labels and sure.proposal.labelled and not any(hit.before.rstrip().endswith(LABEL_ENDS) for hit in fills):
        return True  # they are mentioned in passing
    readers = best.reader, replace(sure.reader, cut=best.reader.cut)
    around = ([hit, *(h for each in readers for h in slot.candidates(each)[:10])] for slot, hit in filled if labels)
    return sum(any(label in hit.piece.element.text() for hit in hits for label in labels) for hits in around) > 1


def fills_from_another_field(best: Trial, sure: Trial, slots: Sequence[Slot]) -> bool:
    """Whether the labels or elements that fill the gaps also stand beside the value. Its other forms would not."""
    fills, filled = _fills_and_filled(best, sure, slots)
    if not fills or not filled:
        return False
    if _fills_under_other_labels(best, sure, slots):
        return True
    names = frozenset.intersection(*(all_clues(hit.piece) for hit in fills[:20]))
    agreed = [hit for hit, value in zip(best.hits, sure.values, strict=True) if hit and hit.value == value][:20]
    names = names.difference(*(all_clues(hit.piece) for hit in [*agreed, *(hit for _, hit in filled)]))
    own = tuple(sorted(clue for clue in names if clue.kind in {"name", "link"} and clue.level < 2))
    other = replace(best.reader, clues=own)
    return bool(own) and 3 * sum(bool(slot.candidates(other)) for slot, _ in filled) > len(filled)


def _label_in_text(hit: Hit) -> str:
    """The label just before the value, or else the one that opens its piece."""
    label = _UP_TO_FIGURE.sub("", hit.before[-60:]).strip()
    if LABELLED.fullmatch(label):  # "Read by:" is not "Edited by:"
        return label
    words = hit.before[-30:].split()
    if words and len(words[-1]) > 2 and words[-1].endswith(LABEL_ENDS):
        return words[-1]
    return found[0] if (found := LABELLED.match(hit.before)) else ""


def _are_confirmed(best: Trial, fills: Fills, trials: Sequence[Trial]) -> bool:
    """Whether other places have most of these values too."""
    others = [other for other in trials if other.varies and not other.shares_place(best)]
    return 2 * sum(any(other.values[n] == value for other in others) for n, value in fills) > len(fills)


def are_disputed(best: Trial, fills: Fills, trials: Sequence[Trial]) -> bool:
    """Whether another place, which agrees on all other records, says something else in each of these."""
    gaps = dict(fills)

    def disputes(other: Trial) -> bool:
        pairs = [(n, own, other.values[n]) for n, own in enumerate(best.values) if own]
        return all(own not in said and said not in own if n in gaps else said == own for n, own, said in pairs)

    return not best.named and any(other.varies and other.plain and disputes(other) for other in trials)


def is_cut_around(outer: Trial, inner: Trial) -> bool:
    return inner.reader.cut.whole and not outer.reader.cut.whole and outer.shares_place(inner)
