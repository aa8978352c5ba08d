"""What the rounds know of one site: its patterns, and all that they read."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from dipre_spider.bootstrap.archive import Ref
from dipre_spider.bootstrap.lessons import Sightings
from dipre_spider.extraction.confidence import THRESHOLD, Agreement, row_trusts, scaled
from dipre_spider.extraction.folding import row_key
from dipre_spider.extraction.meanings import FieldType
from dipre_spider.extraction.patterns import Pattern, Values
from dipre_spider.extraction.reading import Row
from dipre_spider.extraction.shapes import is_cut_short


@dataclass
class Learned:
    """A pattern, what taught it, and all it read. `sample` holds the pages it was learned from."""

    pattern: Pattern
    round: int
    agreement: Agreement
    teachers: list[str]
    sample: list[Ref]
    pages: dict[Ref, list[Row]]
    regexes: Sequence[tuple[int, FieldType]]
    judged: bool = False  # the user has accepted or rejected it
    primary: bool = True
    aside: Collection[tuple[int, int]] = ()  # by page and rank, the rows that show something beside the relation

    @property
    def is_list(self) -> bool:
        return self.pattern.anchor is not None

    @cached_property
    def _trusts(self) -> dict[Ref, list[float]]:
        return {ref: row_trusts(self.pattern, rows) for ref, rows in self.pages.items()}

    def accepts(self, ref: Ref) -> bool:
        return any(confidence >= THRESHOLD for _, confidence in self.rows(ref))

    def rows(self, ref: Ref) -> Iterator[tuple[Row, float]]:
        rated = zip(self.pages.get(ref, ()), scaled(self.pattern, self._trusts.get(ref, ())), strict=True)
        if self.primary and not self.regexes:
            return rated
        return ((row, confidence / 2 if self._is_doubtful(ref, row) else confidence) for row, confidence in rated)

    def _is_doubtful(self, ref: Ref, row: Row) -> bool:
        # A side list's shortened titles and half rows are no new rows.
        lesser = not self.pattern.is_complete(row.values) or any(map(is_cut_short, row.values))
        restated = not self.primary and (lesser or row.key in self.agreement.variants)
        admitted = all(regex.admits(row.values[f]) for f, regex in self.regexes)
        return restated or not admitted or (ref.id, row.rank) in self.aside


@dataclass
class Site:
    name: str
    refs: Sequence[Ref]
    sightings: Sightings = field(default_factory=Sightings)
    learned: list[Learned] = field(default_factory=list)
    tried: set[str] = field(default_factory=set)  # tuples that have been examples here
    read: set[int] = field(default_factory=set)  # pages that gave a complete, accepted row
    touched: set[int] = field(default_factory=set)  # pages that gave any accepted row
    rows: dict[str, Values] = field(default_factory=dict)  # the accepted ones

    @property
    def accepted(self) -> list[Learned]:
        return [learned for learned in self.learned if learned.pattern.confidence >= THRESHOLD]

    def echoes(self, key: str, ref: Ref) -> bool:
        """Whether the site's own row could only teach it a poorer pattern for what it reads already."""
        values = self.rows.get(key)
        return values is not None and (ref.id in self.touched or not self.accepted[0].pattern.is_complete(values))

    def take(self, learned: Learned, rejected: Collection[str]) -> None:
        self.learned.append(learned)
        for ref in learned.pages:
            for row, confidence in learned.rows(ref):
                if confidence >= THRESHOLD and row.key not in rejected:
                    self.touched.add(ref.id)
                    if learned.pattern.is_complete(row.values):
                        self.read.add(ref.id)
                    values = learned.pattern.standardised(row.values)
                    self.rows.setdefault(row.key if values is row.values else row_key(values), values)
