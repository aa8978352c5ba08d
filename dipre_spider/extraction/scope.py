"""Decide how far a pattern reaches: which of the things its examples shared were no accident.

This is where Brin's specificity rule lives on. A pattern with little to vouch for it stays in its
examples' folder and part of the page. Any other shared clue binds if chance is a poor explanation.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from dipre_spider.extraction.clues import Clue
from dipre_spider.extraction.folding import split_key
from dipre_spider.extraction.patterns import Pattern
from dipre_spider.extraction.reading import Row
from dipre_spider.extraction.whereabouts import url_clues

_MANY_SECTIONS = 4  # this many like sections are categories of one relation, not several relations
_ONLY_CATEGORIES = 12  # so many folders of pages in one template hold one kind of record
_ROWS_WEIGHED = 20_000
_VARYING_IN_A_LIST = frozenset({"name", "style", "within", "heading", "link"})


class Placed(NamedTuple):
    url: str
    row: Row
    lacks: int


def effective_lacks(pattern: Pattern, rows: Sequence[Row]) -> list[int]:
    """What each row of a page lacks. Rows of one list vouch for each other's classes: odd, even, first."""
    styling = sum(1 << n for n, clue in enumerate(pattern.scope) if clue.kind in _VARYING_IN_A_LIST)
    common: dict[int, int] = defaultdict(lambda: -1)
    for row in rows:
        common[row.group] &= row.lacks
    return [row.lacks & (common[row.group] | ~styling) for row in rows]


def binding_clues(pattern: Pattern, pages: Mapping[str, Sequence[Row]], agreeing: Collection[str]) -> tuple[Clue, ...]:
    """`pages` holds the rows read on the site by URL; `agreeing` the keys of those that were known."""
    rows = list(_weighed(pattern, pages, agreeing))
    binding = []
    for bit, clue in sorted(enumerate(pattern.scope), key=lambda item: item[1].kind not in {"url", "path"}):
        inside = [placed for placed in rows if not placed.lacks >> bit & 1]
        outside = [placed for placed in rows if placed.lacks >> bit & 1]
        if _Split(pattern, clue, inside, outside, agreeing).binds() or _parts_kinds(pattern, pages, bit):
            binding.append(clue)
            rows = inside
    return tuple(binding)


def _parts_kinds(pattern: Pattern, pages: Mapping[str, Sequence[Row]], bit: int) -> bool:
    """Whether pages under other URLs mostly show a part of a record, where the examples' kind shows it whole."""
    if pattern.anchor is not None or pattern.scope[bit].kind not in {"url", "url_word"}:
        return False
    counts = Counter((rows[0].lacks >> bit & 1, pattern.is_complete(rows[0].values)) for rows in pages.values())
    return counts[1, False] >= max(counts[1, True], 5) and counts[0, False] < 0.1 * counts[0, True]


def gaps_are_rare(pattern: Pattern, pages: Mapping[str, Sequence[Row]]) -> bool:
    """If many pages show half a record or less, they are pages of another kind, not records with gaps."""
    rows = [row for found in pages.values() for row in found if not row.lacks]
    halves = sum(2 * sum(map(bool, row.values)) <= len(pattern.shown) for row in rows)
    return halves <= 0.25 * len(rows)


def _weighed(pattern: Pattern, pages: Mapping[str, Sequence[Row]], agreeing: Collection[str]) -> Iterator[Placed]:
    """The complete rows of all pages with known rows, and of enough others."""
    count = 0
    for url, rows in pages.items():
        if count < _ROWS_WEIGHED or any(row.key in agreeing for row in rows):
            for row, lacks in zip(rows, effective_lacks(pattern, rows), strict=True):
                if pattern.is_complete(row.values) and (count < 2 * _ROWS_WEIGHED or row.key in agreeing):
                    count += 1
                    yield Placed(url, row, lacks)


@dataclass
class _Split:
    """A site's rows, parted by whether their place has one clue."""

    pattern: Pattern
    clue: Clue
    inside: list[Placed]
    outside: list[Placed]
    agreeing: Collection[str]

    @cached_property
    def known(self) -> list[Placed]:
        return [placed for placed in self.inside if placed.row.key in self.agreeing]

    def binds(self) -> bool:
        if not self.outside:
            return self._binds_by_default()
        strays = {p.row.key for p in self.outside if p.row.key in self.agreeing} - {p.row.key for p in self.known}
        if len(strays) > len(self.known) // 20:
            return False
        if self.clue.kind.startswith("url") and self._restates():
            return False
        odd = sum(bool(placed.row.misfits) for placed in self.outside)
        if odd > max(0.4 * len(self.outside), self.pattern.labelled) or self._contradicts():  # one may say "Unknown"
            return True
        is_folder = self.clue.kind in {"url", "url_form"}
        if is_folder and self.pattern.template and self._rival_folders() >= _ONLY_CATEGORIES:
            return False
        if self.pattern.labelled:
            return self.clue.kind in {"url", "url_word"} and self._is_unlikely()
        if self.clue[::2] == ("name", 0) and self.pattern.anchor is not None and "class" in self.clue.value:
            return True
        if self.clue.kind == "url":
            one_page = len({placed.url for placed in self.known}) <= 2
            return self._rival_folders() < _MANY_SECTIONS or (not one_page and self._is_unlikely())
        return self._binds_by_default() or self._is_unlikely()

    def _binds_by_default(self) -> bool:
        pattern, clue = self.pattern, self.clue
        if clue.kind == "url":
            return not pattern.labelled
        if pattern.named or pattern.labelled or pattern.anchor is None:
            return False
        return clue.kind in {"path", "tag"} or (clue.kind == "name" and not any(map(str.isdigit, clue.value)))

    def _restates(self) -> bool:
        """Whether the rows outside are largely the same rows, as on a site that lists them by date and by tag."""
        inside, outside = ({placed.row.key for placed in side} for side in (self.inside, self.outside))
        return len(inside & outside) >= max(0.4 * len(outside), 5)

    def _contradicts(self) -> bool:
        """Whether the rows outside give the same things other partners: a title's translator for its author."""
        worded = [f for f, column in enumerate(self.pattern.columns) if not column.shape.numeric]
        keys = {placed.row.key for placed in self.inside}
        others = {placed.row.key for placed in self.outside}
        repeated = sum(placed.row.key in keys for placed in self.outside)
        for field in worded if len(worded) > 1 else []:
            values = {split_key(key)[field] for key in keys}
            # A few rows may differ in any field. It names a thing only if it does so outside too.
            if len(values) >= 0.95 * len(keys) and len({split_key(key)[field] for key in others}) >= 0.3 * len(others):
                clashes = sum(split_key(placed.row.key)[field] in values for placed in self.outside) - repeated
                if clashes >= max(3, 2 * repeated, 0.5 * min(len(self.outside), len(values))):
                    return True
        return False

    def _rival_folders(self) -> int:
        depth = self.clue.value.count("/")
        clues = (clue for url in {placed.url for placed in self.outside} for clue in url_clues(url))
        return len({clue for clue in clues if clue.kind == "url" and clue.value.count("/") == depth}) + 1

    def _is_unlikely(self) -> bool:
        """Whether examples picked among all the rows would hardly all have had the clue.

        Rows close together count as one pick, and so does a whole page where the clue does not vary within it.
        """
        homes = {placed.url for placed in self.known}
        beside = [placed for placed in self.outside if placed.url in homes]
        if beside:
            if len({(placed.url, placed.row.group) for placed in beside}) >= _MANY_SECTIONS * len(homes):
                return False
            ranks = {(placed.url, placed.row.rank) for placed in self.known}
            picks = sum(ranks.isdisjoint({(url, rank - 1), (url, rank - 2)}) for url, rank in ranks)
            inside = sum(placed.url in homes for placed in self.inside)
            share = inside / (inside + len(beside))
        else:
            picks, share = len(homes), len(self.inside) / (len(self.inside) + len(self.outside))
        if (self.pattern.named or self.pattern.labelled) and picks < 4:
            return False
        if self.clue.kind == "link":  # links have many parts, so examples often share one by chance
            return bool(share ** (picks - 1) < 0.01)
        return bool(share ** (picks - 1) < (0.07 if self.pattern.named or beside else 0.03))
