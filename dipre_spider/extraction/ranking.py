"""Rank a field's readers: each by what it reads, then against one another."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product

from dipre_spider.extraction.cuts import Cut
from dipre_spider.extraction.hits import Slot
from dipre_spider.extraction.labels import as_label, wording
from dipre_spider.extraction.mentions import stands_alone
from dipre_spider.extraction.patterns import Reader
from dipre_spider.extraction.proposals import Proposal
from dipre_spider.extraction.shapes import Shape
from dipre_spider.extraction.strangers import strangers
from dipre_spider.extraction.trials import Trial, identity, trial_of, worth
from dipre_spider.extraction.verifying import Known, verified

_MAX_TRIALS = 60
_LAST_WORD = re.compile(r"[^\W\d]+$")
_WORD = re.compile(r"[^\W\d]{3,}")


def ranked_trials(
    proposals: Sequence[Proposal],
    known: Known,
    slots: Sequence[Slot],
    shape: Shape,
    *,
    name: str,
    borrowed: bool,
    taken: Sequence[Sequence[str]] = (),
) -> list[Trial]:
    """What the proposals that give back the examples read in the `slots`, the best first."""
    proposals = [_labelled_by(proposal, as_label(name)) for proposal in proposals]
    passed = sorted(verified(proposals, known, shape, borrowed=borrowed), key=lambda item: item[0].doubt)
    if shape.numeric:  # figures side by side are several fields
        passed = [(p, later) for p, later in passed if not later or p.reader.cut.split] or passed
    if any(proposal.labelled and not later for proposal, later in passed):  # the rest take other fields for values
        passed = [(proposal, later) for proposal, later in passed if proposal.labelled or not later]
    firsts = {proposal.source: n for n, (proposal, _) in reversed(list(enumerate(passed)))}  # each place has a say
    tried = (item for n, item in enumerate(passed) if n < _MAX_TRIALS or n in firsts.values())
    trials = [trial for item in tried if (trial := trial_of(*item, slots, shape))]
    _prefer_namesakes(trials, as_label(name))
    _discount_cutting(trials, shape)
    if len({value for _, value in known.values()}) == 1 and not shape.numeric:
        _trust_labels(trials, shape)
    _prefer_familiar(trials, known)
    _discount_miscounts(trials, known)
    _discount_other_units(trials, known)
    _prefer_attested(trials)
    _reward_agreement(trials)
    _discount_respelling(trials, known)
    _discount_repeats(trials, known)
    _discount_lists(trials)
    _discount_further(trials)
    _discount_shifts(trials, shape)
    _prefer_usual(trials)
    if taken:
        _discount_taken(trials, taken)
    return sorted(trials, key=lambda trial: -trial.score)


def _labelled_by(proposal: Proposal, name: str) -> Proposal:
    """Words beside a value that are the field's name are its label, however they are marked up."""
    labels = (clue.value for clue in proposal.reader.clues if clue.kind in {"label", "next"})
    if proposal.labelled or name not in labels:
        return proposal
    return replace(proposal, labelled=True, doubt=proposal.doubt - 0.04)


def _prefer_namesakes(trials: list[Trial], name: str) -> None:
    """The examples may be equal under two labels. If one is the field's name, the other is another field's."""
    namesake = next((trial for trial in trials if trial.proposal.labelled and name in trial.proposal.words), None)
    for trial in trials:
        trial.score += 0.06 * any(_is_called(words, name) for words in trial.proposal.words)
        trial.score -= 0.06 * bool(namesake and trial.is_called_otherwise(namesake))


def _is_called(words: str, name: str) -> bool:
    """Whether the page calls a value what the user calls its field."""
    return words == name or (len(name) > 3 and (words.endswith(name) or words.startswith(name)) and len(words) < 20)


def _discount_cutting(trials: list[Trial], shape: Shape) -> None:
    """Where the examples are whole pieces, a cut earns nothing by making other pieces look like them."""
    wholes = sorted((trial for trial in trials if trial.reader.cut.whole), key=lambda trial: -trial.score)
    for trial in trials:
        if wholes and not trial.reader.cut.whole:
            whole = next((other for other in wholes[:10] if other.plain and other.shares_place(trial)), wholes[0])
            pairs = zip(trial.values, whole.values, strict=True)
            gain = sum(max(worth(a, shape) - worth(b, shape), 0) for a, b in pairs if a and a != b and a in b)
            trial.score -= gain / len(trial.values)


def _trust_labels(trials: list[Trial], shape: Shape) -> None:
    """One wording, such as "In stock", says nothing of how a field's others look. Its label does."""
    for trial in trials:
        if trial.proposal.labelled and trial.plain:
            trial.score += sum(1 - worth(value, shape) for value in trial.values if value) / len(trial.values)


def _by_text(trials: Iterable[Trial]) -> Iterable[list[Trial]]:
    """The trials in groups that read the same pieces, and differ only in their cuts."""
    groups: dict[Reader, list[Trial]] = defaultdict(list)
    for trial in trials:
        groups[replace(trial.reader, cut=Cut())].append(trial)
    return groups.values()


def _prefer_familiar(trials: list[Trial], known: Known) -> None:
    """Of the cuts that count their way through one piece, the right one gives more values that end as examples do."""
    endings = {identity(value)[-3:] for _, value in known.values()}
    for group in _by_text(trial for trial in trials if trial.reader.cut.prefix):
        shares = [sum(identity(value)[-3:] in endings for value in t.values) / len(t.values) for t in group]
        best = max(shares)
        for trial, share in zip(group, shares, strict=True):
            trial.score -= 0.4 * (best - share)


def _discount_miscounts(trials: list[Trial], known: Known) -> None:
    """A cut that counts from the wrong end of its line reads the next item, where the line is shorter."""
    examples = [value for _, value in known.values()]
    for trial in trials:
        if trial.reader.cut.nth not in {0, -1, None}:
            others = strangers(examples, [hit for hit in trial.hits if hit])
            trial.score -= sum(wording(value) in others for value in trial.values) / len(trial.values)


def _discount_other_units(trials: list[Trial], known: Known) -> None:
    """Where the examples have "2nd District" beside "3rd term", a term is no district, though it has that form."""
    own = {_last_word(value) for _, value in known.values()}
    for trial in (trial for trial in trials if trial.reader.cut.form and "" not in own):
        every = replace(trial.reader, cut=Cut(form=trial.reader.cut.form, nth=None))
        beside = {_last_word(hit.value) for slots, _ in known.values() for s in slots for hit in s.candidates(every)}
        others = beside - own - {""}
        trial.score -= sum(_last_word(value) in others for value in trial.values) / len(trial.values)


def _last_word(value: str) -> str:
    return as_label(found[0]) if (found := _LAST_WORD.search(value[-30:])) else ""


def _prefer_attested(trials: list[Trial]) -> None:
    """Where two cuts of one text differ, the right one gives what stands alone elsewhere on the page."""
    cutting = (t for t in trials if t.reader.side == "page" and not (t.reader.cut.whole or t.reader.cut.split))
    for group in _by_text(cutting):
        for hits in zip(*(trial.hits for trial in group), strict=True):
            if len({hit.value for hit in hits if hit}) > 1:
                alone = [
                    bool(hit and hit.value != hit.piece.text and stands_alone(hit.piece.page, hit.value))
                    for hit in hits
                ]
                for trial, hit, is_alone in zip(group, hits, alone, strict=True):
                    trial.score -= 0.3 * (bool(hit) and any(alone) and not is_alone) / len(trial.hits)


def _reward_agreement(trials: list[Trial]) -> None:
    """A value often stands several times in a record; each of those places has one vote."""
    voters: dict[int, Trial] = {}
    for trial in sorted(trials, key=lambda trial: -trial.score):
        voters.setdefault(trial.proposal.source, trial)
    places: list[Trial] = []
    for voter in voters.values():
        if not any(map(voter.echoes, places)):
            places.append(voter)
    # A page on which most places are empty may be no record, so filling it earns less.
    shares = [sum(map(bool, values)) / len(places) for values in zip(*(voter.values for voter in places), strict=True)]
    for trial in trials:
        if trial.reader.side == "page":
            trial.score -= (
                sum(1 - share for share, value in zip(shares, trial.values, strict=True) if value) / len(shares) * 0.7
            )
        if others := [voter for voter in places if not (voter.echoes(trial) or voter.is_called_otherwise(trial))]:
            trial.score += 0.08 * sum(map(trial.agreement, others)) / len(others)
            if trial.reader.side == "page" and (lost := _votes_lost(trial, others)):
                trial.score -= 0.05 + 1.5 * lost / len(shares)


def _votes_lost(trial: Trial, others: Sequence[Trial]) -> int:
    """The records in which the other places, by their weight, speak for an unrelated value."""
    others = [other for other in others if other.varies]
    if trial.proposal.labelled and trial.reader.cut.whole:  # parts of other texts may repeat one another by chance
        others = [other for other in others if other.reader.cut.whole or other.reader.tag in {"title", "h1"}]
    if trial.named and trial.plain:  # the first of several values says nothing against the one that the page names
        others = [other for other in others if other.rivalry < 0.5]
    lost = 0
    for n, value in enumerate(trial.values):
        own = identity(value)
        votes = defaultdict(float, {own: trial.weight})
        for other in others if own else ():
            if hit := other.hits[n]:
                said = identity(hit.value)
                related = said in own or own in said or (trial.is_shown > other.is_shown and _rewords(hit.value, value))
                votes[own if related else said] += other.weight
        lost += max(votes.values()) > votes[own]
    return lost


def _rewords(copy: str, value: str) -> bool:
    """Whether both are mostly the same words, as "The Hobbit: A Tale" and "Hobbit, The (Large Print)" are."""
    first, second = (set(_WORD.findall(text.lower())) for text in (copy, value))
    return len(first & second) > max(min(len(first), len(second)) / 2 - 0.1, 1)


def _discount_respelling(trials: list[Trial], known: Known) -> None:
    """Of a value's places, the user copied from one that spells it as the example does."""
    spellings = {value for _, value in known.values()}
    folded = set(map(identity, spellings))
    for trial in trials:
        respelled = sum(identity(value) in folded for value in set(trial.values) - spellings)
        trial.score -= 0.15 * min(respelled / len(spellings), 1)


def _discount_repeats(trials: list[Trial], known: Known) -> None:
    """A reader that gives many records one value reads a menu, if the examples or a labelled place show several."""
    distinct = len({value for _, value in known.values()})
    may_vary = distinct > 1 or any(trial.varies and trial.plain and trial.proposal.labelled for trial in trials)
    for trial in trials:
        if distinct == len(known) > 2 or (may_vary and not trial.varies):
            share = max(Counter(filter(None, trial.values)).values(), default=0) / len(trial.values)
            may_be_menu = trial.reader.side == "page" and not trial.proposal.labelled
            trial.score -= 0.05 * share + max(share - 0.5, 0) * may_be_menu


def _discount_lists(trials: list[Trial]) -> None:
    """A list that nothing labels may merely begin with the value. That is to the credit of its other places."""
    lists = (t for t in trials if t.several and not t.later and t.reader.side == "page" and not t.proposal.labelled)
    if longest := max(lists, key=lambda trial: trial.score, default=None):
        for trial in filter(longest.shares_place, trials):
            trial.score -= 0.1 * longest.several


def _discount_further(trials: list[Trial]) -> None:
    """A list that has the examples among its items is a poorer reading than one that gives just them.

    Where the list is marked up as one, the other reading must be of another place: it may have counted to them.
    """
    singles = [trial for trial in trials if not trial.later and trial.varies]
    for trial in (trial for trial in trials if trial.later):
        is_list = trial.proposal.labelled or (trial.proposal.marked and not trial.reader.cut.split)
        others = (s for s in singles if not is_list or (s.plain and not s.leans and not s.shares_place(trial)))
        trial.score -= 0.1 * any(other.score > trial.score - 0.1 for other in others)


def _discount_shifts(trials: list[Trial], shape: Shape) -> None:
    """Where a reader that counts or leans differs from one that finds just one value there, something has moved.

    So it has where one that goes by mere tags differs from one that goes by a label.
    """
    plains = sorted(
        (t for t in trials if t.plain and t.varies and not (t.leans or t.later)), key=lambda trial: -trial.score
    )
    labelled = [trial for trial in plains if trial.proposal.labelled]
    for trial in trials:
        may_shift = trial.reader.positional or trial.leans
        picks_by_form = bool(trial.reader.cut.form) and not trial.reader.cut.worded
        if not may_shift and ((trial.named and not picks_by_form) or trial.explained):
            continue
        if plain := next(filter(trial.shares_place, plains if may_shift else labelled), None):
            usual = _usual(trial, plain)
            pairs = ((a, b) for a, b in zip(trial.values, plain.values, strict=True) if a not in usual or b in usual)
            moved = sum(a not in b and b not in a and shape.likeness(b) > shape.likeness(a) - 0.1 for a, b in pairs)
            trial.score -= moved / len(trial.values)


def _usual(first: Trial, second: Trial) -> set[str]:
    """The values that both read in more than one record."""
    counts = Counter(a for a, b in zip(first.values, second.values, strict=True) if a and a == b)
    return {value for value, count in counts.items() if count > 1}


def _prefer_usual(trials: list[Trial]) -> None:
    """In a column of few values, such as formats, a reader that differs by giving one of them again is right."""
    readings = {tuple(trial.values): trial for trial in sorted(trials, key=lambda trial: -trial.score)}
    rivals = [trial for trial in list(readings.values())[:6] if trial.varies and not trial.later]
    lost: dict[tuple[str, ...], int] = Counter()
    for (values, trial), rival in product(readings.items(), rivals):
        usual, pairs = _usual(trial, rival), list(zip(values, rival.values, strict=True))
        if 2 * sum(a in usual for a, b in pairs if a == b) > len(pairs):
            odd = sum(bool(a) and a not in usual and b in usual and b not in a for a, b in pairs)
            lost[values] = max(lost[values], odd)
    for trial in trials:
        if not trial.named or trial.leans:
            trial.score -= 0.5 * lost[tuple(trial.values)] / len(trial.values)


def _discount_taken(trials: list[Trial], taken: Sequence[Sequence[str]]) -> None:
    """What another field has read in a record is rarely this field's too, unless the page says so."""
    for trial in (trial for trial in trials if not trial.proposal.labelled):
        pairs = zip(trial.values, taken, strict=True)
        copied = sum(len(value) > 4 and any(value in other for other in others) for value, others in pairs)
        trial.score -= 0.3 * copied / len(trial.values)
