"""How far patterns, and the rows they read, are to be trusted."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property, lru_cache, reduce
from itertools import compress
from math import prod
from operator import or_

from dipre_spider.extraction.folding import split_key
from dipre_spider.extraction.numerals import Unclear, is_ambiguous, mark_shown_by
from dipre_spider.extraction.patterns import Pattern, Values
from dipre_spider.extraction.reading import Row
from dipre_spider.extraction.schema import Schema
from dipre_spider.extraction.scope import effective_lacks
from dipre_spider.extraction.shapes import is_cut_short

THRESHOLD = 0.7  # rows below it are candidates: kept, but neither exported nor taught from
HIGHEST = 0.99


@dataclass
class Agreement:
    """The known tuples that a pattern gave back and those it contradicted, by key."""

    agreed: set[str] = field(default_factory=set)
    contradicted: set[str] = field(default_factory=set)
    rows: set[str] = field(default_factory=set)  # the keys of the rows that agreed
    variants: set[str] = field(default_factory=set)  # those of rows that restate a known tuple otherwise
    shown_as: dict[str, str] = field(default_factory=dict)  # an agreed tuple's row
    instead: dict[str, Values] = field(default_factory=dict)  # what was read for a contradicted tuple

    def confidence(self, rejected: int, rows: int) -> float:
        """`rejected` of the pattern's `rows` were turned down by the user. One odd row does not sink it."""
        agreed, against = len(self.agreed), len(self.contradicted)
        if not agreed:
            return 0.0
        doubt = 0.65 * against / (agreed + against) + 0.65 * rejected / (
            rejected + min(rows / 2, 2 * agreed + 4, 20) + 1
        )
        return round(max(min(1 - 0.25**agreed, HIGHEST) - doubt, 0.01), 3)


class Known:
    """The tuples trusted so far, by key."""

    def __init__(self, tuples: Mapping[str, Values], schema: Schema) -> None:
        self.tuples, self._schema = tuples, schema
        self._indexes: dict[tuple[int, ...], dict[str, list[str]]] = {}

    @cached_property
    def _distinctness(self) -> list[float]:
        sample = [split_key(key) for key, _ in zip(self.tuples, range(5000), strict=False)]
        return [len(set(column)) / len(sample) for column in zip(*sample, strict=False)]

    def _key_fields(self, pattern: Pattern) -> tuple[tuple[int, ...], bool]:
        """The fields to look rows up by, and whether they truly identify a row."""
        if self._schema.key:
            return self._schema.key, True

        def fitness(f: int) -> tuple[float, bool, bool]:
            shape = pattern.columns[f].shape
            return self._distinctness[f], shape.numeric and shape.shortest >= 8, f == pattern.lead

        best = max((f for f in pattern.shown if f in self._schema.literal), key=fitness)
        return (best,), self._distinctness[best] >= 0.9

    def compare(self, pattern: Pattern, rows: Iterable[Row]) -> Agreement:
        """A contradiction counts only on a key: a title has one year, an author has many titles."""
        fields, identifying = self._key_fields(pattern)
        if fields not in self._indexes:
            self._indexes[fields] = defaultdict(list)
            for key in self.tuples:
                self._indexes[fields][_part(split_key(key), fields)].append(key)
        index, result, near = self._indexes[fields], Agreement(), set()
        others = [f for f in pattern.shown if f not in fields and f in self._schema.stable]
        for row in rows:
            read = split_key(row.key)
            for key in [row.key] if row.key in self.tuples else index.get(_part(read, fields), [])[:20]:
                known = split_key(key)
                differing = [
                    f for f in others if known[f] and read[f] != known[f] and not self._mean_alike(f, key, row, pattern)
                ]
                if not differing:
                    result.agreed.add(key)
                    result.rows.add(row.key)
                    result.shown_as[key] = row.key
                elif all(self._is_respelled(f, read[f], known[f]) for f in differing):
                    near.add(key)
                elif identifying:
                    result.contradicted.add(key)
                    result.instead[key] = row.values
                if identifying:
                    result.variants.add(row.key)
        result.variants -= result.rows
        settled = {_part(split_key(key), fields) for key in result.agreed | near}
        result.contradicted = {key for key in result.contradicted if _part(split_key(key), fields) not in settled}
        return result

    def _mean_alike(self, f: int, key: str, row: Row, pattern: Pattern) -> bool:
        return f in self._schema.typed and self._schema.types[f].agree(
            self.tuples[key][f], pattern.standardised(row.values)[f]
        )

    def with_decimal_marks(self, pattern: Pattern, rows: Sequence[Row]) -> Pattern:
        """Settle what "1,234" means on the pattern's site.

        A column's other values tell best. Then come the other columns, the page's language, and last
        the reading that gives back more known tuples.
        """
        fields = [f for f in pattern.shown if self._schema.type_of(f).has_decimals]
        sample = rows[:: len(rows) // 5000 + 1]
        overall = mark_shown_by(row.values[f] for row in sample for f in fields)
        for f in fields:
            mark = mark_shown_by(row.values[f] for row in sample) or overall or pattern.columns[f].decimal_mark
            if not mark:
                doubtful = [row for row in rows if is_ambiguous(row.values[f])]
                point, comma = (self._confirmed(pattern.with_mark(f, each), f, doubtful) for each in (".", ","))
                mark = "." if point > comma else "," if comma > point else ""
            pattern = pattern.with_mark(f, mark)
        return pattern

    def _confirmed(self, pattern: Pattern, f: int, rows: Sequence[Row]) -> int:
        by_key = {row.key: row for row in rows}
        shown = self.compare(pattern, rows).shown_as.items()
        return sum(
            not isinstance(self.tuples[key][f], Unclear) and self._mean_alike(f, key, by_key[read], pattern)
            for key, read in shown
        )

    def _is_respelled(self, f: int, read: str, known: str) -> bool:
        """A title with its subtitle is no other title. Nor does a missing field contradict, given a key."""
        if not read:
            return bool(self._schema.key)
        alike = min(len(read), len(known)) > 15 and SequenceMatcher(None, read[:100], known[:100]).ratio() > 0.6
        return f not in self._schema.typed and (read in known or known in read or alike)


def _part(folded: Sequence[str], fields: Sequence[int]) -> str:
    return "\t".join([folded[f] for f in fields])


def row_confidences(pattern: Pattern, rows: Sequence[Row]) -> list[float]:
    return list(scaled(pattern, row_trusts(pattern, rows)))


def scaled(pattern: Pattern, trusts: Iterable[float]) -> Iterator[float]:
    return (_product(pattern.confidence, trust) for trust in trusts)


@lru_cache(maxsize=256)  # a million rows share a few values
def _product(confidence: float, trust: float) -> float:
    return round(confidence * trust, 3)


def row_trusts(pattern: Pattern, rows: Sequence[Row]) -> list[float]:
    """For each row that the pattern read on one page, the share of the pattern's confidence that it gets."""
    binding = sum(1 << n for n, clue in enumerate(pattern.scope) if clue in pattern.binding)
    complete = [pattern.is_complete(row.values) for row in rows]
    sizes, wholes = Counter(row.group for row in rows), defaultdict(list)
    for row, whole in zip(rows, complete, strict=True):
        if whole:
            wholes[row.group].append(row.rank)
    all_lacks = effective_lacks(pattern, rows)
    usual = reduce(or_, compress(all_lacks, complete), 0)
    trusts = []
    for row, lacks, whole in zip(rows, all_lacks, complete, strict=True):
        filled = sum(map(bool, row.values))
        if lacks & binding:
            trust = 0.4
        elif whole:
            astray = lacks and not (pattern.named or pattern.labelled)
            trust = 1.0 if not row.misfits else 0.4 if row.misfits == filled or astray else 0.85
        elif row.misfits or lacks & ~usual:
            trust = 0.3
        elif pattern.anchor is None:  # one text that was not cut in two fills one field
            trust = 0.85 if 2 * len(set(row.values) - {""}) + pattern.gaps_are_rare > len(pattern.shown) else 0.3
        else:  # a record that lacks a field needs complete ones around it
            ranks = wholes[row.group]
            vouched = filled > 1 or (row.boxed and len(pattern.shown) < 3)
            among = 2 * len(ranks) >= sizes[row.group] and (vouched or ranks[0] < row.rank < ranks[-1])
            trust = 0.85 if among or (2 * filled > len(pattern.shown) and not lacks) else 0.3
        trusts.append(0.9 if trust == 1.0 and any(map(is_cut_short, row.values)) else trust)
    return trusts


def combine(by_source: Iterable[float]) -> float:
    """Independent sources multiply their doubts. Candidates never add up to an accepted row."""
    confidences = list(by_source)
    accepted = [confidence for confidence in confidences if confidence >= THRESHOLD]
    return round(min(1 - prod(1 - c for c in accepted), 0.9999), 4) if accepted else max(confidences)
