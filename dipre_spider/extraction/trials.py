"""Try one reader on the site's records, and score what it reads."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from operator import itemgetter

from dipre_spider.extraction import folding
from dipre_spider.extraction.clues import setting_of
from dipre_spider.extraction.cuts import SPACED_MARK
from dipre_spider.extraction.grids import CELLS
from dipre_spider.extraction.hits import Hit, Slot, overlaps
from dipre_spider.extraction.labels import wording
from dipre_spider.extraction.page import ancestors
from dipre_spider.extraction.patterns import Reader
from dipre_spider.extraction.proposals import Proposal
from dipre_spider.extraction.shapes import ALIKE, LABEL_FIRST, Shape, is_cut_short
from dipre_spider.extraction.trimming import cleaned
from dipre_spider.extraction.visible import JSON_TAG

_RANGE = re.compile(r"([$£€¥]?[\d.,]{1,9}) ?(?:[-–~]|to) ?[$£€¥]?[\d.,]{1,9}")
_FIGURE = re.compile(r"[$£€¥]?\d")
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
    several: float  # the share of records in which it read further values
    later: bool  # whether an example is such a further value
    score: float

    @property
    def reader(self) -> Reader:
        return self.proposal.reader

    @property
    def plain(self) -> bool:
        """It finds the one value there is, without counting."""
        counts = self.reader.positional or self.reader.cut.nth not in {0, -1, None}
        return self.rivalry <= 0.1 and not counts and not self.strays

    @property
    def leans(self) -> bool:
        """It goes by what stands beside the value, and so may take whatever moves into that spot."""
        beside = {"after", "next"} if self.proposal.labelled else {"after", "next", "label"}
        return any(clue.kind in beside for clue in self.reader.clues)

    @property
    def sure(self) -> bool:
        """Where it finds nothing, the field is missing."""
        counts_cells = self.reader.tag in CELLS and any(c[::2] == ("nth", 0) for c in self.reader.clues)
        in_column = counts_cells and not (self.rivalry or self.reader.side == "page")
        by_words = self.reader.cut.worded and self.explained and self.plain
        return in_column or by_words or (self.named and self.rivalry < 0.5)

    @property
    def explained(self) -> bool:
        """The page says what the value is: by a label, or by a word beside a number."""
        if self.proposal.labelled or not self.reader.cut.names_a_number:
            return self.proposal.labelled
        return 2 * sum(bool(_FIGURE.match(value)) for value in self.values) > sum(map(bool, self.values))

    @property
    def named(self) -> bool:
        marked = self.proposal.marked and self.plain
        return (self.proposal.labelled and not self.reader.positional) or marked

    @property
    def led_in(self) -> bool:
        """The same words open each value's text, as "Starting at" may, and nothing else matches."""
        lead_ins = {wording(hit.before) for hit in self.hits if hit}
        return len(lead_ins) == 1 and len(lead_ins.pop().strip("0")) > 3 and self.plain

    @property
    def varies(self) -> bool:
        """A constant may be a menu entry that happens to match."""
        return len(set(self.values) - {""}) > 1

    @property
    def is_shown(self) -> bool:
        """Whether it reads what a person sees on the page, rather than a copy for programs."""
        return self.reader.unit.visible and self.reader.tag not in {"title", JSON_TAG}

    @property
    def weight(self) -> float:
        """Of its vote, where a value's places disagree."""
        return 1.0 if self.named or self.reader.tag == "title" else 0.6

    def shares_place(self, other: "Trial") -> bool:
        """Whether both are views of one place, as an element and its parent are."""
        pairs = [(a, b) for a, b in zip(self.hits, other.hits, strict=True) if a and b][:5]
        return 2 * sum(overlaps(a, b) for a, b in pairs) > len(pairs)

    def echoes(self, other: "Trial") -> bool:
        """Whether both are one voice: one place, copies of one text, or a link's text, tooltip and picture."""
        if self.shares_place(other) or (self.proposal.copies and self.proposal.copies == other.proposal.copies):
            return True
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


def trial_of(proposal: Proposal, later: bool, slots: Sequence[Slot], shape: Shape) -> Trial | None:
    """None if it reads a menu. `later` says that an example was a further value, not the first."""
    reader = proposal.reader
    values, places, counts, lists = [], [], Counter[int](), Counter[tuple[str, ...]]()
    rivals = crowded = poached = strays = 0
    for slot in slots:
        hits = slot.read(reader, shape)
        if hits and reader.cut.labelled and worth(hits[0].value, shape) < 0.9:  # the next label may end it
            hits = cleaned(hits, reader, shape)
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
    if SPACED_MARK.fullmatch(mark := reader.cut.prefix) and not any(mark.strip() in form for form in shape.forms):
        score -= 0.3 * sum(mark in value for value in values) / len(slots)  # it took two items for one
    if later and len(slots) > 2:  # the same several values everywhere are a menu
        usual, count = max(lists.items(), key=itemgetter(1), default=((), 0))
        if count == len(slots) > 5 and len(usual) > 2:
            return None
        score -= 2 * max(count / len(slots) - 0.5, 0)
    # With nothing to name it, a value from elsewhere in the page fills a gap that should stay one.
    strays *= not proposal.labelled and not proposal.marked
    score -= 1.5 * strays / len(slots)
    several = (1 - counts[1] / filled) * (proposal.reader.many and not reader.cut.split and bool(counts))
    score += 0.02 * bool(several)
    if reader.side == "page":
        score += _prominence([hit for hit in places if hit])
    trial = Trial(proposal, values, places, rivals / filled, bool(strays or foreign), several, later, score)
    trial.score += (0.06 if proposal.labelled and shape.numeric else 0.02) * trial.varies
    return trial


def _prominence(hits: Sequence[Hit]) -> float:
    """A page speaks of its own record first, and above all in a heading that has only set words besides."""
    headed = [h for h in hits if h.piece.page.is_main_heading(h.piece.element) and h.piece.element.tag != "title"]
    wordings = {hit.before + hit.after for hit in headed}
    depth = sum(hit.piece.position / (len(hit.piece.page.nodes) + 200) for hit in hits)
    beside = sum(hit.piece.position in hit.piece.page.heading_box for hit in hits) - len(headed)
    return (0.04 * (len(headed) - len(wordings) + bool(headed) + max(beside, 0)) - 0.06 * depth) / max(len(hits), 1)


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
