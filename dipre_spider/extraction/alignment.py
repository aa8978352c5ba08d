"""Group the mentions of several examples that stand in the same kind of place."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from math import log1p
from operator import attrgetter

from dipre_spider.extraction.clues import HEADINGS, NEAR, POSITION_KINDS, Clue, all_clues, best_names, is_first_heading
from dipre_spider.extraction.cuts import Cut
from dipre_spider.extraction.cutting import propose_cuts
from dipre_spider.extraction.folding import find_spans
from dipre_spider.extraction.hits import Hit, overlaps
from dipre_spider.extraction.labels import as_label, has_label_after, has_true_label, outermost, wording
from dipre_spider.extraction.page import WHOLE, Unit, ancestors
from dipre_spider.extraction.patterns import ANY_HEADING
from dipre_spider.extraction.shapes import Shape
from dipre_spider.extraction.visible import JSON_TAG

_SIMILAR = 0.4
_CONTRIVED = 0.075  # a cut's doubt
_MAX_PIVOTS = 24
_PROSE = 100  # characters beside a value


@dataclass(frozen=True, eq=False)
class Alignment:
    """One mention for each of several examples, all in like places. Keys number the examples."""

    hits: dict[int, Hit]
    borrowed: bool  # the examples come from other pages' rows, not from the user
    values: frozenset[str]  # of all the examples' fields, but for figures
    follows: bool = False  # each mention stands after its anchor

    @property
    def first(self) -> Hit:
        return next(iter(self.hits.values()))

    @cached_property
    def shared(self) -> frozenset[Clue]:
        """Even if the examples happen to have one value in a field, that value is no label or class to go by."""
        clues = frozenset.intersection(*(all_clues(hit.piece) for hit in self.hits.values()))
        if len({hit.value for hit in self.hits.values()}) == 1:  # its link leads to that one value
            clues = frozenset(clue for clue in clues if clue.kind != "link")
        spellings = _wordings(self.values)
        return frozenset(clue for clue in clues if _spelling(clue) not in spellings)

    @cached_property
    def names(self) -> frozenset[Clue]:
        """The classes and ids that all the elements, or else all their parents, carry."""
        own, parents = (frozenset(c for c in self.shared if c[::2] == ("name", level)) for level in (0, 1))
        return best_names(own) or parents

    @cached_property
    def shape(self) -> Shape:
        return Shape.of(hit.value for hit in self.hits.values())

    @cached_property
    def depth(self) -> int:
        """How many levels lie inside a record: up to the first at which the examples' positions differ."""
        levels = {clue.level for clue in self.shared if clue.kind in {"nth", "nth_last"}}
        return next((level for level in range(NEAR) if level not in levels), NEAR)

    @cached_property
    def true_label(self) -> bool:
        labelled = any(clue.kind == "label" for clue in self.shared)
        if all(len(hit.piece.text) - len(hit.value) > _PROSE for hit in self.hits.values()):
            return False  # the label is that of the whole text
        return labelled and (all(has_true_label(hit.piece) for hit in self.hits.values()) or self._heads_row)

    @property
    def _heads_row(self) -> bool:
        """Whether the label opens the value's table row, on a page of its own for each of three examples or more."""
        label, row = ({clue.value for clue in self.shared if clue.kind == kind} for kind in ("label", "row"))
        pieces = [hit.piece for hit in self.hits.values()]
        apart = len({piece.page for piece in pieces}) == len(pieces) > 2
        return apart and set(map(as_label, row)) == label and all(map(str.isalpha, label))

    @cached_property
    def label_above(self) -> bool:
        """Whether the cell above says the same on each example's own page, and nothing else names the value."""
        kinds = {clue.kind for clue in self.shared if clue.value.isalpha()}
        apart = len({hit.piece.page for hit in self.hits.values()}) == len(self.hits) > 1
        return apart and "above" in kinds and kinds.isdisjoint({"column", "row"}) and not self.true_label

    @cached_property
    def label_after(self) -> bool:
        followed = any(clue.kind == "next" for clue in self.shared) and not self.true_label
        return followed and all(has_label_after(hit.piece) for hit in self.hits.values())

    @cached_property
    def is_main_heading(self) -> bool:
        pieces = (hit.piece for hit in self.hits.values())
        return all(piece.unit.visible and piece.page.is_main_heading(piece.element) for piece in pieces)

    @cached_property
    def is_outermost(self) -> bool:
        """Whether the value is all of an element, and the element around that has more."""
        hit, element = self.first, self.first.piece.element
        return hit.piece.unit == WHOLE and not _slack(hit) and outermost(element).mem_id == element.mem_id

    @cached_property
    def is_embedded(self) -> bool:
        """Whether each value is a part of another field's, as a town may be of a college's name."""
        return all(any(_lies_in(hit, value) for value in self.values) for hit in self.hits.values())

    @cached_property
    def _kind(self) -> tuple[object, ...]:
        kinds = {"column", "path", *["label"] * (self.true_label or not self.names)}
        said, piece = frozenset(clue for clue in self.shared if clue.kind in kinds), self.first.piece
        return piece.element.tag, piece.unit.visible or piece.unit, self.names, said, self.follows

    def resembles(self, other: "Alignment") -> bool:
        """Whether both read the same characters, or the same kind of element."""
        pairs = [(hit, other.hits[example]) for example, hit in self.hits.items() if example in other.hits]
        same = (a.piece.page is b.piece.page and overlaps(a, b) for a, b in pairs)
        return self._kind == other._kind or (bool(pairs) and all(same))

    @cached_property
    def cuts(self) -> list[tuple[Cut, float]]:
        examples = [(hit.piece.text, (hit.start, hit.end)) for hit in self.hits.values()]
        return propose_cuts(examples, self.values, borrowed=self.borrowed)

    @cached_property
    def doubt(self) -> float:
        """What a person sees on the page is trusted before its copies."""
        piece = self.first.piece
        if piece.unit.kind == "attribute":
            return (
                0.05 if piece.unit.names[0] in {"title", "alt", "content"} else 0.07 + 0.08 * bool(_slack(self.first))
            )
        hidden = piece.element.tag in {"title", "option", JSON_TAG}
        # In other records, the box around a heading may hold a further line, and a list a further item.
        inner = {node.tag for node in islice(piece.element.iter(), 3) if piece.unit == WHOLE}
        boxed = 0.03 if "li" in inner else 0.01 * bool(inner & HEADINGS)
        return 0.06 * hidden + boxed + {"line": 0.003, "run": 0.005}.get(piece.unit.kind, 0.0)


def _lies_in(hit: Hit, value: str) -> bool:
    spare = len(value) - (hit.end - hit.start)
    return spare > 0 and value in hit.piece.text[max(hit.start - spare, 0) : hit.end + spare]


@lru_cache(maxsize=4)
def _wordings(values: frozenset[str]) -> frozenset[str]:
    """The values as a class, or the words beside a piece, would spell them."""
    return frozenset(words for v in values for words in (wording(v), as_label(v[-60:]), as_label(v[:60])))


def _spelling(clue: Clue) -> str | None:
    if clue.kind == "name":
        return wording(clue.value.partition("=")[2])
    return clue.value if clue.kind in {"label", "next"} else None


def reach(anchor: Hit, hit: Hit) -> int:
    """How many levels out from the anchor's element one must go to take in `hit`."""
    around = {node.mem_id for node in ancestors(hit.piece.element)}
    return next(n for n, node in enumerate(ancestors(anchor.piece.element)) if node.mem_id in around)


def _distance(anchor: Hit, hit: Hit) -> float:
    """The far end of a record's own box is nearer than the box beside it."""
    return 3 * reach(anchor, hit) + log1p(min(abs(anchor.spot[0] - hit.spot[0]), 50))


def _slack(hit: Hit) -> int:
    """The letters and digits beside the value in its piece, up to 15 on each side."""
    sides = hit.piece.text[max(hit.start - 50, 0) : hit.start], hit.piece.text[hit.end : hit.end + 50]
    return sum(min(sum(map(str.isalnum, side)), 15) for side in sides)


def _profile(hit: Hit, anchor: Hit | None) -> frozenset[object]:
    """What two mentions are compared by. Context counts twice, as tags are plenty."""
    text = hit.piece.text
    left = re.findall(r"\w+|\S", text[max(hit.start - 20, 0) : hit.start])[-1:]
    right = re.findall(r"\w+|\S", text[hit.end : hit.end + 20])[:1]
    facts: list[object] = [("left", *left), ("right", *right)]
    if anchor is not None:
        facts.append(("reach", reach(anchor, hit)))
    clues = [
        clue
        for clue in all_clues(hit.piece)
        if clue.kind not in {"within", "valid", "vacancy", "label_depth", "width", "row", "opener", "above"}
        and clue.kind not in POSITION_KINDS
    ]
    facts += [clue for clue in clues if clue.kind in {"label", "column", "path"} or clue[::2] == ("name", 0)]
    positions = [clue for clue in all_clues(hit.piece) if clue.kind in {"nth", "part"}]
    return frozenset([*clues, *positions, *((fact, n) for fact in facts for n in range(2))])


def align(
    found: Mapping[int, Sequence[Hit]],
    *,
    limit: int,
    needed: int,
    borrowed: bool,
    values: frozenset[str],
    anchors: Mapping[int, Hit] | None = None,
) -> list[Alignment]:
    """The best ways to line up the examples' mentions: most examples, least other text, nearest."""
    anchors = anchors or {}
    groups: dict[tuple[object, bool], dict[int, list[Hit]]] = defaultdict(lambda: defaultdict(list))
    for example, hits in found.items():
        for hit in hits:
            unit = hit.piece.unit
            side = example in anchors and hit.spot >= anchors[example].spot
            for tag in [hit.piece.element.tag, *[ANY_HEADING] * (not anchors and is_first_heading(hit.piece))]:
                groups[(tag, "run" if unit.kind == "run" else unit), side][example].append(hit)
    needed = min(needed, len(found))
    lineups = [
        Alignment(_same_stops(lineup), borrowed, values, follows)
        for (_, follows), group in groups.items()
        if len(group) >= needed
        for lineup in _line_up(group, anchors)
        if len(lineup) >= needed
    ]

    def rank(alignment: Alignment) -> tuple[int, float]:
        hits = alignment.hits
        slack = sum(map(_slack, hits.values())) / len(hits)
        distance = sum(_distance(anchors[e], hit) for e, hit in hits.items() if e in anchors) / len(hits)
        inside = any(overlaps(hit, anchors[e]) for e, hit in hits.items() if e in anchors)
        doubt = alignment.doubt + 0.6 * inside - 0.08 * (not anchors and alignment.is_main_heading)
        return -len(hits), slack / 300 + distance / 30 + doubt - 0.002 * min(len(alignment.shared), 25)

    distinct: dict[object, Alignment] = {}
    for alignment in sorted(lineups, key=rank):
        # An element's only line is the same reading as the whole element.
        key = frozenset((hit.piece.element.mem_id, hit.piece.text, hit.start) for hit in alignment.hits.values())
        if len(alignment.hits) >= needed:
            unit = alignment.first.piece.unit
            if unit.kind == "whole" or (key, unit.visible or unit) not in distinct:
                distinct[key, unit.visible or unit] = alignment
    kept: list[Alignment] = []
    for option in _varied(list(islice(distinct.values(), 8 * limit)))[: 2 * limit]:
        # Beside whole pieces, parts of pieces serve only as second opinions, and are slow to weigh.
        wholes = [other for other in kept if other.cuts[0][0].whole and len(other.hits) >= len(option.hits)]
        parts = sum(other not in wholes and other.cuts[0][1] <= _CONTRIVED for other in kept)
        spare = wholes and parts >= (1 if anchors else 3) and any(map(_slack, option.hits.values()))
        if (option.is_main_heading or not spare) and option.cuts:
            kept.append(option)
    return sorted(kept, key=lambda option: (-len(option.hits), option.cuts[0][1] > _CONTRIVED))[:limit]


def _varied(options: Sequence[Alignment]) -> list[Alignment]:
    """One place can be read through each element around it. Further places come before a third such view.

    The outermost view does not count the inner ones: in other rows, a link around the value may be missing.
    """
    views = [
        sum(option.resembles(other) for other in options[:n] if other.is_outermost >= option.is_outermost)
        for n, option in enumerate(options)
    ]
    # Never crowded out: the heading, a labelled place, and one after the anchor. Before it may be the record above.
    kinds = attrgetter("is_main_heading"), attrgetter("true_label"), attrgetter("follows")
    kept = {next((n for n, option in enumerate(options) if is_one(option)), None) for is_one in kinds}
    tiers = [0 if n in kept else 2 if count > 1 else n > 1 for n, count in enumerate(views)]
    order = sorted(range(len(options)), key=lambda n: (-len(options[n].hits), tiers[n]))
    return [options[n] for n in order]


def _share_a_name(first: Hit, second: Hit) -> bool:
    if is_first_heading(first.piece) and is_first_heading(second.piece):
        return True  # its class may tell its level
    shared = all_clues(first.piece) & all_clues(second.piece)
    return any(c[::2] == ("name", 0) or (c.kind == "label" and has_true_label(first.piece)) for c in shared)


def _line_up(group: Mapping[int, list[Hit]], anchors: Mapping[int, Hit]) -> Iterator[dict[int, Hit]]:
    profiles = {(e, hit): _profile(hit, anchors.get(e)) for e, hits in group.items() for hit in hits}
    used: set[tuple[int, Hit]] = set()
    lineups = 0
    for pivot, model in profiles.items():
        if pivot in used or (lineups := lineups + 1) > _MAX_PIVOTS:
            continue
        scored = {}
        for example, hits in group.items():
            shares = [len(model & profiles[example, hit]) / len(model | profiles[example, hit]) for hit in hits]
            # Mentions come nearest first, and a neighbour's equal value may look just as alike.
            best = next(n for n, share in enumerate(shares) if share >= max(shares) - 0.2 * bool(anchors))
            if shares[best] >= _SIMILAR or _share_a_name(pivot[1], hits[best]):
                scored[example] = shares[best], hits[best]
        used.add(pivot)
        yield {example: hit for example, (_, hit) in sorted(scored.items())}
        # One stray mention would wipe out what the others share, so the closest are tried alone too.
        closest = {example: hit for example, (share, hit) in sorted(scored.items()) if share >= 0.6}
        if len(closest) < len(scored):
            yield closest
        used.update(closest.items())


def _same_stops(hits: dict[int, Hit]) -> dict[int, Hit]:
    """Read all runs with one set of stops: the tags that most of them stand between."""
    if next(iter(hits.values())).piece.unit.kind != "run":
        return hits
    counts = Counter(name for hit in hits.values() for name in hit.piece.unit.names)
    inside = {n.tag for hit in hits.values() for n in hit.piece.nodes if not _slack(hit)}
    unit = Unit("run", tuple(sorted(name for name in counts if name not in inside)))
    again = {}
    for example, hit in hits.items():
        piece = hit.piece
        first, last = piece.position, piece.page.positions[piece.nodes[-1].mem_id]
        for other in piece.page.pieces(piece.element, unit):
            if other.position <= last and piece.page.positions[other.nodes[-1].mem_id] >= first:
                if span := next(find_spans(other.text, hit.value), None):
                    again[example] = hit if other is piece else Hit(other, *span)
                    break
    return again or hits
