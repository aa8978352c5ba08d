"""Choose a field's readers: the surest of those that did best, with fallbacks and witnesses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dipre_spider.extraction.gaps import are_disputed, fills_from_another_field, fills_of, is_cut_around, surest
from dipre_spider.extraction.hits import Slot
from dipre_spider.extraction.patterns import Column, Reader
from dipre_spider.extraction.proposals import Proposal
from dipre_spider.extraction.ranking import ranked_trials
from dipre_spider.extraction.shapes import Shape
from dipre_spider.extraction.trials import Trial, worth
from dipre_spider.extraction.trimming import cleaned
from dipre_spider.extraction.verifying import Known

_MAX_FALLBACKS = 2


@dataclass(frozen=True)
class Choice:
    column: Column
    doubt: float
    labelled: bool
    named: bool
    guessed: bool = False  # it serves several records, though no two examples showed that
    values: Sequence[str] = ()  # what it read in each record of the sample


def choose_column(
    proposals: Sequence[Proposal],
    known: Known,
    slots: Sequence[Slot],
    *,
    name: str = "",
    borrowed: bool,
    taken: Sequence[Sequence[str]] = (),
) -> Choice | None:
    shape = Shape.of(value for _, value in known.values())
    trials = ranked_trials(proposals, known, slots, shape, name=name, borrowed=borrowed, taken=taken)
    if not trials:
        return None
    first = surest(trials, shape, slots)
    trials.remove(first)
    readers = [_hinted(first), *_fallbacks(first, trials, shape, slots), *_by_label_or_class(first, slots)]
    read = (cleaned([hit], first.reader, shape)[0].value for hit in first.hits if hit)
    learned = Shape.of([*(value for _, value in known.values()), *(v for v in read if worth(v, shape) > 0.92)])
    proposal = first.proposal
    named = proposal.labelled or first.named
    column = Column(tuple(readers), learned, witnesses=_witnesses(first, trials))
    return Choice(column, proposal.doubt, proposal.labelled, named, proposal.guessed, first.values)


def _hinted(trial: Trial) -> Reader:
    hints = () if trial.reader.skip else trial.proposal.hints
    if hints and (trial.later or trial.led_in):  # it may move among its siblings
        hints = tuple(clue for clue in hints if clue.kind in {"name", "style"})
    return replace(trial.reader, hints=hints)


def _fallbacks(first: Trial, others: Sequence[Trial], shape: Shape, slots: Sequence[Slot]) -> list[Reader]:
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
            or not (first.named and is_cut_around(trial, first))
        )
        beside = {"next"} if trial.reader.side == "page" else {"next", "label"}
        vouched &= trial.explained or not first.named or all(clue.kind not in beside for clue in trial.reader.clues)
        vouched &= trial.explained or trial.proposal.copies != "field" or trial.reader.cut.suffix != " "  # a first word
        fills = fills_of(trial, first, shape)
        repeats = sum(_source(other.reader) == _source(trial.reader) for other in [first, *kept])
        if safe and vouched and near and repeats < 1 + bool(fills) and trial.agreement(first) >= 0.9:
            disputed = fills and are_disputed(trial, fills, others)
            if (
                not disputed
                and _keeps_to_record(trial, first, slots)
                and not fills_from_another_field(trial, first, slots)
            ):
                kept.append(trial)
            if len(kept) == _MAX_FALLBACKS:
                break
    return list(map(_hinted, kept))


def _keeps_to_record(trial: Trial, first: Trial, slots: Sequence[Slot]) -> bool:
    """On the anchor's other side may stand the next record's value, which often agrees in a sorted list."""
    inside = (slot.surrounds(hit) for slot, hit in zip(slots, trial.hits, strict=True) if hit)
    return trial.reader.side == first.reader.side or all(inside)


def _by_label_or_class(first: Trial, slots: Sequence[Slot]) -> list[Reader]:
    """The examples have both, and either finds just them. In records not yet seen, one may be missing."""
    reader, kinds = first.reader, {clue.kind for clue in first.reader.clues}
    if not first.named or not {"label", "name"} <= kinds:
        return []
    dropped = [{"name", "style"}] if reader.side == "page" else []
    if "label_if_any" in kinds and reader.by_name:
        dropped.append({"label", "label_depth", "vacancy"})
    looser = (replace(reader, clues=tuple(c for c in reader.clues if c.kind not in each)) for each in dropped)
    return [other for other in looser if all(slot.candidates(other) == slot.candidates(reader) for slot in slots)]


def _witnesses(first: Trial, others: Sequence[Trial]) -> tuple[Reader, ...]:
    """Two further places of a page's value, if its reader has to cut or choose and so may err on other pages."""
    if first.reader.side != "page" or (first.reader.cut.whole and (first.plain or first.proposal.labelled)):
        return ()
    kept = [first]
    for trial in others:
        own = trial.varies and trial.rivalry <= first.rivalry + 0.1  # not a menu's value, nor a related item's
        own = own and trial.reader.cut.suffix != " "  # a first word cannot speak against a longer value
        own = own and not any(map(trial.echoes, kept))
        if len(kept) < 3 and own and trial.agreement(first) >= 0.8:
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
