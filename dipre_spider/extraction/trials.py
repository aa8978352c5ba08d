"""Try a field's proposed readers: on the examples, then on the site's records, and score them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

from dipre_spider.extraction import folding
from dipre_spider.extraction.clues import setting_of
from dipre_spider.extraction.cuts import Cut
from dipre_spider.extraction.grids import CELLS
from dipre_spider.extraction.hits import Hit, Slot, overlaps
from dipre_spider.extraction.labels import as_label
from dipre_spider.extraction.mentions import mentions_in
from dipre_spider.extraction.page import ancestors
from dipre_spider.extraction.patterns import Reader
from dipre_spider.extraction.proposals import Proposal
from dipre_spider.extraction.shapes import ALIKE, LABEL_FIRST, Shape, is_cut_short

Known = Mapping[int, tuple[Sequence[Slot], str]]  # for each example, the records it may be and its value
_MAX_TRIALS = 60
_RANGE = re.compile(r"([$£€¥]?[\d.,]{1,9}) ?[-–~] ?[$£€¥]?[\d.,]{1,9}")
identity = lru_cache(maxsize=1 << 14)(folding.fold_value)


def worth(value: str, shape: Shape) -> float:
    """From 0 to 1. A few examples say little about the finer points of a shape, so those count for little."""
    ends = _RANGE.fullmatch(value) if shape.numeric else None  # "1-3" is as good as "3"
    likeness = max(map(shape.likeness, [value, *(ends.groups() if ends else ())])) if value else 0.0
    return (1 - (1 - likeness) / 4 if likeness >= ALIKE else likeness) * (
        0.5 if is_cut_short(value) or value.endswith(("(", "[", "（")) else 1.0
    )


@dataclass(eq=False)
class Trial:
    """What one proposal read in each record."""

    proposal: Proposal
    values: list[str]
    hits: list[Hit | None]
    rivalry: float  # the share of records in which it matched other values too
    strays: bool  # whether it guessed at values in other blocks than the examples
    several: float  # the share of records in which it read further values, though no example is one
    score: float

    @property
    def reader(self) -> Reader:
        return self.proposal.reader

    @property
    def plain(self) -> bool:
        """It finds the one value there is, without counting."""
        return self.rivalry <= 0.1 and not self.reader.positional and not self.strays

    @property
    def sure(self) -> bool:
        """Where it finds nothing, the field is missing."""
        counts_cells = self.reader.tag in CELLS and any(c[::2] == ("nth", 0) for c in self.reader.clues)
        in_column = counts_cells and not self.rivalry
        return (
            in_column
            or (self.named and self.rivalry < 0.5)
            or (self.reader.cut.worded and self.explained and self.plain)
        )

    @property
    def explained(self) -> bool:
        """The page says what the value is: by a label, or by a word beside a number."""
        return self.proposal.labelled or (self.reader.cut.names_a_number and any(v[:1].isdigit() for v in self.values))

    @property
    def named(self) -> bool:
        marked = self.proposal.marked and self.plain
        return (self.proposal.labelled and not self.reader.positional) or marked

    @property
    def varies(self) -> bool:
        """A constant may be a menu entry that happens to match."""
        return len(set(self.values) - {""}) > 1

    @property
    def weight(self) -> float:
        """Of its vote, where a value's places disagree."""
        return 1.0 if self.named or self.reader.tag == "title" else 0.6

    def shares_place(self, other: "Trial") -> bool:
        """Whether both are views of one place, as an element and its parent are."""
        pairs = [(a, b) for a, b in zip(self.hits, other.hits, strict=True) if a and b][:5]
        return 2 * sum(overlaps(a, b) for a, b in pairs) > len(pairs)

    def shares_link(self, other: "Trial") -> bool:
        """Whether both lie in one link, whose text, tooltip and picture all speak of where it leads."""
        pairs = [(_link_of(a), _link_of(b)) for a, b in zip(self.hits[:8], other.hits, strict=False) if a and b]
        return 2 * sum(a is not None and a == b for a, b in pairs) > len(pairs)

    def is_called_otherwise(self, other: "Trial") -> bool:
        """Under two labels stand two fields, such as two ratings, however often they are equal."""
        own, others = self.proposal.words, other.proposal.words
        labelled = self.proposal.labelled and other.proposal.labelled and bool(own) and bool(others)
        return labelled and not any(a in b or b in a for a in own for b in others)

    def agreement(self, other: "Trial") -> float:
        pairs = [(a, b) for a, b in zip(self.values, other.values, strict=True) if a and b]
        same = sum(identity(a) == identity(b) or is_cut_short(a) or is_cut_short(b) for a, b in pairs)
        return same / len(pairs) if pairs else 0.0


def _link_of(hit: Hit) -> int | None:
    return next((node.mem_id for node in islice(ancestors(hit.piece.element), 3) if node.tag == "a"), None)


def gives(hits: Sequence[Hit], value: str, *, borrowed: bool) -> int:
    """0 if the hits miss the value, 2 if it is the first of them, else 1. A `borrowed` one may lack a subtitle."""
    found, wanted = [identity(hit.value) for hit in hits], identity(value)
    if wanted in found:
        return 1 + (found[0] == wanted)
    longer = borrowed and found and found[0].startswith(wanted) and found[0][len(wanted)] in ":,(-"
    return 2 if longer and not wanted[-1].isdigit() else 0


def ranked_trials(
    proposals: Sequence[Proposal], known: Known, slots: Sequence[Slot], shape: Shape, *, name: str, borrowed: bool
) -> list[Trial]:
    """What the proposals that give back the examples read in the `slots`, the best first."""
    proposals = [_labelled_by(proposal, as_label(name)) for proposal in proposals]
    verified = sorted(_verified(proposals, known, shape, borrowed=borrowed), key=lambda item: item[0].doubt)
    if shape.numeric:  # figures side by side are several fields
        verified = [(p, later) for p, later in verified if not later or p.reader.cut.split] or verified
    if any(proposal.labelled and not later for proposal, later in verified):  # the rest take other fields for values
        verified = [(proposal, later) for proposal, later in verified if proposal.labelled or not later]
    firsts = {proposal.source: n for n, (proposal, _) in reversed(list(enumerate(verified)))}  # each place has a say
    trials = [_try(*item, slots, shape) for n, item in enumerate(verified) if n < _MAX_TRIALS or n in firsts.values()]
    for trial in trials:
        trial.score += 0.06 * any(_is_called(words, as_label(name)) for words in trial.proposal.words)
    _discount_cutting(trials, shape)
    _prefer_familiar(trials, known)
    _reward_agreement(trials)
    _discount_respelling(trials, known)
    _discount_repeats(trials, known)
    _discount_lists(trials)
    return sorted(trials, key=lambda trial: -trial.score)


def _labelled_by(proposal: Proposal, name: str) -> Proposal:
    """Words before a value that are the field's name are its label, however they are marked up."""
    labels = (clue.value for clue in proposal.reader.clues if clue.kind == "label")
    if proposal.labelled or name not in labels:
        return proposal
    return replace(proposal, labelled=True, doubt=proposal.doubt - 0.04)


def _is_called(words: str, name: str) -> bool:
    """Whether the page calls a value what the user calls its field."""
    return words == name or (len(name) > 3 and (words.endswith(name) or words.startswith(name)) and len(words) < 20)


def _variations(proposal: Proposal, shape: Shape) -> Iterator[Proposal]:
    reader = replace(proposal.reader, many=True)
    yield replace(proposal, reader=reader)
    if not reader.positional and reader.side != "above":
        if shape.numeric or shape.numbered:
            yield replace(proposal, reader=replace(reader, by_shape=True), doubt=proposal.doubt + 0.022)
        for skip in range(1, 6):
            yield replace(proposal, reader=replace(reader, skip=skip), doubt=proposal.doubt + 0.05 + 0.01 * skip)


def _verified(
    proposals: Sequence[Proposal], known: Known, shape: Shape, *, borrowed: bool
) -> list[tuple[Proposal, bool]]:
    """The proposals that give back the most examples, and whether any example was a further value."""
    best, kept = min(2, len(known)), []
    for proposal in proposals:
        for varied in _variations(proposal, shape):
            results: list[int] = []
            for slots, value in known.values():
                readings = (slot.read(varied.reader, shape) for slot in slots)
                results.append(next(filter(None, (gives(hits, value, borrowed=borrowed) for hits in readings)), 0))
                if results.count(0) > len(known) - best:
                    break
            else:
                if results.count(1) >= 3 and 2 not in results:  # never the first value: it follows another field
                    continue
                support = len(results) - results.count(0)
                best = max(best, support - len(known) // 8)
                kept.append((support, varied, 1 in results))
                if support == len(known):
                    break
    passed = [(proposal, later) for support, proposal, later in kept if support >= best]
    passed = [item for item in passed if not item[0].guessed] or passed
    if best < len(known) and shape.numeric and not borrowed:  # where a figure has moved, no other takes its place
        elsewhere = [(slot, value) for slots, value in known.values() for slot in slots[:1] if _shows(slot, value)]
        passed = [item for item in passed if not _misreads(item[0].reader, elsewhere, shape)] or passed
    # A wider reach than the examples need would only fill gaps from the neighbours.
    least = min((proposal.reader.reach for proposal, _ in passed if proposal.reader.is_within), default=0)
    sources = {
        (p.source, p.reader.side): p.reader.reach for p, _ in sorted(passed, key=lambda item: -item[0].reader.reach)
    }
    return [
        (p, later)
        for p, later in passed
        if p.reader.reach == sources[p.source, p.reader.side]
        and (p.reader.reach <= least + 3 or not p.reader.is_within)
    ]


def _shows(slot: Slot, value: str) -> bool:
    return any(slot.anchor is None or slot.surrounds(hit) for hit in mentions_in(slot, value))


def _misreads(reader: Reader, examples: Sequence[tuple[Slot, str]], shape: Shape) -> bool:
    readings = ((slot.read(reader, shape), value) for slot, value in examples)
    return any(hits and not gives(hits, value, borrowed=False) for hits, value in readings)


def _try(proposal: Proposal, later: bool, slots: Sequence[Slot], shape: Shape) -> Trial:
    reader = proposal.reader
    values, places, counts, lists = [], [], Counter[int](), Counter[tuple[str, ...]]()
    rivals = crowded = poached = strays = 0
    for slot in slots:
        hits = slot.read(reader, shape)
        values.append(hits[0].value if hits else "")
        places.append(hits[0] if hits else None)
        if hits:
            crowded += (
                slot.anchor is None
                and not reader.by_shape
                and len({hit.value for hit in slot.candidates(reader)[:10]}) > 4
            )
            counts[len(hits)] += 1
            if later:
                lists[tuple(hit.value for hit in hits)] += 1
            strays += setting_of(hits[0].piece) not in proposal.settings
            poached += slot.poaches(hits[0]) and reader.is_within
            rivals += _has_rival(slot.candidates(reader), hits, reader, shape)
    filled = counts.total() or 1
    # Always two links in a row, and never the second as an example: those are two fields, not a list. So are figures.
    if not later and (counts[1] < 0.15 * filled or (shape.numeric and not reader.cut.split)):
        proposal, rivals = replace(proposal, reader=replace(reader, many=False)), max(rivals, filled - counts[1])
    score = sum(worth(value, shape) for value in values) / len(slots) - proposal.doubt - 0.06 * rivals / filled
    score -= 0.08 * crowded / filled  # the first of a page's many is likely there by chance
    score -= 0.1 * poached / filled
    # Where a value is missing, counting lands on another field.
    foreign = _labelled(values, shape) if reader.positional or reader.cut.nth else []
    score -= sum(worth(value, shape) + 0.1 for value in foreign) / len(slots)
    if later and len(slots) > 2:  # the same several values everywhere are a menu
        score -= 2 * max(max(lists.values(), default=0) / len(slots) - 0.5, 0)
    # With nothing to name it, a value from elsewhere in the page fills a gap that should stay one.
    strays *= not proposal.labelled and not proposal.marked
    score -= 1.5 * strays / len(slots)
    several = (1 - counts[1] / filled) * (proposal.reader.many and not reader.cut.split and bool(counts))
    score += 0.02 * bool(several)
    if reader.side == "page":
        score += _prominence([hit for hit in places if hit])
    trial = Trial(proposal, values, places, rivals / filled, bool(strays or foreign), several * (not later), score)
    trial.score += (0.06 if proposal.labelled and shape.numeric else 0.02) * trial.varies
    return trial


def _prominence(hits: Sequence[Hit]) -> float:
    """A page speaks of its own record first, and above all in a heading that has only set words besides."""
    headed = [h for h in hits if h.piece.page.is_main_heading(h.piece.element) and h.piece.element.tag != "title"]
    wordings = {hit.piece.text[: hit.start] + hit.piece.text[hit.end :] for hit in headed}
    depth = sum(hit.piece.position / (len(hit.piece.page.nodes) + 200) for hit in hits)
    return (0.04 * (len(headed) - len(wordings) + bool(headed)) - 0.06 * depth) / max(len(hits), 1)


def _labelled(values: Sequence[str], shape: Shape) -> list[str]:
    """The values that begin with one and the same label, where no example has any."""
    if shape.has_colons:
        return []
    labels = [(found[0], value) for value in set(values) if (found := LABEL_FIRST.match(value))]
    counts = Counter(label for label, _ in labels)
    return [value for label, value in labels if counts[label] > 1]


def _has_rival(candidates: list[Hit], chosen: list[Hit], reader: Reader, shape: Shape) -> bool:
    if len(candidates) == 1:
        return False
    own = {hit.value for hit in chosen}
    others = (hit.value for hit in candidates[:10] if hit.value not in own)
    return any(not reader.by_shape or shape.likeness(value) > 0.7 for value in others)


def _discount_cutting(trials: list[Trial], shape: Shape) -> None:
    """Where the examples are whole pieces, a cut earns nothing by making other pieces look like them."""
    whole = max((trial for trial in trials if trial.reader.cut.whole), key=lambda trial: trial.score, default=None)
    for trial in trials:
        if whole is not None and not trial.reader.cut.whole:
            pairs = zip(trial.values, whole.values, strict=True)
            gain = sum(max(worth(a, shape) - worth(b, shape), 0) for a, b in pairs if a and a != b and a in b)
            trial.score -= gain / len(trial.values)


def _prefer_familiar(trials: list[Trial], known: Known) -> None:
    """Of the cuts that count their way through one piece, the right one gives more values that end as examples do."""
    endings = {identity(value)[-3:] for _, value in known.values()}
    rivals: dict[Reader, list[tuple[float, Trial]]] = defaultdict(list)
    for trial in trials:
        if trial.reader.cut.prefix:
            share = sum(identity(value)[-3:] in endings for value in trial.values) / len(trial.values)
            rivals[replace(trial.reader, cut=Cut())].append((share, trial))
    for group in rivals.values():
        best = max(share for share, _ in group)
        for share, trial in group:
            trial.score -= 0.4 * (best - share)


def _reward_agreement(trials: list[Trial]) -> None:
    """A value often stands several times in a record; each of those places has one vote."""
    voters: dict[int, Trial] = {}
    for trial in sorted(trials, key=lambda trial: -trial.score):
        voters.setdefault(trial.proposal.source, trial)
    places: list[Trial] = []
    for voter in voters.values():
        if not any(voter.shares_place(place) or voter.shares_link(place) for place in places):
            places.append(voter)
    # A page on which most places are empty may be no record, so filling it earns less.
    shares = [sum(map(bool, values)) / len(places) for values in zip(*(voter.values for voter in places), strict=True)]
    for trial in trials:
        if trial.reader.side == "page":
            trial.score -= (
                sum(1 - share for share, value in zip(shares, trial.values, strict=True) if value) / len(shares) * 0.7
            )
        others = [voter for voter in places if not (voter.shares_place(trial) or voter.shares_link(trial))]
        if others := [voter for voter in others if not voter.is_called_otherwise(trial)]:
            trial.score += 0.08 * sum(map(trial.agreement, others)) / len(others)
            if trial.reader.side == "page" and (lost := _votes_lost(trial, others)):
                trial.score -= 0.05 + 1.5 * lost / len(shares)


def _votes_lost(trial: Trial, others: Sequence[Trial]) -> int:
    """The records in which the other places, by their weight, speak for an unrelated value."""
    others = [other for other in others if other.varies]
    if trial.proposal.labelled and trial.reader.cut.whole:  # parts of other texts may repeat one another by chance
        others = [other for other in others if other.reader.cut.whole or other.reader.tag in {"title", "h1"}]
    lost = 0
    for n, value in enumerate(trial.values):
        own = identity(value)
        votes = defaultdict(float, {own: trial.weight})
        for other in others if own else ():
            if said := identity(other.values[n]):
                votes[own if said in own or own in said else said] += other.weight
        lost += max(votes.values()) > votes[own]
    return lost


def _discount_respelling(trials: list[Trial], known: Known) -> None:
    """Of a value's places, the user copied from one that spells it as the example does."""
    spellings = {value for _, value in known.values()}
    folded = set(map(identity, spellings))
    for trial in trials:
        respelled = sum(identity(value) in folded for value in set(trial.values) - spellings)
        trial.score -= 0.15 * min(respelled / len(spellings), 1)


def _discount_repeats(trials: list[Trial], known: Known) -> None:
    """Where each example has a value of its own, a reader that gives many records the same one reads a menu."""
    if len({value for _, value in known.values()}) == len(known) > 2:
        for trial in trials:
            share = max(Counter(filter(None, trial.values)).values(), default=0) / len(trial.values)
            trial.score -= 0.05 * share + max(share - 0.5, 0) * (trial.reader.side == "page")


def _discount_lists(trials: list[Trial]) -> None:
    """A list that nothing labels may merely begin with the value. That is to the credit of its other places."""
    lists = (t for t in trials if t.several and t.reader.side == "page" and not t.proposal.labelled)
    if longest := max(lists, key=lambda trial: trial.score, default=None):
        for trial in filter(longest.shares_place, trials):
            trial.score -= 0.1 * longest.several
