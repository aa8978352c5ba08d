"""Choose a field's readers: the surest of those that did best, with fallbacks and witnesses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dipre_spider.extraction.clues import all_clues
from dipre_spider.extraction.hits import Slot
from dipre_spider.extraction.patterns import Column, Reader
from dipre_spider.extraction.proposals import Proposal
from dipre_spider.extraction.shapes import Shape
from dipre_spider.extraction.trials import Known, Trial, ranked_trials, worth
from dipre_spider.extraction.trimming import cleaned

_MAX_FALLBACKS = 2
_FAR_FETCHED = 0.12  # further doubt


@dataclass(frozen=True)
class Choice:
    column: Column
    doubt: float
    labelled: bool
    named: bool
    guessed: bool = False  # it serves several records, though no two examples showed that


def choose_column(
    proposals: Sequence[Proposal], known: Known, slots: Sequence[Slot], *, name: str = "", borrowed: bool
) -> Choice | None:
    shape = Shape.of(value for _, value in known.values())
    trials = ranked_trials(proposals, known, slots, shape, name=name, borrowed=borrowed)
    if not trials:
        return None
    first = _surest(trials, shape, slots)
    trials.remove(first)
    hinted = replace(first.reader, hints=() if first.reader.skip else first.proposal.hints)
    readers = [hinted, *_fallbacks(first, trials, slots), *_by_label_or_class(first, slots)]
    read = (cleaned([hit], first.reader, shape)[0].value for hit in first.hits if hit)
    learned = Shape.of([*(value for _, value in known.values()), *(v for v in read if worth(v, shape) > 0.92)])
    proposal = first.proposal
    named = proposal.labelled or first.named
    column = Column(tuple(readers), learned, witnesses=_witnesses(first, trials))
    return Choice(column, proposal.doubt, proposal.labelled, named, proposal.guessed)


def _surest(trials: Sequence[Trial], shape: Shape, slots: Sequence[Slot]) -> Trial:
    """A reader that counts fills the gaps of one that knows its field, but with other fields' values."""
    equals = (trial for trial in trials if trial.score > trials[0].score - 0.002 and trial.values == trials[0].values)
    best = next((trial for trial in equals if trial.sure), trials[0])
    filled = sum(map(bool, best.values))
    if (
        best.reader.tag in {"h1", "title"}
        and best.plain
        and len(set(best.values) - {""}) >= 0.8 * filled
        and not shape.numeric
    ):
        return best  # it names each page
    spared: set[int] = set()  # places that rightly lack the values; their narrower readers lack them too
    for trial in trials:
        if not _may_yield(best, trial, shape, slots):
            continue
        if best.plain and _is_the_figure(best, trial):
            spared.add(trial.proposal.source)
        if trial.proposal.source in spared:
            continue
        if trial.sure and 0 < filled - sum(map(bool, trial.values)) <= 0.75 * filled:
            fills = _fills(best, trial)
            odd = (
                _are_odd(fills, shape)
                or _fills_from_another_field(best, trial, slots)
                or _are_disputed(best, fills, trials)
            )
            if trial.explained or odd or not best.plain or (_is_cut_around(best, trial) and not best.explained):
                return best if _are_vouched_for(best, fills, trials) else trial
    return best


def _may_yield(best: Trial, other: Trial, shape: Shape, slots: Sequence[Slot]) -> bool:
    if other.proposal.doubt > best.proposal.doubt + _FAR_FETCHED:
        return False
    if not best.sure or best.explained:
        return not best.sure
    outranks = other.reader.cut.whole or (other.reader.cut.labelled and best.reader.positional)
    if outranks and not best.reader.cut.whole:
        return True
    return other.named and _are_odd(_fills(best, other), shape) and _fills_from_another_field(best, other, slots)


def _fills(wider: Trial, narrower: Trial) -> list[tuple[int, str]]:
    return [(n, value) for n, value in enumerate(wider.values) if value and not narrower.values[n]]


def _are_odd(fills: Sequence[tuple[int, str]], shape: Shape) -> bool:
    return shape.numeric and all(shape.likeness(value) < 0.75 for _, value in fills)


def _is_the_figure(best: Trial, narrower: Trial) -> bool:
    """Whether the gaps are filled with figures that are all of their element: only their form or wrapping differs."""
    fills = [hit for hit, value in zip(best.hits, narrower.values, strict=True) if hit and not value]
    alone = all(hit.value == hit.piece.text and any(map(str.isdigit, hit.value)) for hit in fills)
    return (
        bool(fills) and alone and bool(best.reader.cut.form or narrower.reader.cut.form) and best.shares_place(narrower)
    )


def _fills_from_another_field(best: Trial, sure: Trial, slots: Sequence[Slot]) -> bool:
    """Whether elements like those that fill the gaps also stand beside the value. Its other forms would not."""
    fills = [hit for hit, value in zip(best.hits, sure.values, strict=True) if hit and not value]
    filled = [(slot, hit) for slot, hit in zip(slots, sure.hits, strict=True) if hit][:20]
    if not fills or not filled:
        return False
    names = frozenset.intersection(*(all_clues(hit.piece) for hit in fills[:20]))
    names = names.difference(*(all_clues(hit.piece) for _, hit in filled))
    own = tuple(sorted(clue for clue in names if clue.kind == "name" and clue.level < 2))
    other = replace(best.reader, clues=own)
    return bool(own) and 3 * sum(bool(slot.candidates(other)) for slot, _ in filled) > len(filled)


def _are_vouched_for(best: Trial, fills: Sequence[tuple[int, str]], trials: Sequence[Trial]) -> bool:
    """By a heading, unless a value is merely its first word; or, for most of them, by any other place."""
    headings = [other for other in trials if other.reader.tag == "h1" and other.reader.cut.suffix != " "]
    others = [other for other in trials if other.varies and not other.shares_place(best)]
    confirmed = sum(any(other.values[n] == value for other in others) for n, value in fills)
    return 2 * confirmed > len(fills) or any(other.values[n] == value for other in headings for n, value in fills)


def _are_disputed(best: Trial, fills: Sequence[tuple[int, str]], trials: Sequence[Trial]) -> bool:
    """Whether another place, which agrees on all other records, says something else in each of these."""
    gaps = dict(fills)

    def disputes(other: Trial) -> bool:
        pairs = [(n, own, other.values[n]) for n, own in enumerate(best.values) if own]
        return all(own not in said and said not in own if n in gaps else said == own for n, own, said in pairs)

    return not best.named and any(other.varies and disputes(other) for other in trials)


def _fallbacks(first: Trial, others: Sequence[Trial], slots: Sequence[Slot]) -> list[Reader]:
    """Readers that agree with the first, for records in which it finds nothing."""
    kept: list[Trial] = []
    for trial in others:
        counts_alike = first.reader.positional and trial.proposal.source != first.proposal.source
        safe = trial.plain or (counts_alike and not trial.rivalry and not trial.reader.skip)
        vouched = trial.explained or not first.explained or _has_own_name(trial.reader)
        near = trial.reader.tag and trial.reader.reach <= first.reader.reach + 1 and trial.reader.is_within
        # Where the element that the page names is missing, a part of the text around it is something else.
        vouched &= (
            trial.explained
            or trial.reader.cut.prefix.strip().isalpha()
            or not (first.named and _is_cut_around(trial, first))
        )
        vouched &= trial.explained or not first.named or all(clue.kind != "next" for clue in trial.reader.clues)
        fills = _fills(trial, first)
        repeats = sum(_source(other.reader) == _source(trial.reader) for other in [first, *kept])
        if safe and vouched and near and repeats < 1 + bool(fills) and trial.agreement(first) >= 0.9:
            disputed = fills and _are_disputed(trial, fills, others)
            if not disputed and not _fills_from_another_field(trial, first, slots):
                kept.append(trial)
            if len(kept) == _MAX_FALLBACKS:
                break
    return [trial.reader for trial in kept]


def _by_label_or_class(first: Trial, slots: Sequence[Slot]) -> list[Reader]:
    """The examples have both, and either finds just them. In records not yet seen, one may be missing."""
    reader, kinds = first.reader, {clue.kind for clue in first.reader.clues}
    if not first.named or not {"label", "name"} <= kinds:
        return []
    dropped = [{"name", "style"}] if reader.side == "page" else []
    if "label_if_any" in kinds and any(clue[::2] == ("name", 0) for clue in reader.clues):
        dropped.append({"label", "label_depth", "vacancy"})
    looser = (replace(reader, clues=tuple(c for c in reader.clues if c.kind not in each)) for each in dropped)
    return [other for other in looser if all(slot.candidates(other) == slot.candidates(reader) for slot in slots)]


def _witnesses(first: Trial, others: Sequence[Trial]) -> tuple[Reader, ...]:
    """Two further places of a page's value, if its reader has to cut or choose and so may err on other pages."""
    if first.reader.side != "page" or (first.reader.cut.whole and first.plain):
        return ()
    kept = [first]
    for trial in others:
        own = trial.varies and trial.rivalry <= first.rivalry + 0.1  # not a menu's value, nor a related item's
        own = own and trial.reader.cut.suffix != " "  # a first word cannot speak against a longer value
        if len(kept) < 3 and own and trial.agreement(first) >= 0.8 and not any(map(trial.shares_place, kept)):
            kept.append(trial)
    return tuple(trial.reader for trial in kept[1:]) if len(kept) == 3 else ()


def _source(reader: Reader) -> tuple[object, ...]:
    return reader.tag, reader.unit


def _has_own_name(reader: Reader) -> bool:
    if reader.tag in {"h1", "title"} and reader.cut.worded:  # "Module mod_ssl"
        return True
    named = reader.tag in {"h1", "title"} or any(
        clue.kind in {"name", "link"} and not clue.level for clue in reader.clues
    )
    return named and reader.cut.whole and not reader.positional and all(clue.kind != "next" for clue in reader.clues)


def _is_cut_around(outer: Trial, inner: Trial) -> bool:
    return inner.reader.cut.whole and not outer.reader.cut.whole and outer.shares_place(inner)
